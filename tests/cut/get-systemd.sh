#!/bin/sh
# usage: tests/cut/get-systemd.sh DIRECTORY
# Puts Debian's systemd for x86-64, with the packages that it needs, in DIRECTORY/systemd, unless it
# is there. The packages are unpacked, not installed.
set -eu

cd "$1"
[ -d systemd ] && exit

scratch=$(mktemp -d "$PWD/unpacking.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
# With an empty list of installed packages, apt names all that are needed.
packages=$(apt-get install --simulate --no-install-recommends -o Dir::State::status=/dev/null \
    systemd:amd64 | awk '$1 == "Inst" { print $2 }')
# shellcheck disable=SC2086 # a list of words
if [ -z "$packages" ] ||
    ! (cd "$scratch" && apt-get download -qq -o APT::Sandbox::User="$(id -un)" $packages); then
    echo "the guest needs systemd for x86-64, whose packages cannot be fetched; run apt-get" \
        "update, or unpack them in $PWD/systemd" >&2
    exit 2
fi

for directory in bin sbin lib lib64; do
    mkdir -p "$scratch/root/usr/$directory"
    ln -s "usr/$directory" "$scratch/root/$directory"
done
for package in "$scratch"/*.deb; do
    dpkg-deb --fsys-tarfile "$package" |
        tar -x -C "$scratch/root" --keep-directory-symlink --exclude=./usr/share --exclude=gconv
done
mv "$scratch/root" systemd

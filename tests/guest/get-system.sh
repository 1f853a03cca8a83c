#!/bin/sh
# usage: tests/guest/get-system.sh DIRECTORY
# Puts Debian's cloud kernel and a static busybox in DIRECTORY, as vmlinuz and busybox, unless they
# are there. A few of its modules go beside them. The packages are unpacked, not installed.
set -eu

mkdir -p "$1"
cd "$1"
[ -s vmlinuz ] && [ -s busybox ] && exit

give_up() {
    echo "the guest needs a kernel with kprobes and a static busybox, both for x86-64, and $1;" \
        "run apt-get update, or put them in $PWD as vmlinuz and busybox" >&2
    exit 2
}

scratch=$(mktemp -d "$PWD/unpacking.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
kernel=$(apt-cache depends linux-image-cloud-amd64:amd64 |
    sed -n 's/.*Depends: \(linux-image-[0-9][^ ]*\).*/\1/p' | head -n 1)
[ -n "$kernel" ] || give_up 'apt does not know linux-image-cloud-amd64'
(cd "$scratch" && apt-get download -qq -o APT::Sandbox::User="$(id -un)" \
    "${kernel%:*}:amd64" busybox-static:amd64) || give_up 'their packages cannot be fetched'

dpkg-deb --extract "$scratch"/linux-image-*.deb "$scratch/kernel"
cp "$scratch"/kernel/boot/vmlinuz-* "$scratch/vmlinuz"
for module in watchdog softdog sch_drr sch_plug; do
    find "$scratch/kernel" -name "$module.ko*" -exec xz -dcf {} + >"$module.ko"
done
dpkg-deb --fsys-tarfile "$scratch"/busybox-static_*.deb |
    tar -xO --wildcards '*/bin/busybox' >"$scratch/busybox"
chmod 755 "$scratch/busybox"
mv "$scratch/vmlinuz" "$scratch/busybox" .

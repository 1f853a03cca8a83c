#!/bin/sh
# usage: tests/minimal-debian.sh DIR COMMAND...
# Runs the command as on a minimal Debian with only gcc, make and bats added: its PATH is a folder
# in DIR with the programs of those packages, and it has no corpus and no npm packages.
# CI is unset, so tests may skip.
set -eu

mkdir -p "$1"
directory=$(cd "$1" && pwd)
shift
rm -rf "${directory:?}/bin"
mkdir "$directory/bin"

# The programs of gcc and binutils are links to files of other packages, which need not be listed.
# shellcheck disable=SC2016 # dpkg-query expands these
dpkg-query -W -f '${db:Status-Status} ${binary:Package} ${Priority} ${Essential}\n' |
    awk '$1 == "installed" && ($3 == "required" || $4 == "yes") { print $2 }' |
    xargs dpkg-query -L gcc cpp binutils libc-dev-bin make bats |
    grep -E '^(/usr)?/s?bin/[^/]+$' | xargs ln -sf -t "$directory/bin"
# These are in no package: update-alternatives makes them.
ln -sf gcc "$directory/bin/cc"
ln -sf mawk "$directory/bin/awk"

exec env -i PATH="$directory/bin" HOME="$directory" TMPDIR="${TMPDIR:-/tmp}" \
    UBT_CORPUS="$directory/absent" UBT_NODE="$directory/absent" "$@"

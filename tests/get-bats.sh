#!/bin/sh
# usage: tests/get-bats.sh DIR
# Prints the path of a bats, which it first fetches into DIR unless it is there. Needs no root.
set -eu

mkdir -p "$1"
cd "$1"
directory=$(pwd)

fetch_with() {
    case $1 in
    apt) apt-get download bats && dpkg -x bats_*.deb . && ln -s usr/bin/bats bats ;;
    npm) npm pack bats@1 && tar -xzf bats-*.tgz && ln -s package/bin/bats bats ;;
    esac
}

# The suites use bats_require_minimum_version, which came with 1.7.
is_usable() {
    "$1" --version 2>/dev/null |
        awk -F '[ .]' '$2 > 1 || ($2 == 1 && $3 >= 7) { found = 1 } END { exit !found }'
}

if ! command -v bash >/dev/null; then
    echo "The tests need bash and bats-core: install the packages bash and bats." >&2
    exit 2
fi

for source in apt npm; do
    if is_usable "$source/bats"; then
        echo "$directory/$source/bats"
        exit
    fi
done

for source in apt npm; do
    rm -rf "$source"
    mkdir "$source"
    if (cd "$source" && fetch_with "$source") >"$source.log" 2>&1 && is_usable "$source/bats"; then
        echo "Fetched bats with $source into $directory" >&2
        echo "$directory/$source/bats"
        exit
    fi
done

cat >&2 <<END
The tests need bats-core 1.7 or later, and neither apt-get nor npm could fetch it
(see $directory/*.log). Install it with one of these, and run make test again:
    apt-get update && apt-get install bats
    dnf install bats
    apk add bats
    pacman -S bats
    brew install bats-core
    npm install -g bats
END
exit 2

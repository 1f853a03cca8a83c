#!/bin/sh
# usage: tests/cross/run.sh BUILD [HOST...]
# Builds the tools for each host, in BUILD/cross/HOST, and runs the suites of $TESTS on them.
#
# The tools of another processor run under qemu-user, and only in the suites that work on files.
# Their helpers are this machine's, so that every test also carries a stream from host to host.
set -eu

native=$(cd "$1" && pwd)
shift
[ $# -gt 0 ] || set -- clang musl s390x arm
MAKE=${MAKE:-make}
export UBT_NATIVE="$native"

# These need the kernel's own interfaces, start tools of that processor, or test the build and not
# the tools. So does a test with the tag `kernel`.
NOT_EMULATED='bpf|bpf-types|build|completion|examples|front|layers|perf-real|record'

need() {
    command -v "$1" >/dev/null && return
    echo "make test-cross needs $1 (Debian: $2)" >&2
    exit 2
}

# run_natively HOST MAKE-ARGUMENT...
run_natively() {
    build=$native/cross/$1
    shift
    $MAKE BUILD="$build" "$@" TESTS="$TESTS" test
}

# Debian's musl-gcc sees none of the kernel's headers, which a distribution built on musl has.
run_on_musl() {
    need musl-gcc musl-tools
    headers=$native/cross/musl/include
    mkdir -p "$headers"
    ln -sf /usr/include/linux /usr/include/asm-generic "/usr/include/$(gcc -print-multiarch)/asm" "$headers"
    run_natively musl CC=musl-gcc CPPFLAGS="-isystem $headers" LDFLAGS=-static
}

# wrap EMULATOR PROGRAM SCRIPT LIBC-DIRECTORY
wrap() {
    printf '#!/bin/sh\nexec %s -L "%s" "%s" "$@"\n' "$1" "$4" "$2" >"$3"
    chmod +x "$3"
}

# run_emulated HOST TRIPLET DEBIAN-ARCHITECTURE
run_emulated() {
    need "$2-gcc" "gcc-$2 libc6-dev-$3-cross"
    need "qemu-$1" qemu-user
    build=$native/cross/$1
    sh tests/cross/get-libc.sh "$3" "$build/libc" || return
    units=$(cd tests && echo unit/*.c | sed "s,\([^ ]*\)\.c,$build/real/tests/\1,g")
    # shellcheck disable=SC2086 # a list
    $MAKE BUILD="$build/real" CC="$2-gcc" AR="$2-ar" CFLAGS='-O2 -Werror' LDFLAGS=-static all $units || return
    mkdir -p "$build/bin" "$build/tests/unit"
    ln -sf "$native/tests/generators" "$native/tests/lib" "$build/tests"
    ln -sf "$native/demo" "$build"
    for program in "$build"/real/bin/* $units; do
        wrap "$(command -v "qemu-$1")" "$program" "$build/${program#"$build/real/"}" "$build/libc"
    done
    cp "$build/real/bin/ubt-proftool" "$build/bin"
    # shellcheck disable=SC2046,SC2086 # lists
    TAGS='!kernel' sh tests/run.sh "$build" $(printf '%s\n' $TESTS | grep -vE "/($NOT_EMULATED)\.bats")
}

failed=''
for host; do
    echo "== $host"
    case $host in
    clang) need clang clang && run_natively clang CC=clang ;;
    musl) run_on_musl ;;
    s390x) run_emulated s390x s390x-linux-gnu s390x ;;
    arm) run_emulated arm arm-linux-gnueabihf armhf ;;
    *) echo "$host is none of clang, musl, s390x and arm" >&2 && false ;;
    esac || failed="$failed $host"
done
[ -z "$failed" ] || echo "failed on:$failed" >&2
[ -z "$failed" ]

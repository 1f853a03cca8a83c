# What the suites of ubt-symbolize on perf.data share. Load it after perf.

setup() {
    set -o pipefail
    cd "$BATS_TEST_TMPDIR" || return
    export HOME=$PWD
    unset PERF_BUILDID_DIR
}

# stacks [OPTION...]: that of each sample. Warnings go to `messages`.
stacks() {
    ubt-read perf.data | ubt-symbolize "$@" 2>messages | ubt-dump | sed -n 's/.*stack=//p'
}

# mapped FILE: the lines that map it at 0x10000000, with its build-id.
mapped() {
    echo "build_id path=$PWD/$1 id=$(build_id "$1") mode=2"
    echo "mmap start=0x10000000 length=0x1000000 path=$PWD/$1"
}

build_id() {
    readelf -n "$1" | sed -n 's/.*Build ID: //p'
}

# at FILE LABEL [DISTANCE]: where that label of the disassembly is, once the file is mapped.
at() {
    local offset
    offset=$(objdump -dF "$1" | sed -n "s/^[0-9a-f]* <$2> (File Offset: \(.*\)):/\1/p")
    printf '0x%x' $((0x10000000 + ${offset:?} + ${3:-0}))
}

# library FILE [FLAG...]: it exports `shown`, and keeps `kept` to itself.
library() {
    need cc objdump readelf
    echo 'static int kept(int n) { return n + 1; } int shown(int n) { return kept(n) * 2; }' |
        cc -xc - -shared -fPIC -Wl,--build-id -o "$@"
}

# sample_library FILE [FLAG...]: builds it, and records `shown` calling `kept`.
sample_library() {
    library "$@"
    recording "$(mapped "$1")" "sample chain=user,$(at "$1" kept 4),$(at "$1" shown 8)"
}

# assembled TARGET LINE...: links those lines into lib.so, where addresses are offsets in the file.
assembled() {
    need clang ld.lld
    printf '%s\n' "${@:2}" | clang --target="$1" -xassembler - -c -o lib.o
    ld.lld -shared -z separate-loadable-segments -z max-page-size=4096 lib.o -o lib.so
}

# sample_at ADDRESS...: records a sample at each, or at a list of them, in lib.so mapped at 0.
sample_at() {
    recording "mmap start=0 length=0x100000 path=$PWD/lib.so" "${@/#/sample chain=user,}"
}

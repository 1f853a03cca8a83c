#!/bin/sh
# usage: tests/fuzz/run.sh BUILD LIBFUZZER-OPTIONS [PARSER...]
# Fuzzes each parser, JOBS at a time, and ends with a line of counts. The seeds are the small files
# that the suites make, and what earlier runs have found is kept in BUILD/fuzz/corpus.
set -eu

UBT_BUILD=$(cd "$1" && pwd)
export UBT_BUILD
work=$UBT_BUILD/fuzz
options=$2
shift 2
[ $# -gt 0 ] || set -- stream copy uboot console boot perf ftrace perfetto scxtop scxtop-sized \
    perf-script ftrace-text systemctl-show chrome pprof \
    atrace maps elf unwind dwarf go jitdump bpf folded stack-map flame-text config zlib
jobs=${JOBS:-$(getconf _NPROCESSORS_ONLN 2>/dev/null || echo 1)}

# A program that holds the sections of its own .dwo file.
make_split_seed() (
    source=$PWD/tests/workloads/inlined.c
    cd "$work/made"
    clang -O2 -g -gsplit-dwarf -c "$source"
    clang -nostdlib -Wl,-e,entry,-z,noseparate-code inlined.o -o "$work/gathering/split"
    for section in info abbrev str str_offsets rnglists; do
        objcopy --dump-section ".debug_$section.dwo=section" inlined.dwo
        objcopy --add-section ".debug_$section.dwo=section" "$work/gathering/split"
    done
)

gather_seeds() {
    mkdir -p "$work/made" "$work/gathering"
    make_split_seed
    printf '%s\n' tests/tools/bpf.bats tests/tools/bpf-types.bats tests/tools/dump.bats \
        tests/tools/filter.bats tests/tools/fold.bats \
        tests/tools/symbolize-native.bats tests/tools/symbolize-jit.bats tests/tools/symbolize-kernel.bats \
        tests/tools/symbolize-sources.bats tests/tools/symbolize-debug-files.bats \
        tests/tools/unwind.bats tests/formats/*.bats | grep -v 'corpus\|real\|runtimes' |
        UBT_CORPUS=/nowhere TMPDIR=$work/made xargs -P "$jobs" -n 1 bats --no-tempdir-cleanup \
            >/dev/null 2>&1 || true
    find "$work/made" tests/stored -type f \( -path '*/test/*' -o -name '*.ubt' \) -size +0 -size -64 \
        -exec cksum {} + | while read -r sum size file; do
        cp "$file" "$work/gathering/$sum-$size"
    done
    chmod -R u+rwX "$work/made"
    rm -rf "$work/made"
    mv "$work/gathering" "$work/seeds"
}

[ -d "$work/seeds" ] || gather_seeds
export work options
# shellcheck disable=SC2016 # the inner shell expands these
printf '%s\n' "$@" | xargs -P "$jobs" -n 1 sh -c '
    mkdir -p "$work/corpus/$1"
    if UBT_FUZZ=$1 "$work/fuzzer" $options -max_len=32768 -timeout=25 -detect_leaks=0 \
        -close_fd_mask=2 -artifact_prefix="$work/$1-" "$work/corpus/$1" "$work/seeds" \
        >"$work/$1.log" 2>&1; then
        echo "ok $1: $(grep ^Done "$work/$1.log")"
    else
        echo "not ok $1: see $work/$1.log"
    fi' sh | tee "$work/results"
echo "$(grep -c '^ok' "$work/results") passed, $(grep -c '^not ok' "$work/results") failed"
! grep -q '^not ok' "$work/results"

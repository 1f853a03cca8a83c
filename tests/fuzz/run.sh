#!/bin/sh
# usage: tests/fuzz/run.sh BUILD SECONDS [PARSER...]
# Fuzzes each parser for that long. The seeds are the small files that the suites make, and what
# earlier runs have found is kept in BUILD/fuzz/corpus.
set -eu

UBT_BUILD=$(cd "$1" && pwd)
export UBT_BUILD
work=$UBT_BUILD/fuzz
seconds=$2
shift 2
[ $# -gt 0 ] || set -- stream uboot console perf ftrace perfetto scxtop scxtop-sized \
    listing elf bpf folded config

gather_seeds() {
    mkdir -p "$work/made" "$work/gathering"
    for suite in dump fold uboot console perf tracedat perfetto scxtop symbol-files bpf filter; do
        UBT_CORPUS=/nowhere TMPDIR=$work/made bats --no-tempdir-cleanup "tests/$suite.bats" \
            >/dev/null 2>&1 </dev/null || true
    done
    find "$work/made" -type f -path '*/test/*' -size +0 -size -64 | while read -r file; do
        cp "$file" "$work/gathering/$(cksum <"$file" | tr ' ' -)"
    done
    rm -rf "$work/made"
    mv "$work/gathering" "$work/seeds"
}

[ -d "$work/seeds" ] || gather_seeds
status=0
for parser; do
    mkdir -p "$work/corpus/$parser"
    if UBT_FUZZ=$parser "$work/fuzzer" -max_total_time="$seconds" -max_len=32768 -timeout=10 \
        -detect_leaks=0 -close_fd_mask=2 -artifact_prefix="$work/$parser-" \
        "$work/corpus/$parser" "$work/seeds" >"$work/$parser.log" 2>&1; then
        echo "$parser: $(grep '^Done' "$work/$parser.log")"
    else
        echo "$parser: FAILED; see $work/$parser.log"
        status=1
    fi
done
exit "$status"

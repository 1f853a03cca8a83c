#!/usr/bin/env bats
# A stream that a release wrote opens, whole, in every later one. The files under tests/stored are
# never made again: a new version of the format gets a new directory.
load ../lib/common

# extends FILE: each line of standard input is that of the file, or has more columns after it.
extends() {
    awk -v stored="$1" '{ if ((getline line <stored) <= 0 || index($0 "\t", line "\t") != 1) bad = 1 }
        END { exit bad || (getline line <stored) > 0 }'
}

@test "each stored stream gives the dump that it gave when it was written; later releases may add columns" {
    for file in "$ROOT"/tests/stored/*/*.ubt; do
        ubt-dump -q --orphans "$file" | extends "${file%.ubt}.dump"
        ubt-read "$file" | ubt-filter | ubt-dump -q --orphans | extends "${file%.ubt}.dump"
    done
}

@test "its counts and findings are still there; later releases may add keys" {
    for file in "$ROOT"/tests/stored/*/*.ubt; do
        { ubt-check -q --tsv "$file" || true; } | sort >now
        sort "${file%.ubt}.check" | comm -23 - now | gives
    done
}

@test "the gaps of version 1.1 still bound what is measured" {
    ubt-sched -q -f worst --tsv "$ROOT/tests/stored/v1.1/gaps.ubt" | cut -f 1-13 | cmp - "$ROOT/tests/stored/v1.1/gaps.waits"
}

@test "the lower bounds of version 1.1 become marks, also behind the tools that forward blocks" {
    for filter in filter read symbolize; do
        for name in boot depth-limit throttled stopped; do
            "ubt-$filter" -q "$ROOT/tests/stored/v1.1/$name.ubt" | ubt-filter -q >"$name.ubt"
        done
        ubt-dump -q boot.ubt | grep lower_bound | cut -f 7 | gives handoff boot
        run -2 ubt-check --max 10s boot.ubt
        contains "$output" 'at least 2.800 s'
        run -0 ubt-check --max '^kernel$=10s' boot.ubt
        run -2 ubt-check --max '^(wait|leaf)$=1s' depth-limit.ubt
        contains "$output" 'wait: at least'
        run -2 ubt-check --max '^leaf$=1s' depth-limit.ubt
        run -2 ubt-check --max 1s throttled.ubt
        run -0 ubt-check --max 1s stopped.ubt
    done
}

@test "its stack copies can still be unwound" {
    ubt-unwind -q "$ROOT/tests/stored/v1.1/copies.ubt" | ubt-dump -q | cut -f 9 |
        gives 'stack=[incomplete stack];0x9030;0x9020;0x9010' stack=0x9011
}

@test "the stored streams hold every type of record" {
    cat "$ROOT"/tests/stored/*/*.ubt | od -An -v -tu1 | awk '
        { for (i = 1; i <= NF; i++) byte[count++] = $i }
        END {
            for (at = 0; at < count;) {
                if (byte[at] != 137)
                    print byte[at]
                at += byte[at] == 137 ? 12 : 4 + byte[at + 1] + 256 * byte[at + 2]
            }
        }' | sort -nu | gives {1..26}
}

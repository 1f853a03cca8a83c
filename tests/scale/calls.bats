#!/usr/bin/env bats
# Huge traces of calls.
load scale

# read_named MIB: trace.bin to in.ubt.
read_named() {
    capped "$1" ubt-read -q trace.bin -o raw.ubt
    capped "$1" ubt-symbolize -q -m System.map raw.ubt -o in.ubt
}

through_every_filter() {
    capped "$1" ubt-filter -q -t 1us -H 'f1$' -N 'f2$' in.ubt -o filtered.ubt
    capped "$1" ubt-filter -q -C 'f3$' in.ubt -o path.ubt
    capped "$1" ubt-ftrace -q in.ubt -o trace.dat
    capped "$1" ubt-read -q trace.dat -o back.ubt
}

@test "a million functions, all children of one frame" {
    { echo '0 +root' && numbers 1000000 'i, "+f" i, i + 1, "-f" i' && echo -root; } |
        mktrace System.map >trace.bin
    read_named 512
    through_every_sink 1024 in.ubt
    through_every_filter 768
    grep -c '^root;f[0-9]* 1$' fold.out | gives 1000000
    ubt-fold -f calls path.ubt | gives 'root 1' 'root;f3 1'
}

@test "the deepest stack, and then a million exits that match none of it" {
    { echo 0 && numbers 65536 '"+f" i % 5000' && numbers 1000000 'i, "-g" i % 1000'; } |
        mktrace System.map >trace.bin
    read_named 64
    through_every_filter 64
    for tool in report flame chrome pprof; do
        capped 256 "ubt-$tool" -q in.ubt -o "$tool.out"
    done
    capped 64 ubt-check -q --tsv in.ubt -o check.out || [ $? -eq 1 ]
    checked entries | gives 65536
}

@test "one frame deeper is refused" {
    { echo 0 && numbers 1000000 '"+f"'; } | mktrace System.map >trace.bin
    run -2 capped 64 ubt-read trace.bin -o raw.ubt
    contains "$output" '65,536'
}

@test "a million calls at the bottom of the deepest stack" {
    { echo 0 && numbers 65535 '"+f" i % 5000' && numbers 1000000 'i, "+g" i % 1000, "-g" i % 1000'; } |
        mktrace System.map >trace.bin
    read_named 64
    through_every_filter 64
    for tool in report flame chrome; do
        capped 256 "ubt-$tool" -q in.ubt -o "$tool.out"
    done
    capped 256 ubt-report -q --tsv in.ubt | awk '$1 == "g7" { print $6 }' | gives 1000
}

@test "100,000 threads, each with a call open" {
    { numbers 100000 '"thread 1", i, "t" i, i, "+f" i % 9' &&
        numbers 100000 '"thread 1", i, "t" i, n + i, "-f" i % 9'; } | mkstream >in.ubt
    through_every_sink 512 in.ubt
    through_every_filter 512
    total <fold.out | gives 10000000000
}

@test "100,000 parts" {
    numbers 100000 '"0 +f" i, "1 -f" i, i < n ? "part" : ""' | mkstream >in.ubt
    through_every_sink 256 in.ubt
    through_every_filter 256
    total <fold.out | gives 100000
}

@test "addresses and names that a plain hash would put in one bucket" {
    # Equal low bits, equal high bits, and names that differ only far from either end.
    for step in 4096 4; do
        numbers 500000 "sprintf(\"raw=%x,0,%x raw=%x,0,%x\", i * $step, 2^30 + i, i * $step, i + 1)" |
            mktrace >trace.bin
        capped 256 ubt-read -q trace.bin | capped 512 ubt-fold -q -f calls | wc -l | gives 500000
    done
    pad=$(printf '%040d' 0)
    numbers 500000 "\"f$pad\" i \"$pad 1\"" | capped 512 ubt-flame -o flame.out
    contains "$(cat flame.out)" 500,000
}

@test "a small file that unpacks to gigabytes" {
    need zstd
    { echo '5 calls count=200000000' && numbers 1000000 '"+f -f"'; } | mktrace >trace.bin
    tail -c +33 trace.bin | zstd -q >records.zst
    { head -c 32 trace.bin | zstd -q && numbers 100 '"records.zst"' | xargs cat; } >trace.bin.zst
    capped 64 ubt-read -q trace.bin.zst | capped 16 ubt-fold -q -f calls | total | gives 100000000

    head -c 1073741824 /dev/zero | zstd -q >zeros.zst
    cat zeros.zst zeros.zst zeros.zst zeros.zst >zeros.bin.zst
    for command in 'ubt-read' 'ubt-read -f console' 'ubt-fold' 'ubt-flame' 'ubt-symbolize /dev/null -m'; do
        # shellcheck disable=SC2086 # several words
        run -2 capped 768 $command zeros.bin.zst -o out
        [[ $output == *zeros.bin.zst:* && $output != *'out of memory'* ]]
    done
}

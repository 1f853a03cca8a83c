#!/usr/bin/env bats
# ubt-read maps a file of 1 MiB or more, and hands its stack copies to a pipe without copying them.
load ../lib/common

# Samples of two CPUs, out of order within each round, with a different copy of 8 KiB each.
large_recording() {
    awk -v count="${COUNT:-900}" 'BEGIN {
        print "event fields=ip,tid,time,cpu,regs,stack regs_mask=0xff0fff"
        for (i = 0; i < count; i++) {
            printf "sample time=%d cpu=%d ip=%d stack=8192 ", 1000 + i + (i % 20 < 10 ? 10 : -10), i % 2, i
            printf "copy=n8:%d,t%d:x,n8:%d regs=0,0,0,0,0,0,0,4096,%d\n", i, i % 3 ? 8176 : 8 * i, i, i
            if (i % 20 == 19) print "round"
        }
    }' | mkperf "$@" >perf.data
}

from_a_pipe() {
    dd if="$1" bs=4093 status=none | ubt-read -q
}

@test "a mapped perf.data gives the stream that a pipe gives, wherever that goes" {
    for mode in '' pipe big killed; do
        large_recording $mode
        from_a_pipe perf.data >expected
        (($(wc -c <expected) > 5000000))
        ubt-read -q perf.data | cmp - expected
        ubt-read -q <perf.data | cmp - expected
        ubt-read -q perf.data -o written && cmp written expected
        ubt-read -q perf.data perf.data | cmp - <(cat expected expected)
    done
}

@test "what is still in the pipe does not change when ubt-read goes on, or has ended" {
    COUNT=4000 large_recording
    from_a_pipe perf.data >expected
    ubt-read perf.data | { sleep 0.3 && dd bs=1021 status=none; } | cmp - expected
    COUNT=140 large_recording
    from_a_pipe perf.data >expected
    { ubt-read perf.data && dd if=/dev/zero of=perf.data bs=4096 count=256 conv=notrunc status=none; } |
        { sleep 0.3 && dd bs=4096 count=200 iflag=fullblock status=none && sleep 0.3 && cat; } | cmp - expected
}

@test "a mapped file that is cut, even at the end of a page, gives what a pipe gives" {
    large_recording pipe
    for size in 2097152 2097153 2101247 3000000; do
        head -c $size perf.data >cut.data
        from_a_pipe cut.data >expected
        ubt-read -q cut.data | cmp - expected
    done
    contains "$(ubt-read cut.data 2>&1 >/dev/null)" cut
}

@test "a file that shrinks while it is read is an error, and fails the next stage" {
    COUNT=2000 large_recording
    run -2 bash -c '{ ubt-read perf.data; echo "status $?" >&2; } |
        { dd bs=100000 count=1 iflag=fullblock status=none && : >perf.data && cat; } | ubt-dump -q >/dev/null'
    has_line 'ubt-read: perf.data: cannot read: the file shrank' <<<"$output"
    has_line -x 'status 2' <<<"$output"
}

@test "a reader that goes away ends ubt-read in silence" {
    large_recording
    run bash -c 'trap "" PIPE; ubt-read perf.data | head -c 100000 >/dev/null; echo "${PIPESTATUS[0]}"'
    same "$output" 2
}

@test "a mapped U-Boot trace gives the stream that a pipe gives" {
    random_calls 7 200000 damaged | mktrace System.map >trace.bin
    (($(wc -c <trace.bin) > 2000000))
    cat trace.bin trace.bin >twice.bin
    for file in trace.bin twice.bin; do
        ubt-read -q $file | cmp - <(from_a_pipe $file)
    done
}

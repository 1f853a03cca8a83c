#!/usr/bin/env bats
# A pipe that starts as a trace, and then goes on without end.
load ../lib/common

# read_endless FILE COMMAND...: reads the file and then the command's output, with little room.
read_endless() {
    set +o pipefail
    { cat "$1" && "${@:2}"; } 2>/dev/null | (ulimit -f 40000 && timeout 60 ubt-read >out.ubt)
}

@test "a perf.data is copied only as far as its header and its records lead" {
    echo sample | mkperf >perf.data
    head -c 104 perf.data >header
    refuses 'zeros in place of the events' read_endless header cat /dev/zero
    read_endless perf.data cat /dev/zero
    ubt-dump out.ubt | gives "$(ubt-read perf.data | ubt-dump)"
    # The size of the data is that of an unfinished recording, and then far too large.
    for size in '\0\0\0\0\0\0\0\0' '\0\0\0\0\0\0\1\0'; do
        printf '%b' "$size" | dd of=perf.data bs=1 seek=48 conv=notrunc 2>/dev/null
        run -0 read_endless perf.data yes
        ubt-dump -q out.ubt | wc -l | gives 1
    done
}

@test "zeros without end are not stored" {
    echo 'wakeup 1000 0 0 7 a' | mkdat 6 >trace.dat
    refuses 'more than 1 GiB of zeros' read_endless trace.dat cat /dev/zero
}

@test "a line without end is refused" {
    seq -f 'sh-97 [000] %g.000000: cpu_idle: state=1 cpu_id=0' 500 >ftrace.txt
    refuses 'the line is longer than the limit' read_endless ftrace.txt cat /dev/zero
    seq -f '[ %g.000000] a line of the kernel' 500 >boot.log
    refuses 'the line is longer than the limit' read_endless boot.log cat /dev/zero
}

@test "a stack without end is refused" {
    echo 'app 97 1.000000: 1 cycles: ' >counter.txt
    refuses 'deeper than the limit' read_endless counter.txt yes $'\t1200 main (/bin/app)'
    echo 'app 97 1.000000: kmem:kfree: ptr=0x1' >tracepoint.txt
    refuses 'a stack has no end' read_endless tracepoint.txt yes $'\t1200 main (/bin/app)'
    echo 'sh-97 [000] 1.000000: <stack trace>' >ftrace.txt
    refuses 'a stack has no end' read_endless ftrace.txt yes ' => schedule'
}

@test "other lines without end are refused" {
    yes 'app 97 1.000000: 1 cycles: ' | head -n 300 >perf.txt || true
    yes 'main;work 1' | head -n 9000 >folded.txt || true
    seq -f 'sh-97 [000] %g.000000: cpu_idle: state=1 cpu_id=0' 500 >ftrace.txt
    for file in perf.txt folded.txt ftrace.txt; do
        refuses 'the rest is not a trace' read_endless "$file" yes
    done
}

@test "a boot log is not stored, and other lines without end after it are refused" {
    awk -v seed=1 -v form=plain -v steps=steps -f "$ROOT/tests/generators/random-boot.awk" >boot.log
    refuses 'the rest is not a trace' read_endless boot.log yes
    refuses 'the rest is not a trace' read_endless boot.log yes ''
    # More than there is room for, in lines that the reader drops as repeats.
    yes "$(grep -m 1 'calling ' boot.log)" | head -n 1000000 >repeats || true
    read_endless boot.log cat repeats
    ubt-dump -q out.ubt | gives "$(cat boot.log repeats >whole.log && ubt-read -q whole.log | ubt-dump -q)"
}

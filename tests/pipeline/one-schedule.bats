#!/usr/bin/env bats
# One made-up schedule, written in every format, gives one and the same report.
load ../lib/common

# What does not depend on whether a format knows each thread's process.
report() {
    ubt-read --strict "$@" >in.ubt
    ubt-sched --strict --tsv in.ubt | cut -f 1-6,8-
    for view in cpus histogram; do
        ubt-sched --strict -f "$view" --tsv in.ubt
    done
    # Not every format has the flags that tell the waker.
    ubt-sched --strict -f worst --tsv in.ubt | cut -f 1-7,10-13
}

@test "property: trace.dat, perf.data, Perfetto and scxtop agree on who waited" {
    need zstd
    for seed in 1 2 3; do
        awk -v seed="$seed" -v count=600 -v cpus=3 -v tasks=9 \
            -f "$ROOT/tests/generators/random-schedule.awk" >schedule
        mkdat 6 <schedule >v6.dat
        report v6.dat >expected
        awk '$2 ~ /^task/ && $5 > 0' expected | grep -c . | gives 9
        mkdat zstd big <schedule >v7.dat
        awk -f "$ROOT/tests/generators/schedule-perf.awk" schedule | mkperf >perf.data
        mkperfetto <schedule >trace.pftrace
        mkscxtop <schedule >fixed.raw
        mkscxtop sized <schedule >sized.raw
        for file in v7.dat perf.data trace.pftrace; do
            echo "$file"
            report "$file" | gives "$(cat expected)"
        done
        report -f scxtop fixed.raw | gives "$(cat expected)"
        report -f scxtop-sized sized.raw | gives "$(cat expected)"
    done
}

@test "scxtop's kernel addresses take their names from a kallsyms" {
    printf '%s\n' 'ffffffff81000000 T _stext' 'ffffffff81000100 T vfs_read' \
        'ffffffff81000200 T ksys_read' 'ffffffff81000300 T _etext' >kallsyms
    printf '%s\n' 'KPROBE ts=1 cpu=0 pid=5 instruction_pointer=0xffffffff81000101' \
        'PERF_SAMPLE ts=2 cpu=0 pid=5 is_kernel=1 kernel_stack=0xffffffff81000110,0xffffffff81000220' |
        mkscxtop | ubt-read -f scxtop | ubt-symbolize -k kallsyms >in.ubt
    contains "$(ubt-dump in.ubt | sed -n 1p)" '=vfs_read'
    ubt-fold --no-thread in.ubt | gives 'ksys_read;vfs_read 1'
}

@test "perf.data: no wait is made up while another CPU's records are being lost" {
    # The task runs on CPU 1 from about 200, unseen, and perf hears of that loss only at 9000.
    printf '%s\n' 'switch 10 0 0 swapper R 5 other' 'switch 20 1 0 swapper R 6 third' \
        'wakeup 100 0 5 7 task' 'switch 8000 0 5 other S 7 task' 'switch 9100 0 7 task S 0 swapper' \
        'wakeup 9500 0 0 7 task' 'switch 9600 0 0 swapper R 7 task' |
        awk -f "$ROOT/tests/generators/schedule-perf.awk" >lines
    mkperf <lines | ubt-read | ubt-sched -f worst --tsv | cut -f 1,3 | sed 1d | tr '\t' ' ' |
        gives '7900 task' '100 task'
    echo 'lost count=3 cpu=1 time=9000' >>lines
    mkperf <lines | ubt-read -q | ubt-sched -q -f worst --tsv | cut -f 1,3 | sed 1d | tr '\t' ' ' |
        gives '100 task'
}

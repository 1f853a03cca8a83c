#!/usr/bin/env bats
# Time in which a perf recording did not observe a CPU: no wait is measured across it.
# shellcheck disable=SC2086 # a list of settings is split into words
load ../lib/common
load ../lib/perf

# Task 7 is woken at 100 and runs on CPU 1 from 200. Without CPU 1 it seems to wait until 8000.
SCHEDULE=('switch 10 0 0 swapper R 5 other' 'switch 20 1 0 swapper R 6 third'
    'wakeup 100 0 5 7 task' 'switch 200 1 6 third S 7 task' 'switch 300 1 7 task R 6 third'
    'switch 8000 0 5 other S 7 task' 'wakeup 8100 0 7 8 a' 'wakeup 8200 0 7 9 b' 'wakeup 8300 0 7 10 c'
    'switch 9100 1 6 third S 0 swapper' 'wakeup 9500 0 7 6 third' 'switch 9600 0 7 task S 6 third')

# as_perf IDS: mkperf's lines for the schedule on standard input; sched_switch gets that many ids.
as_perf() {
    awk -f "$ROOT/tests/generators/schedule-perf.awk" | sed "1s/ids=1/ids=$(seq -s , 11 $((10 + $1)))/"
}

# with_rounds: a round after every record.
with_rounds() {
    awk '{ print } /^(sample|lost)/ { print "round" }'
}

# waits [FILE]: every wait as "NS COMM".
waits() {
    ubt-read -q "$@" | ubt-sched -q -f worst -n 10000 --tsv | awk -F '\t' 'NR > 1 { print $1, $3 }'
}

# always_waits WAIT...: from `lines`, in every layout, from a file and from a pipe.
always_waits() {
    local mode
    for mode in '' pipe 'pipe big' zip=81; do
        echo "settings: $mode"
        mkperf $mode <lines >perf.data
        waits perf.data | gives "$@"
        dd if=perf.data 2>/dev/null | waits | gives "$@"
    done
}

@test "a whole recording keeps its waits, however long a CPU is quiet" {
    need zstd
    printf '%s\n' "${SCHEDULE[@]}" | as_perf 2 | with_rounds >lines
    echo 'feature number=7 bytes=n4:4,n4:2' >>lines
    always_waits '7700 task' '100 task' '100 third'
}

@test "a loss counts from the CPU's last record or from the start, however late it is reported" {
    need zstd
    for lost in '^switch [23]00 1' '^switch (20|[23]00) 1'; do
        printf '%s\n' "${SCHEDULE[@]}" | grep -vE "$lost" | as_perf 2 |
            sed '/time=9100/i\
lost count=2 cpu=1 time=9000' | with_rounds >lines
        always_waits '100 third'
        echo 'feature number=7 bytes=n4:2,n4:2' >>lines
        always_waits '100 third'
    done
}

@test "a loss that only perf's totals report lasts from each CPU's last record" {
    printf '%s\n' "${SCHEDULE[@]}" | grep -vE '^switch ([23]00|9100) 1' | as_perf 2 | with_rounds >lines
    echo 'lost_samples count=3 time=0' >>lines
    mkperf <lines | waits | gives
}

@test "buffers that are overwritten count from where each starts" {
    need zstd
    printf '%s\n' "${SCHEDULE[@]}" | grep -vE '^switch (20|[23]00) 1' | sort -k3,3n -k2,2nr | as_perf 2 |
        sed 's/^event /&backward /' | with_rounds >lines
    always_waits '100 third'
}

@test "a recording of only some CPUs has their runs, and no waits" {
    need zstd
    printf '%s\n' "${SCHEDULE[@]}" | awk '$3 == 0' | as_perf 1 | with_rounds >lines
    echo 'feature number=7 bytes=n4:2,n4:2' >>lines
    always_waits
    ubt-read perf.data | ubt-sched --tsv 2>warnings | awk '$1 == 7 { print $4 }' | gives 1600
    contains "$(cat warnings)" 'not being recorded'
    # With --per-thread, an id is a thread's, on any CPU.
    echo 'feature number=11 bytes=n4:1,n4:16,t16:--per-thread' >>lines
    always_waits '7900 task' '100 third'
}

@test "a killed recording is not trusted past the CPU that ends first" {
    # It has lost its tracepoints' formats with the rest of its features, but not its switch records.
    recording 'event switches ids=1,2' 'comm pid=7 name=task' 'switch time=10 pid=7' \
        'switch time=20 pid=7 out preempt' 'switch time=50 pid=7' 'switch time=100 pid=7 out preempt' \
        'switch time=8000 pid=7'
    mkperf killed <lines | waits | gives
    echo 'switch time=200 cpu=1 pid=6' >>lines
    mkperf <lines | waits | gives '7900 task' '30 task'
    mkperf killed <lines | waits | gives '30 task'
}

# intervals FILE: every wait, with its task, CPU and start.
intervals() {
    ubt-read -q "$1" | ubt-sched -q -f worst -n 10000 --tsv | sed 1d | cut -f 1-5 | sort
}

@test "property: a file that is cut anywhere has only waits of the whole, and most of those before" {
    for seed in 1 2 3; do
        # Each round has 60 events, a CPU at a time.
        awk -v seed="$seed" -v count=600 -v cpus=3 -v tasks=9 -f "$ROOT/tests/generators/random-schedule.awk" |
            as_perf 3 | awk '
                !/^sample/ { print; next }
                { held[$4] = held[$4] $0 "\n" }
                ++count % 60 == 0 {
                    for (cpu = 0; cpu < 3; cpu++) printf "%s", held["cpu=" cpu]
                    print "round"
                    split("", held)
                }' >lines
        [ "$seed" = 1 ] || echo 'feature number=7 bytes=n4:3,n4:3' >>lines
        mkperf pipe <lines >perf.data
        intervals perf.data >whole
        for percent in 7 31 56 74 95; do
            head -c $(($(wc -c <perf.data) * percent / 100 | 1)) perf.data >cut.data
            intervals cut.data >part
            comm -13 whole part | gives
            dd if=cut.data 2>/dev/null | intervals - | cmp - part
            [ $((100 * $(wc -l <part))) -ge $(((percent - 25) * $(wc -l <whole))) ]
        done
    done
}

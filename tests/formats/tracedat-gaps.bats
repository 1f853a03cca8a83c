#!/usr/bin/env bats
# ubt-read on trace.dat: time in which a CPU was not observed.
# shellcheck disable=SC2086 # a layout is several words

load ../lib/common
load ../lib/tracedat

# waits: those of trace.dat, as "start length tid".
waits() {
    ubt-read -q trace.dat | ubt-sched -q -f worst -n 0 --tsv |
        awk -F '\t' 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
            { print $at["time_ns"], $at["wait_ns"], $at["tid"] }' | sort
}

# intervals: the waits of trace.dat, and its runs on the CPUs' tracks.
intervals() {
    ubt-read -q trace.dat >in.ubt
    ubt-chrome -q in.ubt | sed -n 's/.*"cat":"sched","name":"\(task[0-9]*\)".*"ts":\([^,]*\),"dur":\([^,]*\),.*/\1 \2 \3/p' |
        awk -v start="$(ubt-dump -q in.ubt | sed -n '1s/\t.*//p')" '{ printf "%s %.0f %.0f\n", $1, start + $2 * 1000, $3 * 1000 }' |
        sort - <(waits)
}

# Task 7 waits 10 ns twice. Without CPU 1's first events it seems to wait from 20 to 900.
early=('switch 30 1 0 swapper R 7 a' 'switch 800 1 7 a S 0 swapper' 'wakeup 890 1 0 7 a')
rest=('wakeup 20 0 0 7 a' 'switch 900 0 0 swapper R 7 a' 'switch 950 0 7 a S 0 swapper' 'work 1000 1 9 f x'
    'wakeup 1100 0 0 7 a' 'switch 1130 0 0 swapper R 7 a')

@test "a ring that wrapped is known by its statistics alone" {
    for layout in 6 7; do
        dat $layout "${early[@]}" "${rest[@]}" 'option 2 CPU: 1|overrun: 0'
        waits | gives '1100 30 7' '20 10 7' '890 10 7'
        dat $layout "${rest[@]}" 'option 2 CPU: 1|overrun: 3|commit overrun: 0'
        waits | gives '1100 30 7'
        same "$(finding lost_events)" 3
        dat $layout 'lost 1 3' "${rest[@]}" 'option 2 CPU: 1|overrun: 3'
        same "$(finding lost_events)" 3
        contains "$(ubt-read -q trace.dat | ubt-sched 2>&1)" 'not being recorded'
    done
}

@test "statistics belong to the instance that they follow" {
    dat 7 'option 2 CPU: 1|overrun: 0' 'option 2 |Buffer: other||' 'option 2 CPU: 1|overrun: 3' "${rest[@]}" \
        'instance other' "${rest[@]}"
    waits | gives '1100 30 7' '1100 30 7' '20 880 7'
}

@test "a full buffer that drops new events ends early" {
    dat 7 'wakeup 1 0 0 7 a' 'switch 3 0 0 swapper R 7 a' 'switch 4 0 7 a S 0 swapper' 'work 10 1 9 f x' \
        "${rest[@]:0:2}" 'option 2 CPU: 1|overrun: 0|dropped events: 3'
    waits | gives '1 2 7'
}

@test "a CPU that a mask left out is known by a task that moves from it" {
    local lines=('cpus 2' 'wakeup 1 0 0 8 b' 'switch 3 0 0 swapper R 8 b' 'send 20 0 8 7 1')
    for layout in 6 7; do
        dat $layout "${lines[@]}" 'switch 900 0 8 b S 7 a'
        same "$(waits)" ''
        same "$(finding cpu_masks)" 1
        # A task that never comes to a recorded CPU makes no wait wrong.
        dat $layout "${lines[@]}"
        waits | gives '1 2 8'
    done
    dat 7 "${lines[@]}" "$(seq -f 'work %g 0 8 f x' 100 5000)" 'switch 9000 0 8 b S 7 a'
    waits | gives '1 2 8'
    same "$(finding late_cpu_masks)" 1
}

@test "with switches alone, a CPU without data may have been masked" {
    local lines=('switch 10 0 7 a R 8 b' 'switch 900 0 8 b S 7 a')
    for layout in 6 7; do
        dat $layout "${lines[@]}"
        waits | gives '10 890 7'
        dat $layout 'cpus 2' "${lines[@]}" 'enter 910 0 7 f 0' 'exit 920 0 7 f 0'
        same "$(waits)" ''
        same "$(finding cpus_without_events)" 1
        same "$(finding calls_across_gaps)" ''
    done
}

@test "text shows a mask in the same ways, in each of its recordings" {
    # recording CPUS [CPU TIME EVENT]: task 7 is preempted, and runs again 100 ms later.
    recording() {
        printf '# tracer: nop\n# entries-in-buffer/entries-written: 3/3   #P:%d\n' "$1"
        shift
        printf ' task-7 [%03d] d..2. %s: %s\n' \
            0 1.000000 'sched_switch: a:7 [120] R ==> b:8 [120]' "$@" \
            0 1.100000 'sched_switch: b:8 [120] S ==> a:7 [120]'
    }
    {
        recording 2
        recording 2 0 1.050000 'sched_migrate_task: comm=a pid=7 prio=120 orig_cpu=0 dest_cpu=1'
        recording 2 0 1.050000 'sched_wakeup: a:7 [120] CPU:001'
        recording 0 | sed '1s/.*/cpus=2/; 2d'
    } >trace.dat
    same "$(waits)" ''
    same "$(finding cpus_without_events) $(finding cpu_masks)" '2 2'
    # The only CPU; a second that has events, after an offline one; a second that no task goes to.
    { recording 1 && recording 2 2 1.050000 'tick: n=1' && recording 2 0 1.050000 'sched_wakeup: c:9 [120] CPU:000'; } >trace.dat
    waits | uniq -c | tr -s ' ' | gives ' 3 1000000000 100000000 7'
}

@test "property: without any prefix of any CPUs, every run and wait is one of the whole trace's" {
    for seed in 1 2 3 4 5 6 7 8; do
        random_schedule_lines $seed 400 >lines
        mkdat <lines >trace.dat
        intervals >whole
        grep -q task whole
        for sign in 'lost %d %d\n' 'option 2 CPU: %d|overrun: %d\n'; do
            awk -v seed=$seed -v sign="$sign" 'BEGIN {
                srand(seed)
                for (cpu = 0; cpu < 3; cpu++)
                    if ((left[cpu] = cpu == seed % 3 || rand() < 0.5 ? 1 + int(rand() * 100) : 0) > 0)
                        printf sign, cpu, left[cpu]
            } left[$3]-- <= 0' lines | mkdat $((6 + seed % 2)) >trace.dat
            intervals >part
            [ "$(waits | wc -l)" -gt 5 ]
            same "$(comm -13 whole part)" ''
        done
    done
}

@test "property: nor does a file that is cut anywhere have a wait of its own" {
    random_schedule_lines 5 900 >lines
    for layout in 6 7; do
        mkdat $layout <lines >trace.dat
        waits >whole
        for ((size = $(wc -c <trace.dat) - 1000; size > 12288; size -= 4999)); do
            truncate -s $size trace.dat
            same "$(waits | comm -13 whole -)" ''
        done
    done
}

@test "calls during which records are missing are damage" {
    dat 6 'enter 10 0 5 a 0' 'lost 0 3' 'exit 50 0 5 a 0' 'enter 60 0 5 b 0' 'exit 70 0 5 b 0'
    same "$(finding calls_across_gaps)" 1
    # Behind a CPU mask only the nesting shows that exits are missing.
    dat 6 'enter 10 0 5 a 0' 'enter 20 0 5 b 1' 'exit 50 0 5 a 0'
    same "$(finding calls_across_gaps)" 1
    dat 6 'enter 10 0 5 a 0' 'enter 20 0 5 b 1' 'enter 30 0 5 c 0' 'exit 50 0 5 c 0'
    same "$(finding calls_across_gaps)" 2
    dat 6 'enter 10 0 5 a 0' 'enter 20 0 5 irq 0' 'exit 30 0 5 irq 0' 'exit 50 0 5 a 0' 'enter 60 0 5 open 0'
    same "$(finding calls_across_gaps)" ''
}

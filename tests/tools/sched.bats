#!/usr/bin/env bats
# ubt-sched. Times are in nanoseconds.
# shellcheck disable=SC2016 # awk programs
load ../lib/common
load ../lib/sched

example() {
    schedule 'switch 1000 0 0 swapper R 1 a' 'switch 1000 3 0 swapper R 3 c' 'wakeup 1100 3 3 2 b' \
        'softirq_entry 1150 0 1' 'softirq_exit 1170 0 1' 'switch 1400 0 1 a R 2 b' \
        'switch 1500 3 3 c S 0 swapper' 'switch 1600 0 2 b D 0 swapper' \
        'switch 2000 3 0 swapper R 1 a' 'wakeup 2100 3 1 2 b' 'switch 2110 0 0 swapper R 2 b' \
        'switch 2200 3 1 a S 0 swapper'
}

@test "tasks: run time, switches and waits, the greatest total wait first" {
    example | ubt-sched --strict --tsv | tr '\t' ' ' | gives \
        'tid comm switches run_ns wait_ns wait_max_ns pid preemptions migrations waits wait_median_ns wait_p99_ns sleep_ns io_ns' \
        '1 a 2 600 600 600 1 1 1 1 600 600 0 0' '2 b 2 200 310 300 2 0 0 2 10 300 0 500' \
        '3 c 1 500 0 0 3 0 0 0 0 0 0 0'
    example | ubt-sched -n 1 | gives \
        'tid  task  switches     ran  waited  max wait  preempted  migrated  waits  median     p99  asleep  in I/O' \
        '  1  a            2  600 ns  600 ns    600 ns          1         1      1  600 ns  600 ns    0 ns    0 ns'
    example | columns comm --sort run | gives a c b
    example | columns comm --sort waits -n 2 | gives b a
    example | columns comm --sort tid | gives a b c
}

@test "tasks: time asleep and in I/O ends at the wake-up, and is not measured across a loss" {
    local start=('switch 0 0 0 i R 1 a' 'switch 10 0 1 a S 0 i' 'wakeup 110 0 0 1 a' 'switch 115 0 0 i R 1 a')
    local io=('wakeup 1120 0 0 1 a' 'switch 1130 0 0 i R 1 a')
    schedule "${start[@]}" 'switch 120 0 1 a D 0 i' "${io[@]}" | columns sleep_ns,io_ns,wait_ns | gives '100 1000 15'
    schedule "${start[@]}" 'switch 120 0 1 a D 0 i' loss "${io[@]}" | columns sleep_ns,io_ns | gives '100 0'
}

@test "tasks: with switch records, a run starts at the exec and ends at the exit, and I/O is unknown" {
    schedule 'fact command_pid 5' '10ns thread 5 5 a event sched:sched_process_exec - pid=5' \
        'out 30 0 5 a' 'in 130 0 5 a' '137ns event sched:sched_process_exit - pid=5' | columns run_ns,sleep_ns,io_ns | gives '27 100 -'
}

@test "offcpu: a sample of context-switches gives its stack to the switch before or after it" {
    schedule 'in 0 0 5 a' '9ns sample context-switches 1 main;read' 'out 10 0 5 a' 'in 110 0 5 a' |
        ubt-sched -f offcpu --unit ns | gives 'a;main;read 100'
    schedule 'switch 10 0 5 a S 0 i' '11ns sample context-switches 1 main;read' 'switch 110 0 0 i R 5 a' |
        ubt-sched -f offcpu --unit ns | gives 'a;main;read 100'
}

@test "cpus: a row for each that has events, whatever its number" {
    example | columns cpu,busy_ns,idle_ns,softirq_ns,switches,busy_ppm -f cpus |
        gives '0 600 510 20 4 540541' '3 700 500 0 4 583333'
    schedule 'switch 0 4000000000 0 i R 1 a' 'wakeup 1 7 0 2 b' 'switch 5 4000000000 1 a S 0 i' |
        columns cpu,busy_ns -f cpus | gives '7 0' '4000000000 5'
}

@test "worst: when, where, why, and what ran meanwhile" {
    example | ubt-sched -f worst --tsv | tr '\t' ' ' | gives \
        'wait_ns tid comm time_ns elapsed_ns cpu cause waker_tid waker_comm ran_tid ran_comm ran_ns meanwhile waker_context' \
        '600 1 a 1400 400 3 preempted - - 0 idle 500 0:500,3:100 -' \
        '300 2 b 1100 100 0 woken 3 c 1 a 300 1:300 -' '10 2 b 2100 1100 0 woken 1 a 0 idle 10 0:10 -'
    example | ubt-sched -f worst -n 2 | tail -n 2 | tr -s ' ' | gives \
        '600 ns 1 a 0.000001s 0.000000s 3 preempted idle 500 ns, c[3] 100 ns' \
        '300 ns 2 b 0.000001s 0.000000s 0 woken by c[3] a[1] 300 ns'
}

@test "the waker is the task of sched_waking, and a wake-up in an interrupt has none" {
    # waker LINE...: of task 2, which then takes CPU 1 from task 3.
    waker() {
        schedule 'switch 0 0 0 i R 1 producer' 'switch 1 1 2 b S 3 bystander' "$@" 'switch 30 1 3 bystander S 2 b' |
            tee in.ubt | columns waker_comm,waker_context -f worst
    }
    local remote='11ns cpu 1 thread 3 3 bystander event sched:sched_wakeup - pid=2,target_cpu=1'
    waker 'context task' 'waking 10 0 1 2 b' 'context hard' "$remote" | gives 'producer task'
    waker 'waking 10 0 1 2 b' "$remote" | gives 'producer -'
    waker 'context task' "$remote" | gives 'bystander task'
    waker 'context hard' "$remote" | gives '- -'
    waker "$remote" | gives '- -'
    waker 'waking 10 0 0 2 b' | gives '- -'
    waker 'softirq_entry 9 0 1' 'waking 10 0 1 2 b' | gives '- softirq'
    waker 'context soft' 'wakeup 10 0 1 2 b' | gives '- softirq'
    waker 'context hard' 'waking 10 0 1 2 b' 'context task' "$remote" | gives '- hardirq'
    contains "$(ubt-sched -f worst in.ubt)" 'woken by an interrupt'
}

@test "a real boot's wakers are those that trace-cmd's flags give" {
    need_corpus
    need trace-cmd
    trace-cmd report -l -F sched_waking -i "$CORPUS/path/two-cpus/trace.dat" |
        awk '/ sched_waking: / { match($0, / [0-9][dD.bX][.NnpbBlL][.hHsZz]/); flag = substr($0, RSTART + 4, 1)
            print flag == "." ? "task" : flag == "s" ? "soft" : "hard" }' >theirs
    ubt-read -q "$CORPUS/path/two-cpus/trace.dat" -o in.ubt
    ubt-dump in.ubt | awk '/\tsched:sched_waking\t/ { print /interrupt=hard/ ? "hard" : /interrupt=soft/ ? "soft" : "task" }' |
        diff theirs - | head
    columns waker_context,waker_tid -f worst -n 0 in.ubt | sed 's/ [0-9]*$/ N/' | sort -u |
        gives '- -' 'hardirq -' 'softirq -' 'task -' 'task N'
}

@test "worst explains only the last 4,096 runs of a wait" {
    schedule 'wakeup 0 0 1 9 late' \
        "$(seq 0 5000 | awk '{ print "switch", $1, 0, 1 + $1 % 2, "x R", 2 - $1 % 2, "x" }')" \
        'switch 5001 0 2 x S 9 late' | columns wait_ns,meanwhile -f worst -n 1 | gives '5001 1:2048,2:2048'
}

@test "histogram: every wait is in one step" {
    example | columns from_ns,below_ns,waits,total_ns -f histogram |
        gives '10 20 1 10' '20 50 0 0' '50 100 0 0' '100 200 0 0' '200 500 1 300' '500 1000 1 600'
}

@test "every table is also JSON, with names as data" {
    need jq
    for view in tasks cpus worst histogram; do
        example | ubt-sched -f "$view" --json | jq -r '.[] | map(. // "-") | @tsv' |
            gives "$(example | ubt-sched -f "$view" --tsv | tail -n +2)"
    done
    schedule 'switch 0 0 0 i R 1 a%09"%1b' >odd.ubt
    ubt-sched --json odd.ubt | jq -c 'map(.comm)' | gives '["a\t\"\u001b"]'
    columns comm odd.ubt | gives 'a\t"\x1b'
}

@test "sched_waking stands in only in a part without any sched_wakeup" {
    early=('waking 0 0 0 1 a' 'wakeup_new 5 0 0 2 b' 'switch 70 0 0 i R 1 a' 'switch 80 0 1 a S 2 b')
    schedule "${early[@]}" >waking.ubt
    schedule "${early[@]}" 'waking 90 0 2 1 a' 'wakeup 95 0 2 1 a' 'switch 99 0 2 b S 1 a' >both.ubt
    totals waking.ubt | gives 'a 10 1 70' 'b 0 1 75'
    totals both.ubt | gives 'a 10 1 4' 'b 19 1 75'
    totals both.ubt waking.ubt | gives 'a 20 2 74' 'b 19 2 150'
    columns wait_ns,cause -f worst both.ubt waking.ubt | gives '75 forked' '75 forked' '70 woken' '4 woken'
    columns total_ns -f histogram both.ubt waking.ubt | total | gives 224
}

@test "a sched_waking just before the switch out wakes, unless another comes after it" {
    early() {
        schedule "$1" 'waking 10 1 2 1 a' 'switch 12 0 1 a S 3 c' "$2" 'switch 50 0 3 c S 1 a' |
            columns wait_ns,time_ns,cause,waker_tid --strict -f worst
    }
    early 'switch 0 0 0 i R 1 a' '' | gives '38 12 woken 2'
    early '' '' | gives '38 12 woken 2'
    early 'switch 0 0 0 i R 1 a' 'waking 40 1 4 1 a' | gives '10 40 woken 4'
    early 'switch 0 0 0 i R 1 a' 'wakeup 45 1 4 1 a' | gives '5 45 woken 2'
}

@test "--cpu reports on some CPUs, with the figures of the whole trace" {
    example | columns comm,switches,run_ns,wait_ns,preemptions,migrations --strict --cpu 3 |
        gives 'a 1 200 600 0 1' 'c 1 500 0 0 0'
    example | columns comm,switches,run_ns,wait_ns,preemptions,migrations --strict --cpu 0-2 |
        gives 'b 2 200 310 0 0' 'a 1 400 0 1 0'
    example | columns cpu,busy_ns -f cpus --cpu 3,9 | gives '3 700'
    example | columns wait_ns,meanwhile -f worst --cpu 3 | gives '600 0:500,3:100'
    example | columns total_ns -f histogram --cpu 0 | total | gives 310
    example | ubt-sched --cpu 0 --cpu 3 | gives "$(example | ubt-sched)"
    schedule 'switch 0 0 1 a S 2 b f;g' 'switch 0 1 3 c S 4 d f;h' 'switch 5 0 2 b S 1 a f;g' \
        'switch 7 1 4 d S 3 c f;g' | ubt-sched -f offcpu --unit ns --cpu 1 | gives 'c;f;h 7'
    schedule 'switch 0 0 1 a R 1 a - next_dsq_id=7,next_dsq_lat_us=1' \
        'switch 0 1 2 b R 2 b - next_dsq_id=8,next_dsq_lat_us=1' | columns dsq -f dsq --cpu 1 | gives 8
    example | columns comm --cpu 5 | gives
    warned 'no CPU that --cpu names'
    refuses 'a list of numbers' ubt-sched --cpu one
}

@test "a wake-up of a running or waiting task starts no wait, and is no damage" {
    schedule 'switch 0 0 0 i R 1 a' 'wakeup 1 1 0 1 a' 'wakeup 2 1 0 2 b' 'wakeup 5 1 0 2 b' \
        'switch 10 0 1 a S 2 b' 'switch 30 0 2 b R 1 a' 'wakeup 35 0 1 2 b' 'switch 40 0 1 a S 2 b' |
        totals --strict -v | gives 'a 20 0 0' 'b 20 2 18'
    warned 'already waiting: 3 (first at time 1 ns)' 'not in the trace'
}

@test "the state is read from prev_runnable, else from preempt and prev_state" {
    leaves() {
        stream "0 event sched:sched_switch - prev_pid=1,next_pid=0,$1" \
            '1 event sched:sched_switch - prev_pid=0,next_pid=1' | columns wait_ns
    }
    leaves prev_state=256 | gives 1000
    leaves prev_state=unsigned:130 | gives 0
    leaves prev_state=1,preempt=1 | gives 1000
    leaves prev_state=128,prev_runnable=1 | gives 1000
    leaves prev_state=0,prev_runnable=0 | gives 0
    leaves prev_state=R | gives 0
}

@test "a switch from a task that was not running is damage, and makes up nothing" {
    schedule 'switch 0 0 0 i R 1 a' 'switch 0 1 0 i R 4 d' 'wakeup 5 0 1 3 c' 'switch 6 1 4 d R 0 i' \
        'switch 50 0 2 b R 3 c' 'switch 60 0 3 c S 2 b' 'switch 66 1 0 i R 4 d' \
        'switch 90 0 2 b S 1 a' >gap.ubt
    totals gap.ubt | gives 'a 0 0 0' 'b 30 1 10' 'c 10 0 0' 'd 6 1 60'
    warned 'not the one that was running: 1 (first at time 50 ns)'
    refuses '--strict refuses' ubt-sched -q --strict gap.ubt
    [ ! -s refused.out ]
}

@test "a loss voids the run on its CPU and every open wait; without a CPU, every run" {
    around() {
        schedule 'switch 0 0 0 i R 1 a' 'switch 0 1 0 i R 2 b' 'wakeup 5 1 2 3 c' 'softirq_entry 6 0 1' \
            "cpu $1 loss" 'softirq_exit 8 0 1' 'switch 10 0 1 a R 0 i' 'switch 20 1 2 b S 3 c' \
            'switch 25 1 3 c S 1 a'
    }
    around 0 | totals | gives 'a 0 1 15' 'b 20 0 0' 'c 5 0 0'
    warned 'intervals that cross lost events: 3'
    around - | totals | gives 'a 0 1 15' 'b 0 0 0' 'c 5 0 0'
    warned 'intervals that cross lost events: 4'
    around 1 | columns softirq_ns -f cpus | gives 2 0
}

@test "a task on two CPUs is damage, unless it moved at one time or its first CPU's events end" {
    moves() {
        schedule 'switch 0 1 0 i R 1 a' 'switch 10 0 0 i R 1 a' "$1" 'switch 30 0 1 a S 0 i' | totals
    }
    moves 'switch 10 1 1 a R 0 i' | gives 'a 30 1 0'
    warned
    moves '' | gives 'a 20 0 0'
    warned
    moves 'switch 15 1 1 a S 0 i' | gives 'a 0 0 0'
    warned 'on two CPUs at once'
}

@test "a softirq without its exit is damage" {
    schedule 'switch 0 0 0 i R 1 a' 'softirq_exit 1 0 3' 'softirq_entry 2 0 1' 'softirq_entry 10 0 2' \
        'softirq_exit 14 0 2' 'softirq_entry 20 0 2' | columns softirq_ns -f cpus | gives 4
    warned 'softirqs whose exit is missing: 1'
}

@test "a task has its last name; a reused tid is another task; parts add up by name and tid" {
    schedule 'switch 0 0 0 i R 1 sh' 'switch 10 0 1 make R 0 i' 'wakeup_new 100 0 0 1 cc' \
        'switch 103 0 0 i R 1 cc' 'switch 110 0 1 cc R 0 i' \
        part 'switch 500 0 0 i R 1 cc' 'switch 520 0 1 cc S 2 cc' 'switch 521 0 2 cc S 0 i' |
        columns tid,comm,run_ns,wait_ns --strict | gives '1 cc 27 3' '2 cc 1 0' '1 make 10 0'
}

@test "a switch without prev_pid takes off the CPU's task, and if that is unknown trusts no guess" {
    next() {
        echo "$1ns event sched:sched_switch - prev_state=$2,next_pid=$3,next_comm=$4"
    }
    schedule 'wakeup 0 0 0 1 a' 'wakeup 1 0 0 2 b' "$(next 10 1 1 a)" "$(next 30 0 2 b)" \
        "$(next 35 1 1 a)" | totals --strict | gives 'a 20 2 15' 'b 5 0 0'
}

@test "perf's switch records give runs and preemptions, with or without CPUs" {
    for cpu in 2 -; do
        schedule "out 0 $cpu 2 b" "in 1 $cpu 1 a" "preempt 10 $cpu 1 a" "in 11 $cpu 2 b" \
            "out 30 $cpu 2 b" "in 32 $cpu 1 a" "in 50 $cpu 2 b" "out 51 $cpu 2 b" |
            totals --strict | gives 'a 9 1 22' 'b 20 0 0'
    done
}

@test "beside sched_switch they count only for the arrivals that it lacks" {
    schedule 'switch 0 0 0 i R 1 a' 'out 1 0 0 i' 'in 2 0 1 a' 'switch 10 0 1 a R 0 i' \
        'preempt 11 0 1 a' 'in 12 0 0 i' 'switch 20 0 0 i R 1 a' 'in 22 0 1 a' |
        columns switches,run_ns,wait_ns,preemptions --strict | gives '2 10 10 1'
    schedule 'in 0 0 1 a' 'switch 10 0 1 a S 7 x f;read' 'out 11 0 1 a' 'in 50 0 1 a' \
        'switch 60 0 1 a R 7 x f;spin' 'preempt 61 0 1 a' 'in 65 1 1 a' |
        ubt-sched --strict -f offcpu --unit ns | gives 'a;f;read 40' 'a;f;spin 5'
}

@test "percentiles are exact up to 1,024 waits, and close beyond, across parts too" {
    waits() {
        schedule "$(seq "$1" "$2" | awk '{
            print "switch", time + 0, "0 1 a R 0 i"; time += $1; print "switch", time, "0 0 i R 1 a" }')"
    }
    waits 1 1024 | columns wait_median_ns,wait_p99_ns | gives '512 1014'
    { waits 1 10 && waits 2001 4000 && waits 11 2000; } |
        columns waits,wait_ns,wait_max_ns,wait_median_ns,wait_p99_ns |
        awk '{ print $1, $2, $3, ($4 / 2000 - 1) ^ 2 < 0.001, ($5 / 3960 - 1) ^ 2 < 0.001 }' |
        gives '4000 8002000 4000 1 1'
}

@test "dsq and layers: from the fields of switches, without invalid queues or negative layers" {
    invalid=unsigned:9223372036854775808
    switch() {
        printf 'switch 0 0 1 a R 1 a - next_dsq_id=%s,next_layer_id=%s,next_dsq_lat_us=%s,next_dsq_nr=%s' "${@:1:4}"
        printf ',prev_dsq_id=%s,prev_layer_id=%s,prev_used_slice_ns=%s,prev_slice_ns=1000' "${@:5}"
    }
    schedule "$(switch 7 0 10 2 "$invalid" 0 0)" "$(switch 7 1 30 6 7 0 100)" \
        "$(switch "$invalid" 1 0 0 7 1 400)" \
        "$(switch unsigned:9223372036854775809 -1 5 4294967294 unsigned:13835058055282163715 -1 9)" \
        "$(switch unsigned:9223372036854775810 -1 unsigned:18446744073709551 1 "$invalid" -1 0)" >scx.ubt
    ubt-sched --strict -f dsq --tsv scx.ubt | tr '\t' ' ' | gives \
        'dsq dispatches latency_mean_ns latency_median_ns latency_p99_ns latency_max_ns depth_mean depth_max slices slice_used_mean_ns slice_used_ppm' \
        '7 2 20000 10000 30000 30000 4 6 2 250 250000' 'global 1 5000 5000 5000 5000 - - 0 - -' \
        'local 0 - - - - 1 1 0 - -' 'local:3 0 - - - - - - 1 9 9000'
    columns layer,dispatches,latency_max_ns,depth_max,slice_used_mean_ns -f layers scx.ubt |
        gives '0 1 10000 2 100' '1 1 30000 6 400'
}

@test "dsq: from counters, which have no layers" {
    stream 'counter DSQ%207%20latency 3000 counter DSQ%207%20nr_queued 4 counter DSQ%207%20latency 1000' \
        'counter DSQ%209223372036854775808%20latency 1 counter DSQ%20x%20latency 1' >counters.ubt
    columns dsq,dispatches,latency_mean_ns,depth_max,slices -f dsq counters.ubt | gives '7 2 2000 4 0'
    columns layer -f layers counters.ubt | gives
    warned 'has no layers'
}

@test "offcpu: folded stacks, in microseconds, that outlast a reset of the stack table" {
    schedule 'switch 0 0 1 a S 2 b main;k:read' reset 'switch 4000 0 2 b R 1 a main;spin' \
        'switch 4400 0 1 a S 2 b main;poll' >stacks.ubt
    ubt-sched -f offcpu --unit ns --tid --kernel stacks.ubt |
        gives 'a-1/1;main;read_[k] 4000' 'b-2/2;main;spin 400'
    ubt-sched -f offcpu stacks.ubt 2>err | gives 'a;main;read 4'
    warned 'use --unit ns'
    schedule 'switch 0 0 1 a S 2 b f;g' 'switch 1400 0 2 b S 1 a f;g' | ubt-sched -f offcpu 2>err |
        gives 'a;f;g 1'
    warned 'rounding to microseconds lost 28.6%'
    example | ubt-sched -f offcpu 2>err | gives
    warned 'perf sched record -g'
    refuses absent ubt-sched -f offcpu stacks.ubt absent
    gives '# ubt-fold: failed' <refused.out
}

@test "a trace without scheduler events says how to record them; an empty one only that it is" {
    for view in tasks cpus worst histogram dsq layers; do
        stream '0 +a 1 -a sample cycles 1 a' | ubt-sched -f "$view" --json 2>err | tr -d '\n' | gives '[]'
        warned scxtop
        ubt-sched -f "$view" /dev/null >out 2>err
        warned 'the trace is empty'
    done
    ubt-sched -f offcpu /dev/null 2>err | gives
    warned 'the trace is empty'
}

@test "an option of another view is refused" {
    refuses 'only for -f tasks' ubt-sched -f cpus --sort run
    refuses '--unit is only for -f offcpu' ubt-sched --unit ns
    refuses 'leave out --tsv' ubt-sched -f offcpu --tsv
    refuses 'leave out -n' ubt-sched -f histogram -n 3
}

@test "every view agrees with a model on random schedules, with losses or with only sched_waking" {
    # sums KIND KEY: the model's total length of that kind, by a key made of its columns.
    sums() {
        awk "\$1 == \"$1\" && \$NF { sum[$2] += \$NF } END { for (key in sum) print key, sum[key] }" model | sort
    }
    for seed in 1 2 3 4 5 6; do
        wake=$([ $((seed % 3)) = 0 ] && echo waking || echo wakeup)
        awk -v seed="$seed" -v count=1500 -v lossy=$((seed % 2)) -v only_waking=$((seed % 3 == 0)) \
            -f "$ROOT/tests/generators/untidy-schedule.awk" >lines
        awk -v wake="$wake" -f "$ROOT/tests/lib/schedule-model.awk" lines >model
        schedule "$(cat lines)" >random.ubt
        columns tid,run_ns --sort tid random.ubt | gives "$(sums run '$3' | grep -v '^0 ')"
        if ((seed % 2)); then warned 'cross lost events'; else warned; fi
        columns tid,wait_ns --sort tid random.ubt | gives "$(sums wait '$2')"
        columns cpu,idle_ns -f cpus random.ubt | gives "$(sums run '$3 ? "busy" : $2' | grep -v busy)"
        columns wait_ns,tid,time_ns -f worst -n 9 random.ubt |
            gives "$(awk '$1 == "wait" { print $4, $2, $3 }' model | sort -s -k 1,1nr | sed -n 1,9p)"
        columns waits -f histogram random.ubt | total | gives "$(grep -c ^wait model)"
        ubt-sched -q -f offcpu --unit ns random.ubt | sort | gives "$(sums off '"t" $2 ";" $3')"
    done
}

@test "a real recording agrees with perf sched and with the kernel's own counts" {
    need_corpus
    real=$CORPUS/sched/sched-offline-cpu-wakeup
    ubt-read "$real.perf.data" >real.ubt
    columns tid,comm,switches,run_ns,wait_ns,wait_max_ns --strict --sort tid real.ubt |
        grep -E '^1(59|62|66) ' | gives '159 hog0 31 306012693 190372263 18001638' \
        '162 sleeper 210 67847264 162698263 14608016' '166 odd name;x 33 174899772 135437757 24542586'
    warned
    columns cpu,switches -f cpus real.ubt |
        gives "$(awk '$1 == "sched:sched_switch" { print $2, $3 }' "$real.counts.tsv")"
    # perf sched timehist cuts a run time to the microsecond, and latency rounds a wait to it.
    columns tid,switches,run_ns --sort tid real.ubt |
        awk '$1 != 156 { printf "%d %d %.3f\n", $1, $2, int($3 / 1000) / 1000 }' >ours
    sed -nE 's/.*\[([0-9]+)(\/[0-9]+)?\] +[0-9]+ +([0-9]+) +([0-9.]+) .*/\1 \3 \4/p' "$real.timehist-s.txt" |
        awk '$1 >= 159 && $1 <= 164 || $1 < 156' | sort -n | gives "$(awk '$1 >= 159 && $1 <= 164 || $1 < 156' ours)"
    sed -nE 's/.*:(159|16[0-46]) .*max: *([0-9.]+) ms.*/\1 \2/p' "$real.latency-p.txt" | sort |
        gives "$(columns tid,wait_max_ns --sort tid real.ubt |
            awk '/^(159|16[0-46]) / { printf "%d %.3f\n", $1, $2 / 1e6 }')"
    # The kernel's counts were read before each task's end, so they may lack its last two switches.
    columns tid,pid,switches,preemptions real.ubt | tr ' ' '\t' |
        awk -F '\t' 'NR == FNR { pid[$1] = $2; switches[$1] = $3; preempted[$1] = $4; next }
            FNR > 1 { print pid[$3] == $2 && (switches[$3] - $6) ^ 2 <= 4 && (preempted[$3] - $8) ^ 2 <= 1 }' \
            - "$real.workload.tsv" | uniq -c | tr -d ' ' | gives 91
}

@test "the longest wait after a wake-up in a real trace.dat is the one that trace-cmd finds" {
    need_corpus
    ubt-read "$CORPUS/sched/sched-tracecmd.v6.dat" | columns cause,wait_ns,time_ns --strict -f worst |
        awk '$1 != "preempted" && !seen++ { printf "%.3f %.6f\n", $2 / 1e3, ($2 + $3) / 1e9 }' |
        gives "$(awk '/^Maximum/ { print $3, $NF }' "$CORPUS/sched/sched-tracecmd.wakeup-summary.txt")"
}

@test "dsq: slices without end are no overflow" {
    fields=next_dsq_id=7,prev_dsq_id=7,prev_used_slice_ns=100,prev_slice_ns=unsigned:18446744073709551615
    fields+=,next_dsq_lat_us=1,next_dsq_nr=1
    schedule "switch 0 0 1 a R 1 a - $fields" "switch 1 0 1 a R 1 a - $fields" >scx.ubt
    columns slices,slice_used_mean_ns,slice_used_ppm -f dsq scx.ubt | gives '2 100 0'
}

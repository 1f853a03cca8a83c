#!/usr/bin/env bats
# Perfetto traces that lack some of their bundles: no wait is measured across what is missing.
load ../lib/common
load ../lib/perfetto

@test "no wait is made up while another CPU's events are being lost" {
    need protoc
    # waits BUNDLE...: beside a CPU 0 that runs task 7 twice, each time a while after it was woken.
    waits() {
        packets 'bundle { cpu: 0 event { time: 10 switch { next_pid: 5 } }
            event { time: 100 pid: 5 wakeup { pid: 7 } }
            event { time: 8000 switch { prev_pid: 5 prev_state: 1 next_pid: 7 } }
            event { time: 9100 switch { prev_pid: 7 prev_state: 1 } }
            event { time: 9500 wakeup { pid: 7 } }
            event { time: 9600 switch { next_pid: 7 } } }' "$@" |
            ubt-read -q | ubt-sched -q -f worst --tsv | cut -f 1 | sed 1d
    }
    after_loss='bundle { cpu: 1 lost: true event { time: 9000 softirq_entry { vec: 1 } } }'
    waits "$(tick 20 1)" "$(tick 9000 1)" | gives 7900 100
    waits "$(tick 20 1)" "$after_loss" | gives 100
    waits "$after_loss" | gives 100
    waits "$(tick 20 1)" 'bundle { cpu: 1 lost: true }' | gives
}

# service_packets SEED [LINK]: a random schedule, as tests/generators/schedule-perfetto.awk writes it.
service_packets() {
    awk -v seed="$1" -v count=400 -v cpus=4 -v tasks=7 -f "$ROOT/tests/generators/random-schedule.awk" |
        awk -v round=30 -v link="${2-}" -f "$ROOT/tests/generators/schedule-perfetto.awk"
}

# Each wait's length, task and time.
all_waits() {
    ubt-read -q -f perfetto | ubt-sched -q -f worst -n 100000 --tsv | sed 1d | cut -f 1,2,4 | sort
}

# some_of FILE: standard input is a trace with at least 20 waits, all of which are in FILE.
some_of() {
    all_waits >some
    same "$(comm -23 some "$1")" ''
    [ "$(wc -l <some)" -ge 20 ]
}

@test "property: bundles that name the one before give only true waits, whichever are missing" {
    need protoc
    for seed in 1 2 3; do
        service_packets "$seed" | sed 's/uid: 1//' | encode | all_waits >whole
        for link in last_read previous_end; do
            { service_packets "$seed" "$link" && echo 'trace_stats { buffer { overwritten: 1 } }'; } >lines
            encode <lines | all_waits | cmp - whole
            awk -v seed="$seed" 'BEGIN { srand(seed); for (cpu = 0; cpu < 4; cpu++) gone[cpu] = int(rand() * 9) }
                !match($0, /cpu: [0-9]/) || gone[substr($0, RSTART + 5, 1)]-- <= 0' lines | encode | some_of whole
        done
        sed "$((9 + seed))d; $((13 + seed))d; $((30 + seed))d" lines | encode >trace
        some_of whole <trace
        same "$(found trace damaged missing_bundles)" '1 2'
    done
}

@test "property: older bundles give only true waits, on any evidence that the start or end is missing" {
    need protoc
    for seed in 1 2 3; do
        service_packets "$seed" >lines
        sed 's/uid: 1//' lines | encode | all_waits >whole
        started='time: 1020000 service { all_started: true }'
        { echo "$started" && cat lines && echo 'trace_stats {}'; } | encode | all_waits | cmp - whole
        { sed '1s/^/first: true /' lines && echo 'trace_stats { buffer { overwritten: 1 } }'; } | encode |
            all_waits | cmp - whole
        sed "1,$((12 + seed))d" lines >late
        { cat late && echo 'trace_stats {}'; } | encode | some_of whole
        { sed '1s/^/dropped: true /' late && echo 'trace_stats { buffer { overwritten: 1 } }'; } | encode | some_of whole
        { echo "$started" && sed '1s/^/dropped: true /' late && echo 'trace_stats {}'; } | encode | some_of whole
        sed '1s/^/dropped: true /' late | encode | some_of whole
        head -n $((36 + seed)) lines >early
        encode <early | some_of whole
        { cat early && echo 'trace_stats { buffer { discarded: 1 } }'; } | encode | some_of whole
        encode <early | head -c -40 | some_of whole
    done
}

@test "the real traces keep their waits, and give no others without their start or end" {
    need_corpus
    # The offsets are those of packets: the first bundle, and then others.
    try() {
        local file=$CORPUS/sched/perfetto-$1.pftrace least=$2 first=$3
        shift 3
        all_waits <"$file" >whole
        [ "$(wc -l <whole)" -ge "$least" ]
        for offset; do
            tail -c +$((offset + 1)) "$file" | some_of whole
            { head -c "$first" "$file" && tail -c +$((offset + 1)) "$file"; } | some_of whole
            head -c "$offset" "$file" | some_of whole
            head -c $((offset - 20)) "$file" | some_of whole
        done
    }
    try api32-startup-warm 8053 1293 1129561 1710508 1793675
    try ms-test-trace 9610 1162 324758 1318945
}

@test "no wait is measured while a bundle's compact switches are cut off or garbled" {
    need protoc
    compact() {
        echo "compact { name: 'a' time: $1 state: 1 pid: 6 prio: 120 comm: ${2:-0} }"
    }
    packets "bundle { cpu: 1 $(compact 5) }" 'bundle { event { time: 10 switch { next_pid: 5 } }
        event { time: 100 pid: 5 wakeup { pid: 7 } }
        event { time: 800 switch { prev_pid: 5 prev_state: 1 next_pid: 7 } } }' >start
    ticks='event { time: 20 softirq_entry {} } event { time: 900 softirq_exit {} }'
    packets "bundle { cpu: 1 $ticks $(compact 30) }" | cat start - >whole
    all_waits <whole | cut -f 1 | gives 700
    head -c -3 whole | all_waits | gives
    packets "bundle { cpu: 1 $ticks $(compact 30 9) }" | cat start - | all_waits | gives
}

@test "a cut file of one bundle for each CPU may lack whole CPUs, so it has runs but no waits" {
    printf '%s\n' 'switch 10 0 0 swapper R 5 a' 'wakeup 20 0 5 7 b' 'switch 90 0 5 a S 7 b' \
        'switch 10 1 0 swapper R 6 c' 'switch 100 1 6 c S 0 swapper' \
        'switch 30 2 0 swapper R 7 b' 'switch 40 2 7 b R 0 swapper' >lines
    two_cpus=$(head -n 5 lines | mkperfetto scxtop | wc -c)
    mkperfetto scxtop <lines >whole
    head -c $((two_cpus + 1)) whole | ubt-read -q |
        ubt-sched -q --tsv | sed 1d | cut -f 1,4,5 | tr '\t' ' ' | sort | gives '5 80 0' '6 90 0' '7 0 0'
}

# waits_of PACKET...: the lengths of the waits.
waits_of() {
    packets "$@" | all_waits | cut -f 1
}

@test "an older trace without statistics may lack its start" {
    need protoc
    # Task 7 ran on CPU 1 in between, in a bundle that was overwritten.
    local bundles=('uid: 1 sequence: 2 dropped: true bundle { event { time: 100 pid: 5 wakeup { pid: 7 } }
        event { time: 800 switch { prev_pid: 5 prev_state: 1 next_pid: 7 } } }'
        "uid: 1 sequence: 2 $(tick 900 1)" "uid: 1 sequence: 2 $(tick 950)")
    waits_of "${bundles[@]}" | gives
    waits_of "${bundles[@]}" 'trace_stats {}' | gives 700
}

@test "with switches alone, a CPU that has statistics but no events may have been masked" {
    need protoc
    local switches='bundle { event { time: 100 switch { prev_pid: 7 next_pid: 5 } }
        event { time: 800 switch { prev_pid: 5 prev_state: 1 next_pid: 7 } } }'
    waits_of "$switches" 'stats { of { cpu: 0 } }' | gives 700
    waits_of "$switches" 'stats { of { cpu: 0 } of { cpu: 1 } }' | gives
    waits_of "$switches" 'bundle { event { time: 900 waking { pid: 5 } } }' 'stats { of { cpu: 1 } }' | gives 700
}

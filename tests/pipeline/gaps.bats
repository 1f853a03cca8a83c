#!/usr/bin/env bats
# Time that was not observed: what ubt-filter marks, and what ubt-sched and ubt-chrome then leave out.
# Times are in nanoseconds.
# shellcheck disable=SC2016 # awk programs
load ../lib/common
load ../lib/sched

# Task 1 is woken on CPU 0, runs on CPU 1, is woken there again, and runs on CPU 0.
migrating() {
    schedule 'switch 0 0 0 i R 2 b' 'wakeup 10 0 2 1 a' 'switch 15 1 0 i R 1 a' \
        'switch 20 1 1 a S 3 c' 'wakeup 990 1 3 1 a' 'switch 1000 0 2 b S 1 a' 'switch 1100 0 1 a S 0 i'
}

# intervals STREAM: "wait TID START LENGTH" and "run TID START LENGTH", sorted.
intervals() {
    {
        columns tid,time_ns,wait_ns -q -f worst -n 0 "$1" | sed 's/^/wait /'
        ubt-chrome -q "$1" | awk -F '[:,}"]+' '$5 == "sched" { run[++runs] = $18 " " $13 " " $15 }
            /"start_ns"/ { start = $(NF - 1) }
            END {
                for (i = 1; i <= runs; i++) {
                    split(run[i], word, " ")
                    printf "run %d %.0f %.0f\n", word[1], start + word[2] * 1000, word[3] * 1000
                }
            }'
    } | sort
}

@test "after ubt-filter --cpu the runs stay, no wait is made up, and the advice works" {
    migrating | ubt-filter --cpu 0 | totals | gives 'a 100 0 0' 'b 1000 0 0'
    warned 'pick CPUs with ubt-sched --cpu'
    migrating | totals --cpu 0 | gives 'a 100 1 10' 'b 1000 0 0'
    migrating | ubt-filter --cpu 0 | columns cpu,busy_ns --strict -f cpus | gives '0 1100'
    warned
    migrating | ubt-filter --cpu 0 | ubt-chrome --strict >/dev/null
}

@test "a filter that drops no scheduler event leaves every wait" {
    for option in '--cpu 0-1' '--tid 0-3' '-r 0s..1s' '--event sched'; do
        # shellcheck disable=SC2086 # an option and its value
        migrating | ubt-filter $option | totals --strict | gives "$(migrating | totals)"
    done
}

@test "nothing is measured from one window of time into the next" {
    schedule 'switch 0 0 0 i R 1 a' 'switch 10 0 1 a R 2 b' 'switch 90 0 2 b R 1 a' \
        'switch 95 0 1 a S 2 b' 'switch 99 0 2 b S 0 i' | ubt-filter -r ..20ns -r 80ns.. |
        totals --strict | gives 'a 15 0 0' 'b 4 1 5'
    warned
}

@test "a needless wake-up starts no wait because the one before it was dropped" {
    schedule 'switch 0 0 0 i R 2 b' 'wakeup 10 0 2 1 a' 'wakeup 30 0 2 1 a' 'wakeup 31 0 2 3 c' \
        'switch 40 0 2 b S 1 a' 'switch 50 0 1 a S 3 c' | ubt-filter -r 20ns.. |
        columns comm,wait_ns --strict -f worst | gives 'c 19'
}

@test "while a CPU's gap lasts no wait is measured, and the other CPUs' runs are" {
    schedule 'cpu 1 gap begins unrecorded' 'cpu 1 gap begins lost' 'switch 0 0 0 i R 1 a' \
        'switch 10 0 1 a R 2 b' 'cpu 1 gap ends lost' 'switch 20 0 2 b R 1 a' 'switch 25 0 1 a R 2 b' \
        'cpu 1 gap ends unrecorded' 'switch 40 0 2 b R 1 a' 'switch 47 0 1 a R 2 b' | totals -q |
        gives 'a 22 0 0' 'b 25 1 7'
    schedule 'cpu 1 gap begins unrecorded' 'switch 0 1 0 i R 1 a' 'switch 10 1 1 a R 2 b' \
        'switch 20 1 2 b R 1 a' | totals --strict | gives 'a 0 0 0' 'b 0 0 0'
    warned 'when some CPU was not being recorded'
}

@test "a gap ends with its part" {
    { migrating | ubt-filter --cpu 0 && migrating; } | columns wait_ns -q -f worst | gives 10 5
}

@test "a task that may have been running when it was woken after a gap has no false wait" {
    next() {
        echo "$1ns cpu 1 event sched:sched_switch - prev_state=1,next_pid=$2"
    }
    schedule 'switch 0 0 1 a S 0 i' 'cpu 1 gap whole unrecorded' '5ns event sched:sched_wakeup - pid=1,target_cpu=1' \
        "$(next 10 0)" '900ns event sched:sched_wakeup - pid=1,target_cpu=1' "$(next 910 1)" |
        columns wait_ns -q -f worst | gives 10
}

@test "after a recorder's gap, a second wake-up starts no wait" {
    # again LINE...: what comes before task 1 is woken at 109, runs, and then waits for 7 ns.
    again() {
        schedule "$@" 'wakeup 109 0 2 1 a' 'switch 110 0 2 b S 1 a' 'switch 120 0 1 a S 0 i' \
            'wakeup 130 0 0 1 a' 'switch 137 0 0 i R 1 a' | columns wait_ns -q -f worst
    }
    again 'switch 0 0 1 a S 2 b' | gives 7 1
    again 'switch 0 0 1 a S 2 b' 'wakeup 10 0 2 1 a' loss | gives 7
    again 'switch 0 0 1 a R 2 b' 'cpu 1 loss' | gives 7
    again 'switch 0 0 1 a S 2 b' loss | gives 7
    again 'cpu 1 gap begins unrecorded' 'wakeup 10 0 2 1 a' 'cpu 1 gap ends unrecorded' | gives 7
    schedule loss 'wakeup_new 5 0 2 1 a' 'switch 9 0 2 b S 1 a' | columns wait_ns -q -f worst | gives 4
}

@test "property: whatever a recorder loses, each wait is one of the whole trace's" {
    for seed in 1 2 3 4; do
        awk -v seed="$seed" -v count=1500 -f "$ROOT/tests/generators/untidy-schedule.awk" >lines
        schedule "$(cat lines)" | columns tid,time_ns,wait_ns -f worst -n 0 | sort >whole
        schedule "$(awk -v seed="$seed" 'BEGIN { srand(seed) }
            { print $1 ~ /^(switch|wak)/ && rand() < 0.03 ? "cpu " $3 " loss" : $0 }' lines)" |
            columns tid,time_ns,wait_ns -f worst -n 0 | sort >part
        [ "$(wc -l <part)" -gt 100 ]
        comm -23 part whole | gives
    done
}

@test "property: whatever is filtered, each run and wait is one of the whole trace's" {
    for seed in 1 2 3 4; do
        awk -v seed="$seed" -v count=1500 -v only_waking=$((seed % 2)) \
            -f "$ROOT/tests/generators/untidy-schedule.awk" >lines
        schedule "$(cat lines)" >whole.ubt
        intervals whole.ubt >whole
        windows=$(seq 0 39 | awk -v seed="$seed" '{ printf " -r %dus..%dus", $1 * 40 + seed, $1 * 40 + 30 }')
        for options in "$windows" "-r ${seed}00us.." "--cpu 0,$((2 + seed % 2 * 2))" "--tid 0-$((2 + seed))" \
            '--tid 0-6' "--comm t[^$seed]" "--tid 0-6 $windows" '-F g[01]'; do
            set -f
            # shellcheck disable=SC2086 # several options
            ubt-filter -q $options whole.ubt | ubt-filter >part.ubt
            set +f
            intervals part.ubt >part
            same "seed $seed, ${options:0:30}: $(comm -23 part whole)" "seed $seed, ${options:0:30}: "
            grep -q '^run' part
            [[ $options == --cpu* ]] || grep -q '^wait' part
        done
    done
}

@test "property: one window keeps every wait that lies inside it" {
    for seed in 1 2 3 4; do
        schedule "$(awk -v seed="$seed" -v count=1500 -f "$ROOT/tests/generators/untidy-schedule.awk")" >whole.ubt
        columns tid,elapsed_ns,wait_ns -f worst -n 0 whole.ubt |
            awk '$2 >= 200000 && $2 + $3 < 900000' >inside
        [ "$(wc -l <inside)" -gt 50 ]
        ubt-filter -r 200us..900us whole.ubt | columns tid,elapsed_ns,wait_ns --strict -f worst -n 0 |
            gives "$(cat inside)"
    done
}

@test "real traces, filtered by CPU and by time, have only waits of the whole" {
    need_corpus
    ubt-read -q "$CORPUS/sched/perfetto-ms-test-trace.pftrace" >ms.ubt
    ubt-filter --cpu 1 ms.ubt | columns wait_ns -f worst | gives
    columns wait_ns -f worst -n 1 ms.ubt >longest
    awk '{ printf "%.3f\n", $1 / 1e6 }' longest | gives 6.130
    ubt-read "$CORPUS/sched/sched-tracecmd.v7.dat" | ubt-filter -r 100ms..200ms -r 400ms..500ms |
        columns busy_ns --strict -f cpus --cpu 3 | awk '{ printf "%.1f\n", $1 / 1e6 }' | gives 110.1
    ubt-read -q "$CORPUS/sched/perfetto-api32-startup-warm.pftrace" >warm.ubt
    columns tid,time_ns,wait_ns -f worst -n 0 warm.ubt | sort >whole
    read -ra windows <<<"$(seq 0 199 | awk '{ printf " -r %dms..%dms", $1 * 13, $1 * 13 + 9 }')"
    ubt-filter "${windows[@]}" warm.ubt | columns tid,time_ns,wait_ns -f worst -n 0 | sort >part
    [ -s part ]
    comm -23 part whole | gives
}

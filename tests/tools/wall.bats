#!/usr/bin/env bats
# ubt-wall, and ubt-record --wall without privilege. Times are in nanoseconds. With root,
# ubt-record --wall sees other processes, so that is in guest/wall.bats.
# shellcheck disable=SC2016,SC2154 # awk programs; bats sets stderr
load ../lib/common
load ../lib/wall

wall() {
    ubt-wall "$@" 2>err | ubt-fold -q | sort
}

# The app reads, is woken by the server, is preempted, waits for the disk, and sleeps.
example() {
    schedule 'switch 0 0 0 i R 1 app' 'switch 0 1 0 i R 2 server' 'switch 10 0 1 app S 0 i main;read' \
        'context task' 'waking 110 1 2 1 app' 'switch 115 0 0 i R 1 app' 'switch 120 1 2 server S 0 i' \
        'switch 135 0 1 app R 3 hog main;parse' 'switch 335 0 3 hog S 1 app' \
        'switch 365 0 1 app D 0 i main;fsync' "$@" 'context hard' 'waking 1365 0 0 1 app' \
        'switch 1370 0 0 i R 1 app' 'switch 1410 0 1 app S 0 i main;poll' '3410ns event end - -'
}

@test "a thread's life is divided among states, with its stacks and its wakers" {
    example | wall --strict --comm '^app$' | gives \
        'app;[running] 100' \
        'app;main;fsync;[runnable] 5' \
        'app;main;fsync;[woken by an interrupt];[io] 1000' \
        'app;main;parse;[runnable] 200' \
        'app;main;poll;[sleep] 2000' \
        'app;main;read;[runnable] 5' \
        'app;main;read;[woken by server];[blocked] 100'
    gives '' <err
    example | ubt-wall | ubt-dump | grep waker_ | cut -f 4,5,7- | tr '\t' ' ' | gives \
        '1 app wall weight=100 stack=main;read;[woken by server];[blocked] waker_tid=2 waker_comm=server'
}

@test "--comm and --pid select threads, and change no figure" {
    example | wall >all
    cut -d ';' -f 1 all | uniq | gives app hog server
    example | wall --pid 1,3 | diff - <(grep -v ^server all)
    example | wall --comm serv --comm hog | diff - <(grep -v ^app all)
    example | wall --comm serv --pid 1 | gives ''
    contains "$(cat err)" 'no thread was selected'
}

@test "time across lost events is unknown, and no gate passes it" {
    example loss | wall --pid 1 >folded
    grep -v 'read\|parse' folded | gives 'app;[running] 100' 'app;[unknown] 1005' 'app;main;poll;[sleep] 2000'
    example loss | ubt-wall -q | ubt-report 2>&1 | has_line 'at least'
    example | ubt-wall | ubt-report 2>&1 | run ! has_line 'at least'
    example loss >lost.ubt
    run -2 ubt-wall --strict -o out.ubt lost.ubt
}

@test "a sleep lasts until the recording stops, and not beyond" {
    schedule 'switch 0 0 0 i R 1 a' 'switch 10 0 1 a S 2 b' 'waking 50 0 2 3 c' \
        'cpu 1 gap begins unrecorded' 'switch 90 0 2 b S 3 c' | wall --comm a |
        gives 'a;[running] 10' 'a;[sleep] 40'
}

@test "CPU samples divide the running time, and a clock's stands for no more than its period" {
    # samples EVENT WEIGHT
    samples() {
        schedule 'in 0 0 1 a' "100ns sample $1 $2 main;f" 'preempt 150 0 1 a' 'in 1150 0 1 a' \
            "1200ns sample $1 $2 main;g" "1700ns sample $1 $2 main;h" 'out 1730 0 1 a'
    }
    samples cpu-clock 100 | wall | gives 'a;[runnable] 1000' 'a;[running] 430' \
        'a;main;f;[running] 100' 'a;main;g;[running] 100' 'a;main;h;[running] 100'
    samples cycles 9 | wall | gives 'a;[runnable] 1000' 'a;[running] 30' \
        'a;main;f;[running] 100' 'a;main;g;[running] 100' 'a;main;h;[running] 500'
    samples page-faults 1 | wall | gives 'a;[runnable] 1000' 'a;[running] 730'
    contains "$(cat err)" 'traces without wake-ups'
}

@test "with switch records, a sample of context-switches gives the stack" {
    schedule 'in 0 0 1 a' '5ns event sched:sched_process_fork - child_pid=2' 'out 10 0 1 a' 'in 12 0 2 b' \
        '19ns sample context-switches 1 main;read' 'out 20 0 2 b' 'in 120 0 2 b' | wall --comm b |
        gives 'b;[runnable] 7' 'b;[running] 8' 'b;main;read;[blocked] 100'
}

@test "a thread that was on a CPU before the recording, or after a loss, runs from its next sample" {
    local samples=('100ns thread 1 1 a sample cpu-clock 100 f' '200ns sample cpu-clock 100 g')
    schedule 'fact followed_pid 1' "${samples[@]}" | wall | gives 'a;g;[running] 100'
    schedule "${samples[@]}" loss '500ns sample cpu-clock 100 h' 'switch 530 0 1 a S 0 i' | wall |
        gives 'a;[running] 30' 'a;[unknown] 300' 'a;g;[running] 100'
}

@test "a stack outlasts a reset of the stream's stacks" {
    schedule 'switch 0 0 1 a S 2 b main;f' reset 'switch 5 0 2 b S 0 i other;g' 'switch 9 0 0 i R 1 a' |
        wall --comm a | gives 'a;main;f;[sleep] 9'
}

@test "a new thread is known by the name that it takes in its first run" {
    schedule 'switch 0 0 1 app S 2 app' 'context task' 'waking 50 0 2 1 app' 'switch 50 1 0 i R 1 app' \
        'switch 60 0 2 worker S 0 i' | wall |
        gives 'app;[running] 10' 'app;[woken by worker];[blocked] 50' 'worker;[running] 60'
}

@test "by default a followed command is shown from its exec, with its descendants and nobody else" {
    schedule 'fact command_pid 5' 'fact followed_pid 5' 'switch 0 0 0 i R 5 recorder' 'switch 0 1 0 i R 9 other' \
        '10ns cpu 0 thread 5 5 make event sched:sched_process_exec - pid=5' \
        '20ns event sched:sched_process_fork - child_pid=6' 'wakeup_new 21 0 5 6 make' \
        'switch 30 0 5 make S 6 make' '35ns thread 6 6 cc event sched:sched_process_exec - pid=6' \
        'waking 80 1 9 5 make' 'switch 80 0 6 cc S 5 make' >in.ubt
    wall in.ubt | gives 'cc;[runnable] 10' 'cc;[running] 50' 'make;[running] 20' 'make;[woken by other];[blocked] 50'
    wall --comm other in.ubt | gives 'other;[running] 80'
}

@test "perf's side-band records give forks, execs and exits, if there are switch records" {
    # recording [switches]
    recording() {
        printf '%s\n' "event name=cpu-clock type=1 fields=ip,tid,time,cpu $1" 'comm time=0 name=perf-exec' \
            'comm time=100 name=app exec' 'mmap time=110 mode=2 start=0x1000 length=0x1000 path=/bin/app' \
            'fork time=120 pid=2 ppid=1 ptid=1' 'switch time=130 out' 'switch time=135 pid=2' \
            'comm time=140 pid=2 name=script exec' 'mmap time=150 pid=2 mode=2 start=0x1000 length=0x1000 path=/bin/sh' \
            'exit time=200 pid=2' 'switch time=210' 'exit time=250' | mkperf | ubt-read -q
    }
    recording switches | ubt-dump | grep sched: | cut -f 1,4,7- | tr '\t' ' ' | gives \
        '110 1 sched:sched_process_exec filename=/bin/app pid=1' \
        '120 1 sched:sched_process_fork parent_pid=1 child_comm=app child_pid=2' \
        '150 2 sched:sched_process_exec filename=script pid=2' \
        '200 2 sched:sched_process_exit comm=script pid=2' '250 1 sched:sched_process_exit comm=app pid=1'
    recording switches | wall |
        gives 'app;[blocked] 80' 'app;[running] 60' 'script;[runnable] 15' 'script;[running] 65'
    recording '' | ubt-dump | run ! has_line sched:
}

@test "a trace without switches is refused, with how to record them" {
    stream 'sample cycles 7 a;b' >samples.ubt
    refuses 'ubt-record --wall' ubt-wall samples.ubt
    refuses 'leave out --cpu' ubt-record --wall --cpu 0 true
}

random_schedule() {
    awk -v seed="$1" -v count=300 -v cpus=$((1 + $1 % 4)) -v tasks=7 -f "$ROOT/tests/generators/random-schedule.awk"
}

# The waker is known from the first event on if every task is named then.
random_wall() {
    { printf 'thread %s %s task%s\n' 10{0..6}{,,} && echo 'context task' && cat; } |
        awk -f "$ROOT/tests/generators/schedule-stream.awk" | sed -E 's/thread ([0-9]+) \1 task /thread \1 \1 task\1 /' |
        mkstream | wall
}

@test "random schedules: each state of each thread is as a model has it" {
    for seed in {1..12}; do
        random_schedule "$seed" >schedule.txt
        diff <(awk -f "$ROOT/tests/lib/wall-model.awk" schedule.txt | sort) <(random_wall <schedule.txt)
    done
}

@test "random schedules: a loss only turns time into [unknown], and lengthens no life" {
    for seed in {1..12}; do
        random_schedule "$seed" >schedule.txt
        awk -f "$ROOT/tests/lib/wall-model.awk" schedule.txt >whole
        awk -v from=$((seed * 17)) -v to=$((seed * 20)) 'NR < from || NR > to { print; next }
            { print "cpu", $3, "loss" }' schedule.txt | random_wall >lossy
        has_line -F '[unknown]' lossy
        awk '{ weight = $NF; sub(/ [0-9]+$/, ""); task = substr($0, 1, 7) }
            NR == FNR { most[$0] = weight; life[task] += weight; next }
            !/unknown/ && weight > most[$0] { print }
            (life[task] -= weight) < 0 { print task, "lives longer" }' whole lossy | gives ''
    done
}

@test "real traces of a planted program have its waits and wakers, in each form" {
    need_corpus
    for file in waits.dat waits.txt.xz waits.perf.data.xz; do
        ubt-read -q "$CORPUS/path/programs/$file" | wall --comm '^(plant|producer)$' >folded
        weighs '^plant;.*by an interrupt];.sleep' 200 201
        weighs '^plant;.*by holder];.blocked' 295 305
        weighs '^plant;.*by producer];.blocked' 395 405
        weighs '^plant;.*by sleep];.blocked' 250 310
        weighs '^producer;.*running' 390 410
        weighs 'unknown' 0 0
    done
}

# bats test_tags=kernel
@test "a real program without frame pointers, recorded without privilege" {
    [ "$(uname -s)" = Linux ] || skip 'ubt-record needs Linux'
    need "${CC:-cc}"
    build_planted planted
    local as=() why
    # Without capabilities root can still read tracefs, but may not record other processes.
    if ((EUID == 0)); then
        need setpriv
        as=(setpriv --bounding-set=-all --inh-caps=-all)
    fi
    (($(cat /proc/sys/kernel/perf_event_paranoid) > 0)) || skip 'any user would record other processes here'
    why=$("${as[@]}" ubt-record -q true 2>&1 >/dev/null) || [[ $why != *'cannot record: '* ]] || skip "$why"
    "${as[@]}" ubt-record --wall -- ./planted waits >recorded.ubt 2>record.err
    contains "$(cat record.err)" 'wakers through a lock, a pipe, a timer or a device are not seen'
    ubt-dump -q recorded.ubt | cut -f 7- | grep ^perf:cmdline | cut -f 2 |
        gives 'cmdline=./planted waits' 'cmdline=sleep 0.35'
    ubt-unwind -q recorded.ubt | ubt-symbolize -q | ubt-wall --strict >wall.ubt 2>err
    gives '' <err
    adds_up recorded.ubt wall.ubt
    ubt-fold wall.ubt >folded
    cut -d ';' -f 1 folded | sort -u | gives bystander owner planted sleep solver
    weighs '^planted;.*blocked' 1050
    weighs '^planted;.*main;finish;burn.*running' 75
    weighs '^solver;.*solver;burn.*running' 125
    weighs '^sleep;.*blocked' 345
    ubt-flame wall.ubt | has_line finish
}

# bats test_tags=kernel
@test "perf record of the same events reads alike, and has the stacks of blocking" {
    need "${CC:-cc}" perf
    build_planted planted
    perf record -q -N --no-bpf-event --call-graph dwarf --switch-events -e context-switches/period=1/ \
        -e cpu-clock/freq=249/ -o perf.data ./planted waits || skip 'perf may not sample the kernel here'
    ubt-read -q perf.data | ubt-unwind -q | ubt-symbolize -q >recorded.ubt
    has_line context-switches < <(ubt-dump -q recorded.ubt) || skip 'perf may not sample the kernel here'
    ubt-wall -q recorded.ubt >wall.ubt
    adds_up recorded.ubt wall.ubt perf
    ubt-fold -q wall.ubt >folded
    weighs '^planted;.*main;take_nap;.*blocked' 195
    weighs '^planted;.*main;take_lock;.*blocked' 200
    weighs '^planted;.*main;take_answer;.*blocked' 200
    weighs '^planted;.*main;take_child;.*blocked' 250
    weighs '^planted;.*main;finish;burn.*running' 75
    weighs unknown 0 0
}

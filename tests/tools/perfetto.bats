#!/usr/bin/env bats
# ubt-perfetto, as protoc and ubt-read see its output. tests/importer has Perfetto's own view.
load ../lib/common

# decoded [OPTION...]: a line for each event of the stream on standard input.
decoded() {
    ubt-perfetto "$@" | protoc -I "$ROOT/tests/generators" --decode=Trace perfetto-tracks.proto |
        awk -f "$ROOT/tests/lib/perfetto-tracks.awk"
}

# The figures of each task, without its pid. A task named [unknown] must have none.
tasks() {
    ubt-sched -q --tsv -n 100000 | cut -f 1-6,8- | awk -F '\t' '$2 != "[unknown]" || $4 $5 != "00"' | sort
}

read_back() {
    ubt-perfetto -q "$@" | ubt-read -q
}

@test "calls keep their order where times are equal, and their thread's last name" {
    need protoc
    stream '5 +a +b -b +b 6 -b -a' 'thread 1 2 old 2 +b' 'thread 1 2 new 9 -b' | decoded |
        gives '5000 main: BEGIN a' '5000 main: BEGIN b' '5000 main: END' '5000 main: BEGIN b' \
            '6000 main: END' '6000 main: END' '2000 new: BEGIN b' '9000 new: END'
}

@test "a name is written once, and a repaired end says so" {
    need protoc
    stream '0 +outer +inner 1 -inner +inner 2 -outer 3 +inner' >in.ubt
    decoded -q <in.ubt | grep exit= |
        gives '2000 main: END exit=lost' '3000 main: END exit=open at end lower_bound=open'
    ubt-perfetto -q in.ubt | grep -ao inner | gives inner
}

@test "property: every entry and exit is there, at its time" {
    need protoc
    for seed in 1 2 3; do
        stream "$(random_calls "$seed" 200 damaged)" >in.ubt
        decoded -q in.ubt | cut -d ' ' -f 1,3,4 | sed 's/END.*/END/' |
            gives "$(ubt-dump -q in.ubt | awk '{ print $1, $6 == "enter" ? "BEGIN " $7 : "END" }')"
    done
}

@test "events have their fields and their stacks, and counters their values" {
    need protoc
    stream '1 event tick a;b n=-3,big=unsigned:18446744073709551615,r=real:3ff8000000000000,cpu=x' \
        '2 counter depth 0' '3 counter depth -4' | decoded |
        gives '1000 main: INSTANT tick cpu=0 n=-3 big=18446744073709551615 r=1.5 field_cpu=x a;b' \
            '2000 depth: COUNTER 0' '3000 depth: COUNTER -4'
}

@test "samples have their stacks, also after a reset, and their weights add up by CPU" {
    need protoc
    stream '1 sample cycles 5 a;b' '2 sample faults 1 a' 'reset 3 sample cycles 2 c;d' \
        'cpu 1 4 sample cycles 9 -' | decoded |
        gives '1000 main: SAMPLE cycles 5 a;b' '2000 main: SAMPLE faults 1 a' \
            '3000 main: SAMPLE cycles 7 c;d' '4000 main: SAMPLE cycles 9'
}

@test "parts are laid end to end, on tracks of their own" {
    need protoc
    stream '10 +a 12 -a' 'part 500 +a 501 event tick - - 503 -a' | decoded | sort -s -n |
        gives '10000 main: BEGIN a' '12000 main: END' '12000 main 1: BEGIN a' \
            '13000 main 1: INSTANT tick cpu=0' '15000 main 1: END'
    stream '9000000000s +a 9100000000s -a' 'part 0 +a 9000000000s -a' >late.ubt
    refuses 'past the limit of 2^63 ns' ubt-perfetto late.ubt
}

@test "names are valid UTF-8 without control characters" {
    need protoc
    stream '1 +a%ff%1b 2 -a%ff%1b' | decoded | sed -n 1p | gives '1000 main: BEGIN a\\xff\\x1b'
}

@test "switches are on the CPUs' tracks, and with --switches also instants" {
    need protoc
    schedule 'switch 1000 0 0 idle R 5 a' 'switch 4000 0 5 a S 0 idle' >in.ubt
    same "$(decoded <in.ubt)" ''
    decoded --switches <in.ubt | cut -d ' ' -f 1 | gives 1000 4000
    read_back in.ubt | ubt-sched --tsv | cut -f 1,2,4 | sed 1d | gives $'5\ta\t3000'
}

# wakings: the woken tid and the flags of each sched_waking, as protoc sees them; - if it has none.
wakings() {
    ubt-perfetto -q "$@" | protoc -I "$ROOT/tests/generators" --decode=Trace perfetto.proto | awk '
        $1 == "waking" { whole = 1 }
        whole && $1 == "pid:" { print $2, "-"; whole = 0 }
        $1 == "waking_pid:" { pid[++n] = $2 }
        $1 == "waking_flags:" { flags[++m] = $2 }
        /^}/ { for (i = 1; i <= n; i++) print pid[i], m == n ? flags[i] : m ? "short" : "-"; n = m = 0 }'
}

@test "a new task gets a sched_waking, and one in an interrupt has its flags, also at a switch's time" {
    need protoc
    schedule 'switch 10 0 0 idle R 5 a' 'context task' 'waking 20 0 5 6 b' 'wakeup_new 30 0 5 7 c' \
        'context hard' 'waking 40 0 5 8 d' 'switch 40 0 5 a S 8 d' 'context soft' 'waking 40 0 8 5 a' \
        'context -' 'waking 50 0 8 9 e' 'switch 60 0 8 d S 5 a' >in.ubt
    wakings in.ubt | sort | gives '5 16' '6 0' '7 -' '8 8' '9 -'
    read_back in.ubt | ubt-sched -f worst --tsv | sed 1d | cut -f 1,2,8,14 | tr '\t' ' ' |
        gives '20 5 - softirq' '0 8 - hardirq'
}

@test "a real boot keeps its new tasks' wake-ups, and its interrupts" {
    need_corpus
    need protoc
    ubt-read -q "$CORPUS/path/two-cpus/trace.dat" -o in.ubt
    ubt-dump in.ubt | grep -E 'sched:sched_(waking|wakeup_new)' >events
    wakings in.ubt >written
    same "$(wc -l <written)" "$(wc -l <events)"
    same "$(grep -cE ' (8|16)$' written)" "$(grep -c interrupt= events)"
}

@test "a gap is a loss, across which nothing runs" {
    need protoc
    schedule 'switch 1000 0 0 idle R 5 a' 'switch 2000 0 5 a R 6 b' loss 'switch 7000 0 6 b S 5 a' \
        'switch 7500 0 5 a S 0 idle' >in.ubt
    decoded -q <in.ubt | gives '2000 events (CPU 0): INSTANT gap cause=lost'
    read_back in.ubt >back.ubt
    ubt-sched -q --tsv back.ubt | awk '$4 + 0 > 0 { print $1, $4 }' | gives '5 1500'
    run -1 ubt-check -q back.ubt
    contains "$output" lost
}

@test "a recording of perf's switch records has its runs" {
    schedule 'in 1000 0 5 a' 'out 3000 0 5 a' 'in 4000 0 6 b' 'preempt 4500 0 6 b' 'in 6000 0 5 a' \
        'out 7000 0 5 a' | read_back | ubt-sched -q --tsv | awk '$1 == 5 || $1 == 6 { print $1, $4 }' | sort |
        gives '5 3000' '6 500'
}

@test "property: a schedule of many bundles reads back the same" {
    for seed in 1 2; do
        awk -v seed="$seed" -v count=6000 -v cpus=2 -v tasks=9 -f "$ROOT/tests/generators/random-schedule.awk" |
            mkdat 6 | ubt-read -o in.ubt
        read_back in.ubt | tasks | gives "$(tasks <in.ubt)"
    done
}

@test "the corpus's schedules read back the same" {
    need_corpus
    for file in sched-tracecmd.v7.dat sched-offline-cpu-wakeup.perf.data perfetto-api32-startup-warm.pftrace; do
        ubt-read -q "$CORPUS/sched/$file" -o in.ubt
        read_back in.ubt | tasks | gives "$(tasks <in.ubt)"
    done
}

@test "the sandbox boot takes at most a quarter of ubt-chrome's bytes" {
    need_corpus
    ubt-read -q "$CORPUS/uboot/sandbox/trace.bin" |
        ubt-symbolize -m "$CORPUS/uboot/sandbox/System.map" -o boot.ubt
    [ $((4 * $(ubt-perfetto boot.ubt | wc -c))) -le "$(ubt-chrome boot.ubt | wc -c)" ]
}

@test "empty input gives a trace without events, and ubt-chrome sends users here" {
    need protoc
    same "$(decoded -q </dev/null)" ''
    ubt-perfetto -q </dev/null | ubt-read -q | ubt-dump -q | gives ''
    contains "$(ubt-chrome --help)" 'For Perfetto, use ubt-perfetto'
}

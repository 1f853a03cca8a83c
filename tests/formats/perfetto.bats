#!/usr/bin/env bats
# Perfetto traces: files that protoc encodes, generated schedules, and real recordings.
# shellcheck disable=SC2154 # bats sets stderr

load ../lib/common
load ../lib/perfetto

# Standard input as a string for protoc.
quoted() {
    od -An -v -to1 | awk '{ for (i = 1; i <= NF; i++) text = text "\\" $i } END { print "\"" text "\"" }'
}

# zlib FILE: as a string for protoc. gzip makes the deflate data, and awk the Adler-32.
zlib() {
    printf '"\\x78\\x9c" %s ' "$(gzip -n <"$1" | tail -c +11 | head -c -8 | quoted)"
    od -An -v -tu1 "$1" | awk -v a=1 '
        { for (i = 1; i <= NF; i++) { a = (a + $i) % 65521; b = (b + a) % 65521 } }
        END { printf "\"\\%03o\\%03o\\%03o\\%03o\"\n", b / 256, b % 256, a / 256, a % 256 }'
}

# random_switches SEED COUNT: four CPUs, each with tasks of its own, starting idle.
random_switches() {
    awk -v seed="$1" -v count="$2" 'function name(tid) { return tid ? "task" tid : "swapper" }
    BEGIN {
        srand(seed)
        for (cpu = 0; cpu < 4; cpu++) print "switch", ++time, cpu, 0, "swapper R", on[cpu] = 0, "swapper"
        while (count-- > 0) {
            time += 3 + int(rand() * 50000); cpu = int(rand() * 4); pick = rand()
            tid = 100 * (cpu + 1) + int(rand() * 5)
            if (pick < 0.1) print "softirq", time, time + 2, cpu, on[cpu], int(rand() * 10)
            else if (pick < 0.4) print "wakeup", time, cpu, on[cpu], tid, name(tid)
            else {
                if (tid == on[cpu]) tid = 0
                print "switch", time, cpu, on[cpu], name(on[cpu]), substr("RSD", 1 + rand() * 3, 1), tid, name(tid)
                on[cpu] = tid
            }
        }
    }'
}

@test "the real traces give their counts, decoded or skipped" {
    need_corpus
    for name in api32-startup-warm ms-test-trace; do
        base=$CORPUS/sched/perfetto-$name
        ubt-read -q --strict "$base.pftrace" >trace.ubt
        ubt-dump trace.ubt | awk -F '\t' '$2 != "-" { sub(/.*:/, "", $7); n[$7 "\t" $2]++ }
            END { for (key in n) print key "\t" n[key] }' | sort >decoded
        ubt-check --tsv trace.ubt | sed -n '/skipped:packet\./d; s/^finding:skipped://p' | sort >skipped
        awk 'FILENAME == "skipped" { gone[$1]; next } FNR > 1 && !($1 in gone)' skipped "$base.counts.tsv" |
            sort | diff - decoded
        awk 'FILENAME == "decoded" { kept[$1]; next } FNR > 1 && !($1 in kept) { n[$1] += $3 }
            END { for (kind in n) print kind "\t" n[kind] }' decoded "$base.counts.tsv" | sort | diff - skipped
        grep -q sched_switch decoded
    done
    ubt-dump trace.ubt | awk -F '\t' '$2 == "-" { print $7 }' | gives 'Hello Trace'
}

@test "the switches of a real trace are those that protoc sees" {
    need_corpus
    need protoc
    file=$CORPUS/sched/perfetto-ms-test-trace.pftrace
    protoc --decode_raw <"$file" | awk '/^  [0-9]/ { bundle = $1 == 1 } /^      1: / { time = $2 }
        /^      [0-9]+ \{/ { inside = bundle && $1 == 4 } inside && /^        6: / { print time, $2 }' | sort >expected
    same "$(($(wc -l <expected)))" 15267
    rows "$file" | sed -n 's/ .* sched:sched_switch .* next_pid=\([0-9]*\) .*/ \1/p' | sort | diff - expected
}

@test "events have the kernel's names, and CPUs are merged by time" {
    need protoc
    packets 'bundle { cpu: 1
            event { time: 20 pid: 7 wakeup { comm: "b" pid: 8 prio: -1 cpu: 3 } }
            event { time: 40 pid: 7 migrate { comm: "b" pid: 8 from: 3 to: 2 } }
            event { time: 41 pid: 7 ipi { targets: 4 reason: "kick" } }
            event { time: 42 pid: 7 hotplug_enter { cpu: 2 fun: 255 idx: 5 target: 6 } }
            event { time: 43 pid: 7 hotplug_exit { cpu: 2 idx: 5 ret: -16 state: 6 } }
            event { time: 44 pid: 7 gpu { gpu: 1 pid: 8 size: 5000000000 } }
            event { time: 45 pid: 7 kprobe { name: "1234" type: 3 } } }' \
        'bundle {
            event { time: 10 switch { next_comm: "a" next_pid: 7 next_prio: 120 } }
            event { time: 30 frequency { state: 1800000 cpu: 1 } } }' | rows | gives \
        '10 0 0 0 swapper sched:sched_switch prev_comm= prev_pid=0 prev_prio=0 prev_state=0 next_comm=a next_pid=7 next_prio=120' \
        '20 1 - 7 a sched:sched_wakeup comm=b pid=8 prio=-1 target_cpu=3' \
        '30 0 0 0 swapper power:cpu_frequency state=1800000 cpu_id=1' \
        '40 1 - 7 a sched:sched_migrate_task comm=b pid=8 prio=0 orig_cpu=3 dest_cpu=2' \
        '41 1 - 7 a ipi:ipi_raise target_cpus=4 reason=kick' \
        '42 1 - 7 a cpuhp:cpuhp_enter cpu=2 target=6 idx=5 fun=0xff' \
        '43 1 - 7 a cpuhp:cpuhp_exit cpu=2 state=6 idx=5 ret=-16' \
        '44 1 - 7 a gpu_mem:gpu_mem_total gpu_id=1 pid=8 size=5000000000' \
        '45 1 - 7 a kprobes:kprobe_event name=1234 type=3'
}

@test "tasks are named by the process tree, wherever it is, and then by events" {
    need protoc
    packets 'bundle {
            event { time: 1 pid: 5 fork { comm: "sh" pid: 5 child_comm: "sh" child: 9 } }
            event { time: 2 pid: 6 newtask { pid: 7 comm: "worker" flags: 0x10000 oom: -5 } }
            event { time: 3 pid: 7 rename { old: "worker" new: "io" } }
            event { time: 4 pid: 9 exec { file: "/bin/ls" pid: 9 old_pid: 9 } }
            event { time: 5 pid: 9 exit { comm: "ls" pid: 9 tgid: 9 prio: 120 } }
            event { time: 6 pid: 5 wait { comm: "sh" pid: 9 prio: 120 } } }' \
        'tree { process { pid: 5 argument: ["/bin/sh", "-c"] } thread { tid: 6 pid: 5 name: "worker" } }' |
        rows | gives \
        '1 0 5 5 sh sched:sched_process_fork parent_comm=sh parent_pid=5 child_comm=sh child_pid=9' \
        '2 0 5 6 worker task:task_newtask pid=7 comm=worker clone_flags=0x10000 oom_score_adj=-5' \
        '3 0 5 7 io task:task_rename pid=7 oldcomm=worker newcomm=io oom_score_adj=0' \
        '4 0 - 9 sh sched:sched_process_exec filename=/bin/ls pid=9 old_pid=9' \
        '5 0 9 9 sh sched:sched_process_exit comm=ls pid=9 prio=120' \
        '6 0 5 5 sh sched:sched_process_wait comm=sh pid=9 prio=120'
}

@test "a compact switch's previous task is the last next one, and unknown at first and after a loss" {
    need protoc
    packets 'bundle { cpu: 2 compact { name: ["a", "b"]
            time: [100, 20] state: [0, 1] pid: [7, 8] prio: [120, -1] comm: [0, 1]
            waking_time: [90, 20] waking_pid: [7, 8] waking_cpu: [2, 3] waking_prio: [120, 9] waking_comm: [0, 1] } }' \
        'bundle { cpu: 2 compact { name: "c" time: 200 state: 2 pid: 9 prio: 120 comm: 0 } }' \
        'bundle { cpu: 2 lost: true }' \
        'bundle { cpu: 2 compact { name: "a" time: 300 state: 1 pid: 7 prio: 120 comm: 0 } }' >trace
    rows trace | gives \
        '90 2 - - - sched:sched_waking comm=a pid=7 prio=120 target_cpu=2' \
        '100 2 - - - sched:sched_switch prev_state=0 next_comm=a next_pid=7 next_prio=120' \
        '110 2 - 7 a sched:sched_waking comm=b pid=8 prio=9 target_cpu=3' \
        '120 2 - 7 a sched:sched_switch prev_comm=a prev_pid=7 prev_prio=120 prev_state=1 next_comm=b next_pid=8 next_prio=-1' \
        '200 2 - 8 b sched:sched_switch prev_comm=b prev_pid=8 prev_prio=-1 prev_state=2 next_comm=c next_pid=9 next_prio=120' \
        '300 2 - - - sched:sched_switch prev_state=1 next_comm=a next_pid=7 next_prio=120'
    same "$(found trace damaged losses)" '1 1'
}

@test "a task's state is read by the kernel's version, or as scxtop writes it" {
    need protoc
    # leaves STATE [PACKET]: what becomes of a task that is switched out in that state. If it
    # sleeps, the sched_waking wakes it.
    leaves() {
        packets "${2-}" "bundle { event { time: 1000 switch { next_pid: 5 } }
            event { time: 1500 pid: 5 waking { pid: 5 } }
            event { time: 2000 switch { prev_pid: 5 prev_state: $1 } }
            event { time: 9000 switch { next_pid: 5 } } }" | ubt-read | ubt-sched -q -f worst --tsv |
            awk -F '\t' 'NR > 1 { cause = $7 }
                END { print cause == "" ? "exits" : cause == "preempted" ? "waits" : "sleeps" }'
    }
    while read -r release state expected; do
        packet="system { utsname { release: '$release' } }"
        [ "$release" != scxtop ] || packet=
        [ "$release" != unnamed ] || packet='uid: 1 sequence: 1'
        same "$release $state $(leaves "$state" "$packet")" "$release $state $expected"
    done <<'END'
scxtop 0 waits
scxtop 0x1000 sleeps
scxtop 0x8000 sleeps
scxtop 0x80 exits
3.4.0 0x200 waits
3.18.1 0x400 waits
4.9.0 0x200 sleeps
4.9.0 0x1000 waits
4.9.0 0x82 sleeps
4.13-rc1 0x40 exits
4.14.0 0x40 sleeps
6.1.0 0x80 sleeps
6.1.0 0x100 waits
6.1.0 0x20 exits
unnamed 0x1000 waits
unnamed 0x200 sleeps
unnamed 0x80 sleeps
END
}

@test "each machine is a part, with its own CPUs, tasks and kernel" {
    need protoc
    run_of() {
        echo "bundle { event { time: $1 switch { next_pid: 7 } }
            event { time: $2 switch { prev_pid: 7 prev_state: 0x200 } } }"
    }
    packets 'machine: 9 system { utsname { release: "4.9" } }' 'system { utsname { release: "3.4" } }' \
        'machine: 4 system {}' 'tree { process { pid: 7 argument: "host" } }' \
        'machine: 9 tree { process { pid: 7 argument: "guest" } }' \
        "$(run_of 10 30)" "machine: 9 $(run_of 20 50)" >trace
    ubt-read --strict trace | ubt-sched --strict --tsv | sed 1d | cut -f 1,2,4,8 | tr '\t' ' ' | sort |
        gives '7 guest 30 0' '7 host 20 1'
    same "$(found trace parts)" 2
}

@test "a thread's descriptor gives it its process, unless the process tree does" {
    need protoc
    packets 'bundle { event { time: 1 pid: 100 softirq_entry {} } event { time: 2 pid: 101 softirq_entry {} }
            event { time: 3 pid: 102 softirq_entry {} } }' \
        'track { uuid: 1 process { pid: 100 } }' 'track { uuid: 2 thread { pid: 100 tid: 101 name: "io" } }' \
        'track { uuid: 3 thread { pid: 1 tid: 102 } }' 'tree { thread { tid: 102 pid: 100 } }' |
        rows | cut -d ' ' -f 3-5 | gives '100 100 -' '100 101 io' '100 102 -'
}

@test "a file past a limit is refused by its name" {
    need protoc zstd
    seq -f 'machine: %g time: 1' 257 | encode >trace
    refuses 'limit of 256 machines' ubt-read -f perfetto trace
    packets "zstd: $(head -c 80000000 /dev/zero | zstd -c | quoted)" >trace
    refuses 'limit of 1024 times its size' ubt-read trace
    packets "$(tick 1)" >trace
    for _ in {1..16}; do cat trace trace >twice && mv twice trace; done
    for _ in {1..65}; do cat trace; done | refuses 'limit of 4194304 bundles' ubt-read
}

@test "overruns during the trace and dropped packets are damage" {
    need protoc
    packets 'stats { phase: 1 of { cpu: 1 overrun: 100 } }' "$(tick 1) sequence: 2 dropped: true" \
        'stats { phase: 2 of { cpu: 1 overrun: 100 } }' >trace
    same "$(found trace damaged events)" '0 1'
    packets 'stats { phase: 2 of { cpu: 1 overrun: 130 dropped: 4 } }' "$(tick 2) sequence: 2 dropped: true" >>trace
    same "$(found trace damaged lost_events dropped_packets events)" '1 34 1 2'
}

@test "scxtop's wake-ups have no waker and no target, unless the task woke itself" {
    printf '%s\n' 'switch 1 1 0 swapper R 7 a' 'wakeup 2 1 7 8 b' 'wakeup 3 1 7 7 a' | mkperfetto scxtop |
        rows | tail -n 2 | gives \
        '2 1 - - - sched:sched_wakeup comm=b pid=8 prio=120' \
        '3 1 - 7 a sched:sched_wakeup comm=a pid=7 prio=120 target_cpu=1'
}

@test "scxtop's queue latency is converted from microseconds" {
    need protoc
    packets 'track { uuid: 1 static_name: "DSQ 3 latency ns" counter { unit: 2 } }' \
        'track { uuid: 2 name: "DSQ 3 nr_queued" counter { unit: 2 } }' \
        'time: 0 track_event { type: 4 track: 1 microseconds: 9 value: 250 }' \
        'time: 0 track_event { type: 4 track: 2 microseconds: 5 }' "$(tick 7000)" | rows | gives \
        '5000 - - - - DSQ 3 nr_queued value=0' \
        '7000 0 0 0 swapper irq:softirq_entry vec=1' \
        '9000 - - - - DSQ 3 latency value=250000'
}

@test "counters take their sequence's defaults, and are put on ftrace's clock" {
    need protoc
    packets 'snapshot { clock { id: 3 time: 1000 } clock { id: 6 time: 5000 } }' \
        'track { uuid: 9 thread { pid: 4 tid: 5 } }' \
        'track { uuid: 1 parent: 9 name: "heap" counter { unit: 3 multiplier: 1024 incremental: true } }' \
        'track { uuid: 2 name: "load" counter { multiplier: 2 } }' \
        'sequence: 7 flags: 1 defaults { clock: 64 track_event { track: 1 } }
            snapshot { clock { id: 64 time: 2 unit: 1000 incremental: true } clock { id: 3 time: 2000 } }' \
        'sequence: 7 time: 1 track_event { type: 4 value: 3 }' \
        'sequence: 7 time: 1 track_event { type: 1 }' \
        'sequence: 7 time: 1 track_event { type: 4 value: -1 }' \
        'sequence: 8 time: 1500 clock: 3 track_event { type: 4 track: 2 real: 0.75 }' \
        'sequence: 8 time: 1 clock: 64 track_event { type: 4 track: 2 real: 1 }' \
        'sequence: 8 time: 1 track_event { type: 4 track: 77 value: 1 }' \
        'sequence: 8 time: 1 track_event { type: 4 track: 2 value: 0x7000000000000000 }' \
        'bundle { clock: 4 ftrace_time: 900 boot_time: 1000 }' >trace
    rows trace | grep value= | gives '5400 - - - - load value=1.5' '6900 - 4 5 - heap value=3072' '8900 - 4 5 - heap value=2048'
    same "$(found trace untimed_counter_values unusable_counter_values)" '1 2'
}

@test "more counter values than are sorted in memory come out in order" {
    awk 'BEGIN { srand(1); for (i = 0; i < 140000; i++) print "counter", int(rand() * 50000), i }' >lines
    mkperfetto <lines | ubt-read --strict | ubt-dump | cut -f 1,8 >got
    sort -s -k 2,2n lines | awk '{ print $2 "\tvalue=" $3 }' | cmp - got
}

@test "markers and system calls have the names and fields of trace.dat's" {
    need protoc
    packets 'bundle { event { time: 1 pid: 7 sys_enter { id: 64 } }
        event { time: 2 pid: 7 print { ip: 9 buf: "B|7|draw\n" } }
        event { time: 3 pid: 7 sys_exit { id: 64 ret: -11 } } }' | rows | cut -d ' ' -f 1,6- |
        gives '1 raw_syscalls:sys_enter id=64' '2 ftrace:print buf=B|7|draw\n' \
            '3 raw_syscalls:sys_exit id=64 ret=-11'
}

@test "a work item's function is named by its own sequence, until that is cleared or loses packets" {
    need protoc
    work() { echo "sequence: $1 bundle { event { time: $2 work_start { work: 16 function: 1 } } }"; }
    name() { echo "interned { symbol { index: 1 text: \"$1\" } }"; }
    packets "$(work 1 1) $(name flush)" "$(work 2 2)" "$(work 1 3)" "$(work 1 4) flags: 1 $(name reap)" \
        "$(work 1 5) dropped: true" | rows | cut -d ' ' -f 1,7- |
        gives '1 function=flush' 2 '3 function=flush' '4 function=reap' 5
}

@test "what is skipped is counted by kind, with one warning, and is not damage" {
    need protoc
    packets 'bundle { event { time: 1 clock_enable: "" } event { time: 2 clock_enable: "" } event { time: 3 future: "" } }' \
        'sys_stats: ""' "$(tick 4)" >trace
    ubt-read --strict trace 2>warnings >/dev/null
    same "$(grep -c warning: warnings)" 1
    contains "$(cat warnings)" 'does not read: 4 (clock_enable, field_9000, packet.sys_stats)'
    same "$(found trace finding:skipped:{clock_enable,field_9000,packet.sys_stats} skipped damaged)" '2 1 1 4 0'
}

@test "protoc reads what the generator writes" {
    need protoc
    printf '%s\n' 'switch 5 1 7 a S 8 b' 'wakeup 9 1 8 7 a' 'softirq 10 12 1 8 3' >lines
    softirq='event { time: 10 pid: 8 softirq_entry { vec: 3 } } event { time: 12 pid: 8 softirq_exit { vec: 3 } }'
    packets "bundle { cpu: 1 event { time: 5 pid: 7 switch { prev_comm: 'a' prev_pid: 7 prev_prio: 120
        prev_state: 1 next_comm: 'b' next_pid: 8 next_prio: 120 } }
        event { time: 9 pid: 8 wakeup { comm: 'a' pid: 7 prio: 120 cpu: 1 } } $softirq }" >expected
    mkperfetto <lines | cmp - expected
    packets "bundle { cpu: 1 $softirq compact { name: ['b', 'a'] time: 5 state: 1 pid: 8 prio: 120 comm: 0
        waking_time: 9 waking_pid: 7 waking_cpu: 1 waking_prio: 120 waking_comm: 1 } }" | protoc_trace decode >expected
    mkperfetto compact <lines | protoc_trace decode | diff - expected
}

@test "a random schedule reads the same, plain or compact, in bundles of any size" {
    for seed in 1 2; do
        random_switches "$seed" 12000 >lines
        mkperfetto <lines | rows | tail -n +5 >expected
        grep -v '^softirq' lines | tail -n +5 | cut -d ' ' -f 2-4 >given
        grep -v softirq expected | cut -d ' ' -f 1,2,4 | diff - given
        for layout in 'plain 1' 'plain 70' 'compact 3' compact; do
            # shellcheck disable=SC2086
            mkperfetto $layout <lines | rows | tail -n +5 | sed s/sched_waking/sched_wakeup/ | cmp - expected
        done
    done
}

@test "compressed packets read as the plain ones do" {
    need protoc gzip zstd
    random_switches 3 3000 >lines
    for cpu in 0 1 2 3; do
        awk -v cpu=$cpu '($1 == "softirq" ? $4 : $3) == cpu' lines | mkperfetto compact 100 >"cpu$cpu"
    done
    cat cpu? | rows >expected
    packets "zlib: $(zlib cpu0)" "zstd: $(zstd -c cpu1 | quoted)" "zstd: $(zstd -c cpu2 | quoted)" |
        cat - cpu3 >trace
    rows --strict trace | cmp - expected
    feed trace '1 1 500 rest' ubt-read | rows | cmp - expected
}

@test "a damaged or nested compressed packet costs only itself" {
    need protoc gzip zstd
    for time in 1 2 3; do packets "$(tick $time)" >"at$time"; done
    packets "zlib: $(zlib at1)" >nested
    packets "zstd: $(zstd -c at1 | quoted)" "zstd: $(zstd -c at2 | head -c -6 | quoted)" \
        "zstd: $(zstd -c at3 | quoted)" "zlib: $(zlib at2 | sed 's/"[^"]*"$/"oops"/')" \
        "zlib: $(zlib nested)" 'zlib: "x"' >trace
    rows trace | cut -d ' ' -f 1 | gives 1 3
    same "$(found trace damaged_compressed_packets)" 4
    refuses 'install zstd' env PATH="$UBT_BUILD/bin" ubt-read trace
}

@test "a file cut anywhere gives the events before the cut" {
    random_switches 4 40 | awk '($1 == "softirq" ? $4 : $3) == 1' | mkperfetto >whole
    rows whole >all
    size=$(wc -c <whole)
    for ((cut = 3; cut < size; cut += 23)); do
        head -c $cut whole >trace
        run -0 --separate-stderr ubt-read -f perfetto -o trace.ubt trace
        contains "$stderr" 'files cut short: 1 (first in the packet at offset 0)'
        rows trace.ubt >some
        head -n "$(wc -l <some)" all | cmp - some
    done
    head -c -1 whole | rows | diff - <(sed '$d' all)
}

@test "an over-long varint costs its event, its packet or the rest, and the offset is given" {
    need protoc
    long='\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01'
    packets "$(tick 1)" "$(tick 2)" "$(tick 3)" >start
    packets "$(tick 4)" >end
    try() {
        printf '%b' "$1" | cat start - end >trace
        run -0 --separate-stderr ubt-read -o trace.ubt trace
        contains "$stderr" "$2"
        same "$(found trace.ubt damaged events)" "1 $3"
    }
    try "\x0a\x10\x0a\x0e\x12\x0c\x08$long" 'garbled records: 1 (first an event at offset 51)' 4
    try "\x0a\x0c\x40$long" 'garbled records: 1 (first in a packet at offset 47)' 4
    try "\x0a$long" 'stop making sense: 1 (first one at offset 45)' 3
    # Groups, nested 10,000 deep.
    try "\x0a\x90\x4e$(printf '\\x0b%.0s' {1..10000})" 'garbled records: 1 (first in a packet at offset 48)' 4
}

@test "an impossible CPU, uneven columns and a name that is not in the table are counted" {
    need protoc
    packets "$(tick 1 4000000000)" "$(tick 2)" \
        'bundle { cpu: 1 compact { name: "a" time: [3, 1] state: 0 pid: [7, 8] prio: [1, 1] comm: [0, 0] } }' \
        'bundle { cpu: 2 compact { name: "a" time: 5 state: 0 pid: 7 prio: 1 comm: 1 } }' >trace
    rows trace | cut -d ' ' -f 1,2 | gives '2 0' '3 1'
    same "$(found trace impossible_cpus garbled_records)" '1 2'
}

@test "a trace with a changed byte gives a sound stream or a refusal" {
    random_switches 5 60 | cat - <(echo counter 5 5) | mkperfetto compact 8 >whole
    size=$(wc -c <whole)
    RANDOM=5
    for _ in {1..60}; do
        at=$((1 + RANDOM % (size - 1)))
        printf -v byte '\\x%02x' $((RANDOM % 256))
        { head -c $at whole; printf '%b' "$byte"; tail -c +$((at + 2)) whole; } >trace
        ubt-read -q -f perfetto trace | ubt-dump -q | cut -f 1 | sort -c -n
    done
}

@test "text that starts with a newline is not taken for packets" {
    # Well formed: a packet of 32 bytes, with 16 timestamps.
    packet=$'\n '$(printf '@a%.0s' {1..16})
    printf %s "$packet$packet$packet" >text
    refuses 'found text' ubt-read text
    printf '\n\nhello\n' >text
    refuses 'found text' ubt-read text
    echo hello >text
    refuses 'no Perfetto packet at offset 0' ubt-read -f perfetto text
}

@test "a first bundle that is longer than what is looked at is recognised" {
    awk 'BEGIN { for (i = 0; i < 70000; i++) print "switch", i, 0, 1, "a S 1 a" }' >lines
    for layout in plain compact; do
        mkperfetto $layout <lines >trace
        same "$(found trace events damaged)" '70000 0'
    done
}

@test "common_flags tell which events were in an interrupt" {
    need protoc
    packets 'bundle { event { time: 1 flags: 24 waking { pid: 5 } } event { time: 2 waking { pid: 5 } }
        compact { name: "a" waking_time: [3, 1, 1] waking_pid: [6, 6, 6] waking_cpu: [0, 0, 0]
            waking_prio: [0, 0, 0] waking_comm: [0, 0, 0] waking_flags: [1, 17, 64] } }' |
        rows | awk '{ print /interrupt=/ ? $NF : "-" }' | gives interrupt=hard - - interrupt=soft interrupt=hard
}

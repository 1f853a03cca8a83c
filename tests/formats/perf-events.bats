#!/usr/bin/env bats
# ubt-read on what perf's records mean: weights, stacks, losses, tracepoints and processes.
# shellcheck disable=SC2086 # a list of settings is split into words
load ../lib/common
load ../lib/perf

# switch_format TEST: a format file in which TEST chooses between a state's letter and R.
switch_format() {
    printf 'name: sched_switch\nID: 314\nformat:\n'
    printf '\tfield:%s;\toffset:%s;\tsize:%s;\tsigned:%s;\n' \
        'unsigned short common_type' 0 2 0 'int common_pid' 4 4 1 'char prev_comm[16]' 8 16 0 \
        'int prev_prio' 24 4 1 'long prev_state' 32 8 1
    printf '\nprint fmt: "%%s %%d %%s", REC->prev_comm, REC->prev_prio, %s ? "S" : "R"\n' "$1"
}

# switch_sample COMM PRIO STATE
switch_sample() {
    echo "sample raw=n2:314,n2:0,n4:1,t16:$1,n4:$2,n4:0,n8:$3"
}

SWITCH_EVENT='event name=sched:sched_switch type=2 config=314 fields=tid,time,cpu,period,raw'

# Weights

@test "a sample weighs its own period, or else its event's" {
    recording 'event freq=99' 'sample period=1' 'sample period=5000000000'
    always_shows 8 weight=1 weight=5000000000
    recording 'event period=4000 fields=ip,time' sample
    always_shows 8 weight=4000
}

@test "a group's record is a sample for each member, weighing the change in that CPU's counter" {
    local fields='fields=ip,time,id,cpu,period,read read=group,enabled,id,lost'
    recording "event name=a ids=1,2 $fields" "event name=b ids=3,4 $fields" \
        'sample members=1,3 counts=100,10' 'sample cpu=1 id=2 members=2,4 counts=7,8' \
        'sample members=1,3 counts=150,10' 'sample members=1,3 counts=151,40'
    always_shows 1,7,8 '1 a weight=100' '1 b weight=10' '2 a weight=7' '2 b weight=8' \
        '3 a weight=50' '4 a weight=1' '4 b weight=30'
}

@test "unlike events are not added up: the first with samples is taken, and the others named" {
    recording 'event name=idle fields=ip,time,id,period' 'event name=misses fields=ip,time,id,period' \
        'event name=faults fields=ip,time,id,period' 'sample event=2 period=100' 'sample event=1 period=3'
    ubt-read perf.data | ubt-fold 2>warnings | total | gives 3
    contains "$(cat warnings)" faults
}

@test "the two halves of an event on a hybrid processor are one event" {
    recording 'event name=cpu_core/cycles/ config=0x400000000 fields=ip,time,id,period' \
        'event name=cpu_atom/cycles/ config=0x800000000 fields=ip,time,id,period' \
        'sample period=100' 'sample event=1 period=3'
    shows 7 cycles cycles
    ubt-read perf.data | ubt-fold -q | total | gives 103
}

@test "the sums of --off-cpu, which have no real time, are samples in nanoseconds" {
    recording 'event name=offcpu-time type=1 config=10' 'sample time=0xffffffff00000000 period=5000'
    ubt-read --strict perf.data | ubt-report -q --tsv | cut -f 2 | gives self_ns 5000
}

@test "from Linux 6.16, an --off-cpu sample is in the RAW data, with its ids in either order" {
    local stack=n8:3,n8:-512,n8:0x1001,n8:0x1002,n8:0
    recording 'event name=offcpu-time type=1 config=10 fields=ip,tid,time,cpu,period,raw' \
        'mmap pid=100 start=0x1000 path=/app' \
        "sample time=9 pid=0 mode=1 raw=n4:101,n4:100,n8:900000000,$stack" \
        "sample time=0xffffffff00000000 pid=0 period=0 raw=n4:100,n4:101,n8:300000000,$stack" \
        'sample time=10 pid=0 mode=1 raw=n4:100,n4:100,n8:7,n8:1,n8:-512,n8:0'
    always_shows 3,4,8,9 '100 101 weight='{9,3}'00000000 stack=app+0x2;app+0x1' '100 100 weight=7'
    ubt-read perf.data | ubt-report -q --tsv | sed -n 1p | cut -f 2 | gives self_ns
    echo 'sample time=11 raw=n4:100,n4:100,n8:7,n8:99' >>lines
    mkperf <lines >perf.data
    damaged 'off-cpu sample that is too short' 1 9 9 10
}

@test "the weight of a sched_stat tracepoint is a time, and that of any other a count" {
    local name
    for name in stat_{runtime,wait,sleep,iowait,blocked} switch; do
        recording "event name=sched:sched_$name type=2 config=7" 'sample period=5000'
        ubt-read perf.data | ubt-report -q --tsv | sed -n 1p | cut -f 2
    done | gives self_{ns,ns,ns,ns,ns,events}
}

# Stacks

@test "context markers choose the address space, and are not frames" {
    recording 'mmap start=0x1000 path=/app' 'sample chain=kernel,0x1001,0x1002,user,0x1003,0x1004' \
        'sample chain=hv,0x1001,guest,guest_kernel,0x1002,guest_user,0x1003' \
        'sample chain=kernel,user,0x1003'
    always_shows 9 'stack=app+0x4;app+0x3;0x1002;0x1001' 'stack=0x1003;0x1002;0x1001' 'stack=app+0x3'
}

@test "a sample without a call chain is a stack of one frame" {
    recording 'event fields=ip,tid,time' 'mmap start=0x1000 path=/app' 'sample ip=0x1005' \
        'sample ip=0x1005 mode=1'
    always_shows 9 stack=app+0x5 stack=0x1005
    recording 'mmap start=0x1000 path=/app' 'sample ip=0x1005' 'sample ip=0x1006 chain=user'
    always_shows 9 stack=app+0x5 stack=app+0x6
}

@test "a deferred user stack joins every sample with its cookie, even rounds later" {
    recording 'event defer' 'mmap start=0x1000 path=/app' 'sample chain=kernel,0xa,deferred,71' \
        'sample chain=kernel,0xb,deferred,72 tid=2' round 'sample chain=kernel,0xc,deferred,71' round \
        'sample chain=user,0x1009 tid=3' round round 'deferred cookie=72 tid=2 chain=0x1003' \
        'deferred cookie=71 chain=0x1001,0x1002'
    always_shows 1,9 '2 stack=app+0x2;app+0x1;0xa' '3 stack=app+0x3;0xb' \
        '4 stack=app+0x2;app+0x1;0xc' '5 stack=app+0x9'
}

@test "a sample whose deferred stack never comes keeps its kernel frames" {
    recording 'event defer' 'sample chain=kernel,0xa,0xb,deferred,71' round round 'sample ip=0x5'
    warns 'deferred user stack never came' 9 'stack=0xb;0xa' stack=0x5
}

@test "DWARF and LBR stacks get a notice, and the frames that there are" {
    recording 'event fields=ip,time,callchain,regs,stack regs_mask=3 no_user_chain' \
        'sample chain=kernel,0xa,0xb stack=64' 'sample ip=0x5 stack=64'
    shows 9 'stack=0xb;0xa' stack=0x5
    contains "$(ubt-read perf.data | ubt-fold 2>&1 >/dev/null)" 'add ubt-unwind'
    recording 'event fields=ip,time,callchain,branches branch_type=0x801' \
        'sample chain=user,0x5 branches=0x6,0x7'
    warns '--call-graph lbr' 9 stack=0x5
    recording 'event fields=ip,time,branches branch_type=8' 'sample ip=0x5 branches=0x6'
    shows 9 stack=0x5
}

@test "a stack that was unwound while recording gets no notice" {
    recording 'event fields=ip,time,callchain,branches,regs,stack regs_mask=3 branch_type=0x20008' \
        'sample chain=user,0x5,0x6 branches=0x7'
    always_shows 9 'stack=0x6;0x5'
    echo 'sample chain=user,0x5 branches=0x7,0x8 stack=8' >>lines
    mkperf <lines >perf.data
    counted dwarf_stacks | gives 'dwarf_stacks 1'
}

# Losses, switches and tracepoints

@test "lost records, lost samples and throttling are counted" {
    for mode in "${MODES[@]}"; do
        SETTINGS=$mode recording sample 'lost count=5' 'lost count=2' 'lost_samples count=3' throttle \
            unthrottle sample
        damaged 'records lost while recording: 7' 1 1 7
        counted lost_records lost_samples throttles | gives 'lost_records 7' 'lost_samples 3' 'throttles 1'
    done
}

@test "context switches are events without a weight" {
    recording 'event switches' 'switch out preempt cpu=1 tid=4' 'switch tid=5' \
        'switch_wide out other_pid=8 other_tid=9'
    always_shows 2,4,7- '1 4 perf:switch out=1 preempt=1' '0 5 perf:switch out=0 preempt=0' \
        '0 1 perf:switch out=1 preempt=0 other_pid=8 other_tid=9'
}

@test "a tracepoint has its fields" {
    switch_format 'REC->prev_state & 255' >format
    recording "$SWITCH_EVENT" 'format system=sched file=format' "$(switch_sample sixteen%20letters! -1 2)"
    always_shows 7- \
        'sched:sched_switch weight=1 prev_comm=sixteen letters! prev_prio=-1 prev_state=2 prev_runnable=0'
}

@test "whether a task was still runnable follows its own kernel's format" {
    local samples
    samples=$(for state in 0 1 256 1024; do switch_sample a 0 $state; done)
    switch_format '(REC->prev_state & ((((0x00 | 0x01 | 0x7e) + 1) << 1) - 1))' >format
    recording "$SWITCH_EVENT" 'format system=sched file=format' "$samples"
    shows 12 prev_runnable={1,0,1,1}
    switch_format 'REC->prev_state & (1024-1)' >format
    always_shows 12 prev_runnable={1,0,0,1}
}

@test "a tracepoint that is too short, or has no format, is still a sample" {
    switch_format 'REC->prev_state' >format
    recording "$SWITCH_EVENT" 'format system=sched file=format' 'sample raw=n8:0,t16:app,n4:5'
    damaged 'shorter than their format' 9-11 'prev_comm=app prev_prio=5 prev_state=0'
    recording "$SWITCH_EVENT" 'feature number=1 bytes=t40:nonsense' "$(switch_sample a 0 0)"
    damaged 'formats of tracepoints, at offset' 7- 'sched:sched_switch weight=1'
}

# Processes

@test "a later mapping splits an earlier one" {
    recording 'mmap start=0x1000 length=0x3000 offset=0x10000 path=/big' \
        'sample chain=user,0x2001,0x2002' 'mmap2 start=0x2000 path=/lib%20small.so' \
        'sample chain=user,0x2001,0x2002' 'sample chain=user,0x1fff,0x3000,0x4000'
    always_shows 9 'stack=big+0x11002;big+0x11001' 'stack=lib small.so+0x2;lib small.so+0x1' \
        'stack=0x4000;big+0x12000;big+0x10fff'
}

@test "threads share mappings, and a forked child has a copy" {
    recording 'mmap start=0x1000 path=/app' 'fork tid=2' 'fork pid=3' 'mmap tid=2 start=0x2000 path=/ours' \
        'mmap pid=3 start=0x3000 path=/its' 'sample chain=user,0x3000,0x2000,0x1000' \
        'sample pid=3 chain=user,0x3000,0x2000,0x1000'
    always_shows 3,9 '1 stack=app+0x0;ours+0x0;0x3000' '3 stack=app+0x0;0x2000;its+0x0'
}

@test "exec, a made-up fork and a reused pid each start afresh; a mere rename does not" {
    recording 'comm name=sh' 'mmap start=0x1000 path=/sh' 'fork pid=2 synthesized' 'sample pid=2' \
        'fork pid=3' 'comm pid=3 name=worker' 'sample pid=3' 'comm pid=3 name=ls exec' 'sample pid=3' \
        'mmap pid=3 start=0x1000 path=/ls' 'sample pid=3' 'exit pid=3' 'fork pid=3' 'sample pid=3'
    always_shows 3,5,9 '2 sh stack=0x1000' '3 worker stack=sh+0x0' '3 ls stack=0x1000' \
        '3 ls stack=ls+0x0' '3 sh stack=sh+0x0'
}

@test "a kernel module may be mapped without the exec bit, and over user addresses" {
    recording 'mmap start=0x1000 path=/app' 'mmap2 mode=1 pid=-1 prot=0 start=0x1000 path=/lib/e1000.ko' \
        'sample chain=kernel,0x1001,user,0x1002'
    always_shows 9 'stack=app+0x2;0x1001'
    # A module is in the stream only if some frame is in it.
    ubt-read perf.data | grep -ac /lib/e1000.ko | gives 1
}

@test "thread names are kept as they are" {
    recording 'comm tid=2 name=[ET_NET%200]' 'comm tid=3 name=t' 'comm tid=4 name=odd%20name;x' \
        'sample tid=2' 'sample tid=3' 'sample tid=4'
    always_shows 5 '[ET_NET 0]' t 'odd name;x'
}

@test "build-ids reach the stream from a feature, a record or a mapping" {
    recording 'build_id path=/app id=6c6973746564' 'build_id path=/lib.so id=7374616c65' \
        'build_id path=[kernel.kallsyms] mode=1 id=6c696e7578' 'mmap start=0x1000 path=/app' \
        'mmap2 start=0x2000 path=/lib.so build_id=6d6170706564' \
        'mmap mode=1 pid=-1 start=0xf000 path=[kernel.kallsyms]_text' \
        'sample chain=kernel,0xf000,user,0x2000,0x1000'
    for mode in "${MODES[@]}"; do
        # In a module's record, the path is followed by the length of the id, and the id.
        mkperf $mode <lines | ubt-read | tr '\005\006' 56 | grep -aoE '(/app|/lib.so|kallsyms])[56][a-z]+' |
            sort | gives /app6listed /lib.so6mapped 'kallsyms]5linux'
    done
}

@test "a tracepoint's common_flags tell whether it fired in an interrupt" {
    printf 'wakeup %d 0 5 7 a\n' 1 8 16 | awk -f "$ROOT/tests/generators/schedule-perf.awk" |
        sed -E 's/(time=([0-9]+) .*raw=n2:2),t6:/\1,n1:\2,t5:/' | mkperf | ubt-read | ubt-dump |
        awk '{ print /interrupt=/ ? $NF : "-" }' | gives - interrupt=hard interrupt=soft
}

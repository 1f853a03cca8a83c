#!/usr/bin/env bats
# ubt-read on perf.data that tests/helpers/mkperf.c writes from text.
# shellcheck disable=SC2154,SC2086 # bats sets stderr; a list of settings is split into words
load common

MODES=('' big pipe 'pipe big')

# recording LINE...: writes perf.data, with the mkperf settings in $SETTINGS, and keeps its lines.
recording() {
    printf '%s\n' "$@" >lines
    mkperf ${SETTINGS-} <lines >perf.data
}

# columns LIST: of the stream on standard input, joined by blanks. They are 1 time, 2 cpu, 3 pid,
# 4 tid, 5 comm, 7 event, and for a sample 8 weight and 9 stack.
columns() {
    ubt-dump -q | cut -f "$1" | tr '\t' ' '
}

# shows COLUMNS LINE...: perf.data gives those lines, and no warning.
shows() {
    ubt-read perf.data 2>warnings | columns "$1" | gives "${@:2}"
    gives <warnings
}

# always_shows COLUMNS LINE...: and so it does in both modes and byte orders.
always_shows() {
    local mode
    for mode in "${MODES[@]}"; do
        echo "settings: $mode ${SETTINGS-}"
        mkperf $mode ${SETTINGS-} <lines >perf.data
        shows "$@"
    done
}

# warns PART COLUMNS LINE...: perf.data gives those lines, and a warning that contains PART.
warns() {
    ubt-read perf.data 2>warnings | columns "$2" | gives "${@:3}"
    contains "$(cat warnings)" "$1"
}

# damaged PART COLUMNS LINE...: the same, and --strict refuses it.
damaged() {
    warns "$@"
    run -2 ubt-read --strict -o strict.ubt perf.data
}

# counted KEY...: those lines of ubt-check.
counted() {
    local IFS='|'
    { ubt-read -q perf.data | ubt-check -q --tsv || true; } | grep -E "^($*)	" | tr '\t' ' '
}

# number_at OFFSET: a 32-bit little-endian number in perf.data. At 40 is where its records start.
number_at() {
    od -An -tu1 -j "$1" -N4 perf.data | awk '{ print $1 + 256 * ($2 + 256 * ($3 + 256 * $4)) }'
}

# overwrite OFFSET BYTES: in perf.data; BYTES is in the notation of printf.
overwrite() {
    printf %b "$2" | dd of=perf.data bs=1 seek="$1" conv=notrunc 2>/dev/null
}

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

# The header

@test "a recording that cat has put after another is not passed over in silence" {
    recording 'sample time=5'
    cp perf.data first
    for mode in "${MODES[@]}"; do
        mkperf $mode <lines | cat first - >perf.data
        damaged 'only the first recording was read; name each file by itself' 1 5
    done
}

@test "file and pipe mode, in either byte order, give the same from a file and from a pipe" {
    recording 'comm name=app pid=7 tid=8' 'mmap pid=7 start=0x1000 offset=0x3000 path=/bin/app' \
        'sample time=1000 cpu=3 pid=7 tid=8 period=250 chain=user,0x1010,0x1020'
    for mode in "${MODES[@]}" 'big long=4' magic=PERFFILE 'big magic=PERFFILE'; do
        mkperf $mode <lines >perf.data
        shows 1- '1000 3 7 8 app event cycles weight=250 stack=app+0x3020;app+0x3010'
        feed perf.data drip ubt-read | cmp - <(ubt-read perf.data)
    done
}

@test "the flags and the list of features of a big-endian file are read" {
    SETTINGS='big long=4' recording 'event name=mine freq=4000 fields=tid,time' \
        'comm name=late time=30' 'sample time=20' 'comm name=early time=10'
    shows 5,7,8 'early mine weight=1'
    always_shows 5,7,8 'early mine weight=1'
}

@test "an attr may be shorter or longer than any that is known" {
    recording 'event name=a fields=id,time period=5' 'event name=b fields=id,time period=7' \
        'sample event=1' sample
    for size in 64 72 80 96 104 112 120 128 136 256; do
        SETTINGS=attr=$size always_shows 7,8 'b weight=7' 'a weight=5'
    done
}

@test "a pipe's events may have no ids, and any events no names" {
    SETTINGS=unnamed recording 'event config=1 ids= fields=time,id' 'sample id=55'
    SETTINGS=unnamed always_shows 7 instructions
    SETTINGS=unnamed recording 'event type=1 fields=id' 'event type=4 config=0x1c2 fields=id' \
        sample 'sample event=1'
    shows 7 cpu-clock r1c2
}

@test "a recording with no samples ends at once, as an empty trace" {
    for text in '' 'comm name=app' round; do
        for mode in "${MODES[@]}" killed; do
            [ "$mode" = killed ] && [ -n "$text" ] && continue
            echo "$text" | mkperf $mode >perf.data
            warns 'the trace is empty' 1
            same "$(($(wc -l <warnings)))" 1
        done
    done
    run -2 ubt-read --strict -o strict.ubt perf.data
}

@test "a killed recording gives every sample that reached the disk" {
    for mode in killed 'killed big'; do
        SETTINGS=$mode recording 'sample time=2' round 'sample time=3' 'sample time=1'
        damaged 'perf did not finish' 1,7 '1 cycles' '2 cycles' '3 cycles'
    done
    SETTINGS=killed recording sample sample 'raw bytes=n4:9,n2:2,n2:56,n8:0'
    damaged "at offset $(($(number_at 40) + 2 * 56))" 1 1 2
}

@test "what --threads writes is refused by name" {
    recording 'feature number=24 bytes=n8:1' sample
    mkdir threads
    cp perf.data threads/data
    : >threads/data.0
    refuses --threads ubt-read threads
    refuses --threads ubt-read threads/data
}

# Order

@test "a CPU number is a label: it may be sparse, huge, or beyond the stated count" {
    recording 'feature number=7 bytes=n4:2,n4:2' 'sample cpu=0' 'sample cpu=2' \
        'switch cpu=65536' 'sample cpu=4000000000'
    always_shows 2 0 2 65536 4000000000
    counted cpus | gives 'cpus 4'
}

@test "a round releases only what is older than the end of the round before it" {
    recording 'sample time=10' 'sample time=50' round 'sample time=20 cpu=1' 'sample time=70' round \
        'sample time=60 cpu=1' round
    always_shows 1 10 20 50 60 70
}

@test "without rounds everything is sorted, and equal times keep their order" {
    recording 'sample time=9 period=1' 'sample time=5 period=2' 'sample time=5 period=3' \
        'sample time=1 period=4' 'sample time=5 period=5'
    always_shows 8 weight={4,2,3,5,1}
}

@test "a recording without rounds that is too large to hold is still sorted" {
    for ((i = 1; i <= 400; i++)); do
        echo "sample time=$((i % 200 * 2 + (i > 200) + 1)) raw=t60000:"
    done >samples
    recording 'event fields=time,raw' "$(cat samples)"
    shows 1 {1..400}
    mkperf pipe <lines | ubt-read | columns 1 | gives {1..400}
}

@test "names, mappings and forks take effect at their time, and made-up ones at the start" {
    recording 'sample time=10 ip=0x1001' 'sample time=30 ip=0x1001' 'sample time=50 ip=0x1001 pid=2' \
        'fork time=40 pid=2' 'comm time=20 name=new' 'mmap time=20 start=0x1000 path=/new' \
        'comm time=0 name=old' 'mmap time=0 start=0x1000 path=/old'
    always_shows 1,5,9 '10 old stack=old+0x1' '30 new stack=new+0x1' '50 new stack=new+0x1'
}

@test "samples without times keep the order of the file" {
    recording 'event fields=tid,period id_all=0' 'comm name=a' 'sample period=3' 'comm name=b' \
        'sample period=2'
    always_shows 5,8 'a weight=3' 'b weight=2'
}

@test "a sample that breaks the promise of a round is kept, with a warning" {
    recording 'sample time=10' 'sample time=50' round round 'sample time=20'
    warns warning 1 10 50 50
}

@test "random buffers and rounds come out in time order and whole, in every mode" {
    need zstd
    for seed in 1 2 3 4; do
        awk -v seed=$seed -v count=400 -v rounds=$((seed % 4)) -v expected=expected \
            -f "$ROOT/tests/helpers/random-recording.awk" >lines
        same "$(($(wc -l <expected)))" 400
        for settings in '' 'zip=81 piece=333' 'zip=83 piece=1001'; do
            SETTINGS=$settings always_shows 1,2,4,5,8,9 "$(cat expected)"
        done
        ubt-read perf.data | ubt-fold -q | total | gives "$(cut -d= -f2 expected | cut -d' ' -f1 | total)"
    done
}

@test "perf itself reads those random recordings as ubt does" {
    need perf
    awk -v seed=9 -v count=200 -v expected=expected -f "$ROOT/tests/helpers/random-recording.awk" >lines
    for mode in '' big pipe; do
        mkperf $mode <lines >perf.data
        perf script -i perf.data --ns -G -F comm,tid,time,period |
            awk 'NF { sub(/^0\.0*/, "", $3); print $3 + 0, $2, $1, "weight=" $4 }' >theirs
        shows 1,4,5,8 "$(cat theirs)"
    done
}

# Records

@test "unknown records are skipped, and may leave the rest unaligned" {
    recording sample 'record type=60 bytes=t3:abc' sample 'record type=200' \
        'record type=32769 bytes=t13:' sample
    always_shows 1 1 2 3
}

@test "the payload of a hardware trace is skipped, even if it looks like a record" {
    for mode in "${MODES[@]}"; do
        SETTINGS=$mode recording 'event fields=time' sample 'auxtrace bytes=n4:9,n2:2,n2:16,n8:77' sample
        warns 'hardware trace' 1 1 2
    done
}

@test "perf's own messages at the end of a pipe are not damage" {
    SETTINGS=pipe recording sample sample
    echo '[ perf record: Woken up 1 times to write data ]' >>perf.data
    shows 1 1 2
}

@test "with IDENTIFIER, events may differ in their fields" {
    recording 'event name=a fields=identifier,time ids=1,2' \
        'event name=b fields=identifier,ip,tid,time,addr,stream_id,cpu,period ids=3,4' \
        'sample event=1 id=4 time=30 cpu=2 pid=5 period=9 ip=0x77 addr=0xabc' 'sample time=10 id=2' \
        'comm event=1 time=40 pid=5 name=late' 'comm time=20 pid=5 name=early'
    always_shows 1- '10 - - - - event a weight=1' '30 2 5 5 early event b weight=9 stack=0x77 addr=0xabc'
}

@test "an ID is found among whatever fields there are, in a sample and at a record's end" {
    for fields in time,id,tid ip,tid,time,addr,id,stream_id,cpu,period tid,time,id,cpu; do
        recording "event name=a fields=$fields" "event name=b fields=$fields" \
            'sample time=30 event=1' 'sample time=10' 'comm event=1 time=20 name=app'
        always_shows 1,5,7 '10 - a' '30 app b'
    done
}

@test "a call chain is found after counters, and before raw data, branches and user state" {
    recording 'event fields=ip,time,read,callchain,raw,branches,regs,stack,weight read=enabled,running,id,lost branch_type=0x20008 regs_mask=7' \
        'sample counts=40 chain=user,0x1,0x2 raw=t9:x branches=0x5,0x6 stack=16' \
        'sample counts=100 chain=user,0x3'
    for mode in "${MODES[@]}"; do
        mkperf $mode <lines | ubt-read -q | columns 8,9 |
            gives 'weight=40 stack=0x2;0x1' 'weight=60 stack=0x3'
    done
}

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
    warns '--call-graph dwarf' 9 'stack=0xb;0xa' stack=0x5
    recording 'event fields=ip,time,callchain,branches branch_type=0x801' \
        'sample chain=user,0x5 branches=0x6,0x7'
    warns '--call-graph lbr' 9 stack=0x5
    recording 'event fields=ip,time,branches branch_type=8' 'sample ip=0x5 branches=0x6'
    shows 9 stack=0x5
}

# Compression

@test "compressed records are one stream, which records straddle and which does not end" {
    need zstd
    recording 'comm name=app' 'sample time=20 chain=user,0x1,0x2' round 'sample time=10 ip=0x3' round
    for settings in zip={81,83}' 'piece={1,7,4096}; do
        SETTINGS=$settings always_shows 1,5,9 '10 app stack=0x3' '20 app stack=0x2;0x1'
    done
}

@test "a killed compressed recording gives its samples" {
    need zstd
    SETTINGS='zip=81 killed' recording sample round sample
    damaged 'perf did not finish' 1 1 2
}

@test "compressed data that is damaged gives what came before it" {
    need zstd
    # zstd drops the last 128 KiB that it unpacked before an error.
    SETTINGS='zip=81 piece=4096' recording sample sample 'mmap path=/'{1..3000} \
        'record type=81 bytes=x:ffffffffffffffff' sample
    damaged 'of the unpacked records' 1 1 2
}

@test "without zstd, a compressed recording is refused with the reason" {
    SETTINGS=zip=81 recording sample
    refuses zstd env PATH=/nonexistent "$UBT_BUILD/bin/ubt-read" perf.data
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

# Bad input

@test "a record of less than 8 bytes ends the reading, with its offset" {
    for size in 0 7; do
        recording sample "sample size=$size" sample
        damaged "at offset $(($(number_at 40) + 56))" 1 1
        SETTINGS=pipe recording sample "sample size=$size" sample
        damaged "at offset $(($(wc -c <perf.data) - 2 * 56))" 1 1
    done
}

@test "a call chain longer than its record costs only that sample" {
    for length in 2 0x2000000000000001 -1; do
        recording sample "sample chain=0x1 chain_length=$length" sample
        damaged "at offset $(($(number_at 40) + 56))" 1 1 3
    done
    recording sample 'deferred chain=0x1 chain_length=2' sample
    damaged "at offset $(($(number_at 40) + 56))" 1 1 3
}

@test "a sample of an unknown event, or a mapping too short for its fields, is dropped" {
    recording 'event fields=time,id' 'event fields=time,id' sample 'sample id=9' sample
    damaged "at offset $(($(number_at 40) + 24))" 1 1 3
    recording sample 'record type=1 bytes=t32:' sample
    damaged "at offset $(($(number_at 40) + 56))" 1 1 2
}

@test "a record or a payload that runs past the end gives all before it" {
    for line in 'sample size=60000' 'auxtrace length=-1' 'record type=66 bytes=n4:-1,n4:0'; do
        recording sample "$line"
        damaged "at offset $(($(number_at 40) + 56))" 1 1
    done
}

@test "a payload that runs past the records does not swallow them in silence" {
    recording sample 'auxtrace length=64' sample
    damaged "at offset $(($(number_at 40) + 56))" 1 1
}

@test "sizes and offsets beyond the file: the samples are kept if they can be read at all" {
    local huge='\377\377\377\377\377\377\377\177' table
    recording sample sample
    cp perf.data whole.data
    table=$(($(number_at 40) + $(number_at 48)))
    # The size of the records; where the event's ids are, and their size; the same of a feature.
    for offset in 48 240 248 $table $((table + 8)); do
        cp whole.data perf.data
        overwrite "$offset" "$huge"
        damaged 'at offset' 1 1 2
    done
    cp whole.data perf.data
    overwrite 40 "$huge"
    damaged 'at offset' 1
    # The size of the header and of an attr; where the attrs are, and their size.
    for offset in 8 16 24 32; do
        cp whole.data perf.data
        overwrite "$offset" "$huge"
        refuses offset ubt-read perf.data
    done
}

@test "a mapping that names a FIFO or a device is not read" {
    mkfifo fifo
    recording "mmap start=0x1000 path=${PWD// /%20}/fifo" 'mmap start=0x2000 path=/dev/null' \
        'sample chain=user,0x1001,0x2002'
    ubt-read perf.data | ubt-symbolize -q | columns 9 | grep -E '^stack=.*null.*;.*fifo'
}

@test "a cut at any byte gives every whole sample, and says so unless it is between records" {
    for mode in '' pipe; do
        SETTINGS="$mode attr=64 unnamed" recording 'event fields=time,callchain' \
            'sample chain=0x1' 'sample chain=0x2' 'sample chain=0x3'
        size=$(($(wc -c <perf.data)))
        start=$((size - 3 * 32))
        [ -n "$mode" ] || start=$(number_at 40)
        # shellcheck disable=SC2016 # a shell of its own is several times quicker than bats
        bash -c 'for ((cut = 1; cut < $1; cut++)); do
            head -c $cut perf.data | ubt-read 2>&3 | ubt-dump -q 2>&3
            echo "cut $cut ${PIPESTATUS[1]}"
        done 3>&1' _ $size | awk -v start="$start" -v size=$size -v piped="$mode" '
            /^ubt-read: / { told = 1; next }
            $1 != "cut" { if ($1 != ++samples || $NF != "stack=0x" samples) print; next }
            {
                whole = $2 < start ? 0 : int(($2 - start) / 32)
                between = piped && whole > 0 && ($2 - start) % 32 == 0
                if (samples != (whole > 3 ? 3 : whole) || told == between || ($3 != 0 && ($3 != 2 || $2 >= start)))
                    print $0, "samples", samples, "told", told
                samples = told = 0
                cuts++
            }
            END { print size - cuts }' | gives 1
    done
}

@test "the sums of --off-cpu, which have no real time, are samples in nanoseconds" {
    recording 'event name=offcpu-time type=1 config=10' 'sample time=0xffffffff00000000 period=5000'
    ubt-read --strict perf.data | ubt-report -q --tsv | cut -f 2 | gives self_ns 5000
}

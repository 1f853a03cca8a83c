#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets stderr
load ../lib/common

SECOND=1000000000

# records LINE...: writes fixed.bin and sized.bin; see tests/generators/mkscxtop.c.
records() {
    printf '%s\n' "$@" | mkscxtop >fixed.bin
    printf '%s\n' "$@" | mkscxtop sized >sized.bin
}

# The stream of both files, which must have the same events. The warnings go to *.err.
both() {
    ubt-read -f scxtop fixed.bin -o fixed.ubt 2>fixed.err
    ubt-read -f scxtop-sized sized.bin -o sized.ubt 2>sized.err
    same "$(ubt-dump -q sized.ubt | sed 's/.next_wakeup_ts=[0-9]*//')" "$(ubt-dump -q fixed.ubt)"
    cat fixed.ubt
}

columns() {
    ubt-dump -q "$@" | cut -f 1-5,7- | tr '\t' ' '
}

times_of() {
    ubt-dump -q "$@" | cut -f 1 | paste -s -d ' ' -
}

# The stream's records in order, as e for a block of events and L for a loss.
losses() {
    od -An -v -tu1 "$1" | awk '{ for (i = 1; i <= NF; i++) byte[n++] = $i }
        END {
            for (at = 12; at < n; at += 4 + byte[at + 1] + 256 * byte[at + 2])
                printf "%s", byte[at] == 16 ? "L" : byte[at] == 18 ? "e" : ""
            print ""
        }' | tr -s e
}

every_type() {
    cat <<'END'
CPU_HP_ENTER ts=1 cpu=1 .cpu=2 pid=3 target=4 state=5
CPU_HP_EXIT ts=2 cpu=1 .cpu=2 pid=3 state=4 idx=5 ret=-6
CPU_PERF_SET ts=3 cpu=2 perf=1024
EXEC ts=4 old_pid=11 pid=10 layer_id=-1
EXIT ts=5 pid=12 prio=120 tgid=10 comm=gone
FORK ts=6 parent_pid=21 parent_tgid=20 child_pid=23 child_tgid=22 parent_layer_id=1 child_layer_id=2 parent_comm=sh child_comm=kid
WAIT ts=7 pid=21 prio=-1 comm=sh
GPU_MEM ts=8 .size=5000000000 gpu=1 pid=22
HW_PRESSURE ts=9 hw_pressure=6000000000 .cpu=7
IPI ts=10 pid=23 target_cpu=5
KPROBE ts=11 pid=23 instruction_pointer=0xffffffff81000100
PERF_SAMPLE ts=12 cpu=3 pid=23 instruction_pointer=0x4010 cpu_id=3 layer_id=4
SCHED_HANG ts=13 pid=30 comm=stuck
SCHED_MIGRATE ts=14 pid=30 prio=100 dest_cpu=6
SCHED_REG ts=15 cpu=4
SCHED_SWITCH ts=16 cpu=5 preempt=1 next_comm=b next_dsq_id=0x8000000000000002 next_dsq_lat_us=2 next_dsq_nr=3 next_dsq_vtime=4 next_pid=51 next_tgid=50 next_prio=5 next_layer_id=6 prev_comm=a prev_dsq_id=7 prev_used_slice_ns=8 prev_slice_ns=9 prev_pid=41 prev_tgid=40 prev_state=2 prev_prio=10 prev_layer_id=-1
SCHED_UNREG ts=17 cpu=4
SCHED_WAKEUP ts=18 pid=41 tgid=40 prio=10 waker_pid=51 comm=a waker_comm=b
SCHED_WAKING ts=19 pid=61 tgid=60 prio=11 waker_pid=0 comm=c waker_comm=swapper/0
SOFTIRQ ts=22 entry_ts=20 exit_ts=22 pid=61 softirq_nr=7
TRACE_STARTED ts=21 start_immediately=1 stop_scheduled=0
TRACE_STOPPED ts=23
END
}

# switches COUNT STEP: switches on four CPUs.
switches() {
    awk -v count="$1" -v step="$2" 'BEGIN {
        for (i = 1; i <= count; i++)
            printf "switch %.0f %d %d a R %d b\n", i * step, i % 4, i % 7 + 1, i % 5 + 10
    }'
}

@test "all 22 types have their fields, and nothing of leftover memory" {
    records "$(every_type)"
    both | columns | gives \
        '1 1 - 3 - cpuhp:cpuhp_enter cpu=2 target=4 idx=5 pid=3' \
        '2 1 - 3 - cpuhp:cpuhp_exit cpu=2 state=4 idx=5 ret=-6 pid=3' \
        '3 2 - - - scxtop:cpu_perf_set perf=1024' \
        '4 0 - 10 - sched:sched_process_exec pid=10 old_pid=11 layer_id=-1' \
        '5 0 10 12 gone sched:sched_process_exit comm=gone pid=12 prio=120 tgid=10' \
        '6 0 20 21 sh sched:sched_process_fork parent_comm=sh parent_pid=21 child_comm=kid child_pid=23 parent_tgid=20 child_tgid=22 parent_layer_id=1 child_layer_id=2' \
        '7 0 20 21 sh sched:sched_process_wait comm=sh pid=21 prio=-1' \
        '8 0 - - - gpu_mem:gpu_mem_total gpu_id=1 pid=22 size=5000000000' \
        '9 0 - - - hw_pressure:hw_pressure_update hw_pressure=6000000000 cpu=7' \
        '10 0 22 23 kid ipi:ipi_send_cpu cpu=5 pid=23' \
        '11 0 22 23 kid scxtop:kprobe pid=23 instruction_pointer=0xffffffff81000100' \
        '12 3 22 23 kid scxtop:perf_sample weight=1 stack=0x4010 pid=23 instruction_pointer=0x4010 cpu_id=3 layer_id=4 is_kernel=0' \
        '13 0 - - - sched:sched_process_hang comm=stuck pid=30' \
        '14 0 - - - sched:sched_migrate_task pid=30 prio=100 dest_cpu=6' \
        '15 4 - - - scxtop:sched_reg' \
        '16 5 40 41 a sched:sched_switch prev_comm=a prev_pid=41 prev_prio=10 prev_state=2 next_comm=b next_pid=51 next_prio=5 prev_runnable=1 preempt=1 prev_tgid=40 prev_dsq_id=7 prev_used_slice_ns=8 prev_slice_ns=9 prev_layer_id=-1 next_tgid=50 next_dsq_id=9223372036854775810 next_dsq_lat_us=2 next_dsq_nr=3 next_dsq_vtime=4 next_layer_id=6' \
        '17 4 - - - scxtop:sched_unreg' \
        '18 0 50 51 b sched:sched_wakeup comm=a pid=41 prio=10 tgid=40 waker_comm=b waker_pid=51' \
        '19 0 0 0 swapper sched:sched_waking comm=c pid=61 prio=11 tgid=60 waker_comm=swapper/0 waker_pid=0' \
        '20 0 60 61 c irq:softirq_entry vec=7 pid=61' \
        '21 - - - - scxtop:trace_started start_immediately=1 stop_scheduled=0' \
        '22 0 60 61 c irq:softirq_exit vec=7 pid=61' \
        '23 - - - - scxtop:trace_stopped'
    same "$(cat fixed.err sized.err)" ''
    every_type | sed 's/$/ fill=0/' | mkscxtop | ubt-read -f scxtop | cmp - fixed.ubt
    every_type | sed 's/$/ fill=1/' | mkscxtop sized | ubt-read -f scxtop-sized | cmp - sized.ubt
}

@test "byte order, padding and arrival a byte at a time make no difference" {
    records "$(every_type)"
    both >/dev/null
    every_type | mkscxtop big-endian | ubt-read -f scxtop | columns | gives "$(columns fixed.ubt)"
    every_type | mkscxtop sized big-endian | ubt-read -f scxtop-sized | columns |
        gives "$(columns sized.ubt)"
    every_type | sed 's/$/ size=2096 length=2096/; /^EXIT/s/2096/56/g' | mkscxtop sized |
        ubt-read -f scxtop-sized | cmp - sized.ubt
    feed sized.bin '1 2 22 100 3000 1 rest' ubt-read -f scxtop-sized | cmp - sized.ubt
}

@test "a damaged first record does not change the byte order" {
    for order in '' big-endian; do
        for damage in type=99 cpu=99999; do
            printf '%s fill=0\n' "IPI ts=1 $damage" 'IPI ts=2' 'IPI ts=3' 'IPI ts=4' |
                mkscxtop sized ${order:+"$order"} | ubt-read -q -f scxtop-sized | times_of | gives '2 3 4'
        done
    done
}

@test "a sized switch also has its wake-up time" {
    echo 'SCHED_SWITCH ts=9 next_wakeup_ts=7' | mkscxtop sized | ubt-read -f scxtop-sized |
        columns | grep -o 'next_wakeup.*' | gives 'next_wakeup_ts=7'
}

@test "the generator's structs have the published offsets" {
    local notes=$CORPUS/../notes
    [ -f "$notes/scxtop-1.1.0.tsv" ] || skip "no tables of scxtop's offsets beside the corpus"
    published() {
        awk -F '\t' 'NR > 1 && $2 != "event"' "$notes/scxtop-$1.tsv" | cut -f 1,2,4,5 | sort
    }
    mkscxtop offsets | sort | gives "$(published 1.1.0)"
    mkscxtop offsets sized | sort | gives "$(published 1.1.2)"
}

@test "a task is runnable if it was preempted or its state is 0" {
    records 'SCHED_SWITCH ts=1' 'SCHED_SWITCH ts=2 prev_state=1' \
        'SCHED_SWITCH ts=3 prev_state=1 preempt=1' 'SCHED_SWITCH ts=4 prev_state=0x1000'
    both | columns | grep -o 'runnable=.' | gives runnable=1 runnable=0 runnable=1 runnable=0
}

@test "samples fold, kernel frames on top, with the instruction pointer for a missing stack" {
    records 'WAIT ts=1 pid=5 comm=app' \
        'PERF_SAMPLE ts=2 pid=5 is_kernel=1 kernel_stack=0xf2,0xf1 user_stack=0x20,0x10' \
        'PERF_SAMPLE ts=3 pid=5 is_kernel=1 kernel_stack=0xf2,0xf1 user_stack=0x20,0x10' \
        'PERF_SAMPLE ts=4 pid=5 is_kernel=1 instruction_pointer=0xffff0000000000f1 user_stack=0x30' \
        'PERF_SAMPLE ts=5 pid=5 is_kernel=1 instruction_pointer=0xffff0000000000f2' \
        'PERF_SAMPLE ts=6 pid=5 instruction_pointer=0x40 user_stack=0x40,0x10'
    both | ubt-fold -q --kernel | sort | gives 'app;0x10;0x20;0xf1_[k];0xf2_[k] 2' \
        'app;0x10;0x40 1' 'app;0x30;0xffff0000000000f1_[k] 1' 'app;0xffff0000000000f2_[k] 1'
}

@test "an instruction pointer is a frame only of its own side, whatever is_kernel says" {
    local ip=0xffffffff81001000
    records 'PERF_SAMPLE ts=1 is_kernel=1 instruction_pointer=0x10 user_stack=0x10' \
        'PERF_SAMPLE ts=2 is_kernel=1 instruction_pointer=0x20 user_stack=0x20 kernel_stack=0x20' \
        'PERF_SAMPLE ts=3 instruction_pointer=0x30 user_stack=0x30,0x40 kernel_stack=0x30' \
        "PERF_SAMPLE ts=4 is_kernel=1 instruction_pointer=$ip user_stack=$ip kernel_stack=$ip,$ip" \
        "PERF_SAMPLE ts=5 is_kernel=1 instruction_pointer=$ip user_stack=$ip" \
        "PERF_SAMPLE ts=6 instruction_pointer=$ip user_stack=0x50,0x60"
    both | ubt-fold -q --kernel --no-thread | LC_ALL=C sort | gives '0x10 1' '0x20 1' '0x40;0x30 1' \
        "0x60;0x50;${ip}_[k] 1" "${ip}_[k] 1" "${ip}_[k];${ip}_[k] 1"
}

@test "a softirq's entry counts only the first time that its CPU sends it" {
    records "softirq 0 $((100 * SECOND)) 0 0 1" "softirq $((101 * SECOND)) $((102 * SECOND)) 0 5 2" \
        "softirq $((101 * SECOND)) $((103 * SECOND)) 1 6 3" "softirq $((101 * SECOND)) $((104 * SECOND)) 0 5 4" \
        "softirq $((101 * SECOND)) $((163 * SECOND)) 0 5 5"
    both | columns | sed 's/000000000 / /' | gives '100 0 - - - irq:softirq_exit vec=1' \
        '101 0 - 5 - irq:softirq_entry vec=2 pid=5' '101 1 - 6 - irq:softirq_entry vec=3 pid=6' \
        '102 0 - 5 - irq:softirq_exit vec=2 pid=5' '103 1 - 6 - irq:softirq_exit vec=3 pid=6' \
        '104 0 - - - irq:softirq_exit vec=4' '163 0 - - - irq:softirq_exit vec=5'
    same "$(cat fixed.err sized.err)" ''
}

@test "a task that leaves in the raw state 0x80 has exited, and so is not woken" {
    waits() {
        records 'switch 1000 0 0 swapper R 5 a' 'SCHED_WAKING ts=1500 pid=5' \
            "SCHED_SWITCH ts=2000 prev_pid=5 prev_comm=a prev_state=$1" 'switch 9000 0 0 swapper R 5 a'
        both | ubt-sched -q -f worst --tsv | sed 1d | wc -l
    }
    same "$(($(waits 0x402))) $(($(waits 0x80)))" '1 0'
}

@test "a stack has up to 127 frames; a larger size costs only that stack" {
    records "PERF_SAMPLE ts=1 kernel_stack=$(seq -s , 127) user_stack=$(seq -s , 127)" \
        'PERF_SAMPLE ts=2 user_stack=0x20,0x10 kernel_stack_size=128' \
        'PERF_SAMPLE ts=3 instruction_pointer=0x30 user_stack_size=4294967295'
    both | columns | awk '{ print split($8, frames, ";") }' | gives 254 2 1
    contains "$(cat fixed.err)" 'more than 127 frames: 2 (first at offset 2148, size 128)'
}

@test "a name without its NUL stops at 16 bytes" {
    records 'SCHED_WAKEUP ts=1 pid=2 comm=0123456789abcdef waker_comm=next'
    both | columns | grep -o ' comm=[^ ]*' | gives ' comm=0123456789abcdef'
    contains "$(cat sized.err)" 'names without their NUL: 1 (first at offset 40)'
}

@test "records shuffled within the window come out in order" {
    switches 2000 5000000 | mkscxtop sized | ubt-read -f scxtop-sized | columns >ordered
    records "$(switches 2000 5000000 |
        awk 'BEGIN { srand(1) } { printf "%.0f %s\n", $2 + rand() * 999000000, $0 }' |
        sort -n | cut -d ' ' -f 2-)"
    both >/dev/null
    columns sized.ubt | cmp - ordered
    same "$(cat fixed.err sized.err)" ''
}

@test "a record that misses the window is late, and nothing is measured from it" {
    records "$(switches 9 $SECOND)" 'switch 5 0 1 a R 2 b'
    both >/dev/null
    contains "$(cat fixed.err)" 'events out of time order: 1'
    losses fixed.ubt | gives eLeLe
}

@test "a time far from the others is dropped, wherever it is, and makes nothing late" {
    for place in 1 2 5 9; do
        records "$(switches 9 $SECOND | sed "${place}s/ [0-9]*/ 4000000000000000000/")"
        both | times_of | gives "$(seq -f %.0f $SECOND $SECOND 9000000000 | sed "${place}d" | xargs)"
        contains "$(cat fixed.err)" "impossible time: 1 (first at offset $((2096 * (place - 1))),"
        same "$(grep -c . fixed.err) $(losses fixed.ubt | tr -d e)" '1 L'
    done
    records "$(switches 9 100000000000 | sed '5s/ [0-9]*/ 7/')"
    both >/dev/null
    contains "$(cat fixed.err)" 'impossible time: 1 (first at offset 8384, time 7)'
}

@test "a long pause, and a time that is only somewhat ahead, are kept" {
    records 'IPI ts=1' 'IPI ts=50000000000' 'IPI ts=3' 'IPI ts=2' 'IPI ts=900000000000000' \
        'IPI ts=900000000000001'
    both | times_of | gives '1 2 3 50000000000 900000000000000 900000000000001'
    same "$(cat fixed.err)" ''
}

@test "a slow source's events come out while it is still open" {
    mkfifo source
    ubt-read -f scxtop source >live.ubt 3>&- &
    exec 7>source
    switches 20 $SECOND | mkscxtop >&7
    for _ in $(seq 600); do
        [[ $(losses live.ubt) == e ]] && break
        sleep 0.05
    done
    local seen
    seen=$(losses live.ubt)
    exec 7>&-
    wait $!
    same "$seen" e
}

@test "garbled records are counted, and are a loss if they may have been a switch" {
    garbled() {
        records 'switch 1 0 1 a R 2 b' "$1" 'switch 3 0 2 b R 1 a'
        both | times_of | gives '1 3'
        contains "$(cat fixed.err)" "$2: 1 (first at offset 2096, $3)"
        contains "$(cat sized.err)" "$2: 1 (first at offset 176, $3)"
        losses sized.ubt | gives "$4"
    }
    garbled 'SCHED_SWITCH ts=2 type=22' 'unknown type' 'type 22' eLe
    garbled 'switch 2 4000000000 1 a R 2 b' 'impossible CPU' 'CPU 4000000000' eLe
    garbled 'IPI ts=2 cpu=4000000000' 'impossible CPU' 'CPU 4000000000' e
    garbled 'SCHED_WAKEUP ts=-1' 'impossible time' 'time 18446744073709551615' eLe
    garbled 'softirq 5 2 0 1 1' 'impossible time' 'time 2' e
    run -2 ubt-read --strict -f scxtop fixed.bin -o strict.ubt
}

@test "reading ends at a size that is too small, too large or takes in the next record" {
    for size in 0 23 168 175 2097 4294967295 208 211; do
        printf '%s\n' 'EXIT ts=1' "SCHED_SWITCH ts=2 size=$size" 'IPI ts=3' 'TRACE_STARTED ts=4' \
            'IPI ts=5' | mkscxtop sized | ubt-read -f scxtop-sized -o out.ubt 2>err
        times_of out.ubt | gives 1
        contains "$(cat err)" "impossible size: 1 (first at offset 52, size $size)"
        losses out.ubt | gives eL
    done
    printf '%s\n' 'IPI ts=1 size=0' 'IPI ts=2' 'IPI ts=3' | mkscxtop sized >sized.bin
    refuses "expected scxtop's raw records" ubt-read -f scxtop-sized sized.bin
}

@test "a cut file keeps its whole records" {
    for length in 1 23 24 100; do
        records 'IPI ts=1' "SCHED_SWITCH ts=2 length=$length"
        both | times_of | gives 1
        contains "$(cat fixed.err)" "cut short: 1 ($length bytes into the record at offset 2096)"
        losses sized.ubt | gives eL
    done
}

@test "the wrong layout is refused with the name of the right one" {
    for lines in "$(every_type)" "$(switches 1 5)" "$(switches 50 5 | head -n 30)"; do
        records "$lines"
        refuses 'use -f scxtop-sized' ubt-read -f scxtop sized.bin
        refuses '1.1.0 sends them; use -f scxtop' ubt-read -f scxtop-sized fixed.bin
    done
    records "$(seq -f 'PERF_SAMPLE ts=%g' 9)" "$(switches 20 50)"
    refuses 'sizes at offset 18864' ubt-read -f scxtop sized.bin
    refuses 'need -f scxtop or -f scxtop-sized' ubt-read fixed.bin
}

@test "a file of another kind is refused, and an empty one is empty" {
    capture '0 +a 5 -a'
    seq 5000 >text
    head -c 9000 /dev/zero >zeros
    for format in scxtop scxtop-sized; do
        refuses 'found a U-Boot trace' ubt-read -f $format trace.bin
        refuses 'found text' ubt-read -f $format text
        refuses 'found zeros' ubt-read -f $format zeros
        refuses "expected scxtop's raw records" ubt-read -f $format "$UBT_BUILD/bin/ubt-read"
        run -0 --separate-stderr ubt-read -f $format /dev/null -o empty.ubt
        contains "$stderr" 'the trace is empty'
    done
}

@test "whatever bytes are changed, the result is a sound stream or a refusal" {
    records "$(every_type | grep -v PERF_SAMPLE)" 'PERF_SAMPLE ts=30 user_stack=1,2'
    RANDOM=1
    for _ in $(seq 40); do
        cp sized.bin changed.bin
        for _ in 1 2 3; do
            byte=$((RANDOM % 256)) offset=$((RANDOM % 1150)) # a subshell would have another seed
            printf '%b' "\\0$(printf %o $byte)" | dd of=changed.bin bs=1 seek=$offset conv=notrunc 2>/dev/null
        done
        if ubt-read -q -f scxtop-sized changed.bin -o out.ubt 2>err; then
            [ "$(columns out.ubt | wc -l)" -ge 15 ] ||
                contains "$(ubt-check out.ubt 2>&1 || true)" 'impossible size'
        else
            has_line "expected scxtop's raw records\|found records of 2096 bytes without sizes" err
        fi
    done
}

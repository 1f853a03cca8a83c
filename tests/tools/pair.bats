#!/usr/bin/env bats
# ubt-pair: start and end events into calls.
# shellcheck disable=SC2154 # bats sets stderr

load ../lib/common

# Of a stream on standard input, each call: tid, name, depth, start and duration in us, and any mark.
calls() {
    ubt-dump -q "$@" | awk -F '\t' '$6 == "exit" {
        for (i = 8; i <= NF; i++) { split($i, pair, "="); value[pair[1]] = pair[2] }
        print $4, $7, value["depth"], ($1 - value["duration_ns"]) / 1000, value["duration_ns"] / 1000 \
            (/lower_bound=/ ? " marked" : "") }'
}

events() {
    ubt-dump -q "$@" | awk -F '\t' '$6 == "event"' | cut -f 1,7- | tr '\t' ' '
}

paired() {
    stream "$@" | ubt-pair -q | calls
}

# finding KEY STREAM
finding() {
    { ubt-check -q --tsv "$2" || true; } | awk -v key="$1" '$1 ~ "^(finding:)?" key "$" { n = $2 } END { print n + 0 }'
}

# Each call's tid, start and end in ns, kind as in random-pairs.awk, and any mark; sorted.
spans() {
    ubt-dump -q | awk -F '\t' '$6 == "exit" { d = $0; sub(/.*duration_ns=/, "", d)
        print $4, $1 - d, $1, ($7 ~ /^sys/ ? 1 : $7 ~ /^soft/ ? 3 : $7 ~ /^irq/ ? 4 : 2) (/lower_bound=/ ? " marked" : "") }' | sort
}

# untrue FILE: those of its spans that are not in `truth`, nor marked and inside one of their kind.
untrue() {
    awk 'NR == FNR { exact[$0]; n = ++count[$1, $4]; from[$1, $4, n] = $2; to[$1, $4, n] = $3; next }
        $5 { for (n = count[$1, $4]; n > 0; n--) if (from[$1, $4, n] <= $2 && $3 <= to[$1, $4, n]) next }
        !($0 in exact)' truth "$1"
}

random_pairs() {
    awk -v seed="$1" -v count=1500 -v "${2:-plain}=1" -v truth=truth \
        -f "$ROOT/tests/generators/random-pairs.awk" | mkstream
    sort -o truth truth
}

@test "the kernel's pairs become nested calls, and other events pass through" {
    stream '1 event initcall:initcall_start - func=pci_init' '2 event irq:softirq_entry - vec=3' \
        '3 event irq:irq_handler_entry - irq=9,name=eth0' '4 event other a;b n=1' \
        '5 event irq:irq_handler_exit - irq=9,ret=1' '7 event irq:softirq_exit - vec=3' \
        '11 event initcall:initcall_finish - func=pci_init,ret=0' \
        '12 event workqueue:workqueue_execute_start - work=8,function=flush' \
        '14 event workqueue:workqueue_execute_end - work=8' \
        '20 event syscalls:sys_enter_read - fd=3' '25 event syscalls:sys_exit_read - ret=1' >in.ubt
    run -0 --separate-stderr ubt-pair --strict in.ubt -o out.ubt
    same "$stderr" ''
    calls out.ubt | gives '1 irq eth0 3 3 2' '1 softirq NET_RX 2 2 5' '1 pci_init 1 1 10' \
        '1 flush 1 12 2' '1 sys_read 1 20 5'
    events out.ubt | gives '2000 irq:softirq_entry vec=3' '4000 other stack=a;b n=1' '7000 irq:softirq_exit vec=3'
}

@test "a module's initcall is named after the module, never by the stale symbol" {
    paired 'thread 9 9 insmod' '1 event module_load - name=no_init' '2 event module_load - name=loop' \
        '3 event initcall_start - func=vfat_hashi' '5 event initcall_finish - func=vfat_hashi' \
        '6 event initcall_start - func=char2uni' '7 event initcall_finish - func=char2uni' \
        '8 event module_load - name=fat' loss '9 event initcall_start - func=x' '10 event initcall_finish - func=x' \
        'thread 1 1 systemd' '11 event initcall_start - func=a%20[b]' '12 event initcall_finish - func=a%20[b]' |
        gives '9 init_module [loop] 1 3 2' '9 init_module 1 6 1' '9 init_module 1 9 1' '1 init_module 1 11 1'
}

@test "system calls: a number, rt_sigreturn's -1, a child's return, and both kinds of event at once" {
    stream '1 event raw_syscalls:sys_exit - id=56' '2 event raw_syscalls:sys_enter - id=15' \
        '3 event raw_syscalls:sys_exit - id=-1' '4 event raw_syscalls:sys_enter - id=0' \
        '5 event syscalls:sys_enter_read - -' '6 event raw_syscalls:sys_exit - id=0' \
        '7 event syscalls:sys_exit_read - -' | ubt-pair >out.ubt
    calls out.ubt | gives '1 syscall 15 1 2 1' '1 syscall 0 1 4 2'
    events out.ubt | gives '1000 raw_syscalls:sys_exit id=56' '5000 syscalls:sys_enter_read' '7000 syscalls:sys_exit_read'
    finding unpaired_ends out.ubt | gives 1
}

@test "a start whose end is missing lasts at least 0, and its callees go to its caller" {
    stream '1 event sys_enter - id=1' '2 event irq_handler_entry - irq=1,name=a' '3 event irq_handler_exit - irq=1' \
        '10 event sys_enter - id=1' '11 event softirq_entry - vec=1' '12 event sys_exit - id=1' >in.ubt
    run -0 ubt-pair in.ubt -o out.ubt
    contains "$output" 'start events without an end: 2 (first: sys_enter)'
    calls out.ubt | gives '1 syscall 1 1 1 0 marked' '1 irq a 1 2 1' '1 syscall 1 1 10 2'
}

@test "starts whose end was not recorded stay events" {
    stream '1 event sys_enter_read - -' '2 event sys_exit_read - -' '3 event sys_enter_write - -' \
        '4 event sys_enter_exit - -' '9 event other - -' | ubt-pair -q >out.ubt
    calls out.ubt | gives '1 sys_read 1 1 1'
    events out.ubt | gives '3000 sys_enter_write' '4000 sys_enter_exit' '9000 other'
}

@test "a call that never ended lasts to the end of what was observed, and passes no gate" {
    local later='thread 6 6 other 90 event tick - -'
    paired '1 event initcall_start - func=a' '2 event initcall_finish - func=a' '3 event initcall_start - func=b' \
        "$later" | gives '1 a 1 1 1' '1 b 1 3 87 marked'
    # No end of its kind need have been seen.
    paired '3 event initcall_start - func=b' "$later" | gives '1 b 1 3 87 marked'
    paired '3 event sys_enter - id=0' "$later" | gives '1 syscall 0 1 3 87 marked'
    paired '3 event print - buf=B|1|a' "$later" | gives '1 a 1 3 87 marked'
    paired '3 event sys_enter_read - -' 'thread 5 5 sh 40 event tick - -' 'gap begins lost' "$later" |
        gives '1 sys_read 1 3 37 marked'
    stream '1 event sys_enter_read - -' '2 event sys_exit_read - -' '3 event sys_enter_read - -' "$later" |
        ubt-pair >out.ubt
    run -1 ubt-check --max '^sys_read$=10us' out.ubt
}

@test "a call does not outlast its thread" {
    local later='thread 6 6 other 90 event tick - -'
    for exit in 'sys_enter_exit_group - -' 'sched:sched_process_exit - pid=1' \
        'sched:sched_switch - prev_pid=1,prev_state=32,next_pid=0'; do
        paired '1 event print - buf=B|1|a' "4 event $exit" "$later" | gives '1 a 1 1 3 marked'
    done
    paired '5 event sys_enter - id=231' '6 event gone - -' "$later" | gives '1 syscall 231 1 5 1 marked'
    paired '5 event sys_enter - id=231' '7 event sched_process_exit - pid=1' "$later" | gives '1 syscall 231 1 5 2'
    # Exit on i386 is write on x86-64.
    paired '1 event sys_enter - id=1' '2 event sys_exit - id=1' '5 event sys_enter - id=1' "$later" |
        gives '1 syscall 1 1 1 1' '1 syscall 1 1 5 85 marked'
}

@test "a call whose start was not seen lasts from when it would have been" {
    local other='thread 6 6 other 2 event sys_enter_write - - 3 event sys_exit_write - -'
    paired "$other" 'thread 1 1 main 90 event sys_exit_read - ret=1' | sed 1d | gives '1 sys_read 1 2 88 marked'
    paired "$other" 'loss 50 event tick - -' 'thread 1 1 main 90 event sys_exit_read - ret=1' | sed 1d |
        gives '1 sys_read 1 50 40 marked'
    paired '1 event tick - -' '90 event initcall_finish - func=a' | gives '1 a 1 90 0 marked'
    # A new task made no call, and these ends do not say what they end.
    for end in 'sys_exit_clone - ret=0' 'irq_handler_exit - irq=1' 'print - buf=E'; do
        paired "$other" "thread 1 1 main 90 event $end" | sed 1d | gives
    done
    stream 'thread 6 6 other 2 event on - n=1 3 event off - n=1' 'thread 1 1 main 9 event off - n=2' |
        ubt-pair --pair on,off,n | calls | gives '6 on n=1 1 2 1' '1 on n=2 1 2 7 marked'
}

@test "no call is measured across the events that a filter takes from a thread" {
    stream 'thread 1 1 a 1 event sys_enter_read - -' 'thread 1 1 b 2 event sys_exit_read - -' \
        'thread 2 2 a 3 event sys_enter_read - -' 'thread 1 1 b 1000 event sys_enter_read - -' \
        'thread 1 1 a 1001 event sys_exit_read - -' 'thread 2 2 a 1002 event sys_exit_read - -' |
        ubt-filter --comm '^a' | ubt-pair -q | calls | gives '1 sys_read 1 1 0 marked' '2 sys_read 1 3 999'
    stream '1 event sys_enter_read - -' '20 event sys_exit_read - -' '90 counter n 1' |
        ubt-filter -r ..10us -r 80us.. | ubt-pair -q | calls | gives '1 sys_read 1 1 0 marked'
}

@test "no call is measured across a gap, on whichever CPU the thread may have been" {
    for gap in loss 'cpu 1 loss cpu 0' 'cpu - loss cpu 0' 'cpu 1 gap begins unrecorded gap ends unrecorded cpu 0'; do
        stream '1 event sys_enter - id=1' "$gap" '5 event sys_exit - id=1' '6 event sys_enter - id=1' \
            '8 event sys_exit - id=1' | ubt-pair -q >out.ubt
        calls out.ubt | gives '1 syscall 1 1 1 0 marked' '1 syscall 1 1 6 2'
        finding interrupted_pairs out.ubt | gives 1
    done
}

@test "a gap on another CPU spares an interrupt, and a thread that the switches show to have stayed" {
    switch='event sched:sched_switch - prev_comm=a,prev_pid=1,prev_state=1,next_comm=a,next_pid=1'
    paired 'cpu 1 gap begins unrecorded cpu 0' '1 event sys_enter - id=1' '2 event softirq_entry - vec=1' \
        '3 event softirq_exit - vec=1' '4 event sys_exit - id=1' "5 $switch" '6 event sys_enter - id=2' \
        '7 event sys_exit - id=2' '8 event sys_enter - id=3' "9 $switch" '10 event sys_exit - id=3' |
        gives '1 syscall 1 1 1 0 marked' '1 softirq TIMER 1 2 1' '1 syscall 2 1 6 1' '1 syscall 3 1 8 1 marked'
}

@test "a call too busy to be held back ends, marked, with its last callee" {
    awk 'BEGIN { print "0 event sys_enter - id=1 event sys_exit - id=1 1 event sys_enter - id=1"
        for (t = 2; t < 3002; t += 2) print t, "event softirq_entry - vec=1", t + 1, "event softirq_exit - vec=1"
        print "9000 event sys_enter - id=2 event sys_exit - id=2" }' | mkstream | ubt-pair -q | calls | tail -n 3 | sed '$d' |
        gives '1 softirq TIMER 2 3000 1' '1 syscall 1 1 1 3000 marked'
}

@test "starts that never end are given up at the limit" {
    yes '1 event print - buf=B|1|a' | head -n 70000 >lines || true
    mkstream lines | ubt-pair -q >out.ubt
    same "$(finding unpaired_starts out.ubt) $(finding unfinished_pairs out.ubt)" '69632 368'
}

@test "each CPU's idle task has its own interrupts, in every format" {
    printf '%s\n' 'softirq 1000 5000 0 0 1' 'softirq 2000 9000 1 0 7' 'softirq 6000 7000 0 0 9' >lines
    mkdat 6 <lines >ftrace
    mkperfetto plain <lines >perfetto
    awk -f "$ROOT/tests/generators/schedule-perf.awk" lines | mkperf >perf
    for format in ftrace perfetto perf; do
        ubt-read -q -f "$format" "$format" | ubt-pair | calls |
            gives '0 softirq TIMER 1 1 4' '0 softirq RCU 1 6 1' '0 softirq SCHED 1 2 7'
    done
    paired 'cpu - thread 0 0 idle' '1 event softirq_entry - vec=1' '2 event softirq_exit - vec=1' | gives
}

@test "a function that perf leaves a number becomes a frame that ubt-symbolize names" {
    printf '%s\n' 'name: workqueue_execute_start' 'ID: 7' 'format:' \
        $'\tfield:void * function;\toffset:8;\tsize:8;\tsigned:0;' '' 'print fmt: "%ps", REC->function' >start
    sed 's/_start/_end/; s/ID: 7/ID: 8/' start >end
    fields=fields=identifier,ip,tid,time,cpu,raw
    printf '%s\n' "event name=workqueue:workqueue_execute_start type=2 config=7 ids=1 $fields" \
        "event name=workqueue:workqueue_execute_end type=2 config=8 ids=2 $fields" \
        'format system=workqueue file=start' 'format system=workqueue file=end' \
        'mmap mode=1 pid=-1 start=0x1000 length=0x1000 offset=0x1000 path=[kernel.kallsyms]_text' \
        'sample id=1 mode=1 ip=0x1010 pid=4 tid=4 time=1000 raw=n8:7,n8:0x1100,n4:0' \
        'sample id=2 mode=1 ip=0x1010 pid=4 tid=4 time=4000 raw=n8:8,n8:0x1100,n4:0' | mkperf >perf.data
    printf '%s\n' '0000000000001000 T _text' '0000000000001100 t flush' '0000000000002000 T _etext' >kallsyms
    ubt-read perf.data | ubt-pair | ubt-symbolize -k kallsyms | calls | gives '4 flush 1 1 3'
    ubt-read perf.data | ubt-symbolize -k kallsyms | ubt-pair | ubt-symbolize -k kallsyms | calls | gives '4 flush 1 1 3'
}

@test "the input's own calls stay as they are, beside the new ones" {
    stream '0 +a 2 event sys_enter - id=1' '3 -a 4 +b 5 event sys_exit - id=1' 'thread 1 1 renamed' '6 -b' \
        '7 event sys_enter - id=2' '8 event sys_exit - id=2' 'thread 2 2 second' '9 event sys_enter - id=3' \
        '10 +c 11 event sys_exit - id=3' '12 -c -orphan' | ubt-pair >out.ubt
    calls out.ubt | sort | gives '1 a 1 0 3' '1 b 1 4 2' '1 syscall 1 1 2 3' '1 syscall 2 1 7 1' '2 c 1 10 2' \
        '2 syscall 3 1 9 2'
    ubt-dump --orphans out.ubt | grep 'syscall 2\|orphan' | cut -f 5 | gives renamed renamed second
    ubt-pair out.ubt | ubt-dump | cmp - <(ubt-dump out.ubt)
}

@test "markers become calls and counters" {
    stream 'thread - 8 app' '1 event ftrace:print - buf=B|7|draw%20a|b%0a' '2 event ftrace:print - buf=B|7|' \
        '3 event ftrace:print - buf=E' '4 event ftrace:print - buf=C|7|queue|-3%0a' \
        '5 event ftrace:print - buf=C|7|load|0.25|cat' '6 event ftrace:print - buf=E|7|draw%0a' \
        '7 event ftrace:print - buf=E|7' '8 event ftrace:print - buf=S|7|job|1' '9 event ftrace:print - buf=B|x|y' \
        '10 event ftrace:print - buf=C|7|n|many' '11 event ftrace:print - buf=Exit' | ubt-pair >out.ubt
    calls out.ubt | gives '8 [unnamed] 2 2 1' '8 draw a|b 1 1 5'
    ubt-dump out.ubt | grep value= | cut -f 1,3,4,7- | tr '\t' ' ' | gives '4000 7 8 queue value=-3' '5000 7 8 load value=0.25'
    events out.ubt | sed -n 's/.*buf=//p' | gives 'E|7' 'S|7|job|1' 'B|x|y' 'C|7|n|many' Exit
    ubt-chrome out.ubt | grep -c '"ph":"C"' | gives 2
}

@test "the system calls that write markers do not break them" {
    write() { echo "$1 event sys_enter - id=1 $(($1 + 1)) event print - buf=$2 $(($1 + 2)) event sys_exit - id=1"; }
    stream "$(write 1 'B|1|a')" "$(write 4 'hello')" "$(write 7 'E|1')" | ubt-pair >out.ubt
    calls out.ubt | gives '1 syscall 1 2 4 2' '1 a 1 2 6'
    events out.ubt | gives '5000 print buf=hello'
    finding marker_writes out.ubt | gives 2
}

@test "--pair: by name, by a field, and with calls that overlap" {
    stream '1 event x:on - n=1,what=a' '2 event x:on - n=2,what=b' '4 event x:off - n=1' '8 event x:off - n=2' >in.ubt
    ubt-pair --pair x:on,x:off in.ubt | calls | gives '1 on 2 2 2' '1 on 1 1 7'
    ubt-pair --pair on,off,what in.ubt | calls | gives '1 b 2 2 2' '1 a 1 1 7'
    ubt-pair --pair on,off,n in.ubt | calls | gives '1 on n=1 1 1 3' '1 on n=2 1 2 6'
    stream '1 event sys_enter - id=1' '2 event a - -' '3 event sys_exit - id=1' '5 event b - -' '9 event c - -' |
        ubt-pair --pair a,b --pair b,c | calls | gives '1 syscall 1 1 1 2' '1 a 1 2 3' '1 b 1 5 4'
}

@test "--pair: mistakes are pointed out" {
    stream '1 event on - n=1' '2 event off - -' >in.ubt
    for value in '' on 'on,' ,off on,on 'on,off,' on,off,n,m; do
        refuses 'START,END[,FIELD]' ubt-pair --pair "$value" in.ubt
    done
    refuses "on has no field 'm'" ubt-pair --pair on,off,m in.ubt
    run -0 ubt-pair --pair on,of in.ubt -o out.ubt
    contains "$output" "no event is named 'of'"
}

@test "no call spans two parts, and a part without times has none" {
    paired '1 event sys_enter - id=1' part '5 event sys_exit - id=1' part 'fact times none' \
        'event sys_enter - id=1 event sys_exit - id=1' | gives '1 syscall 1 1 1 0 marked' '1 syscall 1 1 5 0 marked'
}

@test "property: every call is found, and with losses none is made up or lengthened" {
    for seed in 1 2 3 4 5; do
        random_pairs "$seed" >in.ubt
        ubt-pair --strict in.ubt | spans | diff truth -
        random_pairs "$seed" losses >in.ubt
        ubt-pair -q in.ubt | spans >found
        untrue found | gives
        [ "$(grep -cv marked found)" -gt 100 ]
        [ "$(grep -c marked found)" -gt 20 ]
        [ "$(wc -l <found)" -le "$(wc -l <truth)" ]
    done
}

@test "property: behind a filter, no call is made up or lengthened" {
    for seed in 1 2 3; do
        random_pairs "$seed" renames | ubt-filter --event 'sys_|initcall|irq_handler' >in.ubt
        for rule in '--cpu 0,1' '-r 100us..400us -r 420us..700us -r 705us..' '--tid 2,3' '--event sys_' \
            '--comm task' '--comm other'; do
            # shellcheck disable=SC2086 # several words
            ubt-filter $rule in.ubt | ubt-pair -q | spans >found
            same "$rule: $(untrue found)" "$rule: "
            [ -s found ]
        done
    done
}

@test "every sink takes the result, and ubt-sched's is unchanged" {
    random_pairs 1 | ubt-pair >out.ubt
    count=$(($(wc -l <truth)))
    ubt-fold -f calls out.ubt | total | gives "$count"
    ubt-filter -t 1us out.ubt | ubt-fold -f calls | total | gives "$count"
    for sink in report replay timeline perfetto flame chrome pprof ftrace check; do
        "ubt-$sink" -q out.ubt -o result
        [ -s result ]
    done
    awk -v seed=1 -v count=500 -v cpus=2 -v tasks=4 -f "$ROOT/tests/generators/random-schedule.awk" >lines
    echo 'softirq 900000000 900005000 0 1 1' >>lines
    mkdat 6 <lines | ubt-read >sched.ubt
    ubt-pair sched.ubt | ubt-sched -q -f cpus --tsv | diff - <(ubt-sched -q -f cpus --tsv sched.ubt)
}

@test "real boots give their initcalls, from trace.dat and from text" {
    need_corpus
    for file in arm64-{plain,whole}/trace.{dat,txt} x86-6.12-badclock/trace.txt; do
        folder=$CORPUS/boot/${file%/*}
        # The answers have the stale names of modules' initcalls; the log has their real modules.
        awk -F '\t' 'FILENAME ~ /expected.tsv/ { if ($4 == "module") module[$6] = substr($1, index($1, "[")); next }
            FNR > 1 { print ($4 == "module" ? "init_module " module[$5] : $1) "\t" $5 "\t" $2 "\t" $3 }' \
            "$folder/expected.tsv" "$folder/expected-trace.tsv" >expected
        ubt-read -q "$CORPUS/boot/$file" | ubt-pair | ubt-dump -q |
            awk -F '\t' '$6 == "exit" && !/no_entry/ { sub(/.*=/, "", $NF); printf "%s\t%s\t%.0f\t%s\n", $7, $4, $1 - $NF, $NF }' >found
        paste expected found | awk -F '\t' '$1 != $5 || $2 != $6 || ($3 - $7) ^ 2 > 1e6 || ($4 - $8) ^ 2 > 1e6' | gives
        [ -s found ]
    done
}

@test "real markers give the same calls and counters from trace.dat and text, and Perfetto's" {
    need_corpus
    for file in ftrace/atrace.{dat.gz,kernel.txt,report.txt,report-raw.txt,report-t-l.txt} perfetto/real.pftrace; do
        ubt-read -q "$CORPUS/text/$file" | ubt-pair -q | ubt-filter -H softirq -q >out.ubt
        ubt-fold -f calls out.ubt | gives 'frame step 30' 'frame step;locked 30'
        events out.ubt | grep -c 'queue depth value=' | gives 30
    done
    events out.ubt | grep -c raw_syscalls:sys_enter | gives 2990
}

@test "a second ubt-pair makes no call twice" {
    stream '1 event irq:softirq_entry - vec=1' '3 event irq:softirq_exit - vec=1' \
        '5 event on - n=1' '9 event off - n=1' | ubt-pair >once.ubt
    ubt-pair once.ubt 2>warnings | ubt-fold | gives 'softirq TIMER 2'
    contains "$(cat warnings)" 'has been through ubt-pair'
    ubt-filter once.ubt | ubt-pair --pair on,off 2>warnings | ubt-fold | sort | gives 'on 4' 'softirq TIMER 2'
    gives <warnings
}

@test "a raw system call has its name where the machine is known" {
    for row in x86_64:0:read x86_64:231:exit_group i686:3:read i386:295:openat armv7l:322:openat \
        aarch64:63:read riscv64:259:riscv_flush_icache riscv64:435:clone3; do
        IFS=: read -r machine number name <<<"$row"
        paired "fact arch $machine" "1 event sys_enter - id=$number,args=3%2c%207ffe12345678" \
            "3 event sys_exit - id=$number" | gives "1 sys_$name 1 1 2"
    done
    for row in s390x:3 x86_64:400 x86_64:1073741824; do
        paired "fact arch ${row%:*}" "1 event sys_enter - id=${row#*:}" "3 event sys_exit - id=${row#*:}" |
            gives "1 syscall ${row#*:} 1 1 2"
    done
    stream 'fact arch aarch64' 'event raw_syscalls:sys_enter - id=64' | ubt-replay | has_line 'sys_enter write id=64'
}

@test "a process that may be a 32-bit one on a 64-bit kernel keeps its numbers" {
    call() {
        echo "event sys_enter - id=$1,args=0%2c%20$2 event sys_exit - id=$1"
    }
    paired 'fact arch x86_64' "1 $(call 0 7ffe12345678)" "2 $(call 3 5)" "3 $(call 59 7ffe12345678)" \
        "4 $(call 3 ffe01234)" | gives '1 sys_read 1 1 0' '1 sys_close 1 2 0' '1 sys_execve 1 3 0' '1 syscall 3 1 4 0'
}

@test "the names of x86-64's system calls are those of the kernel's header" {
    header=/usr/include/x86_64-linux-gnu/asm/unistd_64.h
    [ -f "$header" ] || skip "no $header"
    awk '/^#define __NR_/ && $3 <= 450 { print $3, substr($2, 6) }' "$header" | grep -v '^33[5-9] ' >expected
    awk 'BEGIN { print "fact arch x86_64" } { print "event sys_enter - id=" $1 }' expected | mkstream |
        ubt-replay | awk 'NR > 1 { print substr($NF, 4), $(NF - 1) }' | cmp - expected
}

@test "perf.data gives the machine, and the arguments that tell a 64-bit process" {
    printf '%s\n' 'name: sys_enter' 'ID: 9' 'format:' $'\tfield:long id;\toffset:8;\tsize:8;\tsigned:1;' \
        $'\tfield:unsigned long args[6];\toffset:16;\tsize:48;\tsigned:0;' '' 'print fmt: "NR %ld", REC->id' >format
    printf '%s\n' 'event name=raw_syscalls:sys_enter type=2 config=9 fields=ip,tid,time,raw' \
        'format system=raw_syscalls file=format' 'feature number=6 text=x86_64' \
        'sample pid=1 raw=n8:0,n8:3,n8:5,n8:0,n8:0,n8:0,n8:0,n8:0x7ffe12345678' \
        'sample pid=2 raw=n8:0,n8:3,n8:5,n8:0,n8:0,n8:0,n8:0,n8:0xffe01234' | mkperf >perf.data
    ubt-read perf.data | ubt-pair -q | ubt-dump -q | awk -F '\t' '$6 == "exit" { print $4, $7 }' | sort |
        gives '1 sys_close' '2 syscall 3'
}

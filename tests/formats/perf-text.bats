#!/usr/bin/env bats
# ubt-read on the text of perf script.
load ../lib/common
load ../lib/text

# frame ADDRESS TEXT: a line of a call chain.
frame() {
    printf '\t%16s %s\n' "$1" "$2"
}

# sample COMM TIME: with two frames.
sample() {
    printf '%s %5d [001] %12s: %10d cpu-clock:ppp: \n' "$1" 97 "$2" 250000
    frame ffffffff81000104 'vfs_read+0x4 ([kernel.kallsyms])'
    frame 1200 'main+0x10 (/bin/app)'
    echo
}

# leaves TEXT...: the stack of a sample with each as its one frame.
leaves() {
    local line
    for line; do
        printf 'app 97 1.000000: 1 cycles: \n%s\n\n' "$(frame 1200 "$line")"
    done >trace.txt
    shown | sed 's/.*stack=//'
}

@test "a sample has its thread, time, weight and stack" {
    { echo '# hostname : board' && sample app 1.000002; } >trace.txt
    shown | gives '1000002000 1 - 97 app event cpu-clock:ppp weight=250000 stack=main;vfs_read'
    ubt-read trace.txt | ubt-symbolize | ubt-fold | gives 'app;main;vfs_read 250000'
}

@test "a thread's name may hold blanks, brackets, colons or only digits" {
    local name
    for name in 'worker 1' 'pool-1:2 [x]' 42 '[ET_NET 0]' 'nginx: worker' dd 'a [000]' 'x K' '#1'; do
        sample "$name" 1.000000 >trace.txt
        shown | gives "1000000000 1 - 97 $name event cpu-clock:ppp weight=250000 stack=main;vfs_read"
        printf '%16s %5d %10d cycles:  %16s main\n' "$name" 97 5 1200 >trace.txt
        shown | gives "- - - 97 $name event cycles weight=5 stack=main"
    done
}

@test "a name that ends in a number is whole if the other lines have no thread ids" {
    printf '%16s     1.000000: cycles: \n' app 'worker 1' 42 >trace.txt
    ubt-read trace.txt | ubt-dump | cut -f 4,5 | tr '\t' ' ' | gives '- app' '- worker 1' '- 42'
}

@test "a function's name may hold anything" {
    leaves 'f(int (*)(char), a::b<c>) const+0x1f (/lib/a (1).so)' 'JS:~a: b /x.js:1 (/tmp/perf-1.map)' \
        '123 (/bin/app (deleted))' 'inner+0x3 (inlined)' '[unknown] (/lib/libc.so.6)' '[unknown] ([unknown])' \
        'prog+0x1 (prog)' 'La;::f->Lb;::g+0x4b (/tmp/perf-1.map)' 'P::operator->() (/tmp/perf-1.map)' |
        sed 's/\\x3b/:/g' | gives 'f(int (*)(char), a::b<c>) const' 'JS:~a: b /x.js:1' 123 inner '[libc.so.6]' \
        '[unknown]' prog 'La:::f;Lb:::g' 'P::operator->()'
}

@test "without periods samples are counted, and without times a timeline is refused" {
    { echo && frame 1200 leaf && frame 1300 main && echo && echo && frame 1300 main; } >trace.txt
    ubt-read trace.txt | ubt-fold | gives 'main 1' 'main;leaf 1'
    ubt-read trace.txt -o trace.ubt
    refuses 'has no times' ubt-chrome trace.ubt
}

@test "kernel addresses without symbols can be named later" {
    { echo 'app 97 1.000000: 7 cycles: ' && printf '\tffffffff81000104\n'; } >trace.txt
    printf '%s\n' 'ffffffff81000000 T _stext' 'ffffffff81000100 T vfs_read' 'ffffffff81000300 T _etext' >kallsyms
    ubt-read trace.txt | ubt-symbolize -k kallsyms | ubt-fold | gives 'app;vfs_read 7'
}

@test "frames may be indented with blanks, and have source lines under them" {
    { sample dd 1.000000 && sample dd 2.000000; } >plain.txt
    expand plain.txt >trace.txt
    shown | gives "$(shown plain.txt)"
    sed '/main/a\  app.c:12' plain.txt >trace.txt
    ubt-read trace.txt 2>&1 | ubt-fold | gives 'dd;main;vfs_read 500000'
}

@test "tracepoints have their fields, and a time that they count is their weight" {
    text 'sh 97 [000] 1.000000: sched:sched_stat_runtime: comm=sh pid=97 runtime=1500 [ns]' \
        'sh 97 [000] 1.000001:       sched:sched_wakeup: a b:15 [120] CPU:001' \
        'sh 97 [000] 1.000002: syscalls:sys_enter_close: fd: 0x00000003'
    shown | cut -d ' ' -f 7- | gives 'sched:sched_stat_runtime weight=1500 comm=sh pid=97 runtime=1500' \
        'sched:sched_wakeup weight=1 comm=a b pid=15 prio=120 target_cpu=1' 'syscalls:sys_enter_close weight=1 fd=0x3'
    text 'sh 97 [000] 1.000000: irq:softirq_entry: vec=7 [action=SCHED] ffffffff81000104 do_softirq ([kernel.kallsyms])'
    shown | cut -d ' ' -f 7- | gives 'irq:softirq_entry weight=1 stack=do_softirq vec=7'
}

@test "switch records are events, and other records are passed over" {
    text 'sh 97 [000] 0.000000: PERF_RECORD_COMM: sh:97/97' 'sh 97 [000] 1.000000: PERF_RECORD_SWITCH IN ' \
        'sh 97 [000] 2.000000: PERF_RECORD_SWITCH_CPU_WIDE OUT preempt  next pid/tid:    98/99   ' \
        'PERF_RECORD_FINISHED_ROUND' 'sh 97 [000] 3.000000: 1 cycles: '
    shown | cut -d ' ' -f 7- | gives 'perf:switch out=0 preempt=0' \
        'perf:switch out=1 preempt=1 other_pid=98 other_tid=99' 'cycles weight=1'
}

@test "a random schedule, with a loss, gives what its trace.dat gives" {
    schedule_lines 5 1500 | awk 'NR > 600 && NR < 900 && $3 == 1 { next }
        NR >= 900 && $3 == 1 && !told++ { print "lost 1 77" } { print }' >lines
    mkdat 6 <lines >trace.dat
    as_text perf <lines >trace.txt
    scheduled trace.txt | gives "$(scheduled trace.dat)"
    counted lost_records | gives 77
}

@test "a sample cut in its frames is dropped, and a whole one without a newline is not" {
    { sample app 1.000000 && sample app 2.000000; } >whole.txt
    head -c -2 whole.txt >trace.txt
    shown | gives "$(shown whole.txt)"
    head -c -16 whole.txt >trace.txt
    contains "$(warnings_of)" 'files cut short: 1 (line 7 has no newline'
    ubt-read -q trace.txt | ubt-fold -q | gives 'app;main;vfs_read 250000'
}

@test "lines of another kind and times out of order are counted with their place" {
    { sample app 2.000000 && echo 'Warning: check IO/CPU overload!' && sample app 1.000000; } >trace.txt
    contains "$(warnings_of)" 'not part of the trace: 1 (first at line 5)'
    contains "$(warnings_of)" 'out of time order: 1 (first at line 6)'
    ubt-read -q trace.txt | ubt-fold -q | gives 'app;main;vfs_read 500000'
}

@test "what only resembles perf's text is refused" {
    text 'Error: no such file' 'make 2 errors: see above' 'total 12'
    refuses 'expected one of' ubt-read trace.txt
    refuses 'found no text of perf script; expected lines such as' ubt-read -f perf-script trace.txt
}

# bats test_tags=kernel
@test "any choice of perf's own fields gives the columns that it has" {
    local fields
    need perf
    need_corpus
    cp "$CORPUS/text/perf/perf-fp.data" perf.data
    ubt-read perf.data | ubt-dump -q >expected
    # FIELDS:COLUMNS of the dump that must agree.
    for fields in comm,pid,tid,cpu,time,period,event:1-8 comm,tid,event,ip,sym:4,5,7 comm,time:1,5 \
        comm,period,ip:5,8 tid,time,misc,cpu:1,2,4 period,ip,sym,dso:8 comm,event:5,7 cpu,event,ip,dso:2,7 \
        comm,tid,ip,sym:4,5 comm,tid,period,ip,sym,symoff:4,5,8; do
        for graph in -G --no-inline; do
            perf script --ns $graph -F "${fields%:*}" >trace.txt 2>/dev/null
            echo "$fields $graph"
            ubt-read --strict -f perf-script trace.txt | ubt-dump -q | cut -f "${fields#*:}" |
                gives "$(cut -f "${fields#*:}" expected)"
        done
    done
}

@test "an arrow in a type or a regular expression is no inlined call" {
    local name
    for name in 'RegExp:a->b' 'f(int)->(int)' 'closure (Int) -> Int' 'P::operator->()' 'JS:*f /a->b.js:1'; do
        leaves "$name (/tmp/perf-97.map)" | gives "$name"
    done
}

@test "a thread whose name starts with @ is no map of bpftrace" {
    { echo '@2.0-service    97 cycles: ' && frame 1200 'main (/bin/app)' && echo; } >trace.txt
    ubt-read trace.txt | ubt-fold | gives '@2.0-service;main 1'
}

@test "frames that have lost their indentation are still frames" {
    { sample dd 1.000002 && sample dd 1.000003; } | sed 's/^[[:blank:]]*//' >timed.txt
    sed 's/ \[001\].* cpu/ 250000 cpu/; s/ 250000/     250000/' timed.txt >untimed.txt
    for file in timed.txt untimed.txt; do
        ubt-read --strict "$file" | ubt-fold | gives 'dd;main;vfs_read 500000'
        head -c -2 "$file" | ubt-read --strict | ubt-fold | gives 'dd;main;vfs_read 500000'
        head -c -6 "$file" | ubt-read -q | ubt-fold -q | gives 'dd;main;vfs_read 250000'
    done
}

@test "indentation, a prefix on every line and doubled line ends change nothing" {
    local edit file
    { sample app 1.000000 && sample 'worker 1' 2.000000 && sample app 3.000000; } >chains.txt
    printf '%16s %5d [001] %12s: %10d cycles:  %16s main (/bin/app)\n' app 97 1.000000 5 1200 dd 98 2.000000 5 1200 >flat.txt
    expand chains.txt >blanks.txt
    for edit in 's/^/    /' 's/^/\t/' 's/^/> /' 's/^/Dec 29 10:00:09 host run[7]: /' 's/^/2026-01-31T10:00:09.1234567Z /' \
        's/^/[   12.000001] /' 's/^/10:00:09 /' 's/$/\r\r/' 'G' 's/\t/#011/; s/^/h: /' \
        's/^/app_1  | /; s/ *$//'; do
        for file in chains.txt flat.txt blanks.txt; do
            echo "$edit $file"
            sed "$edit" "$file" >trace.txt
            shown | gives "$(shown "$file")"
        done
    done
    grep -n '' chains.txt >trace.txt
    shown | gives "$(shown chains.txt)"
}

@test "frames behind a prefix that cannot be removed are refused" {
    { sample app 1.000000 && sample app 2.000000; } | sed 's/\t/frame   /' >trace.txt
    refuses 'frames do not start their lines' ubt-read trace.txt
}

@test "a tracepoint without its system has its fields" {
    text 'app 900 [001] 1.000100: kmalloc: call_site=ffffffff81000010 bytes_req=32' \
        'app 900 [001] 1.000200: my_probe: size=60' 'app 900 [001] 1.000300: sys_exit: NR 0 = 5' \
        'app 900 [001] 1.000400: cycles: 1200 operator=(int) (/bin/app)'
    shown | cut -d ' ' -f 7- | gives 'kmem:kmalloc weight=1 call_site=0xffffffff81000010 bytes_req=32' \
        'my_probe weight=1 size=60' 'raw_syscalls:sys_exit weight=1 id=0 ret=5' 'cycles weight=1 stack=operator=(int)'
}

@test "without thread ids, padding tells the end of a name from an id or a CPU" {
    local name
    threads() {
        ubt-read trace.txt 2>&1 | ubt-dump | cut -f 2,4,5 | tr '\t' ' '
    }
    for name in 'Thread 12' 'pool 1234'; do
        sample "$name" 1.000000 | sed 's/    97 .001.//' >trace.txt
        threads | gives "- - $name"
        sample "$name" 1.000000 | sed 's/    97//' >trace.txt
        ubt-read -q trace.txt | ubt-dump -q | cut -f 2,4,5 | tr '\t' ' ' | gives "1 - $name"
    done
    for name in 'Thread 12' 'Thread 123456' 'x [003]'; do
        printf '%16s     1.000000: cycles: \n' "$name" >trace.txt
        threads | gives "- - $name"
    done
    { sample 'x [003]' 1.000000 && sample app 2.000000; } | sed 's/    97 .001.//' >trace.txt
    threads | gives '- - x [003]' '- - app'
    sed -i '5,$d' trace.txt
    contains "$(warnings_of)" "a thread's name is ambiguous"
}

@test "each sample has its own time, period and thread, however alike their lines are" {
    awk 'BEGIN {
        srand(5)
        for (i = 1; i <= 3000; i++) {
            tid = 95 + int(rand() * 40)
            period = int(10 ^ (rand() * 12))
            event = rand() < 0.9 ? "cycles" : "cyclez"
            printf "%s %5d %5d.%06d: %10.0f %s: \n\t%16x f (/bin/app)\n\n",
                "pool-" tid % 3, tid, i * 40, i, period, event, 1
            printf "%d%06d000 - - %d pool-%d event %s weight=%.0f stack=f\n",
                i * 40, i, tid, tid % 3, event, period >"expected"
        }
    }' >trace.txt
    shown | diff - expected
}

@test "lines of any length that differ in one byte are different frames, however they arrive" {
    awk 'BEGIN {
        for (round = 0; round < 2; round++)
            for (size = 1; size <= 140; size++) {
                printf "app 97 1.000000: 1 cycles: \n"
                stack = ""
                for (place = 1; place <= size; place++) {
                    name = sprintf("%*sb%*s", place - 1, "", size - place, "")
                    gsub(/ /, "a", name)
                    printf "\t1 %s (/x)\n", name
                    stack = name (place > 1 ? ";" : "") stack
                }
                printf "\n"
                if (round) print "app;" stack, 2 >"expected"
            }
    }' >trace.txt
    ubt-read trace.txt | tee whole.ubt | ubt-fold | diff - expected
    dd if=trace.txt bs=997 status=none | ubt-read | cmp - whole.ubt
    sed 's/$/\r/' trace.txt | ubt-read | cmp - whole.ubt
}

@test "samples that share their callers have their own leaves and threads, however they arrive" {
    awk 'function pick(count) { return int(rand() * count) }
    function put(depth, id, name) {
        name = id % 5 ? "f" id : "Outer" id "->Inner" id
        printf "\t%16x %s+0x%x (%s)\n", id * 4096, name, id, id % 5 ? "/lib/" id % 3 ".so" : "/tmp/perf-9.map"
        sub(/->/, ";", name)
        stack = name (depth ? ";" : "") stack
    }
    BEGIN {
        srand(11)
        for (i = 1; i <= 6000; i++) {
            comm = pick(8) ? comm : "task" pick(3)
            printf "%s%s %5d %5d.%06d: %10d cycles: \n", pick(500) ? "" : "\357\273\277", comm = comm ? comm : "a", 97, 1, i, 1
            put(0, pick(12))
            callers = pick(60)
            for (depth = 1; depth <= (callers == 59 ? 600 : callers % 9); depth++) {
                if (!pick(2000)) print "\tnoise"
                put(depth, (callers * depth + depth) % 12)
            }
            if (pick(50)) print ""
            count[comm ";" stack]++
            stack = ""
        }
        for (stack in count) print stack, count[stack] >"expected"
    }' >trace.txt
    ubt-read -q trace.txt | tee whole.ubt | ubt-fold -q | sort | diff - <(sort expected)
    dd if=trace.txt bs=997 status=none | ubt-read -q | cmp - whole.ubt
    sed 's/$/\r/' trace.txt | ubt-read -q | cmp - whole.ubt
}

@test "an address is hexadecimal to its last digit, however it is padded" {
    local address
    for address in 1 fffffff 10000000 abcdef012 FFFFFFFF81000104 0x12; do
        printf 'app 97 1.000000: 1 cycles: \n%s\n\n' "$(frame $address '')" >trace.txt
        shown | sed 's/.*stack=//' | gives "$(printf '0x%x' $((16#${address#0x})))"
    done
    for address in '' 'g        1' 1g 12345678g; do
        { sample app 1.000000 | sed -n 1,2p && frame "$address" 'zz (/bin/app)'; } >trace.txt
        contains "$(warnings_of)" 'first at line 3'
    done
}

@test "a garbled line that is repeated is no repeat of the sample before" {
    { sample app 1.000000 && printf 'other    98 [001]     1.00000%d: sched:sched_switch: \302\240\n\t1 f (/x)\n\n' 1 2 3; } >trace.txt
    ubt-read -q trace.txt | ubt-fold -q | gives 'app;main;vfs_read 250000'
    counted garbled_records | gives 3
}

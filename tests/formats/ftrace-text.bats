#!/usr/bin/env bats
# ubt-read on the events in ftrace's text.
load ../lib/common
load ../lib/text

SWITCH='sched_switch: prev_comm=sh prev_pid=97 prev_prio=120 prev_state=S ==> next_comm=cat next_pid=98 next_prio=120'

# fields BODY...: the name and the fields of each of these events.
fields() {
    printf '              sh-97      [000] .....     1.000000: %s\n' "$@" >trace.txt
    shown | cut -d ' ' -f 7-
}

@test "every layout of the columns gives the same event" {
    local head
    for head in '              sh-97      [001] d..2.     1.000002:' 'sh-97 [001] d..2 1.000002:' \
        '              sh-97    [001]     1.000002000:' '      sh-97      1d..2.     1.000002:' \
        '      sh-97        1d..2. 1000002us+:' '      sh-97        1d..2 1000002us :' \
        '              sh-97      (-------) [001] d..2.     1.000002:' \
        '              sh      97   1 0 00000000 00000000 [0023cc4c] 1000.002ms (+0.229ms):' \
        'one:               sh-97    [001]     1.000002:'; do
        text "$head cpu_idle: state=1 cpu_id=0"
        shown | gives '1000002000 1 - 97 sh event power:cpu_idle state=1 cpu_id=0'
    done
}

@test "the process is known only from the tgid column, and <...> is no name" {
    text '           <...>-98      (     97) [000] .....     1.000000: cpu_idle: state=1 cpu_id=0'
    shown | gives '1000000000 0 97 98 - event power:cpu_idle state=1 cpu_id=0'
}

@test "a task's name may hold blanks, brackets, colons, dashes or only digits" {
    local name
    for name in 'worker one' 'pool-1:2 [x]' 42 'a-1 [0]' 'x:1 [2] S' 'a prev_pid=1' '#1'; do
        printf '%16s-7 [000] 1.000000: sched_switch: %s\n' \
            "$name" "$name:7 [120] R ==> $name:8 [120]" \
            "$name" "prev_comm=$name prev_pid=7 prev_prio=120 prev_state=R ==> next_comm=$name next_pid=8 next_prio=120" >trace.txt
        shown | uniq | gives "1000000000 0 - 7 $name event sched:sched_switch prev_comm=$name prev_pid=7 prev_prio=120 prev_state=0 next_comm=$name next_pid=8 next_prio=120 prev_runnable=1"
    done
}

@test "a state's letters become the kernel's bits" {
    local state
    for state in R R+ S D 'D|K' T t X Z P I x 0 2 1024; do
        fields "${SWITCH/=S/=$state}" | sed 's/.*prev_state=\([0-9]*\).*runnable=/\1,/'
    done | paste -s -d ' ' | gives '0,1 256,1 1,0 2,0 2,0 4,0 8,0 16,0 32,0 64,0 128,0 16,0 0,1 2,0 1024,1'
}

@test "fields have the names that trace.dat gives them" {
    fields 'sched_process_fork: comm=sh pid=97 child_comm=sh child_pid=98' \
        'sched_wakeup: a b:15 [120] success=1 CPU:001' 'softirq_entry: vec=7 [action=SCHED]' \
        'irq_handler_entry: irq=30 name=ahci[0000:01:00.0]' 'irq_handler_exit: irq=30 ret=handled' \
        'initcall_finish: func=con_init+0x0/0x21c [vt] ret=-19' 'module_load: loop OE' \
        'workqueue_execute_start: work struct 00000000a1b2c3d4: function vmstat_update' \
        'workqueue_execute_end: work struct (____ptrval____): function vmstat_update' \
        'sys_ioctl(fd: ff, cmd: 5410)' 'sys_ioctl -> 0xfffffffffffffff2' 'sys_exit_group(error_code: 0)' \
        'sys_getpid()' 'sys_enter_close: fd: 0x00000003' 'sys_exit: NR 3 = -9' \
        'tracing_mark_write: B|97|a=b c' 'print: tracing_mark_write: E|97' '0: E' | gives \
        'sched:sched_process_fork parent_comm=sh parent_pid=97 child_comm=sh child_pid=98' \
        'sched:sched_wakeup comm=a b pid=15 prio=120 success=1 target_cpu=1' 'irq:softirq_entry vec=7' \
        'irq:irq_handler_entry irq=30 name=ahci[0000:01:00.0]' 'irq:irq_handler_exit irq=30 ret=1' \
        'initcall:initcall_finish func=con_init ret=-19' 'module:module_load name=loop' \
        'workqueue:workqueue_execute_start work=0xa1b2c3d4 function=vmstat_update' \
        'workqueue:workqueue_execute_end work=(____ptrval____) function=vmstat_update' \
        'syscalls:sys_enter_ioctl fd=0xff cmd=0x5410' 'syscalls:sys_exit_ioctl ret=-14' \
        'syscalls:sys_enter_exit_group error_code=0x0' 'syscalls:sys_enter_getpid' \
        'syscalls:sys_enter_close fd=0x3' 'raw_syscalls:sys_exit id=3 ret=-9' \
        'ftrace:print ip=tracing_mark_write buf=B|97|a=b c\n' 'ftrace:print ip=tracing_mark_write buf=E|97\n' \
        'ftrace:print ip=0x0 buf=E\n'
}

@test "any other event is split at its names, and gets no system" {
    fields 'mine: size=010, ptr=0000000000001234 comm=007 took=5 [ns] [why=no reason] s="a b=c"' \
        'mine: (do_open+0x0/0x20) n=-1' 'mine: just words' 'mine: n=0xffffffff (-1)' | gives \
        'mine size=10 ptr=0x1234 comm=007 took=5 why=no reason s=a b=c' \
        'mine text=(do_open+0x0/0x20) n=-1' 'mine text=just words' 'mine n=-1'
}

@test "free text does not make a type of every line" {
    seq 200 | sed 's/.*/ sh-97 [000] 1.000000: mine: k&=1/' >trace.txt
    shown | grep -c 'text=k' | gives 136
}

@test "the function tracer's parent is a stack" {
    fields 'vfs_read <-ksys_read' 'function: ip=vfs_read parent_ip=ksys_read' \
        'vfs_read+0x4/0x90 <-ksys_read+0x5f/0xe0' | uniq |
        gives 'ftrace:function stack=ksys_read;vfs_read ip=vfs_read parent_ip=ksys_read'
}

@test "stacks join the event before them on their CPU, past other CPUs' events" {
    text ' sh-97 [000] 1.000000: mine: n=1' ' cat-98 [001] 1.000001: mine: n=2' \
        ' sh-97 [000] 1.000002: <stack trace>' ' => schedule' ' => do_wait+0x10/0x20' \
        ' cat-98 [001] 1.000003: kernel_stack: <stack trace >' '=> io_wait (ffffffff81000010)' \
        ' sh-97 [000] 1.000004: <user stack trace>' ' =>  <0000000000460a63>' \
        ' ls-99 [002] 1.000005: <stack trace>' ' => alone'
    shown | cut -d ' ' -f 5,7- | gives 'sh mine stack=0x460a63;do_wait;schedule n=1' \
        'cat mine stack=io_wait n=2' 'ls ftrace:kernel_stack stack=alone'
}

@test "each form of a random schedule gives what its trace.dat gives" {
    local form
    schedule_lines 3 1500 >lines
    mkdat 6 <lines >trace.dat
    for form in kernel tgid noirq report raw latency; do
        as_text $form <lines >trace.txt
        scheduled trace.txt | gives "$(scheduled trace.dat)"
    done
}

@test "nothing is measured across lost events, as in a trace.dat" {
    local form
    # A loss is printed just before its CPU's next event, and here that is long after the last.
    schedule_lines 5 1500 | awk 'NR > 600 && NR < 900 && $3 == 1 { next }
        NR >= 900 && $3 == 1 && !told++ { print "lost 1 77" } { print }' >lines
    mkdat 6 <lines >trace.dat
    for form in kernel report; do
        as_text $form <lines >trace.txt
        scheduled trace.txt | gives "$(scheduled trace.dat)"
        scheduled <(cat trace.txt) | gives "$(scheduled trace.dat)"
        counted lost_events | gives 77
    done
    contains "$(warnings_of)" "(first at line $(grep -n DROPPED trace.txt | cut -d : -f 1))"
    sed -i 's/77 EVENTS/EVENTS/' trace.txt
    counted uncounted_losses | gives 1
}

@test "after a buffer has wrapped, no wait is measured until every CPU has started" {
    local mark
    printf '%s\n' 'wakeup 1000 0 0 7 a' 'switch 2000 0 0 swapper R 7 a' 'switch 3000 0 7 a S 0 swapper' \
        'wakeup 4000 1 0 7 a' 'switch 4500 0 0 swapper R 7 a' | as_text kernel >whole.txt
    waits() { scheduled "$1" | awk -F '\t' 'NR == 1 { for (i = 1; i <= NF; i++) place[$i] = i } NR == 2 { print $place["wait_ns"] }'; }
    waits whole.txt | gives 1500
    for mark in '6i ##### CPU 1 buffer started ####' '2a # entries-in-buffer/entries-written: 5/25   #P:2'; do
        sed "$mark" whole.txt >trace.txt
        waits trace.txt | gives 500
    done
    counted lost_events | gives 20
}

@test "a systrace's HTML gives what its text gives, new or old" {
    schedule_lines 1 50 | as_text tgid >trace.txt
    {
        printf '%s\n' '<!DOCTYPE html>' '<script>' 'find("<script class=\"trace-data\">");' '</script>' \
            '  <script class="trace-data" type="application/text">' 'PROCESS DUMP' 'USER PID' '  </script>' \
            '  <script class="trace-data" type="application/text">'
        cat trace.txt
        printf '%s\n' '  </script>' '<script class="trace-data">{"traceEvents": []}</script>' '</html>'
    } >new.html
    {
        printf '%s\n' '<html>' '<script>' "  var linuxPerfData = \"\\"
        sed 's/$/\\n\\/' trace.txt
        printf '%s\n' '\n";' '</script>'
    } >old.html
    shown new.html | gives "$(shown)"
    shown old.html | gives "$(shown)"
    head -n 30 new.html >cut.html
    contains "$(warnings_of cut.html)" 'the HTML ends inside the trace, at line 30'
    head -n 4 new.html >page.html
    refuses 'found text' ubt-read page.html
}

@test "texts that were joined are parts" {
    schedule_lines 1 50 | as_text kernel >one.txt
    cat one.txt one.txt >trace.txt
    shown | gives "$(ubt-read one.txt one.txt | ubt-dump | tr '\t' ' ')"
}

@test "CRLF, a byte-order mark and UTF-16 read like the plain text" {
    need iconv
    schedule_lines 1 300 | sed '200i lost 0 3' | as_text kernel >trace.txt
    sed 's/$/\r/' trace.txt >crlf.txt
    { printf '\357\273\277' && cat trace.txt; } >bom.txt
    iconv -t UTF-16 <crlf.txt >wide.txt
    for file in crlf.txt bom.txt wide.txt; do
        scheduled $file | gives "$(scheduled trace.txt)"
    done
}

@test "a cut last line is dropped, and a whole one without a newline is not" {
    printf ' sh-97 [000] 1.000000: %s\n sh-97 [000] 2.000000: %s' "$SWITCH" "$SWITCH" >whole.txt
    shown whole.txt | wc -l | gives 2
    head -c -1 whole.txt >trace.txt
    contains "$(warnings_of)" 'files cut short: 1 (line 2 has no newline'
    ubt-read -q trace.txt | ubt-dump -q | wc -l | gives 1
}

@test "lines of another kind, and a switch that lacks fields, are counted with their place" {
    text '# tracer: nop' " sh-97 [000] 1.000000: $SWITCH" 'root@board:~# ' " sh-97 [000] 2.000000: ${SWITCH% ==>*}" \
        ' => stray' ' sh-97 [000] 3.000000: mine: n=1' 'logout'
    contains "$(warnings_of)" 'not part of the trace: 3 (first at line 3)'
    contains "$(warnings_of)" 'garbled records: 1 (first at line 4)'
}

@test "a line a little out of order is sorted, and one far out is reported" {
    text ' sh-97 [000] 1.000003: a: n=3' ' sh-97 [000] 1.000001: a: n=1' ' sh-97 [000] 1.000004: a: n=4'
    contains "$(warnings_of)" 'lines out of time order: 1 (first at line 2)'
    ubt-read -q trace.txt | ubt-dump | cut -f 1,8 | tr '\t' ' ' | gives '1000001000 n=1' '1000003000 n=3' '1000004000 n=4'
    { seq 1000 1999 && echo 5; } | sed 's/.*/ sh-97 [000] &.000000: a: n=1/' >trace.txt
    contains "$(warnings_of)" 'events out of time order: 1 (first at line 1001)'
}

@test "a clock that counts ticks is reported" {
    text ' sh-97 [000] ..... 123456789: a: n=1'
    counted foreign_clocks | gives 1
}

@test "a header alone is an empty trace, and what only resembles a trace is refused" {
    text '# tracer: nop' '#'
    contains "$(warnings_of)" 'the trace is empty'
    echo 'no record' >>trace.txt
    refuses 'trace.txt:3: found no ftrace text' ubt-read trace.txt
    text 'int main(void) {' '  setup();' '}'
    refuses 'expected one of' ubt-read trace.txt
    refuses 'trace.txt:1: found no ftrace text; expected lines such as' ubt-read -f ftrace-text trace.txt
    printf 'ffffffff81000%03x T f%d\n' 0 0 16 1 32 2 >System.map
    refuses 'are the arguments swapped?' ubt-read System.map
}

@test "the arguments of a traced function are no part of its name" {
    fields 'kfree(objp=0xffff8880) <-put_cred' 'vfs_read(file=0xffff8880, count=16) <-ksys_read' \
        'schedule() <-do_idle' 'vfs_read(file=0xffff8880, count=16)' |
        gives 'ftrace:function stack=put_cred;kfree ip=kfree parent_ip=put_cred' \
            'ftrace:function stack=ksys_read;vfs_read ip=vfs_read parent_ip=ksys_read' \
            'ftrace:function stack=do_idle;schedule ip=schedule parent_ip=do_idle' \
            'ftrace:function stack=vfs_read ip=vfs_read'
}

@test "a mode with a leading 0 is octal, and a padded number is not" {
    fields 'open: mode=0644 i_mode=0100755 cpu=010 sync_mode=10' |
        gives 'open mode=420 i_mode=33261 cpu=10 sync_mode=10'
}

@test "a task's name may be longer than the kernel's, but is no prefix of a log" {
    local name
    for name in org.example.launcher:remote 'Jit thread pool worker 0'; do
        text '# tracer: nop' "$name-600   (  600) [001] d..3 10.100000: cpu_idle: state=1 cpu_id=1"
        ubt-read --strict trace.txt | ubt-dump | cut -f 4,5 | gives "600"$'\t'"$name"
    done
    text '# tracer: nop' 'Dec 29 10:00:09 host kernel: kworker/u16:2-600 [001] d..3 10.100000: cpu_idle: state=1 cpu_id=1'
    refuses 'found no ftrace text' ubt-read trace.txt
}

@test "a function's repeats are that many events, in text and in a trace.dat" {
    local repeats
    printf '%s\n' 'comm 97 sh' 'function 1000001000 0 97 lock read' 'repeats 1000900000 0 97 lock read 999 10000' | mkdat 6 >trace.dat
    ubt-read --strict trace.dat | ubt-fold | gives 'sh;read;lock 1000'
    ubt-read trace.dat | ubt-dump | tail -n 1 | cut -f 1,7 | gives $'1000890000\tftrace:function'
    for repeats in 'lock <-read (repeats: 999, last_ts:     1.000890) ' $'func_repeats: lock <-read\t(repeats:999  delta: -10000)' \
        'func_repeats: ip=lock parent_ip=read count=999 top_delta_ts=0 bottom_delta_ts=10000'; do
        text 'sh-97 [000] 1.000001: lock <-read' "sh-97 [000] 1.000900: $repeats"
        ubt-read --strict trace.txt | ubt-fold | gives 'sh;read;lock 1000'
        ubt-read trace.txt | ubt-dump | tail -n 1 | cut -f 1 | gives 1000890000
    done
    need trace-cmd
    trace-cmd report trace.dat >trace.txt
    ubt-read --strict trace.txt | ubt-fold | gives 'sh;lock 1000'
}

@test "the flags tell an event in an interrupt from one in a task" {
    local flags
    for flags in ..... d.h2. dNH3 ..s1. d..z1.. ''; do
        echo "sh-97 [000] $flags 1.000000: cpu_idle: state=1 cpu_id=0"
    done >trace.txt
    shown | awk '{ print $NF }' | gives cpu_id=0 interrupt=hard interrupt=hard interrupt=soft interrupt=hard cpu_id=0
}

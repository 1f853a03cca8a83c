#!/usr/bin/env bats
# ubt-read on trace.dat. The files come from tests/generators/mkdat.c, and trace-cmd is the judge.
# shellcheck disable=SC2086,SC2154 # a layout is several words; bats sets stderr

load ../lib/common
load ../lib/tracedat

# ours FILE, theirs FILE: lines of time, CPU, tid, name and fields; of a call, only its function.
ours() {
    ubt-read "$1" | ubt-dump | awk -F '\t' '!/repaired=1/ {
        sub(/.*:/, "", $7)
        line = $1 " " $2 " " $4 " " ($6 == "event" ? $7 : "funcgraph_" ($6 == "exit" ? $6 : "entry") " func=" $7)
        for (i = 8; i <= NF && $6 == "event"; i++)
            if ($i !~ /^(prev_runnable|stack|interrupt)=/)
                line = line " " $i
        print line
    }'
}

theirs() {
    trace-cmd report -R -t -i "$1" | sed -En 's/^.*-([0-9]+) +\[0*([0-9]+)\] *([0-9]+)\.([0-9]{9}): ([a-z_]+): */\3\4 \2 \1 \5 /p' |
        sed -E 's/^0+([0-9])/\1/; s/=0+([0-9])/=\1/g; s/state=0x([0-9]) /state=\1 /; s/(funcgraph_.*) depth=.*/\1/'
}

agrees() {
    ours "$1" >ours.txt
    theirs "$1" >theirs.txt
    [ -s theirs.txt ]
    diff ours.txt theirs.txt | head -n 20
}

@test "events have their fields, threads and CPUs" {
    dat 6 'comm 9 two words' 'wakeup 100 2 9 7 cat' 'switch 200 0 0 swapper/0 R 7 cat' \
        'softirq 300 350 0 7 3' 'switch 400 0 7 0123456789abcdef R+ 0 swapper/0' 'work 500 2 8 flush now'
    run --separate-stderr dump
    same "$stderr" ''
    same "$output" \
        '100 2 - 9 two words event sched:sched_wakeup comm=cat pid=7 prio=120 target_cpu=2' \
        '200 0 0 0 swapper event sched:sched_switch prev_comm=swapper/0 prev_pid=0 prev_prio=120 prev_state=0 next_comm=cat next_pid=7 next_prio=120 prev_runnable=1' \
        '300 0 - 7 cat event irq:softirq_entry vec=3' \
        '350 0 - 7 cat event irq:softirq_exit vec=3' \
        '400 0 - 7 0123456789abcdef event sched:sched_switch prev_comm=0123456789abcdef prev_pid=7 prev_prio=120 prev_state=256 next_comm=swapper/0 next_pid=0 next_prio=120 prev_runnable=1' \
        '500 2 - 8 - event test:work function=flush text=now'
}

@test "every layout gives what trace-cmd gives, from a file or a pipe" {
    need trace-cmd zstd
    random_schedule_lines 7 900 >lines
    mkdat <lines >plain.dat
    dump plain.dat >expected
    for layout in 6 7 zstd '6 big' '6 32' '7 big 32' 'zstd big' '6 page=16384' 'zstd page=8192'; do
        mkdat $layout <lines >trace.dat
        agrees trace.dat
        mkdat $layout <lines | dump - | cmp - expected
    done
    # trace-cmd 3.1 is older than sub-buffers.
    mkdat 6 page=65536 sub <lines | gzip | dump - | cmp - expected
    mkdat zstd page=8192 sub <lines | dump - | cmp - expected
}

@test "padding, discarded and large events, and long steps in time" {
    need trace-cmd
    for layout in 6 '6 big 32'; do
        dat "$layout" 'work 10 0 1 f a' 'discard 25 0' 'work 30 0 1 f b' 'work 9000000000 0 1 f c' \
            'stamp 500000000000 0' "work 500000000007 0 1 g $(printf '%0900d' 0 | tr 0 x)" \
            'work 500000000008 0 1 f d'
        ours trace.dat | cut -d ' ' -f 1 | gives 10 30 9000000000 500000000007 500000000008
        same "$(ours trace.dat | sed 's/function=[^ ]*//')" "$(theirs trace.dat | sed 's/function=[^ ]*//')"
        dat "$layout" 'work 10 0 1 f a' 'pad 0' 'work 20 0 1 f b'
        ubt-read --strict trace.dat | ubt-dump | cut -f 1 | gives 10 20
    done
}

@test "of equal times the lower CPU is first, and a CPU's number is only a label" {
    need trace-cmd
    dat 6 'wakeup 5 3 1 2 a' 'wakeup 5 0 1 3 b' 'wakeup 5 3 1 4 c' 'wakeup 5 0 1 5 d'
    agrees trace.dat
    dat 7 'wakeup 5 4000000000 1 2 a' 'wakeup 6 2 1 3 b'
    dump | cut -d ' ' -f 1,2 | gives '5 4000000000' '6 2'
}

@test "options change times as they do in trace-cmd" {
    need trace-cmd
    for options in 'option 7 -250' 'option 1 0x5f5e100' 'tsc 715827883 31 0' 'tsc 3 1 1000' \
        $'tsc 1000 0 0\noption 7 5\noption 1 2'; do
        for layout in 6 '7 big'; do
            dat "$layout" "$options" 'wakeup 4000 0 1 2 a' 'wakeup 123456789012345 0 1 2 a'
            agrees trace.dat
        done
    done
}

@test "a clock that does not count nanoseconds is damage, unless the file can convert it" {
    for layout in 6 7; do
        dat "$layout clock=x86-tsc" 'wakeup 5 0 1 2 a'
        contains "$(ubt-read trace.dat 2>&1 >/dev/null)" 'the clock is x86-tsc'
        same "$(finding foreign_clocks)" 1
        dat "$layout clock=s390-tod" 'wakeup 5 0 1 2 a'
        same "$(finding foreign_clocks)" 1
        dat "$layout clock=tai" 'wakeup 5 0 1 2 a'
        same "$(finding foreign_clocks)" ''
        dat "$layout clock=x86-tsc" 'tsc 2 0 0' 'wakeup 5 0 1 2 a'
        ubt-read --strict trace.dat | ubt-dump | cut -f 1 | gives 10
    done
}

@test "each instance with events is a part" {
    need trace-cmd zstd
    for layout in 6 7 zstd; do
        dat $layout 'instance one' 'work 20 0 1 f a' 'instance idle' 'instance two' 'work 10 1 1 g b'
        dump | gives '20 0 - 1 - event test:work function=f text=a' \
            '10 1 - 1 - event test:work function=g text=b part=2'
    done
    dat 6 'wakeup 1 0 1 2 a' 'instance one' 'wakeup 2 1 1 2 a'
    same "$(ours trace.dat | sed 's/ part=2//')" "$(theirs trace.dat)"
}

@test "function_graph records are calls on their threads, with an idle task for each CPU" {
    dat 7 'exit 1 0 5 before 0' 'enter 10 0 5 read 0' 'enter 11 1 0 idle 0' 'enter 12 2 0 idle 0' \
        'enter 20 0 5 schedule 1' 'exit 21 1 0 idle 0' 'exit 32 2 0 idle 0' 'exit 50 1 5 schedule 1' \
        'exit 55 1 5 read 0'
    ubt-read --strict trace.dat | ubt-fold --unit ns | gives 'read 15' 'read;schedule 30' 'idle 30'
}

@test "trace-cmd reads the same entries and exits" {
    need trace-cmd
    dat 6 'enter 10 0 5 read 0' 'enter 20 0 5 fill 1' 'exit 30 0 5 fill 1' 'exit 40 0 5 read 0'
    agrees trace.dat
}

@test "after lost events, depths show which calls have ended" {
    dat 6 'enter 10 0 5 a 0' 'enter 20 0 5 b 1' 'enter 21 0 5 irq 1' 'exit 22 0 5 irq 1' 'lost 0 3' \
        'enter 30 0 5 c 1' 'exit 40 0 5 c 1' 'exit 50 0 5 a 0'
    ubt-read -q trace.dat | ubt-fold --unit ns | gives 'a 28' 'a;b 1' 'a;b;irq 1' 'a;c 10'
}

@test "stacks go to the event before them, across pages too" {
    for layout in 6 '6 big 32'; do
        dat "$layout" 'comm 5 cat' 'softirq 1 900 0 5 1' 'pad 0' 'stack 2 0 5 schedule read' 'work 3 1 6 f a' \
            'ustack 4 0 5 0x1234 0x5678' 'stack 5 1 7 alone' 'function 6 1 6 child parent'
        dump | cut -d ' ' -f 1,7,8 | gives '1 irq:softirq_entry stack=0x5678;0x1234;read;schedule' \
            '3 test:work function=f' '5 ftrace:kernel_stack stack=alone' \
            '6 ftrace:function stack=parent;child' '900 irq:softirq_exit vec=1'
    done
    awk 'BEGIN { for (i = 1; i <= 3000; i++) printf "work %d 0 5 f %d\nstack %d 0 5 s%d\n", i, i, i, i }' |
        mkdat | dump - | awk '$8 == "stack=s" $1 && $10 == "text=" $1' | wc -l | gives 3000
}

@test "what ubt-ftrace writes reads back to the same stacks" {
    for seed in 1 2 3; do
        random_calls "$seed" 2000 damaged | mktrace System.map >trace.bin
        named >boot.ubt
        ubt-fold boot.ubt >expected
        for style in '' --proftool; do
            ubt-ftrace $style -o trace.dat boot.ubt
            ubt-read --strict trace.dat | ubt-fold | cmp - expected
            ubt-read trace.dat | ubt-symbolize -m System.map | ubt-fold | cmp - expected
        done
    done
    capture '0 +a 1 +b 2 -b 3 +b 4 -b 5 -a'
    sed -i 's/ b$/ operator new(long)/' System.map
    named | ubt-ftrace | ubt-read | ubt-fold | gives 'a 3' 'a;operator new(long) 2'
    named | ubt-ftrace -f function | ubt-read | ubt-fold --no-thread | total | gives 3
}

@test "so do several threads that change CPUs" {
    dat 6 'comm 5 cat' 'enter 1000 0 5 a 0' 'enter 2000 1 6 b 0' 'enter 3000 2 0 idle 0' \
        'enter 4000 1 5 c 1' 'exit 6000 0 6 b 0' 'exit 7000 2 5 c 1' 'exit 9000 2 0 idle 0' 'exit 9000 3 5 a 0'
    for style in '' --proftool; do
        same "$(ubt-read trace.dat | ubt-ftrace $style | dump -)" "$(dump)"
    done
}

@test "lost events are counted" {
    for layout in 6 '7 big 32'; do
        dat "$layout" 'wakeup 1 0 1 2 a' 'lost 0 40' 'wakeup 2 0 1 2 a' 'lost 0 0' 'wakeup 3 0 1 2 a' \
            'lost 1 2' 'wakeup 4 1 1 2 a' 'option 2 dropped events: 100'
        same "$(finding lost_events) $(finding uncounted_losses)" '142 1'
        dump | cut -d ' ' -f 1 | gives 1 2 3 4
    done
}

@test "common_flags tell which events were in an interrupt" {
    for layout in 6 '7 big'; do
        for flags in 1 8 16 24 64 128; do
            printf '%s\n' "flags $flags" "wakeup $((flags + 1)) 0 5 7 a"
        done | mkdat $layout | ubt-read | ubt-dump | awk '{ print /interrupt=/ ? $NF : "-" }' |
            gives - interrupt=hard interrupt=soft interrupt=hard interrupt=hard -
    done
}

@test "no wait is made up while a CPU's events are missing" {
    # Task 7 could have run on CPU 1 between 20 and 900.
    printf '%s\n' 'wakeup 10 1 9 8 b' 'wakeup 20 0 0 7 a' 'switch 900 0 0 swapper R 7 a' \
        'lost 1 5' 'work 920 1 9 f last' 'switch 950 0 7 a S 0 swapper' \
        'wakeup 1100 0 0 7 a' 'switch 1130 0 0 swapper R 7 a' 'switch 1200 0 7 a S 0 swapper' >lines
    waited() {
        ubt-read -q trace.dat | ubt-sched -q --tsv |
            awk -F '\t' 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i } $1 == 7 { print $at["run_ns"], $at["wait_ns"] }'
    }
    sed /^lost/d lines | mkdat >trace.dat
    waited | gives '120 910'
    for layout in 6 7; do
        mkdat $layout <lines >trace.dat
        waited | gives '120 30'
        truncate -s $(($(offset_of last) / 4096 * 4096)) trace.dat
        waited | gives '120 0'
    done
}

@test "a record may hang over the end of its page, as in the files that proftool writes" {
    awk 'BEGIN { for (i = 1; i <= 169; i++) print "enter", i, 0, 5, "f", i }' | mkdat >trace.dat
    dump >expected
    head -c 4096 /dev/zero >>trace.dat
    # The last of 169 records of 24 bytes grows to 52, which makes 4084 in all.
    poke $((4096 + 16 + 168 * 24)) '\x2c'
    poke $((4096 + 8)) '\xf4\x0f'
    ubt-read --strict trace.dat | ubt-dump | tr '\t' ' ' | cmp - expected
}

@test "unknown and short events are dropped and counted" {
    dat 6 'raw 1 0 1 999' 'raw 2 0 1 6' 'wakeup 3 0 1 2 a' 'raw 4 0 1 999'
    same "$(finding unknown_events) $(finding short_tracepoints)" '2 1'
    dump | cut -d ' ' -f 1 | gives 3
}

@test "a garbled page or chunk costs only its own events" {
    need zstd
    awk 'BEGIN { for (i = 1; i <= 9; i++) printf "work %d 0 5 f text%d\npad 0\n", i, i }' >lines
    mkdat <lines >trace.dat
    poke $(($(offset_of text3) / 4096 * 4096 + 8)) '\xff\xff'
    dump | cut -d ' ' -f 1 | gives 1 2 4 5 6 7 8 9
    same "$(finding garbled_pages)" 1
    mkdat zstd <lines >trace.dat
    poke $(($(offset_of text3) - 52)) 'XX'
    dump | cut -d ' ' -f 1 | gives 1 2 5 6 7 8 9
    same "$(finding garbled_pages)" 1
}

@test "zlib gives what the plain file gives, and needs no other program" {
    { random_schedule_lines 7 900 && printf '%s\n' 'instance one' 'work 20 0 1 f a'; } >lines
    mkdat <lines | dump - >expected
    for layout in zlib 'zlib big 32' 'zlib page=65536'; do
        mkdat $layout <lines >trace.dat
        env PATH=/nowhere "$UBT_BUILD/bin/ubt-read" --strict trace.dat | ubt-dump | tr '\t' ' ' | cmp - expected
    done
    contains "$(ubt-read trace.dat | ubt-check)" 'version 7 with zlib'
}

@test "a zlib chunk with a wrong checksum or size costs only its own events" {
    long_lines 1 8 | mkdat zlib >whole.dat
    # A letter of the first event, and then a size of three pages or one instead of two.
    for damage in '0 X' '-50 \x30' '-50 \x10'; do
        cp whole.dat trace.dat
        poke $(($(offset_of text3) + ${damage% *})) "${damage#* }"
        dump | cut -d ' ' -f 1 | gives 1 2 5 6 7 8
        same "$(finding garbled_pages)" 1
    done
}

# long_lines CPUS PAGES: an event on every page.
long_lines() {
    awk -v cpus="$1" -v pages="$2" 'BEGIN {
        for (i = 1; i <= cpus * pages; i++) printf "work %d %d 5 f text%d.\npad %d\n", i, i % cpus, i, i % cpus
    }'
}

@test "long compressed recordings are read whole, with few descriptors for any number of CPUs" {
    need zstd
    { long_lines 2 301 && echo 'work 9000 2 5 f short'; } >lines
    mkdat <lines | dump - >expected
    for layout in zstd 'zstd big 32' 'zstd page=8192'; do
        mkdat $layout <lines | dump - | cmp - expected
    done
    long_lines 60 257 | mkdat zstd >trace.dat
    (ulimit -n 56 && ubt-read --strict trace.dat) | ubt-dump | cut -f 1 | cmp - <(seq $((60 * 257)))
}

@test "in a long recording too, a garbled chunk costs only its own events" {
    need zstd
    long_lines 1 300 | mkdat zstd >whole.dat
    for first in 1 151 299; do
        cp whole.dat trace.dat
        frame=$(LC_ALL=C grep -aboP '\x28\xb5\x2f\xfd' trace.dat |
            awk -F : -v text="$(offset_of "text$first\\.")" '$1 < text { last = $1 } END { print last }')
        # The frame's magic number, and then a size of three pages or one instead of two.
        for damage in '0 XX' '-3 \x30' '-3 \x10'; do
            cp whole.dat trace.dat
            poke $((frame + ${damage% *})) "${damage#* }"
            dump | cut -d ' ' -f 1 | cmp - <(seq 300 | sed "$first,$((first + 1))d")
            same "$(finding garbled_pages)" 1
        done
    done
}

@test "a cut file gives all that is intact" {
    need zstd
    awk 'BEGIN { for (i = 1; i <= 8; i++) printf "work %d %d 5 f text%d\npad %d\n", i, i % 2, i, i % 2 }' >lines
    for layout in 6 7 zstd zlib '7 page=16384 sub'; do
        mkdat $layout <lines >trace.dat
        truncate -s "$(offset_of text5)" trace.dat
        dump | cut -d ' ' -f 1,2 | gives '1 1' '2 0' '3 1' '4 0' '6 0' '8 0'
        same "$(finding cut_files)/$(finding garbled_pages)" 1/
        truncate -s 800 trace.dat
        refuses 'so no event can be read' ubt-read trace.dat
    done
}

@test "damage anywhere ends in a sound stream or a refusal" {
    need zstd
    for layout in 6 7 zstd zlib; do
        { random_schedule_lines 3 150 && echo 'stack 9000000 0 5 a b' && echo 'enter 9000001 0 5 a 0'; } | mkdat $layout >whole.dat
        size=$(wc -c <whole.dat)
        with_events=0
        for ((i = 1; i <= 25; i++)); do
            cp whole.dat trace.dat
            poke $((i * i * i * 7919 % size)) '\xff\x7f\x00\xfe'
            if ubt-read -q trace.dat >out.ubt 2>err; then
                ubt-dump -q out.ubt >events
                [ ! -s events ] || with_events=$((with_events + 1))
            else
                [ $? = 2 ]
            fi
        done
        # Most of the file is pages, and damage to one of those is no reason to refuse it.
        echo "$layout: $with_events of 25 gave events"
        [ "$with_events" -ge 15 ]
    done
}

@test "what cannot be read is refused by name" {
    for layout in 6 7; do
        dat "$layout latency"
        refuses 'latency format' ubt-read trace.dat
    done
    dat zlib 'wakeup 1 0 1 2 a'
    poke "$(offset_of zlib)" lzma
    refuses 'compressed with lzma' ubt-read trace.dat
    dat zstd 'wakeup 1 0 1 2 a'
    refuses 'install zstd' env PATH=/nowhere "$UBT_BUILD/bin/ubt-read" trace.dat
    poke 10 8
    refuses 'version 8' ubt-read trace.dat
    echo words >trace.dat
    refuses 'not a trace.dat' ubt-read -f ftrace trace.dat
    dat 7
    contains "$(ubt-read trace.dat 2>&1 >/dev/null)" 'the trace is empty'
}

@test "a file that is not sound in its header is refused before it is copied" {
    need zstd
    for layout in 6 7; do
        dat $layout
        for size in 18 32 "$([ $layout = 6 ] && offset_of options || echo 23)"; do
            { head -c "$size" trace.dat && head -c 20000000 /dev/zero; } | zstd -q >zeros.zst
            refuses 'so no event can be read' env TMPDIR=missing ubt-read zeros.zst
        done
    done
}

@test "a header past a limit is refused by name" {
    need zstd
    dat 6 'symbol 1000 T first'
    poke $(($(offset_of '1000 T first') - 4)) '\x00\x00\x00\x10'
    refuses 'symbols take 268435456 bytes, and the limit is 128 MiB' ubt-read trace.dat
    dat zstd 'comm 5 first'
    poke $(($(offset_of '5 first') - 24)) '\x00\x00\x00\x10'
    refuses 'task names take 268435456 bytes, and the limit is 32 MiB' ubt-read trace.dat
    dat 6 'cpus 8193'
    refuses 'the limit is 8192' ubt-read trace.dat
    for layout in 6 7; do
        seq -f 'instance i%g' 1024 | mkdat $layout >trace.dat
        refuses 'more instances than the limit of 1024' ubt-read trace.dat
    done
    seq -f 'wakeup 1 %g 1 2 a' 17 | mkdat 7 clock=mono >trace.dat
    poke $(($(grep -abo mono trace.dat | sed -n '$s/:.*//p') + 5)) '\x00\x00\x00\x01'
    refuses 'the limit of 256 MiB' ubt-read trace.dat
}

@test "real recordings give their counts, and trace-cmd's values" {
    need_corpus
    need trace-cmd zstd
    for file in "$CORPUS"/sched/*.dat; do
        agrees "$file"
        awk '{ count[$4 "\t" $2]++ } END { for (key in count) print key "\t" count[key] }' ours.txt | sort |
            gives "$(sed 1d "${file%.v*}.counts.tsv" | sort)"
    done
    for file in "$CORPUS"/sched/sched-tracecmd.*.dat; do
        ubt-read --strict "$file" | ubt-dump | cksum
    done | uniq -c | awk '{ print $1 }' | gives 3
}

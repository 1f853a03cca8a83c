#!/usr/bin/env bats
# Folded stacks, and the stack maps of bpftrace and bcc, as samples without times.
# shellcheck disable=SC2154 # bats sets stderr
load ../lib/common

# text LINE...: writes in.txt.
text() {
    printf '%s\n' "$@" >in.txt
}

folded() {
    ubt-read "$@" in.txt | ubt-fold | sort
}

bpftrace_text() {
    text 'Attaching 1 probe...' '' '@[' '    schedule+90' '    entry_SYSCALL_64+110' ', ' '    0x7f10' \
        '    operator+(int, int)+4' ', pool-1:2 [x]]: 3' '@[, , idle]: 4'
}

bcc_text() {
    text '    schedule' '    --' '    read' '    -                pool-1:2 (x) (232)' '        34458' '' \
        '    -                42 (7)' '        5' ''
}

@test "folded stacks have their weights, and no thread, CPU, time or unit" {
    text '# a comment' 'main;do it;f(int, int) 3' 'main 2' 'main;do it;f(int, int) 4'
    folded --strict | gives 'main 2' 'main;do it;f(int, int) 7'
    ubt-read in.txt | ubt-dump | sed -n 1p | tr '\t' ' ' | gives '- - - - - event counts weight=2 stack=main'
    ubt-read in.txt | ubt-report --tsv | sed -n 1p | cut -f 2 | gives self_counts
    contains "$(ubt-read in.txt | ubt-check)" 'unknown: the trace has no times'
}

@test "filter, symbolize, diff and pprof work on them" {
    text 'main;a;b 3' 'main;c 2'
    ubt-read in.txt | ubt-symbolize --strict -o old.ubt
    ubt-filter -F '^a$' old.ubt | ubt-fold | gives 'a;b 3'
    echo 'main;c 9' | ubt-read | ubt-diff --folded old.ubt - | sort | gives 'main;a;b 3 0' 'main;c 2 9'
    ubt-pprof --strict old.ubt | has_line -a counts
}

@test "whatever needs times says that there are none, and its advice works" {
    text 'main;a 3'
    ubt-read in.txt -o in.ubt
    for command in chrome perfetto ftrace replay sched 'sched -f dsq' 'filter -r 1ms..' 'filter -t 1us' \
        'filter --from a' 'filter --until a' 'filter --overhead 1us' 'check --max 1s'; do
        # shellcheck disable=SC2086 # the words are arguments
        refuses 'the trace has no times' ubt-$command in.ubt
    done
    refuses 'give a percentage' ubt-diff --budget 1ms in.ubt in.ubt
    stream '0 +a 5 -a' | cat - in.ubt >mixed.ubt
    refuses 'the trace has no times' ubt-chrome mixed.ubt
    ubt-report --strict in.ubt | has_line main
    ubt-flame --strict in.ubt | has_line main
}

@test "counts with fractions stay exact, and are not added to whole ones" {
    text 'a;b 0.25' 'a 1.5e1'
    run -0 --separate-stderr folded
    same "$output" 'a 1500' 'a;b 25'
    contains "$stderr" 'in units of 1e-2'
    echo 'a;b 1' | ubt-read -q - in.txt | ubt-fold --event counts | gives 'a;b 1'
}

@test "a line of another kind is damage, and a last line without an end gets a warning" {
    printf 'a;b 1\noops\na;c 2' >in.txt
    run -0 --separate-stderr folded
    same "$output" 'a;b 1' 'a;c 2'
    contains "$stderr" "in.txt:2: 'oops'"
    contains "$stderr" 'has no end: 1 (line 3)'
    run -2 ubt-read --strict in.txt -o out
}

@test "text that only resembles them is refused" {
    text 'nr_free_pages 1234' 'nr_dirty 5'
    refuses 'found text' ubt-read in.txt
    folded -f folded | gives 'nr_dirty 5' 'nr_free_pages 1234'
    text 'a; b = 1' 'call'{1..11}'();'
    refuses 'found text' ubt-read in.txt
    refuses 'most lines are not a stack' ubt-read -f folded in.txt
    refuses 'most lines are not a stack' ubt-flame in.txt
    text '  indented' '    12'
    refuses 'found text' ubt-read in.txt
    text '@[bash]: 12'
    refuses 'found no stack with a count' ubt-read -f stack-map in.txt
    text 'ffffffff81000000 T _stext' 'ffffffff81000100 T vfs_read'
    refuses 'are the arguments swapped?' ubt-read in.txt
}

@test "two counts to a line are refused, with advice that works" {
    text 'a;b 1 2'
    refuses 'use -f folded' ubt-read in.txt
    folded -f folded | gives 'a;b 1 2'
    ubt-flame --strict in.txt >/dev/null
}

@test "a failed ubt-fold fails ubt-read, and a stack may be as deep as the limit" {
    text '# ubt-fold: failed'
    refuses 'the command that wrote these stacks failed' ubt-read in.txt
    awk 'BEGIN { for (i = 1; i < 65536; i++) printf "f;"; print "g 1" }' >in.txt
    folded | cmp - in.txt
    sed 's/^/f;/' in.txt >deeper.txt
    refuses 'deeper than the limit' ubt-read deeper.txt
}

@test "bpftrace: other keys are the root, then the user's stack, then the kernel's" {
    bpftrace_text
    folded --strict | gives 'idle 4' 'pool-1:2 [x];operator+(int, int);0x7f10;entry_SYSCALL_64;schedule 3'
    text '@[sh, 12, ' '    read+1' '    main+2' ', ' '    schedule+90' '    entry_SYSCALL_64+110' ']: 3'
    folded --strict | gives 'sh;12;main;read;entry_SYSCALL_64;schedule 3'
    text '@[' $'\t4005d6 f(char const*)+12 (/bin/app)' $'\t7f10 0x7f10 ([unknown])' ']: 2'
    folded --strict | gives '0x7f10;f(char const*) 2'
}

@test "bpftrace: each map is an event, and one without stacks is left out" {
    text '@start[12]: 99999' '@bytes[]: 1' '@bytes[' '    malloc+1' ']: 64' '@[' '    free+1' ']: 2'
    run -0 --separate-stderr ubt-read in.txt -o in.ubt
    contains "$stderr" 'maps without stacks left out: 1 (the first is of @start)'
    ubt-fold --event @bytes in.ubt | sort | gives '[no stack] 1' 'malloc 64'
    ubt-fold --event counts in.ubt | gives 'free 2'
}

@test "bcc: a stack has its thread, and a unit only if the heading gives one" {
    bcc_text
    folded --strict | gives '42 5' 'pool-1:2_(x);read;schedule 34458'
    ubt-read in.txt | ubt-filter --tid 7 | ubt-dump | cut -f 3-5,7 | gives $'-\t7\t42\tcounts'
    { echo 'Tracing off-CPU time (us) of all threads... Hit Ctrl-C to end.' && echo '^C' && cat in.txt; } |
        ubt-read --strict | ubt-report --tsv | sed -n 1p | cut -f 2 | gives self_us
    text 'Tracing 1 functions for "submit_bio"... Hit Ctrl-C to end.' '  submit_bio' '  ksys_read' \
        '    tar [15069]' '    5' '' '  submit_bio' '    7' '' 'Detaching...'
    folded --strict | gives 'submit_bio 7' 'tar;ksys_read;submit_bio 5'
}

@test "a broken or cut entry is damage, with its line, and the others are kept" {
    text '@[' '    a+1' ']: 1' '@[' '    b+1' ']: x' '    c+1' ']: 5' 'Lost 3 events' '@[' '    d+1' ']: 2' '@[' '    e+1'
    run -0 --separate-stderr folded
    same "$output" 'a 1' 'd 2'
    contains "$stderr" 'broken entries skipped: 5 (the first is line 4)'
    contains "$stderr" "line 9: 'Lost 3 events'"
    contains "$stderr" 'in the entry that begins on line 13'
}

@test "counts that add up to more than 64 bits hold are refused" {
    text '@[' '    a+1' ']: 18446744073709551615' '@[]: 1'
    refuses 'more than 64 bits hold' ubt-read in.txt
}

@test "ubt-flame refuses stack maps, and its advice works" {
    for make in bpftrace_text bcc_text; do
        "$make"
        refuses 'ubt-read FILE | ubt-flame' ubt-flame in.txt
        ubt-read in.txt | ubt-flame --strict | has_line schedule
    done
}

@test "each reads the same with CRLF, a byte-order mark, as UTF-16 and compressed" {
    for make in bpftrace_text bcc_text 'text a;b%1'; do
        $make
        sed 's/%/ /' in.txt >clean.txt
        ubt-read clean.txt -o clean.ubt
        sed 's/$/\r/' clean.txt | ubt-read | cmp - clean.ubt
        { printf '\357\273\277' && cat clean.txt; } | ubt-read | cmp - clean.ubt
        gzip <clean.txt | ubt-read | cmp - clean.ubt
        # An emulated C library may have no converter.
        iconv -t UTF-16 clean.txt >wide.txt
        run --separate-stderr ubt-read wide.txt -o wide.ubt
        [[ $stderr == *'has no converter'* ]] || cmp wide.ubt clean.ubt
    done
}

@test "property: what ubt-fold writes reads back the same" {
    for seed in 1 2 3; do
        stream "$(random_calls "$seed" 300)" | ubt-fold | sort >in.txt
        folded --strict | diff - in.txt
    done
}

@test "the corpus's files give their totals, in silence" {
    need_corpus
    for pair in bcc-offcputime:18967657 bpftrace-kstack:354 bpftrace-profile:89 bpftrace-ustack-perf:166; do
        ubt-read "$CORPUS/text/stacks/${pair%:*}.txt" 2>&1 | ubt-fold | total | gives "${pair#*:}"
    done
    for file in "$CORPUS"/text/public/*-collapsed*; do
        ubt-read --strict "$file" | ubt-fold | sort | diff - <(sort "$file")
    done
}

@test "bcc: a waker's stack and its target's are one stack, as in the tools' folded output" {
    text '    waker:           swapper/0' '    ffffffff81001000 irq' '    ffffffff810010a0 wake_up' '    -                -' \
        '    ffffffff81002000 schedule' '    ffffffff81002010 vfs_read' '    target:          cat' '        5000' ''
    folded --strict | gives 'cat;vfs_read;schedule;--;wake_up;irq;swapper/0 5000'
    text '    target:          cat' "    ffffffff810010a0 b'wake_up'" "    ffffffff81001000 b'irq'" '    waker:           dd' '        7'
    folded --strict | gives 'dd;irq;wake_up;cat 7'
}

@test "bcc: frames with addresses are not perf's samples" {
    text '    ffffffff81002000 schedule' '    ffffffff81002010 read'{1..9} '    -                cat (7)' '        5'
    ubt-read --strict in.txt | ubt-fold | total | gives 5
    sed -i '/cat/d' in.txt
    refuses 'found text' ubt-read in.txt
}

@test "ubt-flame refuses text whose lines merely end in numbers" {
    text 'events: Ir' 'fn=main' '3 12' '+1 4' '* 2'
    refuses 'most lines are not a stack' ubt-flame in.txt
    seq 40 | awk '{ print "fn=f" $1; print "0x40" $1, 3, 12; print "0x41" $1, 4, 1 } END { print "cmd: a;b 1" }' >in.txt
    refuses 'most lines are not a stack' ubt-flame in.txt
    seq 60 | paste - - - >in.txt
    refuses 'most lines are not a stack' ubt-flame in.txt
    text '42 5' 'idle 7'
    ubt-flame --strict in.txt | has_line idle
}

@test "ubt-flame says so when two numbers need not be two counts" {
    text 'main;worker 1 10' 'main;worker 2 30' 'main;job 1 5'
    contains "$(ubt-flame in.txt 2>&1 >/dev/null)" 'taken for a differential graph'
    ubt-flame --one-count in.txt 2>&1 >/dev/null | gives
    text 'main;worker 1 10' 'main 2 30'
    ubt-flame in.txt 2>&1 >/dev/null | gives
}

#!/usr/bin/env bats
load ../lib/common

columns() {
    ubt-dump "$@" | tr '\t' '|'
}

@test "calls have their depth, caller and duration" {
    stream '1 +a 3 +b<a 7 -b 9 -a' | columns | gives \
        '1000|0|1|1|main|enter|a|depth=1' \
        '3000|0|1|1|main|enter|b|depth=2|caller=a' \
        '7000|0|1|1|main|exit|b|depth=2|caller=a|duration_ns=4000' \
        '9000|0|1|1|main|exit|a|depth=1|duration_ns=8000'
}

@test "what the capture lacked is marked, and orphans show only when asked for" {
    stream '1 -z 2 +a' >in.ubt
    columns in.ubt | gives \
        '2000|0|1|1|main|enter|a|depth=1' \
        '2000|0|1|1|main|exit|a|depth=1|duration_ns=0|repaired=1|lower_bound=open'
    columns --orphans in.ubt | sed -n 1p | gives '1000|0|1|1|main|exit|z|depth=0|orphan=1'
}

@test "threads, CPUs, renames, samples, fields and counters come through" {
    stream 'thread 7 8 old cpu 4000000000 5ns sample cycles 99 a;b' \
        'thread 7 8 new cpu - 6ns event sched:x - n=-3,who=me,weight=2 7ns counter load 12' |
        columns | gives \
        '5|4000000000|7|8|old|event|cycles|weight=99|stack=a;b' \
        '6|-|7|8|new|event|sched:x|n=-3|who=me|field_weight=2' \
        '7|-|-|-|-|event|load|value=12'
}

@test "names cannot break a line or a column, or reach the terminal" {
    stream 'thread 1 1 a%09b sample e%0a 1 x%3by;%1b[2J%ff%5c;%c3%a9' | columns |
        gives '0|0|1|1|a\tb|event|e\n|weight=1|stack=x\x3by;\x1b[2J\xff\\;é'
}

@test "joined streams keep their clocks and are numbered from the second" {
    stream '5 +a -a' >a.ubt
    stream '1 +b -b' >b.ubt
    cat a.ubt b.ubt | columns | grep enter | gives \
        '5000|0|1|1|main|enter|a|depth=1' \
        '1000|0|1|1|main|enter|b|depth=1|part=2'
}

@test "any step in time, and any interleaving of threads, survives the encoding" {
    stream '1ns +a 1000001ns +b thread 2 2 x 2ns +c 9000000000000000000ns -c' | ubt-dump |
        cut -f 1,7 | tr '\t' ' ' | gives '1 a' '1000001 b' '2 c' '9000000000000000000 c' \
        '9000000000000000000 b' '9000000000000000000 a'
}

@test "property: random calls come back as they were written" {
    for seed in 1 2 3; do
        random_calls "$seed" 40000 >calls.txt
        mkstream calls.txt | ubt-dump |
            awk -F '\t' '{ print $1 / 1000, ($6 == "enter" ? "+" : "-") $7 }' | cmp - calls.txt
    done
}

@test "only what starts a cell is kept from being a formula" {
    stream 'thread 1 1 %2d 0 +=f<=g 1 -=f' 'event @e =f;=g +k=-1,t=%3dx' | ubt-dump |
        cut -f 5,7- | sed -n '1p;$p' | tr '\t' ' ' |
        gives '\x2d \x3df depth=1 caller==g' '\x2d \x40e stack==f;=g \x2bk=-1 t==x'
}

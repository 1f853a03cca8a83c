#!/usr/bin/env bats
load ../lib/common

# replay TEXT OPTION...: the lines under the titles, without the blanks at their left.
replay() {
    stream "$1" | ubt-replay "${@:2}" | sed '1d; s/^ *//'
}

# Only the last column, of a trace with one thread.
names() {
    stream "$1" | ubt-replay "${@:2}" | tail -n +2 | cut -c 25-
}

@test "each call has one line, with its start from the trace's and its duration" {
    stream '1000 +main 1010 +probe 1020 +read 1020500ns -read 1500 -probe' \
        '2s +load 2.5s -load 3s -main' | ubt-replay | gives \
        '       start  duration  function' \
        '    0.000 ms   2.999 s  main' \
        '    0.010 ms  490.0 us    probe' \
        '    0.020 ms    500 ns      read' \
        ' 1999.000 ms  500.0 ms    load'
}

@test "a start can be given to ubt-filter -r, and stays what it was" {
    stream '1000 +a 1100 -a 1250 +b 1300 -b' >in.ubt
    ubt-replay in.ubt | tail -n 1 >line
    ubt-filter -r "$(awk '{ print $1 $2 }' line).." in.ubt | ubt-replay | tail -n +2 | cmp - line
}

@test "repeats are collapsed, with their number and their time, unless told not to" {
    local calls='0 +p 1 +u 2 -u 3 +u 5 -u 6 -p 10 +p 11 +u 15 -u 16 -p 20 +p 21 +v 22 -v 23 -p'
    replay "$calls" | gives \
        '0.000 ms  12.00 us  p  x2' \
        '0.001 ms  7.000 us    u  x3' \
        '0.020 ms  3.000 us  p' \
        '0.021 ms  1.000 us    v'
    names "$calls" --no-collapse | gives p '  u' '  u' p '  u' p '  v'
}

@test "what only looks like a repeat stays apart" {
    names '+a +a -a -a +a -a' | gives a '  a' a
    names '+a +b -b -a +b -b' | gives a '  b' b
    names '+a -a +b -b +a -a' | gives a b a
    names '+a -a +a' | gives a 'a  (never returned)'
    names '+a -a event e - - +a -a' | gives a '* e' a
}

@test "repaired frames are marked" {
    names '0 -early 1 +main 2 +try 3 +jump 4 -try 5 +go' | gives \
        'early  (returned; no entry)' 'main  (at least)  (never returned)' '  try' '    jump  (exit lost)' \
        '  go  (never returned)'
}

@test "threads are told apart, and are in time order after a filter has held entries back" {
    stream '0 +a thread 1 22 worker 5 +a 15 -a thread 1 1 main 20 +b 30 -b 40 -a' >in.ubt
    ubt-replay in.ubt | tee expected | gives \
        '       start  duration  thread                   function' \
        '    0.000 ms  40.00 us  main/1                   a' \
        '    0.005 ms  10.00 us  worker/22                a' \
        '    0.020 ms  10.00 us  main/1                     b'
    ubt-filter -t 1us in.ubt | ubt-replay | cmp - expected
}

@test "events, samples and losses are shown in their places" {
    names '0 +a 1 event irq - line=3,name=uart 2 sample cycles 9 a;b;c;d;e 3 -a loss' -q | gives \
        a '  * irq line=3 name=uart' '  * cycles weight=9  in e < d < c < b < ...' \
        '* events were lost on CPU 0'
}

@test "parts are laid end to end, and not collapsed into each other" {
    replay '5 +a 15 -a part 100 +a 101 -a' |
        gives '0.000 ms  10.00 us  a' 'start  duration  function' '0.010 ms  1.000 us  a'
}

@test "a call that outlasts the look-ahead has its duration on a closing line" {
    { echo 0 +main && yes '+a -a +b -b' | head -n 70000 || true; echo 7 -main; } | mkstream |
        ubt-replay >out
    sed -n '2p; $p; $=' out |
        gives '    0.000 ms       ...  main' '    0.007 ms  7.000 us  end of main' 140003
}

@test "depth 65,536 is not indented without end; names are whole, and escaped" {
    local name
    names "$(yes +r | head -n 65536 || true)" >out
    tail -n 1 out | gives "$(printf '%80s' '')[65536] r  (never returned)"
    name=$(printf '%0100000d' 0)
    names "+$name -$name +a%1b%0a -a%1b%0a" | gives "$name" 'a\x1b\x0a'
}

@test "a function list has no order, and says where to look" {
    contains "$(stream 'count a 3' | ubt-replay 2>&1)" 'use ubt-report'
}

@test "property: collapsed or not, the lines have the calls that ubt-fold counts on each path" {
    for seed in 1 2 3 4 5; do
        random_calls "$seed" 3000 damaged | sed -E 's/f[0-9]*[02468]$/f0/; s/f[0-9]*[13579]$/f1/' |
            mkstream -q >in.ubt
        ubt-fold -f calls in.ubt | sort >expected
        for option in --no-collapse -q; do
            ubt-replay "$option" in.ubt | tail -n +2 | cut -c 25- | awk '/no entry/ { next } {
                level = (match($0, /[^ ]/) + 1) / 2
                if (sub(/^ *\[/, "")) { level = $1 + 0; sub(/^[^ ]* /, "") }
                path[level] = (level > 1 ? path[level - 1] ";" : "") $1
                calls[path[level]] += $2 ~ /^x/ ? substr($2, 2) : 1
            } END { for (p in calls) print p, calls[p] }' | sort | cmp - expected
        done
        contains "$(ubt-replay in.ubt)" '  x2'
    done
}

@test "a real boot's timeline fits on one screen" {
    need_corpus
    local board=$CORPUS/uboot/arm-thumb
    ubt-read "$board/trace.bin" | ubt-symbolize -m "$board/System.map" |
        ubt-filter -D 2 -t 1ms | ubt-replay >out
    [ "$(wc -l <out)" -le 50 ]
    same "$(awk 'length > 80' out)" ''
    grep -qE ' ms  +initr_dm$' out
}

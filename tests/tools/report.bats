#!/usr/bin/env bats
load ../lib/common

# main calls wait twice through probe and once itself; probe also recurses.
BOOT='0 +main 10 +probe 12 +wait 42 -wait +probe 45 +wait 95 -wait -probe 100 -probe +wait 120 -wait 125 -main'

# The rows without their last columns, the marks, which pipeline/sink-marks.bats tests.
rows() {
    ubt-report --tsv "$@" | awk -F '\t' 'NR == 1 { while (last < NF && $(last + 1) !~ /^(beside|failed)$/) last++ }
        { for (i = 1; i <= last; i++) printf "%s%s", $i, i < last ? " " : "\n" }'
}

@test "flat has self, total and the figures per call; recursion counts once in a total" {
    stream "$BOOT" | rows | gives \
        'function self_ns self_ppm total_ns total_ppm calls listed_calls mean_ns min_ns median_ns p99_ns max_ns' \
        'wait 100000 800000 100000 800000 3 - 33333 20000 30000 50000 50000' \
        'main 15000 120000 125000 1000000 1 - 125000 125000 125000 125000 125000' \
        'probe 10000 80000 90000 720000 2 - 71500 53000 53000 90000 90000'
}

@test "the table for people is aligned and states its units" {
    stream "$BOOT" | ubt-report -n 2 --sort total | gives '125.0 us in 6 calls' '' \
        '    self  share     total   share  calls      mean       min    median       p99       max  function' \
        '15.00 us  12.0%  125.0 us  100.0%      1  125.0 us  125.0 us  125.0 us  125.0 us  125.0 us  main' \
        '100.0 us  80.0%  100.0 us   80.0%      3  33.33 us  20.00 us  30.00 us  50.00 us  50.00 us  wait'
}

@test "each sort key gives its order" {
    stream "$BOOT" >in.ubt
    for case in 'calls wait probe main' 'name main probe wait' 'max main probe wait' 'total main wait probe'; do
        rows --sort "${case%% *}" in.ubt | sed 1d | cut -d ' ' -f 1 | paste -s -d ' ' - | gives "${case#* }"
    done
    refuses 'a tree is sorted by' ubt-report -f tree --sort p99 in.ubt
}

@test "a function list shows the calls that were not traced, unless a filter has been at work" {
    stream '0 +a 5 -a count a 7 count deep 90' >in.ubt
    rows in.ubt | sed 1d | cut -d ' ' -f 1,6,7 | gives 'a 1 7' 'deep 0 90'
    contains "$(ubt-report in.ubt)" listed
    ubt-filter -D 1 in.ubt | rows | sed 1d | cut -d ' ' -f 1,6,7 | gives 'a 1 -'
    stream 'count a 7 count deep 90' | rows | sed 1d | cut -d ' ' -f 1,6 | gives 'deep 90' 'a 7'
}

@test "the tree has the heaviest first, and folds small branches away" {
    stream "$BOOT" | rows -f tree | cut -d ' ' -f 1-3 | gives 'depth function total_ns' \
        '1 main 125000' '2 probe 90000' '3 probe 53000' '4 wait 50000' '3 wait 30000' '2 wait 20000'
    stream '0 +a +x 6 -x +y 12 -y +big +tiny 13 -tiny 100 -big -a' | ubt-report -f tree --min-share 10 |
        sed 1,2d | gives \
        '   total   share      self  calls  function' \
        '100.0 us  100.0%      0 ns      1  a' \
        '88.00 us   88.0%  87.00 us      1    big' \
        '12.00 us   12.0%         -      2    (2 smaller)'
}

@test "callers says who spends the time in a function" {
    stream "$BOOT" >in.ubt
    rows -f callers wait in.ubt | cut -d ' ' -f 1-3,5 | gives 'depth function total_ns calls' \
        '1 wait 100000 3' '2 probe 80000 2' '3 probe 50000 1' '4 main 50000 1' '3 main 30000 1' \
        '2 main 20000 1'
    rows -f callers probe <in.ubt | sed 1d | cut -d ' ' -f 1-3 | gives '1 probe 90000' '2 main 90000'
    contains "$(ubt-report -f callers nothing in.ubt 2>&1)" "'nothing' matches no function"
    refuses 'needs a pattern' ubt-report -f callers
}

@test "a histogram counts a function's calls by duration" {
    stream "$BOOT 125 +wait -wait +wait 400 -wait" | rows --histogram '^wait$' | gives \
        'function from_ns below_ns calls total_ns' 'wait 0 20000 1 0' 'wait 20000 50000 2 50000' \
        'wait 50000 100000 1 50000' 'wait 100000 200000 0 0' 'wait 200000 500000 1 275000'
}

@test "samples are reported in their own unit" {
    stream 'sample cycles 30 main;a;a sample cycles 10 main sample cycles 60 main;b;a' >in.ubt
    rows in.ubt | gives 'function self_cycles self_ppm total_cycles total_ppm samples' \
        'a 90 900000 90 900000 2' 'main 10 100000 100 1000000 1' 'b 0 0 60 600000 0'
    rows -f callers --no-thread '^a$' in.ubt | sed 1d | cut -d ' ' -f 1-3,5 |
        gives '1 a 90 2' '2 b 60 1' '3 main 60 1' '2 main 30 1'
    ubt-report in.ubt | sed -n 1p | gives '100 cycles in 3 samples of cycles'
}

@test "JSON has the same values, for any name" {
    need jq
    stream '0 +a"b%5c%0a%c3%a9 5 -a"b%5c%0a%c3%a9' | ubt-report --json |
        jq -c '.[] | [.function, .self_ns, .listed_calls]' | gives '["a\"b\\\né",5000,null]'
    ubt-report -q --json </dev/null | jq -c . | gives '[]'
}

@test "the deepest stack and a very long name fit in every view" {
    name=$(head -c 100000 /dev/zero | tr '\0' x)
    stream "$(yes +a | head -n 65535)" "+$name 7 -$name" >in.ubt
    rows in.ubt | sed 1d | cut -d ' ' -f 1,4 | gives "$name 7000" 'a 7000'
    rows -f tree in.ubt | tail -n 1 | cut -d ' ' -f 1,3 | gives '65536 7000'
    rows -f callers x in.ubt | tail -n 1 | cut -d ' ' -f 1-3 | gives '65536 a 7000'
    ubt-report -f tree in.ubt | tail -n 2 | sed -n 1p | tr -s ' ' | gives '>=7.000 us 100.0% >=0 ns 1 [65535] a'
}

@test "property: percentiles are within 3.2%, and the other figures exact" {
    for seed in 1 2 3; do
        random_calls "$seed" 6000 | mkstream >in.ubt
        ubt-report --tsv in.ubt >report
        ubt-dump in.ubt | awk -F '\t' '$6 == "exit" { print $7, substr($9, 13) }' | sort -k 1,1 -k 2,2n |
            awk 'function off(got, rank) { return got < of[$1, rank] * 0.968 || got > of[$1, rank] * 1.032 }
                NR == FNR { of[$1, ++n[$1]] = $2; next }
                FNR > 1 { rows++ }
                FNR > 1 && ($6 != n[$1] || $9 != of[$1, 1] || $12 != of[$1, n[$1]] ||
                    off($10, int((n[$1] + 1) / 2)) || off($11, int((n[$1] * 99 + 99) / 100))) { print }
                END { print rows, "rows" }' - report | gives '8 rows'
    done
}

@test "-D 2 gives the direct callers, and a file is not taken for the pattern" {
    stream "$BOOT" >in.ubt
    rows -f callers wait -D 2 in.ubt | sed 1d | cut -d ' ' -f 1-3 | gives '1 wait 100000' '2 probe 80000' '2 main 20000'
    refuses 'needs a pattern before any file' ubt-report -f callers in.ubt
}

@test "a shell pattern gets a warning, and a damaged trace a mention" {
    stream "$BOOT" >in.ubt
    contains "$(ubt-report -f callers 'wai*' in.ubt 2>&1 >/dev/null)" 'not a shell pattern'
    ubt-report -f callers 'wai.*' in.ubt 2>&1 >/dev/null | gives
    capture '9 +a 3 -a'
    named -q trace.bin | ubt-report | sed -n 1p | gives 'at least 0 ns in 1 call; the trace is damaged, and ubt-check says how'
}

@test "recursive calls whose durations add up past 64 bits are refused" {
    stream '0 +f +f +f 6000000000000000000ns -f -f -f' | ubt-report --tsv | tail -n 1 | cut -f 8 |
        gives 6000000000000000000
    stream '0 +f +f +f +f 6000000000000000000ns -f -f -f -f' >alike.ubt
    stream '0 +f +f +f 5000000000000000000ns -f 6000000000000000000ns -f 9000000000000000000ns -f' >unlike.ubt
    for file in alike.ubt unlike.ubt; do
        refuses 'add up to more than 64 bits' ubt-report "$file"
        refuses 'add up to more than 64 bits' ubt-report --histogram f "$file"
    done
}

@test "--by file adds up by source file, and what has none by its module" {
    stream 'sample cycles 7 main@a.c@1;f@b.c@2;g@b.c@9' 'sample cycles 2 main@a.c@3;k:read' \
        'sample cycles 1 main@a.c@4' | rows --by file | gives \
        'file self_cycles self_ppm total_cycles total_ppm samples' \
        'b.c 7 700000 7 700000 1' '[kernel] 2 200000 2 200000 1' 'a.c 1 100000 10 1000000 1'
    stream '0 +main@a.c@1 1 +f@b.c@1 2 +g@b.c@5 5 -g@b.c@5 7 -f@b.c@1 8 -main@a.c@1' |
        rows --by file | cut -d ' ' -f 1,2,4,6 | gives 'file self_ns total_ns calls' 'b.c 6000 6000 2' 'a.c 2000 8000 1'
    refuses '--by is for the flat view' ubt-report --by file -f tree /dev/null
}

@test "--by thread adds up calls and samples by thread, also where threads share functions" {
    stream '0 +f 1 +main 2 -main 3 -f' 'thread 1 2 worker 4 +f 9 -f' 'thread 1 3 worker 10 +f 12 -f' >calls.ubt
    rows --by thread calls.ubt | gives 'thread self_ns self_ppm total_ns total_ppm calls' \
        'worker 7000 700000 7000 700000 2' 'main 3000 300000 3000 300000 2'
    rows --by thread --tid calls.ubt | cut -d ' ' -f 1,2 | tail -n +2 |
        gives 'worker-1/2 5000' 'main-1/1 3000' 'worker-1/3 2000'
    stream 'sample cycles 1 main;f' 'thread 1 2 f sample cycles 2 main sample cycles 1 -' |
        rows --by thread | tail -n +2 | gives 'f 3 750000 3 750000 2' 'main 1 250000 1 250000 1'
    stream '0 ++boot' 'thread 1 2 async 1 +probe 4 bound open -probe' 'thread 1 1 main 9 -boot' |
        ubt-report --by thread | tail -n 2 | tr -s ' ' | gives ' 9.000 us 100.0% 9.000 us 100.0% 1 main' \
        '>=3.000 us 33.3% >=3.000 us 33.3% 1 async (beside)'
}

@test "-f source gives each line its cost, and leaves out long stretches without any" {
    seq -f 'line %g' 100 >a.c
    stream 'sample cycles 6 main@a.c@90;f@a.c@10' 'sample cycles 3 f@a.c@12;f@a.c@12;g@b.c@1' \
        'sample cycles 1 f@a.c@60' >samples.ubt
    rows -f source '^f$' samples.ubt >all
    grep -v '^f - ' all | gives 'function self_cycles self_ppm total_cycles total_ppm samples file line source' \
        'f 6 600000 6 600000 1 a.c 10 line 10' 'f 0 0 3 300000 0 a.c 12 line 12' 'f 1 100000 1 100000 1 a.c 60 line 60'
    same "$(awk 'NR > 1 { print $8 }' all)" "$(seq 6 16 && seq 56 64)"
    ubt-report -f source '^f$' samples.ubt | grep -o 'f, in a.c$\|\.\.\.$' | gives 'f, in a.c' ...
}

@test "-f source gives a line the time of the calls that it makes" {
    seq -f 'line %g' 9 >a.c
    stream '0 +main 1 +f<main@a.c@3 4 -f 5 +g<main@a.c@3 7 -g +f<main@a.c@5 8 -f 10 -main' |
        rows -f source main | grep -v '^main - ' | cut -d ' ' -f 2,4,6,8 |
        gives 'self_ns total_ns calls line' '4000 4000 0 -' '0 5000 2 3' '0 1000 1 5'
}

@test "source stays text, and a path that is no regular file is not opened" {
    printf '\tx = "\033[2J\377";\r\n' >a.c
    mkfifo fifo.c
    stream 'sample cycles 2 f@a.c@1' 'sample cycles 1 f@a.c@7' 'sample cycles 1 g@fifo.c@1' >samples.ubt
    ubt-report -f source f samples.ubt | tail -n 2 | cut -c 35- | gives '     1          x = "\x1b[2J\xff";' '     7'
    ubt-report -f source g samples.ubt 2>&1 >/dev/null | has_line 'fifo.c: cannot read the source'
    stream 'sample cycles 1 f' | ubt-report -f source f 2>&1 >/dev/null | has_line 'add --lines'
}

@test "samples are shown before the scheduler's events, whichever come first" {
    stream 'sample sched:sched_switch 1 schedule' 'sample context-switches 1 schedule' \
        'sample cycles 5 work' >both.ubt
    ubt-report both.ubt 2>&1 | sed -n 1p | gives '5 cycles in 1 sample of cycles'
    rows --event sched_switch both.ubt | has_line '^schedule '
}

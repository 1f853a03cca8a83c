#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets stderr
load ../lib/common

# values KEY...: their values in the --tsv of standard input, on one line.
values() {
    { ubt-check -q --tsv || [ $? = 1 ]; } | awk -F '\t' -v keys="$*" '{ value[$1] = $2 } END {
        count = split(keys, key, " ")
        for (i = 1; i <= count; i++) printf "%s%s", value[key[i]], i < count ? " " : "\n" }'
}

# finding SEVERITY COUNT KEY: a stream with a call and that finding. The key has seven letters.
finding() {
    stream '0 +a 5 -a' >plain.ubt
    head -c 12 plain.ubt
    printf '\3\31\0\0%b%b\7%s\4odds\4here\4mind' "\\0$1" "\\0$2" "$3"
    tail -c +13 plain.ubt
}

@test "a sound capture gets a short report" {
    capture '0 -z +a 5 +b 9 -b 10 +b 12 -b 20 -a 30 +do_trace 31 +b -b'
    named | ubt-check | gives \
        'source   U-Boot trace' \
        'layout   uboot; 32-byte header (2023.04 and later), little-endian; text base' \
        '         0x1000; clock: microseconds, 30 bits' \
        'span     31.00 us, in 1 thread on 1 CPU' \
        'traced   21.00 us inside calls' \
        'calls    5, to 3 functions, at most 2 deep' \
        'normal   exits without an entry: 1; their entries came before the trace began,' \
        '         or were lost, so stacks lack them as parents' \
        'normal   calls still open at the end: 1; they count up to the last timestamp' \
        'verdict  sound'
}

@test "--tsv has every key, also where nothing was found" {
    stream '0 +a 1500ns +b 2500ns -b -a' | ubt-check --tsv | tr '\t' = | gives \
        status=0 damaged=0 empty=0 limits_exceeded=0 symbolized=1 filtered=0 parts=1 threads=1 \
        cpus=1 span_ns=2500 self_ns=2500 self_us=3 entries=2 unnamed_entries=0 functions=2 \
        max_depth=2 listed_calls=0 listed_functions=0 hidden_calls=0 events=0 samples=0 \
        unnamed_samples=0 lost_exits=0 orphan_exits=0 open_at_end=0 clock_steps=0 zero_records=0 \
        lower_bound=0 lower_bound_calls=0 limits_unknown=0
}

@test "damage is status 1, with the report still written; --strict makes it 2" {
    capture '100 +a 105 +b 2 -b 4 -a'
    named -q trace.bin >in.ubt
    run -1 ubt-check in.ubt -o report
    same "$output" ''
    contains "$(cat report)" 'damage   times the clock stepped back: 1 (first at offset 56'
    contains "$(tail -n 1 report)" 'verdict  damaged'
    values status damaged clock_steps <in.ubt | gives '1 1 1'
    refuses '--strict refuses' ubt-check --strict in.ubt
}

@test "an empty trace does not pass, alone or among others" {
    run -1 ubt-check -q /dev/null
    same "$output" 'verdict  empty: there are no calls and no events'
    values status empty damaged </dev/null | gives '1 1 0'
    capture '0 +a 5 -a'
    echo calls | mktrace >none.bin
    named -q trace.bin none.bin >in.ubt
    run -1 ubt-check in.ubt
    contains "$output" 'damage   empty inputs: 1'
    values status empty finding:empty <in.ubt | gives '1 0 1'
}

@test "findings of any stage are printed by their severity, and cannot forge a key" {
    for row in '0 0 normal ' '1 0 warning' '2 1 damage ' '7 0 warning'; do
        finding "${row:0:1}" 3 strange >in.ubt
        run "-${row:2:1}" ubt-check in.ubt
        contains "$output" "${row:4}  odds: 3 (here); mind"
        values strange <in.ubt | gives 3
    done
    finding 0 3 entries | values entries finding:entries | gives '1 3'
}

@test "unnamed functions are damage, and a stream never symbolized is not" {
    capture '0 +a +b -b +c -c raw=900000,0,40000000 raw=900000,0,1 5 -a'
    named 2>/dev/null | values status unnamed_entries unnamed_functions | gives '1 1 1'
    run -1 ubt-check <(named 2>/dev/null)
    contains "$output" 'unnamed  1 of the calls (25.0%)'
    run -0 --separate-stderr ubt-check <(ubt-read trace.bin)
    contains "$output" 'add ubt-symbolize'
    contains "$stderr" 'add ubt-symbolize'
}

@test "a function list shows the calls that the log lacks, unless it is filtered or apart" {
    capture 'list a*1 b*12 c*300 calls 0 +a 1 +b 2 -b +b 3 -b +d -d 9 -a'
    named >in.ubt
    values status listed_calls listed_functions hidden_calls <in.ubt | gives '0 313 3 310'
    ubt-check in.ubt | grep -A 4 '^hidden' | sed 2,3d | cut -c 1-50 | gives \
        'hidden   310 of the listed calls (99.0%) are not i' '           300  c' '            10  b'
    cat in.ubt in.ubt | values hidden_calls | gives 620
    ubt-filter -D 1 in.ubt | values filtered hidden_calls | gives '1 0'
    stream 'count a 9 part 0 +a 5 -a' | values status listed_calls hidden_calls | gives '0 9 0'
}

@test "events are counted by type, with their threads and CPUs" {
    stream '1 sample cycles 9 a;b 2 sample cycles 9 - thread 2 2 other cpu 3' \
        '3 event sched:x - - part 0 sample cycles 1 a 4 counter load 1' >in.ubt
    values status events samples unnamed_samples threads cpus events:cycles events:sched:x \
        events:load span_ns <in.ubt | gives '0 5 3 1 2 2 3 1 1 6000'
    contains "$(ubt-check in.ubt)" $'events   5, with 3 samples among them\n           3  cycles'
    contains "$(ubt-check in.ubt)" '1 of the samples (33.3%)'
}

@test "many parts are collapsed" {
    for number in 1 2 3 4 5 6; do
        stream "fact source f$number fact format $((number < 3)) 0 +a 5 -a"
    done | ubt-check | sed -n 1,8p | gives 'source   part 1: f1' 'source   part 2: f2' \
        'layout   1' 'source   part 3: f3' 'source   part 4: f4' 'layout   0' \
        'source   2 more parts' 'span     30.00 us, in 1 thread on 1 CPU'
}

@test "names are escaped and wrapped, and there is no colour in a pipe" {
    long=$(printf 'x%.0s' {1..150})
    stream "fact source %1b[2J$long 0 +a 5 -a event e%09%0a - -" >in.ubt
    ubt-check in.ubt >report
    awk 'length > 80 || /\033/' report | gives
    sed -n 1,3p report | cut -c 10- | tr -d '\n' | gives "\\x1b[2J$long"
    contains "$(ubt-check --tsv in.ubt)" $'events:e\\t\\n\t1'
}

@test "--max limits the traced time, and exactly at the limit passes" {
    stream '0 +a 300 -a 1000 +b 1500 -b' >in.ubt
    run -0 ubt-check --max 800us in.ubt
    contains "$output" 'within   traced time: 800.0 us, within the limit of 800.0 us'
    run -1 ubt-check --max 1s --max 799999ns in.ubt
    contains "$output" 'over     traced time: 800.0 us, 1 ns over the limit'
    same "${lines[-1]}" 'verdict  sound; over the limit'
}

@test "--max RE= limits each function by itself, counting recursion once" {
    stream '0 +main +f1 10 +g +f1 30 -f1 -g -f1 +f2 70 -f2 +f1 75 -f1 +op=x 76 -op=x -main' >in.ubt
    ubt-check --max f1=35us --max '^f=40us' --max op=x=1us in.ubt
    run -1 ubt-check --max 'f1|f2|g=34us' in.ubt
    grep '^over' <<<"$output" | gives \
        'over     f2: 40.00 us, 6.000 us over the limit of 34.00 us' \
        'over     f1: 35.00 us, 1.000 us over the limit of 34.00 us'
}

@test "what is over a limit is on standard error when the report is not" {
    stream '0 +a 5 -a' >in.ubt
    for option in --tsv --output=report; do
        run -1 --separate-stderr ubt-check --max a=4us "$option" in.ubt
        contains "$stderr" 'a: 5.000 us, 1.000 us over the limit of 4.000 us'
    done
    run -1 ubt-check --max a=4us in.ubt
    grep -c '1.000 us over' <<<"$output" | gives 1
}

@test "samples of a clock can be limited, and a thread's name is not a function" {
    stream 'sample cycles 99999 a sample cpu-clock 3000 a;b;a sample cpu-clock 1000 c' >in.ubt
    ubt-check --max 4us --max a=3us in.ubt
    run -1 ubt-check --max '^b=2us' in.ubt
    refuses 'matches no timed function' ubt-check --max main=1s in.ubt
}

@test "--tsv leaves out the times of a trace that has none" {
    echo 'main;a 5' | ubt-read | ubt-check --tsv | grep -E '^(span_|self_|samples)' | gives $'samples\t1'
}

@test "a limit that measures nothing, or is mistyped, is an error" {
    stream '0 +a 5 -a' >in.ubt
    refuses 'an empty trace' ubt-check -q --max 1s /dev/null
    refuses '--max b=1s matches no timed function' ubt-check --max a=1s --max b=1s in.ubt
    for timeless in 'count a 5' 'sample cycles 9 a' '7 +a -a'; do
        refuses 'has no times' ubt-check --max 1s <(stream "$timeless")
    done
    for value in 800 a= =1s a=fast; do
        refuses 'expected a duration' ubt-check --max "$value" in.ubt
    done
    refuses 'not a POSIX extended' ubt-check --max '(=1s' in.ubt
}

@test "a function's total is the time during which it is on the stack, on random calls" {
    for seed in 1 2 3 4 5; do
        stream "$(random_calls "$seed" 400 damaged)" >in.ubt
        time=$(ubt-fold --unit ns in.ubt | grep -E '(^|;)f1[; ]' | total)
        run -0 ubt-check --allow-unknown --max "^f1\$=${time}ns" in.ubt
        run -1 ubt-check --max "^f1\$=$((time - 1))ns" in.ubt
        expected="$(ubt-dump in.ubt | grep -c enter) $(ubt-fold --unit ns in.ubt | total)"
        values entries self_ns <in.ubt | gives "$expected"
    done
}

@test "every real capture gives its facts and its status" {
    need_corpus
    cd "$CORPUS/uboot"
    read -r _ keys <FACTS.tsv
    while read -r name facts; do
        case $name in
        riscv64 | ppc-be | arm64-early-skewed | arm-stock-recursion) answer=1 ;;
        *) answer=0 ;;
        esac
        ubt-read -q "$name/trace.bin" | ubt-symbolize -q -m "$name/System.map" |
            values status "${keys//$'\t'/ }" | gives "$answer ${facts//$'\t'/ }"
    done < <(tail -n +2 FACTS.tsv)
}

@test "a real function list has the calls that U-Boot's own statistics count" {
    need_corpus
    cd "$CORPUS/uboot/arm64"
    named funclist+calls.bin | values listed_calls |
        gives "$(awk '$2 == "function" && $3 == "calls" { print $1 }' stats.txt | tr -d ,)"
}

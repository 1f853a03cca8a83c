#!/usr/bin/env bats
# ubt-check --max and ubt-diff --budget pass only what they know.
# shellcheck disable=SC2154 # bats sets stderr
load ../lib/common

START='0 +init 10 +probe 20 +wait 30 -wait 40 -probe 50 -init 60 +loop 70 +run 80 -run 90 +run'

# Writes deep.ubt, whose log stops at the depth limit, and whole.ubt, which was stopped on purpose.
boots() {
    capture "${START% +run} +do_trace"
    named >whole.ubt
    capture "$START 100 +script"
    named >deep.ubt
}

# at_limit [UBT-READ ARGUMENT...]: how many calls are open if the log stops at the depth limit, or 0.
at_limit() {
    named "$@" >limit.ubt
    if ubt-check limit.ubt | tr -s ' \n' ' ' | has_line 'stops inside a call at the depth limit'; then
        ubt-check --tsv limit.ubt | awk '$1 == "lower_bound_calls" { print $2 }'
    else
        echo 0
    fi
}

# unknown PART COMMAND...: a gate answers 2, with one line that has PART. --allow-unknown makes
# that a warning, which --strict still refuses.
unknown() {
    refuses "$1" "${@:2}" -q -o result
    run -0 --separate-stderr "${@:2}" --allow-unknown -o result
    contains "$stderr" "$1"
    refuses "$1" "${@:2}" --allow-unknown --strict
}

# boot TIME [WORD...]: a part whose main call lasts TIME, with those words before its end, while a
# unit runs beside it for twice as long.
boot() {
    stream "0 ++boot +kernel 1 -kernel $1 ${*:2} -boot thread 2 2 unit 0 +unit $(($1 * 2)) -unit"
}

# certain COMMAND...: a gate passes in silence, also with --strict.
certain() {
    "$@" --strict -o result 2>&1 | gives
}

@test "a log that stops at the depth limit is sound, and its time is a lower bound" {
    boots
    run -0 --separate-stderr ubt-check --strict deep.ubt
    same "$stderr" ''
    contains "$output" 'traced   at least 90.00 us'
    contains "$output" 'open     the traced time and 3 open calls are lower bounds'
    contains "$output" 'verdict  sound'
    ubt-check --tsv --allow-unknown --max 1s --max init=1s deep.ubt 2>/dev/null | tail -n 3 | tr '\t' = |
        gives lower_bound=1 lower_bound_calls=3 limits_unknown=1
}

@test "--max is unknown only where it covers an open call and is not exceeded" {
    boots
    unknown 'traced time: at least 90.00 us' ubt-check --max 1s deep.ubt
    contains "$(cat result)" 'verdict  unknown; not known to be within the limits'
    unknown 'run: at least 20.00 us' ubt-check --max 'init|run=1s' deep.ubt
    certain ubt-check --max 'init|probe=1s' deep.ubt
    certain ubt-check --max 1s --max loop=1s whole.ubt
    run -1 ubt-check --strict --max 89us deep.ubt
    run -1 ubt-check --strict --max 1s --max init=1us deep.ubt
}

@test "--budget is unknown if either total is a lower bound, unless it is exceeded" {
    boots
    unknown 'deep.ubt: the budget is applied to a lower bound' ubt-diff --budget 1s whole.ubt deep.ubt
    unknown 'deep.ubt: the budget is applied to a lower bound' ubt-diff --budget 1% deep.ubt whole.ubt
    certain ubt-diff --budget 0 whole.ubt whole.ubt
    certain ubt-diff deep.ubt deep.ubt
    run -1 ubt-diff --strict --budget 9us whole.ubt deep.ubt
    stream '0 +a 500 -a' >slow.ubt
    run -1 ubt-diff --strict --budget 9us deep.ubt slow.ubt
    contains "$output" 'the growth may be less'
}

@test "the depth is U-Boot's own, across orphans, a longjmp and the end of early tracing" {
    capture '1 +a +b -b -a -x -y +c +d +e +f' && at_limit | gives 4
    capture '1 +a +b -b -a -x -y +c +d +e' && at_limit | gives 0
    capture '1 +a +b +c +d -d -c -b +b +jump -a +e' && at_limit | gives 0
    capture '1 +a +b +c +d -d -c -b +b +jump -a +e +f' && at_limit | gives 2
    early='1 +f +a +b +c +d -d -c -b -a -f shift=40000000 +r +reloc shift=0 -reloc +a +b -b'
    capture "$early +b" && at_limit | gives 3
    capture "$early -a +a" && at_limit | gives 0
    capture 'header=16 mark 1 +f +a +b +c -c -b -a -f mark +r +a -a +a' && at_limit | gives 2
}

@test "property: a log stops at the limit if its last record is an entry and none was deeper" {
    for seed in $(seq 25); do
        random_calls "$seed" 3000 | awk -v limit=$((seed % 3 + 2)) '
            $2 ~ /^\+/ ? ++depth <= limit : depth-- <= limit' | sed -n "1,$((seed * 7))p" >log
        capture "$(cat log)"
        at_limit -q trace.bin | gives "$(awk '{ entry = $2 ~ /^\+/; depth += entry ? 1 : -1 }
            depth > deepest { deepest = depth }
            END { print entry && depth == deepest ? depth : 0 }' log)"
    done
}

@test "an old release's calls at the limit are lower bounds wherever they are" {
    capture 'header=16 mark 0 +a 1 +b 2 +c 3 +d 6 -b 7 +b'
    named >in.ubt
    unknown 'c: at least 0 ns' ubt-check --max '^c=1us' in.ubt
    capture 'header=16 mark 0 +a 1 +b 2 +c 3 +d 6 -b 7 +do_trace'
    named >in.ubt
    certain ubt-check --max 1s --max '^b=1s' in.ubt
    capture 'header=16 mark 0 +a 1 +b 2 +c 3 +d 6 -b 7 +b 8 +c'
    at_limit | gives 2
}

@test "a function with calls that only the function list counts is a lower bound" {
    capture 'list a*1 wait*9 deep*4 calls 0 +a 1 +wait 2 -wait 9 +do_trace'
    named >in.ubt
    unknown 'wait: at least 1.000 us' ubt-check --max wait=1s in.ubt
    certain ubt-check --max 1s --max '^(a|deep)$=1s' in.ubt
}

@test "a filter keeps a bound with the open calls, and ends it with them" {
    boots
    for options in '--overhead 1us' '--from loop' '-r 5us..' '-r ..1s' '--pid 1' '--tid 1' '--cpu 0' \
        '--comm boot' '-F run' '-N script' '-C run' '-H loop' '-H script' '-D 1' '-t 15us'; do
        # shellcheck disable=SC2086 # several words
        ubt-filter $options deep.ubt >in.ubt
        unknown 'lower bound' ubt-check --max 1s in.ubt
        unknown 'lower bound' ubt-diff --budget 0 in.ubt in.ubt
    done
    for options in '--until loop' '--until script' '-r ..95us' '-F init' '-N loop' '-C probe'; do
        # shellcheck disable=SC2086 # several words
        ubt-filter $options deep.ubt >in.ubt
        certain ubt-check --max 1s in.ubt
        certain ubt-diff --budget 0 in.ubt in.ubt
    done
}

@test "an open call that a filter drops for its time is still a lower bound" {
    boots
    ubt-filter -t 15us deep.ubt | ubt-filter -D 9 >in.ubt
    unknown 'script: at least 0 ns' ubt-check --max 'init|script=1s' in.ubt
    for options in '-t 45us' '-r ..55us -r 1ms..'; do
        # shellcheck disable=SC2086 # several words
        ubt-filter $options deep.ubt >in.ubt
        ubt-fold in.ubt | { grep loop || true; } | gives
        unknown 'lower bound' ubt-check --max 1s in.ubt
        unknown 'lower bound' ubt-diff --budget 0 in.ubt in.ubt
        certain ubt-check --max init=1s in.ubt
    done
    ubt-filter -t 45us whole.ubt >in.ubt
    certain ubt-check --max 1s in.ubt
}

@test "each part has its own end, and one bound makes the sum a bound" {
    boots
    unknown 'lower bound' ubt-check --max loop=1s deep.ubt whole.ubt
    unknown 'lower bound' ubt-check --max 1s whole.ubt deep.ubt
    ubt-filter -F init deep.ubt >closed.ubt
    certain ubt-check --max 1s closed.ubt whole.ubt
    stream '0 +other 5 -other' >other.ubt
    certain ubt-check --max other=1s deep.ubt other.ubt
}

@test "a budget over unlike numbers of parts is unknown" {
    stream '0 +a 100 -a' >one.ubt
    cat one.ubt one.ubt >two.ubt
    cat one.ubt two.ubt >three.ubt
    unknown 'unlike numbers of parts, 3 old and 2 new' ubt-diff --budget 10ms three.ubt two.ubt
    refuses 'unlike numbers of parts' ubt-diff --budget 1us two.ubt three.ubt
    run -1 ubt-diff --allow-unknown --budget 1us two.ubt three.ubt
    contains "$output" 'unlike numbers of parts'
    refuses 'unlike numbers of parts' ubt-diff --strict --budget 1us two.ubt three.ubt
    stream 'count a 1' >>two.ubt
    unknown '3 old and 2 new' ubt-diff --budget 10ms three.ubt two.ubt
    certain ubt-diff --budget 0 three.ubt three.ubt
    certain ubt-diff three.ubt one.ubt
}

@test "a budget says when it counts events, and when the clock stood still" {
    stream '0 event tick - - 5 event tick - -' >events.ubt
    run -0 --separate-stderr ubt-diff --strict --budget 5% events.ubt events.ubt
    contains "$stderr" 'the budget counts events (tick), not time'
    stream '0 +a 100 -a' >old.ubt
    stream '0 +a -a' >new.ubt
    unknown 'no call took any time' ubt-diff --budget 1% old.ubt new.ubt
    unknown 'no call took any time' ubt-diff --budget 1s new.ubt old.ubt
    cat old.ubt old.ubt old.ubt new.ubt >runs.ubt
    unknown 'in some run no call' ubt-diff --runs --budget 1s runs.ubt runs.ubt
    unknown 'in some run no call' ubt-check --runs --max 1s runs.ubt
}

@test "samples that the kernel throttled keep no limit and no budget for certain" {
    for throttle in round throttle; do
        printf '%s\n' 'event name=cpu-clock type=1 config=0' 'sample ip=0x10 period=1000000' $throttle |
            mkperf | ubt-read -q | ubt-symbolize -q >"$throttle.ubt"
    done
    certain ubt-check --max 2ms --max unknown=2ms round.ubt
    certain ubt-diff --budget 1% --budget unknown=1% round.ubt round.ubt
    for pattern in '' unknown=; do
        unknown 'the kernel throttled sampling' ubt-check --max "${pattern}2ms" throttle.ubt
        unknown 'the kernel throttled sampling' ubt-diff --budget "${pattern}1%" round.ubt throttle.ubt
    done
    run -1 ubt-check --strict --max 500us throttle.ubt
}

@test "a real boot that became 2 s slower below the depth limit passes no gate" {
    need_corpus
    need xz
    boot=$CORPUS/boot/uboot-deep-tail
    for name in base sleep; do
        ubt-read "$boot/$name.bin.xz" | ubt-symbolize -m "$boot/System.map" -o "$name.ubt"
    done
    unknown 'lower bound' ubt-check --max 800ms sleep.ubt
    unknown 'lower bound' ubt-diff --budget 50ms base.ubt sleep.ubt
    certain ubt-check --max '^initr_=800ms' sleep.ubt
}

@test "a real log is a lower bound unless it has the call of trace pause" {
    need_corpus
    for name in arm-thumb arm64 arm64-early ppc-be riscv64 v2022.10-arm64; do
        { ubt-read -q "$CORPUS/uboot/$name/trace.bin" | ubt-check -q --tsv || true; } | grep -x 'lower_bound.1'
    done
    for name in arm-thumb-gap arm-thumb-md sandbox; do
        { ubt-read -q "$CORPUS/uboot/$name/trace.bin" | ubt-symbolize -q -m "$CORPUS/uboot/$name/System.map" |
            ubt-check -q --tsv || true; } | grep -x 'lower_bound.0'
    done
}

@test "a log that may have filled up is unknown, and one that was stopped on purpose passes" {
    capture "$START"
    named >filled.ubt
    unknown 'sooner with ubt-filter --until' ubt-check --max 1s filled.ubt
    run -2 --separate-stderr ubt-check --tsv --max 1s filled.ubt
    has_line -x 'status.2' <<<"$output"
    boots
    unknown 'may have filled up' ubt-diff --budget 1s whole.ubt filled.ubt
    certain ubt-check --max 1s whole.ubt
}

@test "a call that never returned passes no gate, also after two filters have dropped it" {
    stream '0 +read 1ms -read 2ms +read' >in.ubt
    unknown 'record until it returns' ubt-check --max '^read$=10ms' in.ubt
    stream '0 +read 1ms -read 2ms +rest 9ms -rest' >old.ubt
    stream '0 +read 1ms -read 2ms +rest 9ms -rest +read' | ubt-filter -t 2ms | ubt-filter -H other >new.ubt
    unknown 'read: at least 0 ns' ubt-check --max '^read$=10ms' new.ubt
    unknown 'read: the budget is applied to a lower bound' ubt-diff --budget 're=1s' old.ubt new.ubt
}

@test "a function that a cut trace lacks is unknown, though the pattern matches others" {
    stream '0 +main +step_a 5 -step_a +step_b 9 -step_b -main' >old.ubt
    stream '0 +main +step_a 5 -step_a' >cut.ubt
    stream '0 +main +step_a 5 -step_a -main' >gone.ubt
    unknown 'lacks step_b' ubt-diff --budget step=1ms old.ubt cut.ubt
    certain ubt-diff --budget step=1ms old.ubt gone.ubt
    cat old.ubt old.ubt cut.ubt cut.ubt cut.ubt >runs.ubt
    unknown 'some runs lack it' ubt-check --runs --max step_b=1us runs.ubt
    cat old.ubt old.ubt old.ubt old.ubt >base.ubt
    unknown 'lacks step_b' ubt-diff --runs --budget step_b=1us base.ubt runs.ubt
}

@test "a call that failed meets no limit on it, and a main call that failed meets none" {
    stream '0 +app 5 -app +other 6 -other' >good.ubt
    stream '0 +app 1 failed -app +other 2 -other' >bad.ubt
    run -1 ubt-check --allow-unknown --max 'app|other=1s' bad.ubt
    contains "$output" 'failed   app: 1.000 us, but it failed'
    run -1 ubt-diff --allow-unknown --budget app=1s good.ubt bad.ubt
    contains "$output" 'app failed'
    certain ubt-check --max 1s --max other=1s bad.ubt
    certain ubt-diff --budget app=1s bad.ubt good.ubt
    boot 10 >good.ubt
    boot 5 failed >panic.ubt
    run -1 ubt-check panic.ubt
    contains "$output" 'verdict  failed'
    run -1 ubt-check --max kernel=1s panic.ubt
    run -1 ubt-diff --budget kernel=1s good.ubt panic.ubt
    run -0 ubt-diff good.ubt panic.ubt
}

@test "a damaged new trace fails a budget, and a damaged old one leaves it unknown" {
    capture '0 +a 1 +b 5 -a +do_trace'
    named -q trace.bin >whole.ubt
    head -c -5 trace.bin >cut.bin
    named -q cut.bin >cut.ubt
    run -1 ubt-diff --budget '^b$=1s' whole.ubt cut.ubt
    contains "$output" 'a damaged trace'
    refuses 'a damaged trace' ubt-diff --budget '^b$=1s' cut.ubt whole.ubt
}

@test "a boot's total is its main call, and what ran beside it is shown as such" {
    boot 50 >old.ubt
    boot 40 >new.ubt
    certain ubt-check --max 50us old.ubt
    contains "$(cat result)" 'beside   100.0 us more'
    ubt-diff old.ubt new.ubt >table
    head -n 2 table | gives 'traced time: old 50.00 us, new 40.00 us, change -10.00 us (-20.0%)' \
        'beside that, on other threads: old 100.0 us, new 80.00 us'
    has_line 'beside  *unit$' table
    certain ubt-diff --budget 10us new.ubt old.ubt
    run -1 --separate-stderr ubt-diff --budget 9us new.ubt old.ubt
    [[ $stderr != *unit* ]]
    { boot 10 && boot 90 && boot 20; } >runs.ubt
    ubt-diff -q --runs runs.ubt old.ubt | sed -n '1p;3p' |
        gives 'traced time: old 20.00 us, new 50.00 us, change +30.00 us (+150.0%)' \
            'beside that, on other threads: old 40.00 us, new 100.0 us'
}

@test "ubt-check --runs judges the median run" {
    for time in 14 13 900 15 12; do boot $time; done >runs.ubt
    certain ubt-check --runs --max 14us --max unit=28us runs.ubt
    contains "$(cat result)" 'runs     5, with a median of 14.00 us, from 12.00 us to 900.0 us'
    run -1 ubt-check --runs --max 13us runs.ubt
    run -1 ubt-check --runs --max unit=27us runs.ubt
    run -1 ubt-check --max 14us runs.ubt
    ubt-check --runs --tsv runs.ubt | tail -n 2 | tr '\t' = | gives runs=5 median_ns=14000
    boot 1 bound handoff >>runs.ubt
    unknown 'hand-off' ubt-check --runs --max 1s runs.ubt
    certain ubt-check --runs --max kernel=1s runs.ubt
}

@test "a diff marks each lower bound" {
    boot 50 >old.ubt
    boot 60 bound handoff >new.ubt
    ubt-diff old.ubt new.ubt | tr -s ' ' >table
    has_line -x 'traced time: old 50.00 us, new at least 60.00 us, change at least +10.00 us (+20.0%)' table
    has_line '49.00 us >=59.00 us >=+10.00 us >=+10.00 us boot$' table
    ubt-diff new.ubt old.ubt | has_line 'change at most -10.00 us'
    ubt-diff --tsv old.ubt new.ubt | cut -f 1,12- | tr '\t' = | gives function=lower_bound unit=0 boot=1 kernel=0
    ubt-diff -f paths --json old.ubt new.ubt | has_line '"boot".*"lower_bound": *1'
}

@test "the number of samples behind folded stacks is not compared" {
    ubt-diff --tsv <(echo 'a;b 6' | ubt-read) <(printf 'a;b 3\na;b 3\n' | ubt-read) | sed -n 2p | cut -f 2,9-11 |
        gives $'unchanged\t-\t-\t-'
}

@test "real boots: the elapsed time is limited, and an unknown hand-off passes no gate" {
    need_corpus
    ubt-read -q "$CORPUS/boot/x86-systemd/journal-short-monotonic.txt" >in.ubt
    certain ubt-check --max 25s in.ubt
    contains "$(cat result)" 'traced time: 19.91 s, within'
    ubt-read -q "$CORPUS/boot/arm64-whole/console.log" >in.ubt
    unknown 'hand-off' ubt-check --max '^boot$=1000s' in.ubt
}

#!/usr/bin/env bats
# ubt-check --max and ubt-diff --budget say when they cannot know.
# shellcheck disable=SC2154 # bats sets stderr
load ../lib/common

START='0 +init 10 +probe 20 +wait 30 -wait 40 -probe 50 -init 60 +loop 70 +run 80 -run 90 +run'

# Writes deep.ubt, whose log stops at the depth limit, and whole.ubt, whose log stops above it.
boots() {
    capture "$START"
    named >whole.ubt
    capture "$START 100 +script"
    named >deep.ubt
}

# bound [UBT-READ ARGUMENT...]: whether the traced time is a lower bound, and of how many calls.
bound() {
    named "$@" | ubt-check --tsv | awk '$1 ~ /^lower_bound/ { print $2 }' | xargs
}

# unknown PART COMMAND...: a gate passes with a warning that has PART, and --strict refuses it.
unknown() {
    run -0 --separate-stderr "${@:2}" -o result
    contains "$stderr" "$1"
    refuses "$1" "${@:2}" --strict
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
    ubt-check --tsv --max 1s --max init=1s deep.ubt 2>/dev/null | tail -n 3 | tr '\t' = |
        gives lower_bound=1 lower_bound_calls=3 limits_unknown=1
}

@test "--max is unknown only where it covers an open call and is not exceeded" {
    boots
    unknown 'traced time: at least 90.00 us' ubt-check --max 1s deep.ubt
    contains "$(cat result)" 'verdict  sound; not known to be within the limits'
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
    capture '1 +a +b -b -a -x -y +c +d +e +f' && bound | gives '1 4'
    capture '1 +a +b -b -a -x -y +c +d +e' && bound | gives '0 0'
    capture '1 +a +b +c +d -d -c -b +b +jump -a +e' && bound | gives '0 0'
    capture '1 +a +b +c +d -d -c -b +b +jump -a +e +f' && bound | gives '1 2'
    early='1 +f +a +b +c +d -d -c -b -a -f shift=40000000 +r +reloc shift=0 -reloc +a +b -b'
    capture "$early +b" && bound | gives '1 3'
    capture "$early -a +a" && bound | gives '0 0'
    capture 'header=16 mark 1 +f +a +b +c -c -b -a -f mark +r +a -a +a' && bound | gives '1 2'
}

@test "property: a log stops at the limit if its last record is an entry and none was deeper" {
    for seed in $(seq 25); do
        random_calls "$seed" 3000 | awk -v limit=$((seed % 3 + 2)) '
            $2 ~ /^\+/ ? ++depth <= limit : depth-- <= limit' | sed -n "1,$((seed * 7))p" >log
        capture "$(cat log)"
        bound -q trace.bin | gives "$(awk '{ entry = $2 ~ /^\+/; depth += entry ? 1 : -1 }
            depth > deepest { deepest = depth }
            END { print entry && depth == deepest ? "1 " depth : "0 0" }' log)"
    done
}

@test "an old release's calls at the limit are lower bounds wherever they are" {
    capture 'header=16 mark 0 +a 1 +b 2 +c 3 +d 6 -b 7 +b'
    named >in.ubt
    unknown 'c: at least 0 ns' ubt-check --max '^c=1us' in.ubt
    certain ubt-check --max 1s --max '^b=1s' in.ubt
    capture 'header=16 mark 0 +a 1 +b 2 +c 3 +d 6 -b 7 +b 8 +c'
    bound | gives '1 2'
}

@test "a function with calls that only the function list counts is a lower bound" {
    capture 'list a*1 wait*9 deep*4 calls 0 +a 1 +wait 2 -wait 9 -a'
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
    stream '0 +other 5 +open' >other.ubt
    certain ubt-check --max other=1s deep.ubt other.ubt
}

@test "a stream that does not say how its log ends is judged by its calls" {
    stream 'fact format uboot' "$START 100 +script" >in.ubt
    unknown 'the log stops inside a call' ubt-check --max 1s in.ubt
    unknown 'the log stops inside a call' ubt-diff --budget 1s in.ubt in.ubt
    ubt-filter -H script in.ubt >hidden.ubt
    unknown 'the log may stop' ubt-check --max 1s hidden.ubt
    stream 'fact format uboot' "$START" >in.ubt
    certain ubt-check --max 1s in.ubt
}

@test "a budget over unlike numbers of parts is unknown" {
    stream '0 +a 100 -a' >one.ubt
    cat one.ubt one.ubt >two.ubt
    cat one.ubt two.ubt >three.ubt
    unknown 'unlike numbers of parts, 3 old and 2 new' ubt-diff --budget 10ms three.ubt two.ubt
    run -1 ubt-diff --budget 1us two.ubt three.ubt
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

@test "a real boot that became 2 s slower below the depth limit passes no strict gate" {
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

@test "a real log stops at the limit unless it has the call of trace pause, or broke off" {
    need_corpus
    for name in arm-thumb arm64 arm64-early riscv64 v2022.10-arm64; do
        { ubt-read -q "$CORPUS/uboot/$name/trace.bin" | ubt-check -q --tsv || true; } | grep -x 'lower_bound.1'
    done
    for name in arm-thumb-gap arm-thumb-md ppc-be sandbox; do
        { ubt-read -q "$CORPUS/uboot/$name/trace.bin" | ubt-check -q --tsv || true; } | grep -x 'lower_bound.0'
    done
}

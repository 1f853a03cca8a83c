#!/usr/bin/env bats
# A lower bound is marked by its source, kept by every filter, and shown by every sink.
load ../lib/common

# marks [FILE]: "NAME CAUSE" for each call that is a lower bound.
marks() {
    ubt-dump -q "$@" | sed -nE 's/^([^\t]*\t){6}([^\t]*).*\tlower_bound=([a-z_]*).*/\2 \3/p'
}

# total_is_bound [FILE]: 1 or 0.
total_is_bound() {
    { ubt-check -q --tsv "$@" || true; } | awk '$1 == "lower_bound" { print $2 }'
}

# pick WORD...: sets `picked` to one of them. A subshell would seed RANDOM anew.
pick() {
    local words=("$@")
    picked=${words[RANDOM % $#]}
}

# through OPTIONS...: standard input through an ubt-filter for each.
through() {
    if (($# == 0)); then
        cat
    else
        # shellcheck disable=SC2086 # several words
        ubt-filter -q $1 | through "${@:2}"
    fi
}

# Writes SOURCE.ubt for each source of a lower bound. In all, `outer` or `boot` is one.
sources() {
    local done='0 +outer 10 +inner 5000 -inner'
    capture "$done 5010 +step 5020 +deep" && named -q trace.bin >depth-limit.ubt
    capture "$done 5010 +step +deep -deep 5020 -step" && named -q trace.bin >log-full.ubt
    capture "$done 5010 -outer" && named -q trace.bin >log-full-between-calls.ubt
    stream "$done 6000 +step" >open.ubt
    stream "$done 5010 +step bound unstamped -step 6000 -outer" >callee.ubt
    printf '%s\n' 'Timer summary in microseconds (3 records):' '       Mark    Elapsed  Stage' \
        '          0          0  reset' '    100,000    100,000  board_init_r' \
        '    700,000    600,000  start_kernel' '' 'Starting kernel ...' >uboot.log
    printf '%s\n' '[    0.000000] Linux version 6.1.0' '[    1.000000] calling  inner+0x0/0x10 @ 1' \
        '[    1.500000] initcall inner+0x0/0x10 returned 0 after 500000 usecs' >kernel.log
    ubt-read -q kernel.log >log-cut.ubt
    echo '[    2.000000] Run /init as init process' | cat uboot.log kernel.log - | ubt-read -q >handoff.ubt
    printf ' app-7 [000] ..... %s\n' '1.000000: sys_enter: NR 0 (0, 0, 0, 0, 0, 0)' \
        '1.002000: sys_exit: NR 0 = 1' '1.003000: sys_enter: NR 0 (0, 0, 0, 0, 0, 0)' \
        '2.000000: tick: n=1' | ubt-read -q | ubt-pair -q >paired.ubt
    ubt-read -q "$ROOT/tests/stored/v1.1/lower-bound.ubt" >older.ubt
}

@test "the source marks the call and its callers, with the cause" {
    sources
    marks depth-limit.ubt | gives 'deep depth_limit' 'step depth_limit' 'outer depth_limit'
    marks log-full.ubt | gives 'outer log_full'
    marks callee.ubt | gives 'step unstamped' 'outer unstamped'
    marks log-full-between-calls.ubt | gives
    total_is_bound log-full-between-calls.ubt | gives 1
    marks handoff.ubt | grep handoff | gives 'handoff handoff' 'boot handoff'
}

@test "a callee whose time its caller holds leaves the caller exact" {
    stream '0 +outer 1 +inner bound no_exit -inner 9 -outer' >in.ubt
    marks in.ubt | gives 'inner no_exit'
    total_is_bound in.ubt | gives 0
    ubt-filter -F inner in.ubt | total_is_bound | gives 1
    ubt-filter -t 1us in.ubt | ubt-filter -q -F inner | total_is_bound | gives 1
}

@test "a log that ends in do_trace is exact once it has names, whatever is filtered before" {
    capture '0 +loop 10 +work 5000 -work 5010 +cmd 5020 +do_trace'
    ubt-read trace.bin | total_is_bound | gives 1
    named | total_is_bound | gives 0
    ubt-read trace.bin | ubt-filter -D 1 | ubt-symbolize -m System.map | total_is_bound | gives 0
    ubt-read trace.bin | ubt-filter -t 1s | ubt-symbolize -q -m System.map | total_is_bound | gives 0
    named | ubt-filter -H do_trace | ubt-filter -t 1ms | total_is_bound | gives 0
}

@test "a window has a lower bound only if the unknown time is in it" {
    stream '0 ++boot +first 10 -first +hole bound handoff -hole +second 30 -second +third 60 -third -boot' >in.ubt
    for options in '--from second' '-r ..5us' '-r 15us..' '-F second'; do
        through "$options" <in.ubt | total_is_bound | gives 0
    done
    for options in '--until third' '-r ..20us' '-r 5us..20us' '--from hole'; do
        through "$options" <in.ubt | marks | gives 'hole handoff' 'boot handoff'
        through "$options" '-t 1us' '-H boot' <in.ubt | total_is_bound | gives 1
    done
    stream '0 +slow 100 bound unstamped -slow' | ubt-filter -r ..50us | total_is_bound | gives 1
}

@test "the callees of a main call that is hidden are still the elapsed time" {
    stream '0 ++boot +a 10 -a +b 30 -b -boot thread 2 2 side 0 +unit 25 -unit' >in.ubt
    for options in '-H boot' '-H boot -t 1us'; do
        through "$options" '-D 9' <in.ubt | ubt-check --tsv | grep self_ns | gives $'self_ns\t30000'
    done
}

@test "every filter passes on outcomes and contexts" {
    stream '0 ++a 1 +b context hard event e - - 2 failed bound lost arg ret=-19 -b 9 -a' >in.ubt
    ubt-dump in.ubt | sort >expected
    for filter in read filter symbolize 'symbolize --inline' unwind pair 'merge /dev/null'; do
        # shellcheck disable=SC2086 # several words
        ubt-$filter -q in.ubt | ubt-dump | sort | diff expected -
    done
}

@test "failure and arguments pass through filters, and a failure outlasts a dropped call" {
    stream '0 +a 1 +b 2 failed arg ret=-19 arg why=no%20device -b 9 -a' >in.ubt
    for options in '' '-H a' '-F b' '-t 1us' '-r ..5us' '--overhead 1ns'; do
        through "$options" <in.ubt | ubt-dump | grep -o 'failed.*' | tr '\t' ' ' |
            gives 'failed=1 arg_ret=-19 arg_why=no device'
    done
    ubt-filter -t 5us in.ubt >short.ubt
    run -1 ubt-check --max '^b$=1s' short.ubt
}

SINKS=(report 'report -f tree' replay flame timeline chrome perfetto pprof fold ftrace)

# sinks_that_show FILE: those that tell of a lower bound, other than in a page's script.
sinks_that_show() {
    local sink
    for sink in "${SINKS[@]}"; do
        # shellcheck disable=SC2086 # several words
        ubt-$sink "$1" 2>messages >shown
        sed '/<script/,/<\/script>/d' messages shown | grep -caiE 'at least|lower.bound| unknown ' >/dev/null &&
            echo "$sink"
    done
    true
}

@test "no sink calls an exact time a lower bound" {
    stream '0 +outer 10 +inner 5000 -inner -outer' >in.ubt
    sinks_that_show in.ubt | gives
}

@test "property: each source's lower bound, behind any chain of filters and merges, shows in every sink" {
    sources
    stream 'thread 9 9 other 0 +beside 2000 -beside' >other.ubt
    RANDOM=22
    for source in depth-limit log-full log-full-between-calls open callee log-cut handoff paired older; do
        for round in 1 2 3; do
            chain=()
            for ((count = RANDOM % 4; count > 0; count--)); do
                pick '-t 1ms' '-t 15us' '-D 1' '-D 2' '-H ^(outer|boot)$' '-H step' '-H handoff' \
                    '-N deep' '-N ^handoff$' '-r 1ns..' '-r ..100s' '--overhead 1ns'
                chain+=("$picked")
            done
            echo "$source, round $round: ${chain[*]}"
            case $round in
            1) cp $source.ubt merged.ubt ;;
            2) ubt-merge -q $source.ubt other.ubt >merged.ubt ;;
            3) ubt-merge -q other.ubt $source.ubt >merged.ubt ;;
            esac
            through "${chain[@]}" <merged.ubt >in.ubt
            total_is_bound in.ubt | gives 1
            run -2 ubt-check --max 100s in.ubt
            run ! ubt-diff --budget 100s in.ubt in.ubt
            [ "$(ubt-dump -q in.ubt | grep -c 'enter')" -gt 0 ] || continue
            sinks_that_show in.ubt | gives "${SINKS[@]}"
        done
    done
}

# Random calls in which one call lasts 50 us longer than is seen. With `seen`, it is marked so.
stretched_calls() {
    random_calls "$1" 60 | awk -v seen="${2:-}" -v place=$(($1 % 9 + 2)) '
        $2 ~ /^-/ && ++exits == place { if (seen) $2 = "bound unstamped " $2; else added = 50 }
        { $1 += added; print }' | mkstream
}

# "NAME TOTAL" for each function, and for the whole, that is given as exact.
exact_totals() {
    { ubt-check -q --tsv "$1" || true; } |
        awk '$1 == "self_ns" { time = $2 } $1 == "lower_bound" && !$2 { print "all", time }'
    ubt-report -q --tsv "$1" | awk -F '\t' '
        NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i; next }
        !$column["lower_bound"] { print $column["function"], $column["total_ns"] }'
}

@test "property: what is given as exact behind any chain of filters is what really happened" {
    RANDOM=7
    compared=0
    for seed in $(seq 40); do
        chain=()
        for ((count = RANDOM % 3 + 1; count > 0; count--)); do
            pick -F -N -H -H -C --from --until
            chain+=("$picked f$((RANDOM % 6))\$")
            pick '' '' '' '-D 2' '-D 4' '-t 3us' '-t 20us'
            chain+=("$picked")
        done
        echo "seed $seed: ${chain[*]}"
        stretched_calls "$seed" seen | through "${chain[@]}" >seen.ubt
        stretched_calls "$seed" | through "${chain[@]}" >real.ubt
        exact_totals seen.ubt | sort >seen
        exact_totals real.ubt | sort | comm -13 - seen | gives
        compared=$((compared + $(wc -l <seen)))
    done
    [ "$compared" -gt 40 ]
}

@test "with the main call hidden, every sink takes the total's bound from the calls in its place" {
    hidden() {
        stream '0 ++boot 1 +kernel' "thread 1 2 async 2 +probe 4 $1 -probe" \
            "thread 1 1 main 8 $2 -kernel 9 -boot" | ubt-filter --hide '^boot$' -o hidden.ubt
    }
    hidden 'bound open' ''
    ubt-report hidden.ubt | has_line '^7.000 us in 1 call; beside that, at least'
    ubt-ftrace hidden.ubt -o trace.dat 2>&1 | grep -c 'total' >count || true
    gives 0 <count
    hidden '' 'bound open'
    ubt-report hidden.ubt | has_line '^at least 7.000 us in 1 call; beside that, 2'
    ubt-ftrace hidden.ubt -o trace.dat 2>&1 | has_line 'total'
}

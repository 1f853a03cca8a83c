#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets stderr
load ../lib/common

# runs OLD NEW: writes old.ubt and new.ubt.
runs() {
    stream "$1" >old.ubt
    stream "$2" >new.ubt
}

boots() {
    runs '0 +main 10 +probe 30 -probe +gone 35 -gone +same 40 -same 100 -main' \
        '0 +main 10 +probe 30 -probe +probe 70 -probe +same 75 -same +fresh 83 -fresh 130 -main'
}

# rows FIELDS OPTION...: those columns of the TSV, without its header.
rows() {
    ubt-diff --tsv "${@:2}" old.ubt new.ubt | tail -n +2 | cut -f "$1" | tr '\t' ' '
}

@test "people see both totals, and what changed, appeared and vanished, the largest first" {
    boots
    ubt-diff old.ubt new.ubt | gives \
        'traced time: old 100.0 us, new 130.0 us, change +30.00 us (+30.0%)' \
        '' \
        'old self  new self   self +/-  total +/-  calls +/-            function' \
        '20.00 us  60.00 us  +40.00 us  +40.00 us         +1            probe' \
        '70.00 us  57.00 us  -13.00 us  +30.00 us                       main' \
        '       -  8.000 us  +8.000 us  +8.000 us         +1  appeared  fresh' \
        '5.000 us         -  -5.000 us  -5.000 us         -1  vanished  gone'
    ubt-diff -n 1 -f paths old.ubt new.ubt | tail -n 2 | sed 's/.*  //' |
        gives 'probe < main' 'and 3 more; -n 0 shows all'
    ubt-diff old.ubt old.ubt | gives \
        'traced time: old 100.0 us, new 100.0 us, change 0 ns' 'nothing changed'
}

@test "scripts get every row, with the units in the keys" {
    boots
    ubt-diff --tsv old.ubt new.ubt | tr '\t' ' ' | gives \
        "function status$(printf ' %s' {old,new,change}_self_ns {old,new,change}_total_ns \
            {old,new,change}_calls) lower_bound" \
        'probe changed 20000 60000 40000 20000 60000 40000 1 2 1 0' \
        'main changed 70000 57000 -13000 100000 130000 30000 1 1 0 0' \
        'fresh appeared 0 8000 8000 0 8000 8000 0 1 1 0' \
        'gone vanished 5000 0 -5000 5000 0 -5000 1 0 -1 0' \
        'same unchanged 5000 5000 0 5000 5000 0 1 1 0 0'
    contains "$(ubt-diff --json -f paths old.ubt new.ubt)" \
        '{"path":"main;gone","status":"vanished","old_self_ns":5000,"new_self_ns":0,"change_self_ns":-5000,'
}

@test "--sort chooses the change that orders, and paths tell callers apart" {
    runs '0 +a +x 10 -x -a +b 11 -b' '0 +a 1 -a +b +x 4 -x +x 8 -x +x 11 -x 30 -b'
    rows 1,5 | gives 'b 18000' 'a 1000' 'x 0'
    rows 1,8 --sort total | gives 'b 28000' 'a -9000' 'x 0'
    rows 1,11 --sort calls -n 1 | gives 'x 2'
    rows 1,2,5 -f paths | gives 'b changed 18000' 'b;x appeared 10000' 'a;x vanished -10000' \
        'a changed 1000'
}

@test "compiler suffixes are set aside, and a function that calls its clone counts once" {
    for suffix in .lto_priv.0 .constprop.12 .isra.0 .part.3 .cold .cold.1 .localalias .llvm.987 .7 \
        .isra.0.part.1.cold '%20[clone%20.isra.0]%20[clone%20.cold]'; do
        runs '0 +f.part.9 5 -f.part.9' "0 +f 1 +f$suffix 4 -f$suffix 7 -f"
        rows 1,2,6,7 | gives 'f changed 5000 7000'
    done
}

@test "other dots stay: in modules, threads, and names that only look like suffixes" {
    runs 'thread 1 1 pool.1 sample s 1 [libc.so.6];k:f.isra.0;net.part;v.2x;.5' \
        'thread 1 1 pool.2 sample s 2 pool.2;a%3bb'
    ubt-diff --folded --kernel old.ubt new.ubt |
        gives 'pool.1;[libc.so.6];f_[k];net.part;v.2x;.5 1 0' 'pool.2;pool;a:b 0 2'
    rows 1 -f paths -n 1 | gives 'pool.2;pool;a:b'
    rows 1 | sort | gives .5 '[libc.so.6]' 'a;b' f net.part pool v.2x
}

@test "either operand may be a pipe" {
    boots
    ubt-diff old.ubt new.ubt >expected
    ubt-diff - <(cat new.ubt) <old.ubt | cmp - expected
    ubt-diff <(cat old.ubt) - <new.ubt | cmp - expected
    refuses 'cannot be both' ubt-diff - - <old.ubt
    refuses 'give two streams' ubt-diff old.ubt
    refuses 'give two streams' ubt-diff old.ubt new.ubt new.ubt
}

@test "over the budget is status 1, with the culprits and the output; exactly the budget passes" {
    boots
    for budget in 30us 30% 1s; do
        run -0 --separate-stderr ubt-diff --budget "$budget" old.ubt new.ubt
        same "$stderr" ''
    done
    run -0 ubt-diff --budget 0 new.ubt old.ubt
    run -1 ubt-diff --budget 29.9999% old.ubt new.ubt
    run -1 --separate-stderr ubt-diff --budget 29999ns old.ubt new.ubt -o table
    same "${stderr//ubt-diff: warning: /}" \
        'over the budget of 29999ns: the total grew by 30.00 us, most of all:' \
        '  +40.00 us in probe' '  +8.000 us in fresh, which appeared'
    ubt-diff old.ubt new.ubt | cmp - table
    for budget in 5 -1ms % 1x%; do
        refuses 'a duration or a percentage' ubt-diff --budget "$budget" old.ubt new.ubt
    done
}

@test "an empty side compares as nothing, but passes no budget" {
    runs 'sample cycles 7 a' 'count a 3'
    ubt-diff -q --tsv /dev/null old.ubt | cut -f 1-4 | tr '\t' ' ' |
        gives 'function status old_self_cycles new_self_cycles' 'a appeared 0 7'
    ubt-diff -q --folded --no-thread old.ubt /dev/null | gives 'a 7 0'
    ubt-diff -q --json /dev/null /dev/null | gives '[]'
    refuses '/dev/null: --budget cannot judge an empty' ubt-diff -q --budget 1% old.ubt /dev/null
    refuses '/dev/null: --budget cannot judge an empty' ubt-diff -q --budget 1% /dev/null old.ubt
    refuses 'a function list' ubt-diff --budget 1% new.ubt new.ubt
}

@test "unlike things are refused" {
    runs 'sample cycles 100 a' 'sample faults 1 a 1 sample cycles 103 a'
    refuses 'old.ubt has samples of cycles (in cycles), and new.ubt has samples of faults' \
        ubt-diff -q old.ubt new.ubt
    rows 1,5 --event cycles | gives 'a 3'
    run -1 ubt-diff --event cycles --budget 2% old.ubt new.ubt
    refuses 'count cycles; give a percentage' ubt-diff --event cycles --budget 1s old.ubt new.ubt
    runs '0 +a 5 -a' 'sample cpu-clock 5000 a'
    refuses 'old.ubt has calls, and new.ubt has samples' ubt-diff old.ubt new.ubt
    runs '0 +a 5 -a' 'count a 1'
    refuses 'only a function list' ubt-diff old.ubt new.ubt
}

@test "function lists are compared by their calls" {
    runs 'count a 3 count b 1' 'count a 4 count b 9'
    rows 1,9-11 | gives 'b 1 9 8' 'a 3 4 1'
}

@test "--folded has both weights in ubt-fold's unit, and passes a failure on" {
    boots
    ubt-diff --folded old.ubt new.ubt |
        gives 'main 70 57' 'main;probe 20 60' 'main;gone 5 0' 'main;same 5 5' 'main;fresh 0 8'
    ubt-diff --folded --unit ns old.ubt new.ubt | sed -n 1p | gives 'main 70000 57000'
    for mistake in absent --absent '--tsv new.ubt'; do
        # shellcheck disable=SC2086
        run -2 --separate-stderr ubt-diff old.ubt $mistake --folded
        same "$output" '# ubt-fold: failed'
    done
    runs '0 +a 400ns -a' '0 +a 5 -a'
    contains "$(ubt-diff --folded old.ubt new.ubt 2>&1)" 'old.ubt: rounding to microseconds lost'
}

@test "depth 65,536 and a name of 100 KB" {
    local name
    name=$(printf '%0100000d' 0 | tr 0 n)
    runs "0 +$name 1 -$name" "$(yes +r | head -n 65536 || true) 9 -r"
    rows 1,7,10 | gives 'r 9000 65536' "$name 0 0"
    rows 1 -f paths -n 1 | tr -cd r | wc -c | tr -d ' ' | gives 65536
}

@test "property: each side is what ubt-fold gives, and the changes add up to that of the total" {
    for seed in 1 2 3 4 5; do
        random_calls "$seed" 1500 damaged | mkstream -q >old.ubt
        random_calls "$((seed + 50))" 1500 damaged | mkstream -q >new.ubt
        ubt-diff --folded old.ubt new.ubt >both
        same "$(awk '$2 { print $1, $2 }' both | sort)" "$(ubt-fold old.ubt | sort)"
        same "$(awk '$3 { print $1, $3 }' both | sort)" "$(ubt-fold new.ubt | sort)"
        for view in flat paths; do
            rows 5 -f "$view" | total |
                gives $((1000 * ($(ubt-fold new.ubt | total) - $(ubt-fold old.ubt | total))))
        done
    done
}

@test "on real boots, early tracing adds the steps before relocation" {
    need_corpus
    boot() {
        ubt-read "$CORPUS/uboot/$1/trace.bin" | ubt-symbolize -m "$CORPUS/uboot/$1/System.map"
    }
    boot arm64 >old.ubt
    boot arm64-early >new.ubt
    rows 1,2 | grep '^initf_dm ' | gives 'initf_dm appeared'
}

@test "a run that starts further out gets a warning that says how to line it up" {
    stream '0 +x 5 -x +y 9 -y' >old.ubt
    stream '0 +main +run +x 5 -x +y 9 -y -run -main' >new.ubt
    contains "$(ubt-diff old.ubt new.ubt 2>&1 >/dev/null)" "ubt-filter -H '^(run|main)\$'"
    ubt-filter -H '^(run|main)$' new.ubt | ubt-diff old.ubt - 2>&1 >/dev/null | gives
}

@test "a budget that a damaged trace keeps gets a warning" {
    capture '0 +a 5 +b 900 -b -a'
    named >old.ubt
    head -c 60 trace.bin | named -q - >cut.ubt
    contains "$(ubt-diff --budget 1us old.ubt cut.ubt 2>&1 >/dev/null)" 'cut.ubt: the budget is applied to a damaged'
}

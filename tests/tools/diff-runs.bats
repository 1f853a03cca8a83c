#!/usr/bin/env bats
# ubt-diff --runs, and budgets for functions. Times are in microseconds.
# shellcheck disable=SC2016,SC2154 # awk programs; bats sets stderr
load ../lib/common

# runs TIME...: a part for each, in which main calls step for that long, and then rest for 100.
runs() {
    stream "$(printf '%s\n' "$@" | awk 'NR > 1 { print "part" }
        { print "0 +main +step", $1, "-step +rest", $1 + 100, "-rest -main" }')"
}

# row FUNCTION OLD NEW [OPTION...]: its old and new self time, their spreads, p and the verdict.
row() {
    ubt-diff --runs --tsv "${@:2}" | awk -F '\t' -v name="$1" '$1 == name { print $3, $4, $12, $13, $14, $15 }'
}

@test "figures are medians, with their spread and the chance that the change is noise" {
    runs 10 12 11 500 13 >old.ubt
    runs 40 41 44 43 600 >new.ubt
    runs 20 21 22 24 >four.ubt
    ubt-diff --runs --tsv old.ubt new.ubt | sed -n 1p | cut -f 11- | tr '\t' ' ' |
        gives 'change_calls old_spread_self_ns new_spread_self_ns p_ppm verdict lower_bound'
    row step old.ubt new.ubt | gives '12000 43000 1000 2000 95238 noise'
    row step four.ubt new.ubt | gives '21500 43000 1000 2000 15873 real'
    row rest four.ubt new.ubt | gives '100000 100000 0 0 1000000 noise'
    row 'main;step' four.ubt new.ubt -f paths | gives '21500 43000 1000 2000 15873 real'
    ubt-diff --runs --folded four.ubt new.ubt | gives 'main;step 22 43' 'main;rest 100 100'
    ubt-diff --runs -n 1 four.ubt new.ubt | tr -s ' ' | gives \
        'traced time: old 121.5 us, new 143.0 us, change +21.50 us (+17.7%)' \
        'medians of 4 old and 5 new runs, spread 1.000 us and 2.000 us; that change is real (p=0.016)' '' \
        'old self new self self +/- total +/- calls +/- old spread new spread chance verdict function' \
        '21.50 us 43.00 us +21.50 us +21.50 us 1.000 us 2.000 us p=0.016 real step' \
        'and 1 more; -n 0 shows all'
}

@test "a small real change comes before a large one that may be noise" {
    pairs() {
        stream "$(printf '%s\n' "$@" | awk 'NR > 1 { print "part" }
            { print "0 +steady", $1, "-steady +wild", $1 + $2, "-wild" }')"
    }
    ubt-diff --runs --tsv <(pairs '5 100' '5 900' '5 200' '5 950') <(pairs '6 910' '6 150' '6 800' '6 990') |
        cut -f 1,15 | tr '\t' ' ' | gives 'function verdict' 'steady real' 'wild noise'
}

@test "samples are compared by run too, an empty part is no run, and a missing function is 0" {
    samples() {
        stream "$(printf 'sample cycles %s a;b part\n' "$@")"
    }
    row b <(samples 1 2 3 4) <(samples 7 8 9 10) -q | gives '2 8 1 1 28571 real'
    row c <(runs 1 1 1 1) <(runs 1 1 1 && stream '0 +c 8 -c') | gives '0 0 0 0 1000000 noise'
    refuses 'needs runs on both sides' ubt-diff -q --runs <(runs 1) /dev/null
}

@test "a budget with --runs fails only a change that is both over the limit and real" {
    runs 10 12 11 14 13 >old.ubt
    runs 40 41 44 43 >slow.ubt
    runs 9 90 95 8 99 >wild.ubt
    run -1 --separate-stderr ubt-diff --runs --budget '^step$=20us' old.ubt slow.ubt
    same "$stderr" 'ubt-diff: warning: over the budget of 20us: the median of step grew by 30.00 us (p=0.016)'
    run -1 ubt-diff --runs --budget 10% old.ubt slow.ubt
    run -0 --separate-stderr ubt-diff --strict --runs --budget '^step$=30us' --budget rest=0 old.ubt slow.ubt
    same "$stderr" ''
    run -0 ubt-diff --strict --runs --budget '^step$=0' slow.ubt old.ubt
    run -0 --separate-stderr ubt-diff --strict --runs --budget '^step$=20us' old.ubt wild.ubt
    contains "$stderr" 'but that may be noise (p=0.690)'
}

@test "too few runs are said to be, and leave a budget unknown" {
    runs 1 2 3 >old.ubt
    runs 70 80 90 >new.ubt
    row step old.ubt new.ubt 2>err | gives '2000 80000 1000 10000 100000 unknown'
    contains "$(cat err)" '3 old and 3 new are too few runs'
    refuses 'give at least 4 on each side' ubt-diff --runs --budget 1us old.ubt new.ubt
    run -0 ubt-diff --runs --allow-unknown --budget 1us old.ubt new.ubt
    refuses 'too few' ubt-diff --strict --runs --budget 1us old.ubt new.ubt
    run -1 ubt-diff --strict --runs --budget 1us old.ubt <(runs 70 80 90 71 81)
}

@test "budgets repeat, hold each matching function, and must match something" {
    runs 10 >old.ubt
    runs 30 >new.ubt
    run -0 ubt-diff --strict --budget step=20us --budget '^rest$=0' --budget 20us old.ubt new.ubt
    run -1 --separate-stderr ubt-diff --budget 'a|e=19us' --budget 1s old.ubt new.ubt
    same "$stderr" 'ubt-diff: warning: over the budget of 19us: main grew by 20.00 us' \
        'ubt-diff: warning: over the budget of 19us: step grew by 20.00 us'
    run -1 ubt-diff --budget 1us --budget 1s old.ubt new.ubt
    run -1 ubt-diff --budget step=199% old.ubt new.ubt
    refuses 'no function of either trace matches' ubt-diff --budget stpe=1s old.ubt new.ubt
    refuses 'RE=LIMIT' ubt-diff --budget =1s old.ubt new.ubt
    refuses 'matches only functions of the old' ubt-diff --strict --budget step=1s old.ubt <(stream '0 +main 5 -main')
}

@test "a function's budget is unknown only if that function's time is a lower bound" {
    capture '0 +boot 5 +probe 9 -probe 12 +wait'
    named >cut.ubt
    run -0 ubt-diff --strict --budget probe=1ms cut.ubt cut.ubt
    refuses 'wait: the budget is applied to a lower bound' ubt-diff --strict --budget wait=1ms cut.ubt cut.ubt
}

@test "property: the p-value is that of trying every arrangement, with ties" {
    for seed in 1 2 3 4 5 6 7 8; do
        awk -v seed="$seed" 'BEGIN {
            for (i = 0; i < 6 + seed % 6; i++) {
                seed2 = (seed2 ? seed2 : seed) * 48271 % 2147483647
                print (i % 2 || i > 7), 1 + seed2 % (2 + seed) + (i % 2) * (seed % 3) } }' >values
        # shellcheck disable=SC2046 # lists of numbers
        row step <(runs $(sed -n 's/^0 //p' values)) <(runs $(sed -n 's/^1 //p' values)) -q | cut -d ' ' -f 5 |
            gives "$(awk '{ side[NR] = $1; value[NR] = $2; wanted += $1 }
                function u(    i, j, sum) {
                    for (i = 1; i <= NR; i++)
                        for (j = 1; j <= NR; j++)
                            if (side[i] && !side[j]) sum += (value[i] > value[j]) + (value[i] >= value[j])
                    return sum
                }
                END {
                    seen = u()
                    for (set = 0; set < 2 ^ NR; set++) {
                        chosen = 0
                        for (i = 1; i <= NR; i++) chosen += side[i] = int(set / 2 ^ (i - 1)) % 2
                        if (chosen == wanted) { all++; now = u(); low += now <= seen; high += now >= seen }
                    }
                    p = 2 * (low < high ? low : high) / all
                    printf "%d\n", (p > 1 ? 1 : p) * 1e6 + 0.5
                }' values)"
    done
}

@test "beyond 50 runs the approximation carries on from the exact test" {
    # shellcheck disable=SC2046 # lists of numbers
    p() {
        row step <(runs $(seq 2 2 "$1")) <(runs $(seq "$2" 2 $(($1 + $2 - 2)))) | cut -d ' ' -f 5
    }
    # U is 231 of 676 pairs for the second, so z is 1.949 after the continuity correction.
    p 50 11 | awk '{ printf "%.3f\n", $1 / 1e6 }' | gives 0.047
    p 52 11 | awk '{ printf "%.3f\n", $1 / 1e6 }' | gives 0.051
    p 52 201 | gives 0
}

@test "medians that do not add up to the total are not blamed on rounding" {
    stream '0 +a 100 -a +b 101 -b +c 102 -c' part '0 +a 1 -a +b 101 -b +c 102 -c' part \
        '0 +a 1 -a +b 2 -b +c 102 -c' part '0 +a 1 -a +b 2 -b +c 3 -c' >runs.ubt
    ubt-diff --runs --folded runs.ubt runs.ubt 2>&1 | gives 'a 1 1' 'b 1 1' 'c 1 1'
}

# noisy SEED RUNS STEPS [EXTRA]: runs of steps of 100 to 200 us, on a machine whose speed varies by
# a fifth from run to run. step_0 takes EXTRA more.
noisy() {
    awk -v seed="$1" -v runs="$2" -v steps="$3" -v extra="${4:-0}" '
        function random() { return (seed = seed * 48271 % 2147483647) % 1000 / 1000 }
        BEGIN {
            for (run = 0; run < runs; run++) {
                print run ? "part 0" : "0"
                now = 0
                speed = 1 + random() / 5
                for (step = 0; step < steps; step++)
                    printf "+step_%d %d -step_%d\n", step, now += (step ? 0 : extra) + speed * 100 * (1 + random()), step
            }
        }' | mkstream
}

@test "property: noise fails at most one gate in 20, and marks as few tables, however many steps match" {
    alarms=0 tables=0
    for seed in $(seq 60); do
        code=0
        noisy "${seed}1234" $((5 + seed % 2 * 5)) 100 >old.ubt
        noisy "${seed}9876" $((5 + seed % 2 * 5)) 100 >new.ubt
        ubt-diff -q --runs --tsv --budget '[0-4]$=10%' --budget '[5-9]$=1us' old.ubt new.ubt >table 2>err || code=$?
        [ "$code" != 2 ] || contains "$(cat err)" 'too few runs'
        alarms=$((alarms + (code == 1)))
        if has_line -w real table; then tables=$((tables + 1)); fi
    done
    echo "$alarms alarms, $tables tables"
    [ "$alarms" -le 3 ] && [ "$tables" -le 6 ]
}

@test "among hundreds of steps, five runs find a great change, and do not pass a plain one" {
    noisy 11 5 500 >old.ubt
    noisy 12 5 500 2000 >new.ubt
    run -1 --separate-stderr ubt-diff --runs --tsv --budget step=10% old.ubt new.ubt
    contains "$stderr" 'the median of step_0 grew'
    grep -w real <<<"$output" | cut -f 1 | gives step_0
    noisy 12 5 500 120 >new.ubt
    refuses 'give at least 9 on each side' ubt-diff --runs --budget step=10% old.ubt new.ubt
    noisy 11 9 500 >old.ubt
    noisy 12 9 500 120 >new.ubt
    run -1 ubt-diff --runs --budget step=10% old.ubt new.ubt
}

@test "real noisy boots: a planted 30 ms is found, and the same kernel seldom fails" {
    need_corpus
    for log in "$CORPUS"/boot/repeats-noisy/*.log; do
        ubt-read -q "$log" -o "$(basename "$log" .log).ubt"
    done
    cat base-?.ubt >old.ubt
    cat slow-?.ubt >new.ubt
    for budget in '^board_init_r\.\.=10%' '\.\.=15ms'; do
        run -1 ubt-diff --runs --budget "$budget" old.ubt new.ubt
        contains "$output" 'the median of board_init_r..eth_common_init grew by 35.02 ms'
    done
    refuses 'too few runs' ubt-diff --runs --budget '\.\.|^u-boot$=10%' old.ubt new.ubt
    alarms=0
    # Each of the 32 ways to swap runs of the same number.
    for swaps in $(seq 0 31); do
        rm old.ubt new.ubt
        sides=(old.ubt new.ubt)
        for i in 1 2 3 4 5; do
            cat "base-$i.ubt" >>"${sides[swaps >> (i - 1) & 1]}"
            cat "slow-$i.ubt" >>"${sides[~swaps >> (i - 1) & 1]}"
        done
        ubt-diff --runs --folded --budget '^[a-z0-9_]+_init$=10%' old.ubt new.ubt &>out || alarms=$((alarms + ($? == 1)))
    done
    [ "$alarms" -le 1 ]
}

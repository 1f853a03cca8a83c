#!/usr/bin/env bats
# ubt-path on systemd's units alone: the chain, slack and --without.
# shellcheck disable=SC2154 # bats sets stderr
load ../lib/common
load ../lib/systemd

small_boot() {
    units 'manager Userspace=80 Finish=2010' 'basic.target 100 100 -' 'disk.service 110 400 basic.target' \
        'db.service 405 1000 disk.service' 'net.service 120 700 basic.target' \
        'app.service 1010 1200 db.service,net.service' 'stats.service 130 2000 basic.target' >units.ubt
}

# The length of the path in a stream, in ms.
length() {
    steps path "$@" | awk '$1 == "path" { print $3 }'
}

@test "the chain has no holes, and the other units that the goal waits for have their slack" {
    small_boot
    ubt-path --to '^app' units.ubt >path.ubt
    steps path path.ubt | gives 'kernel 0 80' 'before the first unit 80 20' 'basic.target 100 0 arg_slack_ns=0' \
        '[unknown] 100 10' 'disk.service 110 290 arg_slack_ns=0' '[unknown] 400 5' \
        'db.service 405 595 arg_slack_ns=0' '[unknown] 1000 10' 'app.service 1010 190 arg_slack_ns=0' 'path 0 1200'
    steps units path.ubt | gives 'net.service 120 580 arg_slack_ns=300000000'
}

@test "the default goal is the boot's end, and is a lower bound if the boot is" {
    small_boot
    ubt-path units.ubt | steps path | tail -n 3 |
        gives 'stats.service 130 1870 arg_slack_ns=0' '[unknown] 2000 10' 'path 0 2010'
    ubt-path -q --without stats units.ubt | length | gives 1210
    units 'a.service 5 9 -' 'multi-user.target 9 9 a.service' | ubt-path | steps path | tail -n 1 |
        gives 'path 0 9 lower_bound=no_finish'
}

@test "--without gains only until another unit takes over, and says that it is an estimate" {
    small_boot
    run -0 ubt-path --to '^app' --without '^db' units.ubt -o path.ubt
    contains "$output" 'an estimate'
    contains "$output" 'a gain of 300.0 ms, from 1.200 s to 900.0 ms'
    steps path path.ubt | has_line '^net.service 120 580'
    run -0 ubt-path --to '^app' --without '^stats' units.ubt -o path.ubt
    contains "$output" 'matches no unit that the goal waits for'
    length path.ubt | gives 1200
}

@test "each boot in a stream has its own chain" {
    small_boot
    cat units.ubt <(units 'app.service 5 50 -') | ubt-path --to '^app' | length | gives 50 1200
}

@test "a goal that failed, or is not ready yet, passes no gate" {
    units 'app.service 5 0 - InactiveEnter=9 Result=timeout' | ubt-path --to app >path.ubt
    run -1 ubt-check --max '^path$=1s' path.ubt
    units 'app.service 5 0 -' 'b.service 6 9 -' | ubt-path --to app >path.ubt
    run -2 ubt-check --max '^path$=1s' path.ubt
}

@test "a cycle is named, and the chain follows the order that the units had" {
    for times in '10 20' '20 20'; do
        units "a.service $times b.service" 'b.service 20 20 a.service' 'c.service 30 40 b.service' >units.ubt
        run -0 ubt-path --to '^c' units.ubt -o path.ubt
        contains "$output" 'a.service is both after and before b.service'
        contains "$output" 'remove one After='
        steps path path.ubt | grep -o '^[abc].service' | gives a.service b.service c.service
    done
}

@test "a goal that never happens, and units without their ordering, are refused" {
    units 'a.service 10 20 -' 'app.service 0 0 a.service' >units.ubt
    refuses 'matches no unit that has started' ubt-path --to app units.ubt
    refuses 'name a unit with --to' ubt-path units.ubt
    refuses 'needs a trace' ubt-path --process a units.ubt
    show_text 'a.service 10 20 -' | grep -v After | ubt-read >units.ubt
    refuses 'needs their ordering' ubt-path --to a units.ubt
}

random_boot() {
    awk -v count=25 "$@" -f "$ROOT/tests/generators/random-units.awk"
}

goal_time() {
    random_boot "$@" | awk 'END { print $3 }'
}

@test "in random boots, --without gives the boot without those units, and slack is what may be added" {
    for seed in 1 2 3 4 5 6 7 8; do
        echo "seed $seed"
        random_boot -v seed=$seed | sort | units >units.ubt
        ubt-path --to '^u25' units.ubt >path.ubt
        end=$(goal_time -v seed=$seed)
        steps path path.ubt | awk '$1 != "path" { sum += $(/^before/ ? 6 : 3) } END { print sum }' | gives "$end"
        without="^u1?[$seed$((seed + 1))0]\\."
        ubt-path -q --to '^u25' --without "$without" units.ubt | length |
            gives "$(goal_time -v seed=$seed -v without="${without%\\.}[.]")"
        while read -r unit _ _ slack; do
            slack=$((${slack#*=} / 1000000))
            same "$(goal_time -v seed=$seed -v late="$unit" -v by=$((slack + 1)))" $((end + 1))
        done < <(steps units path.ubt)
    done
}

# The units of a chain that take time, last first.
slow_links() {
    steps path | awk '$1 ~ /\.service$/ && $3 >= 1 { rows = $1 "\n" rows } END { printf "%s", rows }'
}

@test "on real boots the chain is that of systemd-analyze critical-chain" {
    need xz
    need_corpus
    for said in "$CORPUS"/path/*/analyze-critical-chain.txt "$CORPUS/startup/systemd/analyze-chain-app.txt"; do
        echo "$said"
        ubt-read --strict "${said%/*}"/*show.txt* | ubt-path --to '^app.service$' | slow_links |
            gives "$(sed -n 's/^[^a-z]*\([a-z@-]*\.service\) .*+[0-9.]*m\{0,1\}s$/\1/p' "$said")"
    done
}

@test "--without predicts what a real cut of two units gained" {
    need xz
    need_corpus
    ubt-read "$CORPUS/path/base/systemctl-show.txt.xz" | ubt-path -q --to '^app.service$' --without '^(migrate|db)\.' >cut.ubt
    real=$(ubt-read "$CORPUS/path/cut-three/systemctl-show.txt.xz" | ubt-path --to '^app.service$' | length)
    estimate=$(length cut.ubt)
    ((${estimate%.*} - ${real%.*} < 100 && ${real%.*} - ${estimate%.*} < 100))
}

#!/usr/bin/env bats
# ubt-path on real boots and programs whose paths are known by construction.
# shellcheck disable=SC2016 # awk programs
load ../lib/common
load ../lib/path

# The model files PID 1's time in the kernel under init.scope, so that and no unit count as one.
units_agree() {
    awk -F '\t' 'function key(unit) { return unit == "init.scope" ? "-" : unit }
        NR == FNR { if (FNR > 2) excess[key($2)] -= $1; next }
        { unit = "-"
          for (i = split($0, names, ";"); i > 0 && unit == "-"; i--)
              if (names[i] ~ /\.(service|scope|mount)$/) unit = names[i]
          sub(/.* /, ""); excess[key(unit)] += $0 / 1e9 }
        END { for (unit in excess) if (excess[unit] ^ 2 > 0.01) { print unit, excess[unit]; failed = 1 }
              exit failed }' "$1" folded
}

# boot_is_right DIRECTORY: for the trace's stream on standard input.
boot_is_right() {
    local unit wait
    ubt-merge -q --auto - <(ubt-read -q "$1/systemctl-show.txt.xz") | path --to '/app-ready$' >folded
    units_agree "$1/expected.tsv"
    for unit in migrate db keyd netwait; do
        wait=$(awk -v unit="$unit.service" '$2 == unit && $3 == "sleep" && /hrtimer/ { sum += $1 * 1000 }
            END { print sum + 0 }' "$1/expected.tsv")
        near "$wait" 10 "${unit}[.]service;.*sleep;.sleep"
    done
    near 0 50 'telemetry|chatty'
    near 0 0 unknown
}

@test "every boot has its planted waits, no decoy, and the model's units, in each form" {
    need_corpus
    need xz
    local traces=("$CORPUS"/path/*/trace.{txt.xz,dat})
    [ "${#traces[@]}" -ge 12 ]
    for trace in "${traces[@]}"; do
        echo "$trace"
        ubt-read "$trace" -o trace.ubt
        boot_is_right "${trace%/*}" <trace.ubt
        gives '' <err
    done
}

@test "so it has without the optional events" {
    need_corpus
    need xz
    for trace in "$CORPUS"/path/*/trace.txt.xz; do
        echo "$trace"
        xz -dc "$trace" | grep -vE ': (irq_handler|softirq|hrtimer|cgroup|initcall)_' | ubt-read -q |
            boot_is_right "${trace%/*}"
    done
}

@test "trace.dat alone shows the kernel's start, and a wait that no unit file has" {
    need_corpus
    ubt-read "$CORPUS/path/base/trace.dat" | path --to '/app-ready$' >folded
    near 6329.5 1 ''
    near 737 10 'crypto_algapi_init;cryptomgr_test'
    near 500 10 '^path;app.service;app;keyd.service;keyd;sleep;.sleep'
    near 0 50 'telemetry|chatty|netwait'
}

# program FILE NAME
program() {
    echo "$1"
    ubt-read "$CORPUS/path/programs/$1" | path --strict --process "^$2\$" >folded
}

@test "the three programs are right in each form" {
    need_corpus
    need xz
    for file in waits.txt.xz waits.dat waits.perf.data.xz; do
        program "$file" plant
        near 200 10 '^path;plant;.sleep'
        near 300 10 'holder;.sleep'
        near 400 10 'producer;.running'
        near 250 10 'sleep;.sleep'
        near 0 10 idler
    done
    for form in txt.xz perf.data.xz; do
        program "convoy.$form" plant
        near 300 10 'server;.sleep'
        near 0 20 ticker
        program "make.$form" make
        # docs or small would make it 900 or 1,000.
        near 700 10 'sleep;.sleep'
        near 850 50 'plant;.running'
    done
}

@test "a view of the path's calls does not ask for the names of its samples" {
    need_corpus
    need xz
    ubt-read "$CORPUS/path/programs/waits.perf.data.xz" | ubt-path -o path.ubt
    for sink in ubt-report ubt-fold ubt-flame; do
        $sink path.ubt -o out 2>err
        run ! grep ubt-symbolize err
        $sink --event cpu-clock/freq=250/ path.ubt -o out 2>err
        contains "$(cat err)" 'add ubt-symbolize'
    done
}

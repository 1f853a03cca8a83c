#!/usr/bin/env bats
# Real boots with user space, against systemd's own answers; and a suspend, against pm-graph's.
load ../lib/common
load ../lib/boot

STARTUP=$CORPUS/startup

# totals FOLDER: NAME MILLISECONDS of each figure of systemd-analyze.
totals() {
    awk 'NR == 1 { print "kernel", $4 * 1000; print "userspace", $7 * 1000; print "boot", $10 * 1000 }' "$1/analyze-time.txt"
}

# app FOLDER: the same, of the unit whose exact stamps were saved.
app() {
    awk -F = '{ at[$1] = $2 } END {
        print "app.service", (at["ActiveEnterTimestampMonotonic"] - at["InactiveExitTimestampMonotonic"]) / 1000 }' "$1/app.txt"
}

blame() {
    awk '$2 !~ /\.device$/ { print $2, $1 * ($1 ~ /ms$/ ? 1 : 1000) }' "$1/analyze-blame.txt"
}

# phases LOG: as systemd counts them, with an initramfs that it did not run in as the kernel's time.
phases() {
    outcomes boot "$1" | awk '$1 == "initrd" { initrd = $2 } { line[NR] = $0 }
        END { for (i = 1; i <= NR; i++) { $0 = line[i]; $2 += initrd * (($1 == "kernel") - ($1 == "userspace")); print } }'
}

# compared LOG MILLISECONDS: for each figure on standard input, whether the log gives it as "exact" to
# within that time, as a "bound" that is no higher, as "wrong", or is "silent".
compared() {
    awk -v tolerance="$2" 'NR == FNR { got[$1] = $2; is_bound[$1] = /lower_bound/; next }
        !($1 in got) { print $1, "silent"; next }
        got[$1] > $2 + tolerance || (!is_bound[$1] && got[$1] < $2 - tolerance) { print $1, "wrong", got[$1], $2; next }
        { print $1, is_bound[$1] ? "bound" : "exact" }' <(phases "$1" && outcomes units "$1") -
}

@test "every journal, and systemd-analyze, gives systemd's totals" {
    need_corpus startup
    for log in "$STARTUP"/systemd*/journal*.xz "$STARTUP"/systemd-runs/*/journal.txt.xz "$STARTUP"/systemd/analyze-time.txt; do
        echo "$log"
        totals "${log%/*}" | compared "$log" 2 | gives 'kernel exact' 'userspace exact' 'boot exact'
    done
}

@test "every journal gives the application's time, to the precision of its stamps" {
    need_corpus startup
    for log in "$STARTUP"/systemd*/journal*.xz "$STARTUP"/systemd-runs/*/journal.txt.xz; do
        echo "$log"
        case $log in
        *default*) tolerance=1000 ;;
        *) tolerance=150 ;;
        esac
        app "${log%/*}" | compared "$log" $tolerance | gives 'app.service exact'
    done
}

@test "no form of the journal contradicts blame, and blame is read as it is" {
    need_corpus startup
    for form in .txt:150 -precise.txt:150 .json:150 .export:150 -default.txt:1000; do
        blame "$STARTUP/systemd" | compared "$STARTUP/systemd/journal${form%:*}.xz" "${form#*:}" >verdicts
        { grep wrong verdicts || true; } | gives ''
        head -3 verdicts | gives 'telemetry.service exact' 'modem.service exact' 'e2scrub_reap.service exact'
    done
    ubt-read "$STARTUP/systemd/analyze-blame.txt" | ubt-fold | awk '$1 !~ /\.device$/ { print $1, $2 / 1e6 }' | sort |
        diff - <(blame "$STARTUP/systemd" | sort)
}

@test "dmesg gives a lower bound, and the console has the units too" {
    need_corpus startup
    for log in "$STARTUP"/systemd*/dmesg.txt; do
        totals "${log%/*}" | tail -1 | compared "$log" 0 | gives 'boot bound'
    done
    log=$STARTUP/systemd-console/console.log.xz
    app "${log%/*}" | compared "$log" 30 | gives 'app.service exact'
    near "$(durations "$log" | sed -n 's/^boot=//p')" 29472000000 1500000000
    outcomes units "$log" | grep '^flaky.service .* failed=1'
    outcomes units "$log" | grep -c '^modem.service ' | gives 1
}

@test "a suspend has pm-graph's totals" {
    need_corpus startup
    ubt-read "$STARTUP/suspend/suspend-ftrace.txt" | ubt-pair >paired
    sed -n 's/^\(suspend\|resume\): /\1 /p' "$STARTUP/suspend/res.txt" >expected
    outcomes init paired | grep '^\(suspend\|resume\) [0-9]' | diff - expected
    for log in "$STARTUP"/suspend/dmesg-*.txt; do
        outcomes boot "$log" | grep '^\(suspend\|resume\) [0-9]' | cut -d ' ' -f 1,2 | paste - expected |
            awk '{ print $1, ($2 - $4) ^ 2 < 1 }' | gives 'suspend 1' 'resume 1'
    done
}

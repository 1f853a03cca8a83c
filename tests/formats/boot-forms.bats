#!/usr/bin/env bats
# What stands around a boot log's messages: wrappings, the journal's forms, and noise.
load ../lib/common
load ../lib/boot

DEMO=$ROOT/tests/demo/console.log

# journal FORM [NAME=VALUE...]: see tests/generators/journal.awk.
journal() {
    local assignment options=()
    for assignment in "form=$1" "${@:2}"; do options+=(-v "$assignment"); done
    awk "${options[@]}" -f "$ROOT/tests/generators/journal.awk"
}

# wrapped FORMAT [SPEED]: the demo's lines in that printf format, which takes a time of day and the
# text. The host's clock runs SPEED times too fast.
wrapped() {
    FORMAT=$1 awk -v speed="${2:-1}" '{ s = substr($1, 2) * speed; sub(/^[^]]*] ?/, ""); sub(/\r$/, "")
        printf ENVIRON["FORMAT"] "\n", sprintf("10:00:%09.6f", s), $0 }' "$DEMO"
}

# bounded [UBT-READ ARGUMENT...]: the names of the calls that are lower bounds.
bounded() {
    ubt-read -q "$@" | ubt-report -q | awk '/>=/ { sub(/ *\(beside\)/, ""); print $NF }'
}

LAVA='- {"dt": "2027-03-01T%s", "lvl": "target", "msg": "%s"}'

@test "any prefix that a CI system or a logger repeats on every line is taken off, and its time used" {
    wrapped '%s %s' | calls - >expected
    grep -x 'boot 2 u-boot 0+820000' expected
    for format in "$LAVA" "- {dt: '2027-03-01T%s', lvl: target, msg: '%s'}" '2027-03-01T%sZ 01O %s' \
        $'boot test\tRun QEMU\t2027-03-01T%sZ %s' '2027-03-01 %s - INFO - console: %s' \
        'qemu-1  | %s %s' '%s R SERIAL-CPU> %s' '[2027-03-01T%sZ] [board 2] %s' \
        '{"time":"2027-03-01T%sZ","log":"\u001b[0m%s\r\n"}'; do
        echo "$format"
        wrapped "$format" >log
        calls | diff - expected
    done
}

@test "the wrapper's own lines are no part of the boot, and escapes in its strings are read" {
    { echo '- {"dt": "2027-03-01T09:50:00.000000", "lvl": "debug", "msg": "U-Boot 2020.01"}' &&
        wrapped "$LAVA" | sed 's/board login:/\\e[1m\\"board\\" login:/'; } >log
    same "$(calls)" "$(wrapped '%s %s' | calls -)"
    ubt-read log | ubt-dump | has_line 'text="board" login:$'
}

@test "stamps that a CI system added after the boot are ignored, and those within them used" {
    sed 's/^[^]]*] //' "$DEMO" >plain
    wrapped '2027-03-01T%sZ %s' 0.0001 >log
    same "$(calls)" "$(calls plain)"
    checked wrong_clock_rate log | gives ''
    checked reprinted_logs log | gives 1
    sed 's/^/2027-03-01T10:00:00.1000000Z /' "$DEMO" >log
    same "$(calls)" "$(calls "$DEMO")"
}

@test "noise at either end changes nothing" {
    noise() { printf '\xf8\x00\x80\x1e\xff%.0s' $(seq 2000); }
    sed 's/^[^]]*] //' "$DEMO" >plain
    { noise && echo && cat plain && noise; } >log
    same "$(calls)" "$(calls plain)"
    { head -n 30 plain && noise; } >log
    same "$(calls)" "$(head -n 30 plain | calls -)"
}

@test "dmesg's deltas lose the time after a stamp of 0" {
    printf '[<    %s>] %s\n' 0.000000 'Linux version 6.1.0' 0.000000 'tsc: Detected' \
        0.900000 'Run /init as init process' >log
    bounded log | grep -x kernel
    checked lost_deltas log | gives 1
}

@test "every exact form of the journal gives the units their times" {
    seed=0
    for form in json json-pretty export short-precise short-iso-precise short-unix french japanese \
        no-hostname syslog; do
        echo "$form"
        journal "$form" seed=$((++seed)) >log
        same "$(durations log | grep '\.service=' | sort)" "$(sort expected)"
        durations log | grep -x boot=20000000000
        calls | has_line '^units 1 u0.service 5000000+'
    done
}

@test "a journal in whole seconds gives the units to a second, also if it is cut" {
    for form in short short-iso short-full; do
        for cut in 0 1; do
            journal "$form" cut=$cut >log
            durations log | grep -c 'service=1000000000$' | gives 5
            checked whole_seconds log | gives 1
        done
    done
}

@test "a step of the wall clock is not boot time, and what spans it is a lower bound" {
    for step in step=7200 step=-7200 step=864000 step=30 'step=30 announce=1 cut=1' 'step=-30 cut=1'; do
        echo "$step"
        # shellcheck disable=SC2086 # several assignments
        journal short-precise $step >log
        same "$(durations log | grep '^u[0-9]' | sort)" "$(grep '^u' expected)"
        bounded log | grep 'service$' | gives across.service
        checked wall_clock_steps log | gives 1
        (($(durations log | sed -n 's/^boot=//p') <= 20000000000))
    done
    journal json step=7200 >log
    same "$(durations log | grep '\.service=' | sort)" "$(sort expected)"
}

@test "what a syslog daemon stamped as it started has no time" {
    printf 'Mar  1 10:00:%s board %s\n' 04.000100 'kernel: Linux version 6.1.0' \
        04.000200 'systemd[1]: Starting early.service...' 04.000300 'systemd[1]: Started early.service.' \
        04.100000 'rsyslogd: [origin software="rsyslogd"] start' 06.000000 'systemd: Starting late.service...' \
        08.000000 'systemd: Started late.service.' >log
    durations log | grep '\.service=' | gives late.service=2000000000
}

@test "entries of several boots, with binary messages, garbled or cut" {
    for form in json export; do
        { echo "$ journalctl -b -o $form" && journal "$form"; } | ubt-read --strict -q >/dev/null
        { journal "$form" && journal "$form" boot=b2 | sed 's/Linux version/No/'; } >log
        checked parts log | gives 2
        journal "$form" | head -c -20 >log
        checked cut_files log | gives 1
    done
    journal json | sed '2s/:/ /; s/"Journal started"/[27,91,109,104,105]/' >log
    checked garbled_records log | gives 1
    ubt-read -q log | ubt-dump | has_line 'text=systemd-journald\[77\]: hi$'
    { journal export && printf '__MONOTONIC_TIMESTAMP=21000000\n_COMM=a\nMESSAGE\n\3\0\0\0\0\0\0\0h\ni\n\n'; } >log
    ubt-read -q log | ubt-dump | has_line 'text=a: h i$'
}

@test "dmesg and the journal of one boot are one boot, and of two boots two" {
    journal short-monotonic | sed -n 's/ board kernel://p' >dmesg.txt
    for form in short-precise short-monotonic; do
        journal "$form" >journal.txt
        for order in 'dmesg.txt journal.txt' 'journal.txt dmesg.txt'; do
            # shellcheck disable=SC2086 # two files
            cat $order >log
            durations log | grep -E '^(boot|kernel)=' | gives kernel=3000000000 boot=20000000000
        done
    done
    sed 's/0\.100000/0.100500/' dmesg.txt | cat - journal.txt >log
    durations log | grep -c '^kernel=3000000000' | gives 2
}

@test "lines long after the boot are not kept, but a mark still finds them" {
    journal short-precise late=21000 >log
    checked late_lines log | gives 1000
    durations log | grep -x boot=20000000000
    durations --mark 'last=request 20999 ' log | grep -x start..last=21019000000000
}

@test "a log with no times is refused for that reason, and one of a loader alone is read" {
    printf '%s\n' 'U-Boot 2024.01' 'Starting kernel ...' 'Linux version 6.1.0' 'Run /init as init process' >log
    refuses 'the log has no times' ubt-read log
    printf '%s\n' '0.000000 U-Boot 2024.01' '3.000000 Starting kernel ...' >log
    durations log | grep -x u-boot=3000000000
}

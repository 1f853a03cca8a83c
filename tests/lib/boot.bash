# What the suites of boot logs share.

# calls [UBT-READ ARGUMENT...]: each call as THREAD DEPTH NAME START+DURATION, in microseconds and
# in the order of entry, with "!" after it if its exit was made up, is a lower bound, or failed.
# Silences are left out; all_calls has them.
calls() {
    all_calls "$@" | sed '/^boot [0-9]* silence after: /d'
}

all_calls() {
    ubt-read -q "${@:-log}" | ubt-dump | awk -F '\t' '
        { thread = $5 "/" $4; depth = substr($8, 7) }
        $6 == "enter" { at[thread, depth] = ++count; line[count] = $5 " " depth " " $7 " " $1 / 1000 }
        $6 == "exit" { line[at[thread, depth]] = line[at[thread, depth]] "+" substr($9, 13) / 1000 ($10 && $10 !~ /^arg_/ ? "!" : "") }
        END { for (i = 1; i <= count; i++) print line[i] }' OFMT=%.3f CONVFMT=%.3f
}

# durations FILE...: NAME=NANOSECONDS of each call.
durations() {
    ubt-read -q "$@" | ubt-dump | awk -F '\t' '$6 == "exit" { print $7 "=" substr($9, 13) }'
}

# checked KEY [UBT-READ ARGUMENT...]: that row of ubt-check --tsv, or nothing.
checked() {
    ubt-read -q "${@:2}" | { ubt-check -q --tsv || true; } | awk -v key="$1" '$1 == key { print $2 }'
}

# near ACTUAL EXPECTED TOLERANCE
near() {
    (($1 >= $2 - $3 && $1 <= $2 + $3)) || same "$1" "$2, give or take $3"
}

# bootstage_records AWK-ASSIGNMENT...: see tests/generators/bootstage.awk.
bootstage_records() {
    # shellcheck disable=SC2059 # the generator writes escapes
    printf "$(awk -f "$ROOT/tests/generators/bootstage.awk" "$@" -)"
}

make_boot_specimens() {
    cp "$ROOT/tests/demo/console.log" boot.log
    printf '%s\n' 'reset 0' 'a 5' 'dm 2 accum' 'b 9' >bootstage.txt
    bootstage_records form=stash header=20 word=8 <bootstage.txt >stash.bin
    bootstage_records form=tree <bootstage.txt >bootstage.dtb
}

# outcomes THREAD [FILE]: each call of the threads of that name as NAME MILLISECONDS and its marks.
outcomes() {
    ubt-read -q "${2:-log}" | ubt-dump | awk -F '\t' -v thread="$1" '$5 == thread && $6 == "exit" {
        line = $7 " " substr($9, 13) / 1e6
        for (i = 10; i <= NF; i++) line = line " " $i
        print line }'
}

# kernel 'MICROSECONDS TEXT'...: those lines with stamps, after the start of Linux $RELEASE.
kernel() {
    printf '%s\n' "0 Linux version ${RELEASE:-6.1.0}" "$@" |
        awk '{ us = $1; sub(/^[0-9]* /, ""); printf "[%5d.%06d]%s%s\n", us / 1e6, us % 1e6, /^\[/ ? "" : " ", $0 }'
}

# shellcheck disable=SC2034 # for the suites
SWITCH='10 clocksource: Switched to clocksource timer'
# shellcheck disable=SC2034
INIT='900000 Run /init as init process'

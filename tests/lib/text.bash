# For the tests of ubt-read on the text of ftrace and of perf script.

# text LINE...: writes trace.txt.
text() {
    printf '%s\n' "$@" >trace.txt
}

# shown [FILE]: its dump, with blanks for tabs. Reading must give no warning.
shown() {
    ubt-read "${1:-trace.txt}" 2>warnings | ubt-dump -q | tr '\t' ' '
    cat warnings
}

# warnings_of [FILE]
warnings_of() {
    { ubt-read "${1:-trace.txt}" >/dev/null; } 2>&1
}

# counted KEY [FILE]: the count of that finding.
counted() {
    ubt-read -q "${2:-trace.txt}" | { ubt-check -q --tsv || true; } | awk -v key="$1" '$1 == key { print $2 }'
}

# schedule_lines SEED COUNT
schedule_lines() {
    awk -v seed="$1" -v count="$2" -v cpus=3 -v tasks=9 -f "$ROOT/tests/generators/random-schedule.awk"
}

# as_text FORM: those lines as text.
as_text() {
    awk -v form="$1" -f "$ROOT/tests/generators/schedule-text.awk"
}

# scheduled FILE: ubt-sched's table.
scheduled() {
    ubt-read -q "$1" | ubt-sched -q --tsv
}

# agree FILE FILE: two dumps of events are alike but for times, which may be a microsecond apart.
# The second may be of text without flags, which shows no interrupts.
agree() {
    local unflag=
    grep -q interrupt= "$2" || unflag=$'s/\tinterrupt=[a-z]*//'
    diff <(cut -f 2- "$1" | sed "$unflag") <(cut -f 2- "$2") | sed -n 1,20p | gives
    [ -s "$1" ]
    paste <(cut -f 1 "$1") <(cut -f 1 "$2") | awk '($1 - $2) ^ 2 >= 1e6' | gives
}

# same_schedule FILE FILE: the same tasks and switches, and times within a microsecond a switch.
same_schedule() {
    paste <(scheduled "$1" | sort -n) <(scheduled "$2" | sort -n) | awk -F '\t' '
        NR == 1 { half = NF / 2; for (i = 1; i <= half; i++) { name[i] = $i; place[$i] = i } }
        NR > 1 {
            for (i = 1; i <= half; i++) {
                slack = name[i] ~ /_ns$/ ? 1000 * ($place["switches"] + 1) : 0
                if (name[i] != "pid" && (slack ? ($i - $(i + half)) ^ 2 > slack ^ 2 : $i != $(i + half)))
                    print name[i], $0
            }
        }
        END { if (NR < 3) print "too few rows" }' | gives
}

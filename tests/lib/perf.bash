# Recordings that tests/generators/mkperf.c writes from text, and what ubt-read makes of them.
# Load it after common.
# shellcheck disable=SC2086 # a list of settings is split into words

MODES=('' big pipe 'pipe big')

# recording LINE...: writes perf.data, with the mkperf settings in $SETTINGS, and keeps its lines.
recording() {
    printf '%s\n' "$@" >lines
    mkperf ${SETTINGS-} <lines >perf.data
}

# columns LIST: of the stream on standard input, joined by blanks. They are 1 time, 2 cpu, 3 pid,
# 4 tid, 5 comm, 7 event, and for a sample 8 weight and 9 stack.
columns() {
    ubt-dump -q | cut -f "$1" | tr '\t' ' '
}

# shows COLUMNS LINE...: perf.data gives those lines, and no warning.
shows() {
    ubt-read perf.data 2>warnings | columns "$1" | gives "${@:2}"
    gives <warnings
}

# always_shows COLUMNS LINE...: and so it does in both modes and byte orders.
always_shows() {
    local mode
    for mode in "${MODES[@]}"; do
        echo "settings: $mode ${SETTINGS-}"
        mkperf $mode ${SETTINGS-} <lines >perf.data
        shows "$@"
    done
}

# warns PART COLUMNS LINE...: perf.data gives those lines, and a warning that contains PART.
warns() {
    ubt-read perf.data 2>warnings | columns "$2" | gives "${@:3}"
    contains "$(cat warnings)" "$1"
}

# damaged PART COLUMNS LINE...: the same, and --strict refuses it.
damaged() {
    warns "$@"
    run -2 ubt-read --strict -o strict.ubt perf.data
}

# counted KEY...: those lines of ubt-check.
counted() {
    local IFS='|'
    { ubt-read -q perf.data | ubt-check -q --tsv || true; } | grep -E "^($*)	" | tr '\t' ' '
}

# For a test that records with perf itself.
need_perf() {
    need perf
    export HOME=$PWD DEBUGINFOD_URLS=
    unset PERF_BUILDID_DIR
    perf record -q --no-bpf-event -B -e cpu-clock:u -o probe.data true && return
    [ -n "${CI:-}" ] || skip "perf_event_open is forbidden"
    return 1
}

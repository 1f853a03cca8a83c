# About 10,000 samples of CPython with stack copies, to folded stacks. It records only its own child.
# PYTHON is a CPython with debug information; the default is python3.
# shellcheck source=tests/bench/measure.bash
. "$(dirname "$0")/measure.bash"

# record FILE SECONDS
record() {
    [ -f "$1" ] && return
    perf record -q -N --no-bpf-event --call-graph dwarf -e cpu-clock -F 2000 -m 1024 -o recording.data \
        "$python" "$(dirname "$0")/mixed-work.py" "$2"
    mv recording.data "$1"
}

if ! perf record -q -N --no-bpf-event -e cpu-clock -o probe.data true 2>/dev/null ||
    ! python=$("${PYTHON:-python3}" -c 'import sys; print(sys.executable)'); then
    echo 'skipped: perf or python3 is missing, or perf may not record'
    exit 0
fi
record python.data 5
record python-long.data 15

# fold [OPTION]
fold() {
    echo "ubt-read -q python.data | ubt-unwind -q | ubt-symbolize -q $* | ubt-fold -o out"
}

peak_on() {
    peak "ubt-read -q $1" 'ubt-unwind -q' "ubt-symbolize -q ${2:-}" ubt-fold
}

ubt-read python.data | ubt-unwind -q | ubt-symbolize -q | ubt-check --tsv >check.tsv || true
awk '{ n[$1] = $2 } END { print n["samples"] " samples, " n["complete_stacks"] " complete" }' check.tsv
if [ -x "${SAMPLY:-}" ]; then
    versus 'samply import, over fold' 7 "$SAMPLY import -s -n -o out python.data" "$(fold)" at-least 2
else
    echo 'skipped samply: set SAMPLY'
fi
versus 'perf report --no-inline, over fold' 3 'perf report -i python.data --stdio --no-inline >out' \
    "$(fold)" at-least 6
sh -c "$(fold)"
mv out plain.folded
sh -c "$(fold --inline)"
if [ "$(wc -c <out)" -gt $((5 * $(wc -c <plain.folded) / 4)) ]; then
    versus 'perf report, over fold with --inline' 1 'perf report -i python.data --stdio >out' \
        "$(fold --inline)" at-least 30
else
    echo "skipped inlined calls: $python has no debug information; set PYTHON"
fi
figure 'peak memory of any stage, with --inline' "$(peak_on python.data --inline)" MiB at-most 128
figure '  on a recording three times as long' "$(peak_on python-long.data --inline)" MiB at-most 128
figure '  of ubt-read, three times as long over once' \
    "$(ratio "$(peak 'ubt-read -q python-long.data')" "$(peak 'ubt-read -q python.data')")" times at-most 1.5

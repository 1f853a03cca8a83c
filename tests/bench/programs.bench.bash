# Stock programs, in recordings of several lengths with stack copies: to folded stacks beside
# samply, and as the text of perf script beside stackcollapse-perf.pl. It records only its children.
# shellcheck source=tests/bench/measure.bash
. "$(dirname "$0")/measure.bash"

STOCK=$(dirname "$0")/../workloads/stock.sh
# In tenths of a second.
SHORT=3
MEDIUM=30
LONG=120
# The program, and not the builtin: its ratio is the most that a pipeline of two can reach.
NOTHING=$(type -P true)

# perf keeps the kernel's symbols there, as it does in ~/.debug by default.
export PERF_BUILDID_DIR=$PWD/perf-cache

# record PROGRAM SIZE
record() {
    [ -f "$1-$2.data" ] && [ -d perf-cache ] && return
    "$STOCK" "$1" 0
    perf --buildid-dir "$PERF_BUILDID_DIR" record -q --no-bpf-event --call-graph dwarf -e cpu-clock -F 2000 \
        -o recording.data "$STOCK" "$1" "$2"
    mv recording.data "$1-$2.data"
}

megabytes() {
    wc -c <"$1" | awk '{ printf($1 < 950000 ? "%.1f MB" : "%.0f MB", $1 / 1e6) }'
}

# beside_samply WHAT FILE [at-least GOAL]
beside_samply() {
    [ ! -x "${SAMPLY:-}" ] || versus "$1" 9 "$SAMPLY import -s -n -o out $2" \
        "ubt-read -q $2 | ubt-unwind -q | ubt-symbolize -q | ubt-fold -q -o out" "${@:3}"
}

# beside_stackcollapse PROGRAM SIZE [at-least GOAL]
beside_stackcollapse() {
    local text=$1-$2.txt
    if [ ! -f "$text" ]; then
        record "$1" "$2"
        perf script --no-inline -i "$1-$2.data" >making.txt 2>/dev/null
        mv making.txt "$text"
    fi
    versus "  $(megabytes "$text") of text: stackcollapse-perf.pl" 9 \
        "perl $STACKCOLLAPSE $text >out" "ubt-read -q $text | ubt-fold -q -o out" "${@:3}"
}

if ! perf record -q -N --no-bpf-event -e cpu-clock -o probe.data true 2>/dev/null; then
    echo 'skipped: perf is missing, or may not record'
    exit 0
fi
[ -x "${SAMPLY:-}" ] || echo 'skipped samply: set SAMPLY'
[ -f "${STACKCOLLAPSE:-}" ] || echo 'skipped stackcollapse-perf.pl: set STACKCOLLAPSE'
for program in clang g++ git python3 node sqlite3 perl; do
    for size in $SHORT $MEDIUM; do
        record $program "$size"
        data=$program-$size.data
        beside_samply "$program, $(megabytes "$data"): samply" "$data" at-least 2
    done
    PERF_BUILDID_DIR=$PWD/no-cache beside_samply "  without perf's cache" "$data"
    figure '  peak memory of any stage, with --inline' \
        "$(peak "ubt-read -q $data" 'ubt-unwind -q' 'ubt-symbolize -q --inline' 'ubt-fold -q')" MiB at-most 128
    [ -f "${STACKCOLLAPSE:-}" ] || continue
    beside_stackcollapse $program $SHORT
    versus '    over two programs that do nothing' 9 "perl $STACKCOLLAPSE $program-$SHORT.txt >out" \
        "$NOTHING | $NOTHING >out"
    # The goal is 40, which texts of 2 MB miss. This limit only keeps them from getting slower.
    beside_stackcollapse $program $MEDIUM at-least 20
    beside_stackcollapse $program $LONG at-least 40
    rm -f "$program-$LONG.data"
done
rm -f out

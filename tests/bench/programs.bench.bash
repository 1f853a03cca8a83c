# Stock programs, each in a small and a large recording with stack copies: to folded stacks beside
# samply, and as the text of perf script beside stackcollapse-perf.pl. It records only its children.
# shellcheck source=tests/bench/measure.bash
. "$(dirname "$0")/measure.bash"

STOCK=$(dirname "$0")/../workloads/stock.sh
SMALL=3
LARGE=30

# record PROGRAM SIZE
record() {
    [ -f "$1-$2.data" ] && return
    "$STOCK" "$1" 0
    perf record -q -N --no-bpf-event --call-graph dwarf -e cpu-clock -F 2000 -o recording.data \
        "$STOCK" "$1" "$2"
    mv recording.data "$1-$2.data"
}

if ! perf record -q -N --no-bpf-event -e cpu-clock -o probe.data true 2>/dev/null; then
    echo 'skipped: perf is missing, or may not record'
    exit 0
fi
[ -x "${SAMPLY:-}" ] || echo 'skipped samply: set SAMPLY'
[ -f "${STACKCOLLAPSE:-}" ] || echo 'skipped stackcollapse-perf.pl: set STACKCOLLAPSE'
for program in clang g++ git python3 node sqlite3 perl; do
    for size in $SMALL $LARGE; do
        record $program "$size"
        data=$program-$size.data
        [ ! -x "${SAMPLY:-}" ] || versus "$program, $(($(wc -c <"$data") / 1000000)) MB: samply" 9 \
            "$SAMPLY import -s -n -o out $data" \
            "ubt-read -q $data | ubt-unwind -q | ubt-symbolize -q | ubt-fold -q -o out" at-least 1.3
    done
    figure '  peak memory of any stage, with --inline' \
        "$(peak "ubt-read -q $data" 'ubt-unwind -q' 'ubt-symbolize -q --inline' 'ubt-fold -q')" MiB at-most 128
    [ -f "${STACKCOLLAPSE:-}" ] || continue
    if [ ! -f $program.txt ]; then
        perf script --no-inline -i "$data" >making.txt 2>/dev/null
        mv making.txt $program.txt
    fi
    versus "  $(($(wc -c <$program.txt) / 1000000)) MB of text: stackcollapse-perf.pl" 3 \
        "perl $STACKCOLLAPSE $program.txt >out" "ubt-read -q $program.txt | ubt-fold -q -o out" at-least 10
done
rm -f out

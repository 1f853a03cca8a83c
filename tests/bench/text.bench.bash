# Text: scheduler events beside the same trace.dat, and perf script's beside stackcollapse-perf.pl,
# which STACKCOLLAPSE names. It records only its own child.
# shellcheck source=tests/bench/measure.bash
. "$(dirname "$0")/measure.bash"

GENERATORS=$(dirname "$0")/../generators

schedule_lines() {
    awk -v seed=1 -v count=5000000 -v cpus=8 -v tasks=200 -f "$GENERATORS/random-schedule.awk"
}

if [ ! -f text-sched.txt ]; then
    schedule_lines | mkdat 6 >text-sched.dat
    schedule_lines | awk -f "$GENERATORS/schedule-text.awk" >making.txt
    mv making.txt text-sched.txt
fi
versus 'read, sched: ftrace text over trace.dat' 5 'ubt-read text-sched.txt | ubt-sched -o out' \
    'ubt-read text-sched.dat | ubt-sched -o out' at-most 3
whole=$(peak 'ubt-read text-sched.txt' ubt-sched)
figure '  peak memory of any stage' "$whole" MiB at-most 64
figure '  over that on a tenth of the events' \
    "$(ratio "$whole" "$(peak 'head -n 500000 text-sched.txt' ubt-read ubt-sched)")" times at-most 1.2

if [ ! -f script.txt ]; then
    if ! perf record -q -N --no-bpf-event -e cpu-clock -o probe.data true 2>/dev/null; then
        echo 'skipped: perf is missing, or may not record'
        exit 0
    fi
    need_workload
    # A slow machine takes fewer samples, so recordings are added until there is enough.
    : >making.txt
    while [ "$(wc -c <making.txt)" -lt 500000000 ]; do
        perf record -q -N --no-bpf-event -g -e cpu-clock -F 20000 -o script.data ./many-stacks 4
        perf script --no-inline -i script.data >>making.txt
    done
    mv making.txt script.txt
    rm -f script.data
fi
ours=$(seconds 5 'ubt-read script.txt | ubt-fold -o out')
figure "read, fold: $(($(wc -c <script.txt) / 1000000)) MB of perf script text" "$ours" s
figure '  peak memory of any stage' "$(peak 'ubt-read script.txt' ubt-fold)" MiB at-most 64
if [ -f "${STACKCOLLAPSE:-}" ]; then
    /usr/bin/time -o time.txt -f %e perl "$STACKCOLLAPSE" script.txt >out # too slow to repeat
    theirs=$(cat time.txt)
    figure "  stackcollapse-perf.pl ($theirs s), over that" "$(ratio "$theirs" "$ours")" times at-least 40
else
    echo 'skipped: set STACKCOLLAPSE to the path of stackcollapse-perf.pl'
fi
rm -f out

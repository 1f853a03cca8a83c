# ubt-wall beside ubt-sched, on three million scheduler events.
# shellcheck source=tests/bench/measure.bash
. "$(dirname "$0")/measure.bash"

if [ ! -f wall-input.ubt ]; then
    awk -v seed=1 -v count=3000000 -v cpus=8 -v tasks=200 \
        -f "$(dirname "$0")/../generators/random-schedule.awk" | mkdat 6 | ubt-read -o wall-input.ubt
fi

versus 'ubt-wall over ubt-sched' 3 'ubt-wall wall-input.ubt -o out' 'ubt-sched wall-input.ubt -o out' at-most 4
figure '  peak memory' "$(peak 'ubt-wall wall-input.ubt')" MiB at-most 16
rm -f out

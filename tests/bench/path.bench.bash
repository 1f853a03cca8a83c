# ubt-path beside ubt-sched, on three million events of ftrace text, and its memory at ten times that.
# shellcheck source=tests/bench/measure.bash
. "$(dirname "$0")/measure.bash"

if [ ! -f path-input.txt ]; then
    awk -v seed=1 -v count=3000000 -v cpus=8 -v tasks=200 -f "$(dirname "$0")/../generators/random-schedule.awk" |
        awk -f "$(dirname "$0")/../generators/schedule-text.awk" >path-input.txt
fi
path="ubt-path -q --process '^task101$'"

echo "skipped: Perfetto's importer, so ubt-sched is the yardstick"
versus 'read, path over read, sched' 3 "ubt-read path-input.txt | $path -o out" \
    'ubt-read path-input.txt | ubt-sched -q -o out' at-most 1.5
figure '  peak memory of any stage' "$(peak 'ubt-read path-input.txt' "$path")" MiB at-most 128

# Ten copies, each 1,000 s after the one before. A time of under 10 s follows five blanks.
copies="bash -c 'for i in 0 1 2 3 4 5 6 7 8 9; do sed \"s/ d..2.     / d..2. \${i}00/\" path-input.txt; done'"
figure '  the same, at 30 million events' "$(peak "$copies" 'ubt-read -q' "$path")" MiB at-most 128
rm -f out

# ubt-timeline on the U-Boot trace of 21.7 million records, and on 3 million scheduler events.
# shellcheck source=tests/bench/measure.bash
. "$(dirname "$0")/measure.bash"

need_uboot_trace
ubt-read -q bench.bin | ubt-symbolize -q -m System.map -o timeline.ubt
figure 'peak memory of ubt-timeline' "$(peak 'ubt-timeline timeline.ubt -o out')" MiB at-most 64
figure 'its page' "$(ratio "$(wc -c <out)" 1000000)" MB at-most 5
figure 'its time' "$(seconds 3 'ubt-timeline timeline.ubt >out')" s
rm -f out timeline.ubt

awk -v seed=1 -v count=3000000 -v cpus=8 -v tasks=200 \
    -f "$(dirname "$0")/../generators/random-schedule.awk" | mkdat 6 | ubt-read -q -o tasks.ubt
figure 'peak memory of -f tasks, on 3 million events' \
    "$(peak 'ubt-timeline -q -f tasks tasks.ubt -o out')" MiB at-most 64
figure 'its page' "$(ratio "$(wc -c <out)" 1000000)" MB at-most 5
figure 'its time' "$(seconds 3 'ubt-timeline -q -f tasks tasks.ubt >out')" s
rm -f out tasks.ubt

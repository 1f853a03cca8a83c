# perf.data to folded stacks, beside perf's own quickest route. It records only its own child.
# shellcheck source=tests/bench/measure.bash
. "$(dirname "$0")/measure.bash"

# record SECONDS FILE
record() {
    [ -f "$2" ] && return
    perf record -q -N --no-bpf-event -g -e cpu-clock -F 20000 -o recording.data ./many-stacks "$1"
    mv recording.data "$2"
}

if ! perf record -q -N --no-bpf-event -e cpu-clock -o probe.data true 2>/dev/null; then
    echo 'skipped: perf is missing, or may not record'
    exit 0
fi
need_workload
record 24 perf.data
record 72 perf-long.data

fold='ubt-read -q perf.data | ubt-symbolize -q | ubt-fold -o out'
samples=$(ubt-read -q perf.data | ubt-fold -q -f samples | awk '{ n += $NF } END { print n }')
sh -c "$fold"
echo "$samples samples, $(($(wc -c <perf.data) / 1000000)) MB, $(wc -l <out) distinct stacks"
versus 'perf report, over fold' 7 \
    'perf report -i perf.data --stdio --no-children -n -g folded,0,caller,count -s comm >out' \
    "$fold" at-least 8
figure 'peak memory of any stage' \
    "$(peak 'ubt-read -q perf.data' 'ubt-symbolize -q' ubt-fold)" MiB at-most 96
figure '  on a recording three times as long' \
    "$(peak 'ubt-read -q perf-long.data' 'ubt-symbolize -q' ubt-fold)" MiB at-most 96

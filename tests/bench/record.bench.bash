# ubt-record beside perf record, at 4 kHz with call chains. Both record only their own child.
# shellcheck source=tests/bench/measure.bash
. "$(dirname "$0")/measure.bash"

WORK_SECONDS=10

# own_seconds RECORDER...: its processor time alone, up to its exit, and not its child's. A shell
# that never waits keeps it as a zombie, whose times can still be read.
own_seconds() {
    local keeper pid=''
    rm -f recorder.pid
    sh -c '"$@" & echo $! >recorder.pid; exec sleep 600' sh "$@" ./many-stacks $WORK_SECONDS >&2 &
    keeper=$!
    until [ -n "$pid" ] && grep -q '^State:.Z' "/proc/$pid/status"; do
        sleep 0.5
        pid=$(cat recorder.pid)
        [ -d "/proc/$pid" ] || break
    done
    awk -v ticks="$(getconf CLK_TCK)" '{ printf "%.2f\n", ($14 + $15) / ticks }' "/proc/$pid/stat"
    kill "$keeper"
}

if ! ubt-record -q true >/dev/null; then
    echo 'skipped: ubt-record may not record'
    exit 0
fi
need_workload
ours=$(own_seconds ubt-record -q -g -e cpu-clock -F 4000 -o live.ubt)
samples=$(ubt-fold -q -f samples live.ubt | awk '{ n += $NF } END { print n }')
echo "$samples samples in $WORK_SECONDS s, $(($(wc -c <live.ubt) / 1000)) kB"
figure 'processor time of the recorder' "$ours" s
figure 'records lost' "$(ubt-check -q --tsv live.ubt | awk '$1 ~ /^lost_(records|samples)$/ { n += $2 }
    END { if (NR > 0) print n + 0 }')" '' at-most 0

resident=$(peak "ubt-record -q -g -e cpu-clock -F 4000 --buffer 512 ./many-stacks $WORK_SECONDS")
figure 'peak memory, besides the rings' \
    "$(awk -v all="$resident" -v cpus="$(getconf _NPROCESSORS_ONLN)" \
        'BEGIN { printf "%.1f\n", all - cpus / 2 }')" MiB at-most 16

if ! perf record -q -N --no-bpf-event -e cpu-clock -o probe.data true 2>/dev/null; then
    echo 'skipped the comparison: perf is missing, or may not record'
    exit 0
fi
rm -f live.data
theirs=$(own_seconds perf record -q -N --no-bpf-event -g -e cpu-clock -F 4000 -o live.data)
figure "processor time, over that of perf record ($theirs s)" "$(ratio "$ours" "$theirs")" times at-most 1
figure 'size of perf.data, over that of the stream' \
    "$(ratio "$(wc -c <live.data)" "$(wc -c <live.ubt)")" times at-least 3

rm -f live.data
ours=$(own_seconds ubt-record -q --call-graph dwarf -e cpu-clock -o live.ubt)
theirs=$(own_seconds perf record -q -N --no-bpf-event --call-graph dwarf,65528 -e cpu-clock -F 999 -o live.data)
figure "with whole stacks at 1 kHz ($ours s), over perf record ($theirs s)" "$(ratio "$ours" "$theirs")" times at-most 1
figure '  size of perf.data, over that of the stream' "$(ratio "$(wc -c <live.data)" "$(wc -c <live.ubt)")" times
rm -f live.data live.ubt

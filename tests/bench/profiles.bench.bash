# Chrome's JSON and pprof to a table, beside Perfetto's importer and go tool pprof.
# shellcheck source=tests/bench/measure.bash
. "$(dirname "$0")/measure.bash"

awk -v count=1570000 -f "$(dirname "$0")/../generators/trace-events.awk" >trace.json # 200 MB
table='ubt-read -q trace.json | ubt-report -q -n 20'
figure "Chrome's JSON to a table" "$(ratio $(($(wc -c <trace.json) / 1000000)) "$(seconds 3 "$table")")" MB/s
if [ -n "${TRACE_PROCESSOR:-}" ]; then
    versus "  Perfetto's importer, over ubt" 1 "$TRACE_PROCESSOR -q /dev/null trace.json" "$table" at-least 8
else
    echo "skipped: Perfetto's importer; name it with TRACE_PROCESSOR"
fi
# Each copy is a further process, so that its slices do not lie within those of the others.
# shellcheck disable=SC2016 # the inner shell expands it
echo 'for pid in 0 1 2 3 4 5 6 7 8 9; do sed "s/4021,/402$pid,/; \$a]" trace.json; done' >copies.sh
figure '  peak memory for 2 GB' "$(peak 'sh copies.sh' 'ubt-read -q' 'ubt-report -q -n 20')" MiB at-most 128
rm trace.json

if command -v go >/dev/null; then
    awk 'BEGIN {
        for (seed = 1; line++ < 200000;) {
            stack = "main"
            for (depth = 1; depth < 12 + line % 20; depth++) {
                seed = seed * 16807 % 2147483647
                stack = stack ";pkg.f" depth "_" seed % (depth < 12 ? 2 : depth < 10 + line % 20 ? 1 : 200)
            }
            print stack, seed % 1000 + 1
        }
    }' | ubt-read | ubt-pprof | gzip -f >profile.pb.gz
    versus 'go tool pprof -top, over ubt' 1 'go tool pprof -top profile.pb.gz' \
        'ubt-read profile.pb.gz | ubt-report -q -n 20' at-least 5
    rm profile.pb.gz
else
    echo 'skipped: go tool pprof is not installed'
fi

# ubt-report and ubt-summary beside ubt-fold.
# shellcheck source=tests/bench/measure.bash
. "$(dirname "$0")/measure.bash"

need_uboot_trace
symbolize='ubt-symbolize -m System.map'
versus 'report, over fold' 31 "ubt-read bench.bin | $symbolize | ubt-report -o out" \
    "ubt-read bench.bin | $symbolize | ubt-fold -o out" at-most 1.5
figure 'peak memory of any stage' "$(peak 'ubt-read bench.bin' "$symbolize" ubt-report)" MiB at-most 32
versus 'summary, over fold' 31 "ubt-read bench.bin | $symbolize | ubt-summary -o out" \
    "ubt-read bench.bin | $symbolize | ubt-fold -o out" at-most 1.5

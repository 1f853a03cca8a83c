# ubt-report beside ubt-fold.
# shellcheck source=tests/bench/measure.bash
. "$(dirname "$0")/measure.bash"

need_uboot_trace
symbolize='ubt-symbolize -m System.map'
fold=$(seconds 20 "ubt-read bench.bin | $symbolize | ubt-fold -o out")
report=$(seconds 20 "ubt-read bench.bin | $symbolize | ubt-report -o out")
figure "ubt-report ($report s), over ubt-fold" "$(ratio "$report" "$fold")" times at-most 1.5
figure 'peak memory of any stage' "$(peak 'ubt-read bench.bin' "$symbolize" ubt-report)" MiB at-most 32

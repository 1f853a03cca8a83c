# The U-Boot pipeline beside proftool.
# shellcheck source=tests/bench/measure.bash
. "$(dirname "$0")/measure.bash"

need_uboot_trace
ln -sf "$CORPUS/uboot/sandbox/trace.cfg" "$CORPUS/uboot/sandbox/trace.bin" .
symbolize='ubt-symbolize -m System.map'
named="ubt-read bench.bin | $symbolize"
records=$((($(wc -c <bench.bin) - 32) / 12))

fold="$named | ubt-fold -o out"
ftrace="$named | ubt-ftrace -o out"
pages=$(($(sh -c "$named | ubt-ftrace" | wc -c) / 262144))

versus 'fold with ubt-filter -c, over without' 41 \
    "$named | ubt-filter -c trace.cfg | ubt-fold -o out" "$fold" at-most 1.3
versus 'ftrace, over writing as many zeros' 7 \
    "$ftrace" "dd if=/dev/zero of=out bs=256k count=$pages 2>/dev/null"

if [ -n "${PROFTOOL:-}" ]; then
    peer="'$PROFTOOL' -v 0 -m System.map -o out"
    versus 'proftool dump-flamegraph, over fold' 11 \
        "$peer -t bench.bin -f timing dump-flamegraph" "$fold" at-least 8
    versus '  on one boot' 41 "$peer -t trace.bin -f timing dump-flamegraph" \
        "ubt-read trace.bin | $symbolize | ubt-fold -o out" at-least 3
    versus 'proftool dump-ftrace, over ftrace' 3 \
        "$peer -t bench.bin -f funcgraph dump-ftrace" "$ftrace" at-least 6
    figure 'peak memory of proftool' "$(peak "$peer -t bench.bin -f timing dump-flamegraph 2>/dev/null")" MiB
else
    echo 'no ratios to proftool: name it with PROFTOOL=path'
fi

bytes=$(bash -o pipefail -c "$named | wc -c")
((bytes > 0))
figure 'stream size' "$(ratio "$bytes" "$records")" B/call at-most 4
for sink in ubt-fold ubt-ftrace; do
    figure "peak memory of any stage, to $sink" \
        "$(peak 'ubt-read bench.bin' "$symbolize" 'ubt-filter -c trace.cfg' "$sink -q")" MiB at-most 16
    figure '  on a trace ten times as long' \
        "$(peak 'repeat-trace 10 bench.bin' ubt-read "$symbolize" 'ubt-filter -c trace.cfg' "$sink -q")" \
        MiB at-most 16
done
rm -f out

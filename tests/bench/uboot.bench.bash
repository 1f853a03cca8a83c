# The U-Boot pipeline beside proftool.
# shellcheck source=tests/bench/measure.bash
. "$(dirname "$0")/measure.bash"

need_uboot_trace
ln -sf "$CORPUS/uboot/sandbox/trace.cfg" "$CORPUS/uboot/sandbox/trace.bin" .
symbolize='ubt-symbolize -m System.map'
named="ubt-read bench.bin | $symbolize"
records=$((($(wc -c <bench.bin) - 32) / 12))

fold=$(seconds 20 "$named | ubt-fold -o out")
figure 'read, symbolize, fold' "$fold" s
filtered=$(seconds 20 "$named | ubt-filter -c trace.cfg | ubt-fold -o out")
figure '  with ubt-filter -c, over without' "$(ratio "$filtered" "$fold")" times at-most 1.3
ftrace=$(seconds 7 "$named | ubt-ftrace -o out")
figure 'read, symbolize, ftrace' "$ftrace" s
writing=$(seconds 7 "dd if=/dev/zero of=out bs=256k count=$(($(wc -c <out) / 262144)) 2>/dev/null")
figure '  over writing as many zeros' "$(ratio "$ftrace" "$writing")" times

if [ -n "${PROFTOOL:-}" ]; then
    peer="'$PROFTOOL' -v 0 -m System.map -o out"
    theirs=$(seconds 5 "$peer -t bench.bin -f timing dump-flamegraph")
    figure "proftool dump-flamegraph ($theirs s), over fold" "$(ratio "$theirs" "$fold")" times at-least 5
    theirs=$(seconds 3 "$peer -t bench.bin -f funcgraph dump-ftrace")
    figure "proftool dump-ftrace ($theirs s), over ftrace" "$(ratio "$theirs" "$ftrace")" times at-least 6
    theirs=$(seconds 40 "$peer -t trace.bin -f timing dump-flamegraph")
    ours=$(seconds 40 "ubt-read trace.bin | $symbolize | ubt-fold -o out")
    figure "on one boot, proftool ($theirs s) over fold" "$(ratio "$theirs" "$ours")" times
    figure 'peak memory of proftool' "$(peak "$peer -t bench.bin -f timing dump-flamegraph 2>/dev/null")" MiB
else
    echo 'no ratios to proftool: name it with PROFTOOL=path'
fi

figure 'stream size' "$(ratio "$(sh -c "$named" | wc -c)" "$records")" B/call at-most 4
for sink in ubt-fold ubt-ftrace; do
    figure "peak memory of any stage, to $sink" \
        "$(peak 'ubt-read bench.bin' "$symbolize" 'ubt-filter -c trace.cfg' "$sink")" MiB at-most 16
    figure '  on a trace ten times as long' \
        "$(peak 'repeat-trace 10 bench.bin' ubt-read "$symbolize" 'ubt-filter -c trace.cfg' "$sink")" \
        MiB at-most 16
done
rm -f out

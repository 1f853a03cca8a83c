# A long journal, many steps, and a thousand boot logs beside the kernel's scripts/bootgraph.pl, which
# BOOTGRAPH names.
# shellcheck source=tests/bench/measure.bash
. "$(dirname "$0")/measure.bash"

generators=$(dirname "$0")/../generators

# Each has 600 MB: two months of lines as text, and three weeks as JSON.
for size in short-precise=5600000 json=2200000; do
    form=${size%=*}
    awk -v form="$form" -v late="${size#*=}" -f "$generators/journal.awk" >journal
    figure "peak memory for 600 MB of journal, $form" "$(peak 'ubt-read -q journal')" MiB at-most 64
    figure '  from a pipe' "$(peak 'cat journal' 'ubt-read -q')" MiB at-most 64
done
rm -f journal expected

awk -v n=50000 -f "$generators/overlapping-units.awk" >few-units
awk -v n=200000 -f "$generators/overlapping-units.awk" >many-units
versus 'time for 200,000 overlapping units, over that for 50,000' 3 \
    'ubt-read -q many-units -o out' 'ubt-read -q few-units -o out' at-most 6

if [ ! -d "$CORPUS/boot/repeats-quiet" ]; then
    echo "skipped: no boot/repeats-quiet in the corpus; set UBT_CORPUS"
    exit 0
fi
mkdir -p boots
for ((round = 0; round < 50; round++)); do
    for log in "$CORPUS"/boot/repeats-{quiet,noisy}/*.log; do
        folder=${log%/*}
        copy=boots/$round-${folder##*-}-${log##*/}
        [ -f "$copy" ] || cp "$log" "$copy"
    done
done
ours='ubt-read -q boots/*.log | ubt-report -o out'

if [ -n "${BOOTGRAPH:-}" ]; then
    # It reads one boot: of logs joined together, it ignores all after the first.
    start=$EPOCHREALTIME
    for log in boots/*.log; do
        perl "$BOOTGRAPH" <"$log" >/dev/null
    done
    peer=$(awk -v from="$start" -v to="$EPOCHREALTIME" 'BEGIN { printf "%.2f", to - from }')
    own=$(seconds 3 "$ours")
    figure "bootgraph.pl on each log, over report ($peer s, $own s)" "$(ratio "$peer" "$own")" times at-least 20
    versus '  on the logs joined, of which it draws one' 1 \
        "cat boots/*.log | perl '$BOOTGRAPH' >out" "$ours"
else
    echo 'no ratio to bootgraph.pl: name it with BOOTGRAPH=path'
fi
figure 'peak memory of any stage' "$(peak 'ubt-read -q boots/*.log' ubt-report)" MiB at-most 16
figure '  on the logs joined' "$(peak 'cat boots/*.log' 'ubt-read -q' ubt-report)" MiB at-most 16
rm -f out

# ubt-view beside ubt-report, and its answer to keys, on 60,000 distinct stacks.
# shellcheck source=tests/bench/measure.bash
. "$(dirname "$0")/measure.bash"

ROUNDS=21
time_keys=$BUILD/tests/lib/time-keys
export TERM=xterm

# median FILE LINE: of that line, over the rounds.
median() {
    awk -v line="$2" '$1 == line { print $2 }' "$1" | sort -n | sed -n "$(((ROUNDS + 1) / 2))p"
}

make_stacks | ubt-read -o stacks.ubt
# Each page, a search in the table and in the tree, and the tree with every branch unfolded.
keys=$'j s/prob\n\najqqtj\nGj\n\nEj c/alloc\n>lCfjj\n?'
for ((round = 0; round < ROUNDS; round++)); do
    "$time_keys" '' ubt-report stacks.ubt | sed 's/^/report /'
    "$time_keys" "$keys" ubt-view stacks.ubt | cat -n
done >screens.txt

first=$(median screens.txt 1) report=$(median screens.txt report)
figure "first screen, over ubt-report ($first ms, $report ms)" "$(ratio "$first" "$report")" times at-most 1.2
for ((key = 1; key <= ${#keys}; key++)); do
    echo "$(median screens.txt $((key + 1))) $key"
done | sort -n >keys.txt
read -r slowest key <<<"$(tail -n 1 keys.txt)"
figure "the slowest key (number $key of ${#keys})" "$slowest" ms at-most 50

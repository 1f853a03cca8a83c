# ubt-flame beside flamegraph.pl, on 60,000 distinct stacks (29 MB), and its page in Chromium.
# shellcheck source=tests/bench/measure.bash
. "$(dirname "$0")/measure.bash"

make_stacks | sort >sorted.folded
sort -t ' ' -k 2,2n -k 1.200 sorted.folded >unsorted.folded
figure 'folded stacks' "$(ratio "$(wc -c <sorted.folded)" 1000000)" MB
peer=${FLAMEGRAPH:-/usr/share/perl5/Devel/NYTProf/flamegraph.pl}
if [ ! -f "$peer" ]; then
    echo 'this needs flamegraph.pl (Debian: libdevel-nytprof-perl), or FLAMEGRAPH=path' >&2
    exit 2
fi

for order in sorted unsorted; do
    versus "flamegraph.pl over ubt-flame, $order" 5 "perl '$peer' $order.folded >out" \
        "ubt-flame $order.folded >out" at-least 25
done
figure 'peak memory' "$(peak 'ubt-flame sorted.folded')" MiB
rm -f out

# The page, beside flamegraph.pl's. That leaves out frames under a pixel here, since its
# default page of these stacks, 14 MB, takes too long to load several times.
export NODE_PATH=${UBT_NODE:-$BUILD/node}/node_modules
if ! CHROMIUM=$(command -v chromium) || [ ! -d "$NODE_PATH" ]; then
    echo "the times in a browser need chromium, and the packages of tests/node in $NODE_PATH" >&2
    exit 2
fi
ubt-flame sorted.folded >ours.svg
perl "$peer" --minwidth 1 sorted.folded >peer.svg
figure 'the page' "$(ratio "$(wc -c <ours.svg)" 1000000)" MB
times=$(CHROMIUM=$CHROMIUM node "$(dirname "$0")/../node/picture-speed.js" peer.svg ours.svg)
read -r peer_load load zoom key <<<"$times"
figure "time to show, over flamegraph.pl's page ($load s, $peer_load s)" \
    "$(ratio "$load" "$peer_load")" times at-most 0.5
figure "  a zoom ($zoom s), over the same" "$(ratio "$zoom" "$peer_load")" times at-most 0.25
figure "  a keystroke ($key s), over the same" "$(ratio "$key" "$peer_load")" times at-most 0.25
rm -f peer.svg ours.svg

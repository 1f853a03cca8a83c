# What ubt adds to the pipeline that it runs, without options and with some for three stages.
# shellcheck source=tests/bench/measure.bash
. "$(dirname "$0")/measure.bash"

cp "$(dirname "$0")/../demo/console.log" front.log
for options in '' '-n 5 --symfs . --handoff 1s -t 1ms'; do
    # shellcheck disable=SC2086 # a list
    times=$(seconds 101 "ubt report $options front.log" "$(ubt -n report $options front.log)")
    figure "added by ubt report $options" "$(awk '{ t[NR] = $1 } END { printf "%.1f", (t[1] - t[2]) * 1000 }' <<<"$times")" ms at-most 5
done

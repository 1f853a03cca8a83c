#!/usr/bin/env bats
# Huge scheduler traces: their readers, ubt-sched, ubt-chrome and ubt-pprof.

load scale

@test "a Perfetto bundle is not held in memory" {
    comm=$(printf '%02000d' 0)
    yes "wakeup 1 0 1 2 $comm" | head -n 20000 | mkperfetto >trace || true
    (ulimit -d 16000 && ubt-read trace) | ubt-check --tsv | grep '^events\s' | gives $'events\t20000'
}

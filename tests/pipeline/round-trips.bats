#!/usr/bin/env bats
# What ubt-pprof, ubt-chrome and ubt-perfetto write reads back with the same stacks and totals.
load ../lib/common

# Calls on three threads, with ties, lost exits, open calls, failures and arguments.
random_trace() {
    for thread in 1 2 3; do
        echo "thread 1 $thread t$thread 0 +start -start"
        random_calls "$1$thread" 400 damaged |
            awk '{ print $1 "ns", $2 ~ /^-/ && NR % 9 == 0 ? "failed arg exit=" NR : "", $2 }'
    done | mkstream -q
}

# The open calls of a random trace, sampled at each of its lines.
random_samples() {
    random_calls "$1" 400 | awk '{
        if ($2 ~ /^\+/) { depth++; stack[depth] = (depth > 1 ? stack[depth - 1] ";" : "") substr($2, 2) }
        else depth--
        if (depth > 0) print $1, "thread 1", NR % 3 + 1, "t" NR % 3, "sample cpu-clock", NR * 997 % 5000 + 1, stack[depth]
    }' | mkstream
}

# Without the CPU, which a slice lacks, and without ends alone, which no viewer shows.
calls() {
    ubt-dump | awk -F '\t' '$6 == "enter" || $6 == "exit" { $2 = ""; print }' | sort -s -k 3,3
}

@test "calls keep their times, nesting, marks and arguments in both timelines" {
    for seed in 1 2 3 4; do
        random_trace $seed >trace.ubt
        ubt-chrome -q trace.ubt >trace.json
        ubt-perfetto -q trace.ubt >trace.pftrace
        calls <trace.ubt >expected
        has_line lower_bound expected
        for file in trace.json trace.pftrace; do
            ubt-read --strict $file | calls | diff expected -
        done
    done
}

# A call that took no time is only in the sample type "calls".
@test "calls keep their stacks, self times and counts in pprof" {
    for seed in 1 2 3 4; do
        random_trace $seed >trace.ubt
        ubt-pprof -q trace.ubt | ubt-read --strict >back.ubt
        ubt-report -q --tsv trace.ubt | awk -F '\t' 'NR > 1 && $4 > 0 { print $1, $2, $4 }' | sort >expected
        ubt-report -q --tsv back.ubt | awk -F '\t' 'NR > 1 { print $1, $2, $4 }' | sort | diff expected -
        ubt-fold -q -f calls trace.ubt | sort >expected
        ubt-fold -q --event calls back.ubt | sort | diff expected -
    done
}

@test "samples keep their threads, stacks and weights in all three" {
    for seed in 1 2 3 4; do
        random_samples $seed >trace.ubt
        ubt-fold trace.ubt | sort >expected
        for writer in ubt-pprof ubt-chrome ubt-perfetto; do
            $writer trace.ubt | ubt-read --strict | ubt-fold -q | sort | diff expected -
        done
    done
}

@test "events keep their fields and stacks, and counters their values" {
    stream '5 event hit a;b cpu=7,text=x' '6 cpu - counter depth 3' >trace.ubt
    ubt-dump trace.ubt >expected
    for writer in ubt-chrome ubt-perfetto; do
        $writer trace.ubt | ubt-read --strict | ubt-dump | diff expected -
    done
}

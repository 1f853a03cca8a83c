#!/usr/bin/env bats
# Real text of ftrace and of perf script, beside the binary recordings of the same data.
load ../lib/common
load ../lib/text

# events FILE: without the process, which only some forms have. trace-cmd prints no + after R, and
# has an older kernel's letters for X and Z.
events() {
    ubt-read --strict "$1" | ubt-dump -q | cut -f 1,2,4- |
        sed 's/prev_state=256/prev_state=0/; s/prev_state=32/prev_state=16/'
}

# lengths FILE: of its calls, sorted.
lengths() {
    ubt-read -q --strict "$1" | ubt-dump -q | awk -F '\t' '$6 == "exit" { sub(/.*=/, "", $9); print $7, $9, $4 }' | sort
}

@test "ftrace's events are those of the trace.dat" {
    local file
    need_corpus
    for file in "$CORPUS"/text/ftrace/{atrace,events,stacks}.*.txt "$CORPUS"/text/ftrace/function.{kernel,report-raw}.txt; do
        events "${file%.*.txt}.dat.gz" >expected
        events "$file" >actual
        agree expected actual
    done
    for file in "$CORPUS"/text/ftrace/{atrace,events}.{kernel,report}.txt; do
        same_schedule "${file%.*.txt}.dat.gz" "$file"
    done
    same_schedule "$CORPUS"/sched/sched-tracecmd.{v6.dat,report.txt.gz}
}

@test "a boot's initcalls are those of the trace.dat" {
    need_corpus
    events "$CORPUS/boot/arm64-plain/trace.dat" | sed 's/\ttaints=0//' >expected
    events "$CORPUS/boot/arm64-plain/trace.txt" >actual
    agree expected actual
}

@test "function_graph has the calls of the trace.dat" {
    local file
    need_corpus
    for file in "$CORPUS"/text/ftrace/graph.*.txt; do
        ubt-read -q --strict "$file" | ubt-fold -f calls |
            gives "$(ubt-read "$CORPUS/text/ftrace/graph.dat.gz" | ubt-fold -f calls)"
    done
    ubt-read "$CORPUS/sched/funcgraph.report.txt.gz" | ubt-fold -f calls | sort |
        gives "$(ubt-read "$CORPUS/sched/funcgraph.v7.dat" | ubt-fold -f calls | sort)"
}

@test "a boot's 36,771 calls have the kernel's lengths in all three forms" {
    local file
    need_corpus
    gzip -dc "$CORPUS/boot/arm64-funcgraph/expected-graph.tsv.gz" |
        awk -F '\t' 'NR > 1 { sub(/ .*/, "", $1); sub(/.*-/, "", $5); print $1, $3, $5 }' | sort >expected
    wc -l <expected | gives 36771
    # Only init's: a module's initcall is named by what is at its address when the buffer is read.
    nesting() { ubt-read -q "$1" | ubt-dump -q | awk -F '\t' '$4 == 1 { print $6, $7, $8 }'; }
    nesting "$CORPUS/boot/arm64-funcgraph/trace.dat" >stacks
    for file in "$CORPUS"/boot/arm64-funcgraph/trace*.txt.gz; do
        # An interrupt came between the end of one kfree() and its record. It is inside that call.
        lengths "$file" | { diff expected - || true; } | grep '^[<>]' | gives '< kfree 10176 1' '> kfree 154512 1'
        nesting "$file" | cmp - stacks
    done
}

@test "perf's samples are those of the perf.data" {
    local form perf=$CORPUS/text/perf
    need_corpus
    gzip -dc "$perf/kallsyms.gz" >kallsyms
    # Of the user's frames only the number is compared, since their files may not be here. A kernel's
    # function may have several names, so it is compared by its address.
    samples() {
        ubt-read --strict "$1" | ubt-dump -q | cut -f 9 >unnamed
        ubt-read --strict "$1" | ubt-symbolize -q -k kallsyms --symfs . | ubt-dump -q | cut -f 1,2,4- |
            awk -F '\t' -v OFS='\t' 'NR == FNR { split($0, words, " "); if (words[2] ~ /[tT]/) kernel[words[3]] = words[1]; next }
                { getline unnamed <"unnamed"; is_in_file = unnamed ~ /\+0x[0-9a-f]*$/ }
                $8 ~ /^stack=/ { n = split(substr($8, 7), frames, ";"); $8 = n " " (is_in_file ? "" : kernel[frames[n]]) }
                { print }' kallsyms -
    }
    samples "$perf/perf-fp.data" >expected
    for form in default full-ns header perf7-default side-band; do
        samples "$perf/perf-fp.$form.txt.gz" >actual
        agree expected actual
    done
    samples "$perf/perf-sched.data.gz" >expected
    samples "$perf/perf-sched.default.txt.gz" >actual
    agree expected actual
    for form in default.txt.gz perf7-default.txt.gz plus-pid.txt hide-callgraph.txt; do
        same_schedule "$perf/perf-sched.data.gz" "$perf/perf-sched.$form"
    done
    same_schedule "$CORPUS"/sched/sched-offline-cpu-wakeup.{perf.data,script.txt.gz}
}

@test "other projects' files give their totals" {
    local answer file skipped
    need_corpus
    for answer in "$CORPUS"/text/public/*-collapsed*.txt; do
        file=$(echo "${answer%-collapsed*}".txt*)
        # FlameGraph's answers lack a last sample that no blank line follows.
        skipped=0
        [[ $file != *-dd-* && $file != *-iperf-* ]] || skipped=1
        ubt-read --strict "$file" | ubt-dump -q | head -n -$skipped | cut -f 8 | sed 's/weight=//' | total |
            gives "$(total <"$answer")"
    done
    for file in "$CORPUS"/text/public/speedscope_* "$CORPUS"/text/public/tracecompass_{ftrace_syscalls.txt.gz,trace-critical-path}; do
        ubt-read --strict "$file" | ubt-dump -q | wc -l | gives "$(gzip -dcf "$file" | grep -c '^[^#]* [0-9]*\.[0-9]*: ')"
    done
    file=$CORPUS/text/public/tracecompass_trace-func-graph
    ubt-read --strict "$file" | ubt-fold -q -f calls | total | gives "$(grep -c funcgraph_entry "$file")"
}

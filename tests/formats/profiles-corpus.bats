#!/usr/bin/env bats
# Files of other profilers give the answers of their own tools.
load ../lib/common

# figures FILE COLUMN FUNCTION...
figures() {
    local file=$1 column=$2 name
    shift 2
    ubt-read --strict "$CORPUS/profiles/$file" | ubt-report -q --tsv >table
    for name; do
        awk -F '\t' -v column="$column" -v name="$name" \
            'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i } $1 == name { print $at[column] }' table
    done
}

@test "Go's CPU profile has pprof's figures for every function" {
    need_corpus
    awk '$2 ~ /%$/ && $1 != "flat" { print $6, $1 + 0, $4 + 0 }' "$CORPUS/profiles/cpu1.top.txt" | sort >expected
    ubt-read "$CORPUS/profiles/cpu1.pb.gz" | ubt-report -q --tsv |
        awk -F '\t' 'NR > 1 { print $1, $2 / 1e6, $4 / 1e6 }' | sort | diff expected -
}

@test "Go's second profile differs as pprof says, and its heap is by the bytes allocated" {
    need_corpus
    same $(($(figures cpu2.pb.gz self_ns cmpbody) - $(figures cpu1.pb.gz self_ns cmpbody))) 160000000
    ubt-read "$CORPUS/profiles/heap.pb.gz" | ubt-fold -q | total | gives 19795407
}

@test "clang's totals are an event of their own, and its compilation is the calls" {
    need_corpus
    ubt-read --strict "$CORPUS/profiles/clang-time-trace.json.gz" -o clang.ubt
    ubt-fold --event total clang.ubt | grep '^ExecuteCompiler \|^InstantiateFunction ' | sort |
        gives 'ExecuteCompiler 3375168000' 'InstantiateFunction 700789000'
    ubt-report -q -n 1 clang.ubt | has_line '^3.375 s in 633 calls$'
}

@test "node's samples and uftrace's calls are all there" {
    need_corpus
    figures node.cpuprofile samples json fib regex '(garbage collector)' | gives 351 221 132 52
    figures node-trace.json total_ns RunInContext | gives 111264000
    figures uftrace-chrome.json calls fib cmp | gives 465 1301
    figures uftrace-chrome.json self_ns fib cmp qsort | gives 68378 53213 155577
}

#!/usr/bin/env bats
# pprof's profiles, and the refusal of those that ubt does not read.
load ../lib/common

# profile FIELD...: writes profile.pb, in which location 1 is main, and 2 is inner inlined into work.
profile() {
    need protoc
    echo 'text: ["", "samples", "count", "cpu", "microseconds", "main", "work", "inner", "a.go", "user"]
        type { name: 1 unit: 2 } type { name: 3 unit: 4 }
        function { id: 1 name: 5 file: 8 } function { id: 2 name: 6 } function { id: 3 name: 7 }
        location { id: 1 line { function: 1 number: 9 } }
        location { id: 2 line { function: 3 } line { function: 2 } }' "$@" |
        protoc --encode=Profile -I "$ROOT/tests/generators" profile.proto >profile.pb
}

folded() {
    ubt-read -q profile.pb | ubt-fold -q "$@"
}

@test "each sample type is an event, the default first, with inlined frames, lines and labels" {
    profile 'sample { at: [2, 1] value: [2, 30] label { key: 9 text: 5 } label { key: 2 number: -4 } }'
    folded | gives 'main;work;inner 30000'
    folded --event samples | gives 'main;work;inner 2'
    ubt-read profile.pb | ubt-pprof -q | grep -ac a.go | gives 1
    gzip <profile.pb | ubt-read | ubt-dump | has_line 'cpu.*user=main.count=-4'
    profile 'sample { at: 1 value: [2, 30] } default_type: 1'
    folded | gives 'main 2'
}

@test "ubt-symbolize names a profile that has only addresses" {
    need cc nm readelf
    echo 'int main(void) { return 0; }' | cc -x c -o program - || skip 'cc cannot link'
    read -r offset address < <(readelf -lW program | awk '$1 == "LOAD" && / E / { print $2, $3 }')
    main=0x$(nm program | awk '$3 == "main" { print $1 }')
    profile "text: \"$PWD/program\" mapping { id: 1 start: $((1 << 40)) offset: $((offset)) file: 10 }
        location { id: 3 mapping: 1 address: $(((1 << 40) + main - address)) } sample { at: 3 value: [1, 1] }"
    ubt-read profile.pb | ubt-symbolize | ubt-fold -q | gives 'main 1000'
}

@test "bad references, negative values and a cut are counted, and the rest is kept" {
    profile 'function { id: 4 name: 99 } location { id: 3 line { function: 4 } } sample { at: [77, 1] value: [1, 1] }
        sample { at: 3 value: [0, 0] } sample { at: 1 value: [-1, -1] } sample { at: 1 value: 1 }'
    folded | gives 'main;[unknown] 1000'
    ubt-read profile.pb 2>messages >/dev/null
    has_line 'that the profile lacks: 2' messages
    has_line 'below zero: 2' messages
    has_line 'first a sample at offset' messages
    profile 'sample { at: 1 value: [1, 1] } text: "a last string"'
    head -c -3 profile.pb >cut.pb
    ubt-read cut.pb 2>messages | ubt-fold -q | gives 'main 1000'
    has_line cut messages
}

@test "a profile of another format is refused by name, with what to do" {
    while IFS='|' read -r start message <&5; do
        # shellcheck disable=SC2059 # the escapes are meant
        printf -- "$start" >file
        refuses "$message" ubt-read file
    done 5<<'END'
PeriodType: cpu nanoseconds\nSamples:\n          1   10000000: 1 2 3\n|text that pprof printed
# callgrind format\nversion: 1\nfn=main\n16 20\n|callgrind_annotate
\373\251\003\372\001~\351\000\000\000\000|flameprof --format=log
heap profile: 1: 2 [3: 4] @ heap/1048576\n|go tool pprof -proto
--- mutex:\ncycles/second=1\n|go tool pprof -proto
\0\0\0\0\3\0\0\0\1\0\0\0\20\47\0\0\0\0\0\0\0\0\0\0\1\0\0\0\3\0\0\0\0\0\0\0\1\0\0\0|gperftools
{"head":{"callFrame":{},"selfSize":0}}|V8 heap profile
[\n  {\n    "directory": "/build"|found JSON that is not
END
    mkdir uftrace.data
    touch uftrace.data/task.txt
    refuses 'uftrace dump -d uftrace.data --chrome' ubt-read uftrace.data
}

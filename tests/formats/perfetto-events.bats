#!/usr/bin/env bats
# Perfetto's track events and stack samples.
load ../lib/common

# packets PACKET...: writes the file trace.
packets() {
    need protoc
    printf 'packet { %s }\n' "$@" | protoc --encode=Trace -I "$ROOT/tests/generators" perfetto-events.proto >trace
}

folded() {
    ubt-read -q trace | ubt-fold -q "$@" | sort
}

STACK='interned { stack { id: 1 frame: [1, 2] } frame { id: 1 name: 1 } frame { id: 2 mapping: 1 pc: 4352 }
    function { id: 1 text: "main" } mapping { id: 1 bias: 4096 path: [1, 2] } path { id: 1 text: "lib" } path { id: 2 text: "c.so" } }'

@test "each sequence interns its own names, and a track is named after its use" {
    packets 'sequence: 1 time: 1000 interned { name { id: 1 text: "a" } } event { type: 1 name_id: 1 track: 7 }' \
        'sequence: 1 time: 9000 event { type: 2 track: 7 argument { name: "o" member { name: "l" element { number: 4 } } } }' \
        'sequence: 2 time: 2000 interned { name { id: 1 text: "b" } } event { type: 1 name_id: 1 track: 7 }' \
        'sequence: 2 time: 3000 event { type: 2 track: 7 }' \
        'track { uuid: 7 name: "queue" parent: 8 }' 'track { uuid: 8 thread { pid: 3 tid: 4 } }'
    folded | gives 'a 7' 'a;b 1'
    ubt-read trace | ubt-dump | tail -n 1 | cut -f 3- | tr '\t' ' ' |
        gives '3 - queue exit a depth=1 duration_ns=8000 arg_o.l[0]=4'
}

@test "legacy events count from their thread's descriptor, and pair by their id" {
    packets 'sequence: 1 thread { pid: 1 tid: 2 reference: 100 }' \
        'sequence: 1 event { delta: 1 name: "x" legacy { phase: 88 duration: 9 } }' \
        'sequence: 1 event { delta: 1 name: "get" legacy { phase: 98 id: 1 } }' \
        'sequence: 1 event { delta: 1 name: "get" legacy { phase: 98 id: 2 } }' \
        'sequence: 1 event { delta: 1 name: "get" legacy { phase: 101 id: 1 } }' \
        'sequence: 1 event { delta: 3 name: "get" legacy { phase: 101 id: 2 } }'
    folded | gives 'get 6' 'x 9'
}

@test "interned data is not used after it was cleared or lost" {
    packets 'sequence: 1 flags: 1 interned { name { id: 1 text: "a" } }' \
        'sequence: 1 time: 1 dropped: true flags: 2 event { type: 3 name_id: 1 }' \
        'sequence: 1 time: 2 flags: 3 event { type: 3 name_id: 1 }'
    ubt-read trace 2>messages | ubt-dump | cut -f 1,7 | gives $'2\t'
    has_line 'need packets which were lost: 1' messages
    has_line 'interned data that the trace lacks: 1' messages
}

counters() {
    ubt-read trace | ubt-dump | awk -F '\t' '$8 ~ /^value=/ { print $1, $7, $8 }'
}

@test "a slice's extra values go to its own tracks, or else to its sequence's" {
    packets 'track { uuid: 1 counter { builtin: 1 multiplier: 1000 incremental: true } }' \
        'track { uuid: 2 name: "load" counter {} }' \
        'sequence: 1 flags: 1 defaults { event { extra_track: 1 } }' \
        'sequence: 1 time: 10 event { type: 1 name: "a" extra: 5 }' \
        'sequence: 1 time: 20 event { type: 2 extra: 2 extra_real_track: 2 extra_real: 0.5 }' \
        'sequence: 1 time: 30 event { type: 4 track: 1 value: 1 extra_track: 2 extra: [9, 9] }'
    counters 2>messages | gives '10 thread_time value=5000' '20 thread_time value=7000' \
        '20 load value=0.5' '30 load value=9' '30 thread_time value=8000'
    has_line 'counter values.*: 1 ' messages
}

@test "each sequence has its own sum of an incremental counter, which a lost packet ends" {
    packets 'track { uuid: 1 name: "n" counter { incremental: true } }' \
        'sequence: 1 time: 1 flags: 3 event { type: 4 track: 1 value: 100 }' \
        'sequence: 2 time: 2 flags: 3 event { type: 4 track: 1 value: 50 }' \
        'sequence: 1 time: 3 flags: 2 event { type: 4 track: 1 value: 10 }' \
        'sequence: 2 time: 4 flags: 2 dropped: true event { type: 4 track: 1 value: 5 }' \
        'sequence: 2 time: 5 flags: 3 event { type: 4 track: 1 value: 70 }'
    counters | gives '1 n value=100' '2 n value=50' '3 n value=110' '5 n value=70'
}

@test "a perf sample weighs its period, or else what its CPU has counted since the last" {
    for timebase in 'counter: 1 frequency: 100:20000000' 'counter: 10 frequency: 100:12'; do
        packets "sequence: 1 defaults { perf { timebase { ${timebase%:*} } } } $STACK" \
            'sequence: 1 time: 1 perf { cpu: 0 pid: 1 tid: 2 stack: 1 count: 5 }' \
            'sequence: 1 time: 2 perf { cpu: 0 pid: 1 tid: 2 stack: 1 count: 12 }'
        folded | gives ":2;main;c.so+0x100 ${timebase##*:}"
    done
}

@test "stack samples and Chrome's streamed samples are read" {
    packets "sequence: 1 time: 1 $STACK sample { stack: 1 weight: 3 timebase { name: \"heap\" unit: 4 multiplier: 8 } }" \
        'sequence: 1 thread { pid: 1 tid: 2 name: "ui" }' 'sequence: 1 streaming { stack: [1, 1] delta: [5, 5] }'
    folded --event heap | gives 'main;c.so+0x100 24'
    folded --event samples | gives 'ui;main;c.so+0x100 2'
}

#!/usr/bin/env bats
# The rewriter of ids, through tests/lib/join-streams.c.
load ../lib/common

@test "a stored stream that is rewritten alone gives the same dump and the same counts" {
    for file in "$ROOT"/tests/stored/*/*.ubt; do
        join-streams "$file" >again.ubt
        ubt-dump -q --orphans again.ubt | cmp - <(ubt-dump -q --orphans "$file")
        same "$(ubt-check -q --tsv again.ubt)" "$(ubt-check -q --tsv "$file")"
    done
}

@test "a call that a filter dropped stays a lower bound when the sites get other ids" {
    stream '0 +x +y +z 1 -z -y -x' >first.ubt
    capture '0 +boot 5 +probe 9 -probe 12 +wait'
    named | ubt-filter -t 1us >cut.ubt
    join-streams first.ubt cut.ubt >joined.ubt
    run -2 ubt-check --max '^wait$=1s' joined.ubt
    contains "$output" 'a lower bound'
    run -0 ubt-check --max '^[xyz]$=1s' joined.ubt
}

@test "property: streams that are joined keep every call, event, stack, name and count" {
    for seed in 1 2 3; do
        random_calls "$seed" 300 damaged | mktrace System.map >trace.bin
        named -q trace.bin >calls.ubt
        stream 'thread 5 6 other' "$(random_calls $((seed + 10)) 200 | awk -v seed="$seed" '{
            print $0, "sample cycles", NR, "g" NR % 7 ";k:h" NR % 3 ";g" NR % 5
            if (NR % (20 + seed) == 0) print "reset thread 5 6 name" NR, "event e - n=" NR ",who=me" }')" \
            'count g1 4' >mixed.ubt
        join-streams calls.ubt mixed.ubt calls.ubt >joined.ubt
        for file in calls mixed calls; do ubt-dump -q --orphans $file.ubt; done | sort >expected
        ubt-dump -q --orphans joined.ubt | sort | cmp - expected
    done
}

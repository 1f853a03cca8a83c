#!/usr/bin/env bats
# The programs of tests/unit.
load ../lib/common

@test "the array, map, names and heap behave as their models do" {
    "$UBT_BUILD/tests/unit/containers"
}

@test "numbers survive being stored, printed and parsed" {
    "$UBT_BUILD/tests/unit/numbers"
}

@test "text is split, escaped and read by lines, however it was saved" {
    "$UBT_BUILD/tests/unit/text"
}

@test "a tracepoint's fields of every kind are decoded by its format, within its bytes" {
    "$UBT_BUILD/tests/unit/tracepoints"
}

@test "inflate unpacks what gzip packs, keeps to its limit, and notices cuts and damage" {
    need gzip
    for sample in 0 1 2 3 4 5 6; do
        for level in 1 6 9; do
            "$UBT_BUILD/tests/unit/inflate" sample $sample | gzip -n -$level |
                "$UBT_BUILD/tests/unit/inflate" check $sample
        done
    done
}

@test "without iconv's converter, UTF-16 is refused with the cause and UTF-8 is still read" {
    printf 'a\n' | "$UBT_BUILD/tests/unit/no-converter"
    printf '\377\376a\000\n\000' >wide
    run -2 "$UBT_BUILD/tests/unit/no-converter" <wide
    contains "$output" "is UTF-16, and this system's iconv has no converter"
}

@test "JSON is parsed exactly, however its bytes arrive, and an error has its offset" {
    "$UBT_BUILD/tests/unit/json"
}

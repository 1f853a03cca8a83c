#!/usr/bin/env bats
# The stream as ubt-stream(5) defines it, written here byte by byte.
load ../lib/common

HEADER='89 55 42 54 0d 0a 1a 0a 01 00 02 00'
END='01 01 00 00 00'
ON_THREAD='02 00 01 00'

# bytes HEX...
bytes() {
    printf '%b' "$(echo "$@" | tr -d ' ' | sed 's/../\\x&/g')"
}

# record TYPE HEX...: its bytes in hex.
record() {
    local type=$1 body="${*:2}"
    body=${body// /}
    local length=$((${#body} / 2))
    printf '%02x %02x %02x %02x %s ' "$type" $((length & 255)) $((length >> 8 & 255)) \
        $((length >> 16)) "$body"
}

# A frame at 0x10, a site, a thread and a start at time 0.
BASICS="05030000 000010 08020000 0000 09030000 020200 0f010000 00"
PLAIN_TYPE="0d050000 00 0165 00 00"

# invalid MESSAGE RECORD...: a part with the basics and those records is refused.
invalid() {
    bytes "$HEADER $BASICS" "${@:2}" "$END" >in.ubt
    refuses "$1" ubt-dump in.ubt
}

# repeat COUNT HEX
repeat() {
    awk -v count="$1" -v text="$2" 'BEGIN { while (count--) printf "%s", text }'
}

example() {
    bytes "$(sed -n '/^\.Sh EXAMPLES/,$s/ *#.*//p' "$ROOT/man/ubt-stream.5" | tr -d '\n')"
}

@test "the manual's example decodes to what the manual says" {
    grep -E '^[0-9]+ 0 1 1 boot ' "$ROOT/man/ubt-stream.5" >expected
    same "$(($(wc -l <expected)))" 5
    example | ubt-dump | tr '\t' ' ' | diff expected -
}

@test "the writer's bytes are the manual's" {
    stream '1 +a 3 -a' | od -An -v -tx1 | tr -d ' \n' >written
    contains "$(cat written)" "${HEADER// /}"
    contains "$(cat written)" "$(record 17 02 00 01 d0 0f 05 00 00 14 | tr -d ' ')"
    same "$(tail -c 10 written)" "${END// /}"
}

@test "a later minor version may add records, fields and kinds" {
    bytes "${HEADER% 02 00} 07 00" "$(record 200 ff ff)" "$(record 4 63 00 00 00 00 00 00 ff)" \
        "$(record 5 ff 01 01 10 ff)" "$(record 6 00 10 00 01 61 ff)" "$(record 8 00 00 7e ff)" \
        "$(record 9 02 02 00 ff)" "$(record 15 00 ff)" "$(record 3 09 01 01 6b 00 00 00)" \
        "$(record 17 "$ON_THREAD" 01 00 00 08)" "$(record 1 00 ff)" >in.ubt
    ubt-dump --strict in.ubt | cut -f 1,6,7 | tr '\t' ' ' | gives '0 enter a' '1 exit a'
}

@test "a number may be longer than it need be, but not over 64 bits" {
    bytes "$HEADER $BASICS" "$(record 17 "$ON_THREAD" 81 80 00 00 00 00)" "$END" |
        ubt-dump -q | cut -f 6 | gives enter exit
    invalid 'more than 64 bits' "$(record 17 "$ON_THREAD" "$(repeat 9 80)" 02)"
    invalid 'shorter than its fields' "$(record 5 00 00 "$(repeat 9 80)" 02)"
}

@test "a part ends with an end record, and only a part follows" {
    bytes "$HEADER $BASICS" >in.ubt
    refuses 'offset 37: the stream stops before its end record' ubt-dump in.ubt
    invalid 'stops before its end record' "$HEADER"
    invalid 'what follows the end of the stream is not another stream' "$END" 00
    invalid 'a record of type 0' "$(record 0)"
    invalid 'an end record without a status' "$(record 1)"
}

@test "a stored stream of a failed command says so, compressed or not" {
    need gzip
    invalid 'the command that wrote this stream failed' "$(record 1 01)"
    gzip in.ubt
    refuses 'the command that wrote this stream failed' ubt-dump in.ubt.gz
}

@test "a body holds all its fields" {
    for type in 2 3 4 5 6 7 8 9 10 11 13 14 15 16 23 24 25 26; do
        invalid 'shorter than its fields' "$(record "$type")"
    done
    invalid 'shorter than its fields' "$(record 2 01 6b 05 76)"
    invalid 'an empty block' "$(record 17)"
    invalid 'an empty block' "$(record 18)"
    invalid 'runs past its block' "$(record 17 02 00 01)"
    invalid 'runs past its block' "$PLAIN_TYPE" "$(record 18 00 00 00)"
}

@test "an id is defined before it is used" {
    for definition in '5 00 01 00' '6 01 00 00 00' '7 00 00 00' '8 01 00' '8 00 02' \
        '10 01 00 00' '11 01 01 00' '11 00 01 01' '14 01 01'; do
        invalid 'not defined' "$(record "${definition%% *}" "${definition#* }")"
    done
    invalid 'a thread that is not defined' "$(record 17 02 01 00 00)"
    invalid 'a call site that is not defined' "$(record 17 "$ON_THREAD" 01 01 00 00)"
    invalid 'a call site that is not defined' "$(record 17 "$ON_THREAD" 03 02 01)"
    invalid 'an event type that is not defined' "$(record 18 00 00 00 00)"
    invalid 'not defined' "$PLAIN_TYPE" "$(record 18 00 00 02 00)"
    invalid 'not defined' "$(record 13 00 00 00 01 04 00)" "$(record 18 00 00 00 00 01)"
}

@test "a reset forgets the stacks, and a new part forgets everything" {
    invalid 'not defined' "$PLAIN_TYPE" "$(record 11 00 01 00)" "$(record 12)" \
        "$(record 18 02 00 00 00 00)"
    invalid 'not defined' "$END $HEADER" "$(record 8 00 00)"
}

@test "a name comes before the next block or count" {
    invalid 'a name comes after' "$(record 17 "$ON_THREAD")" "$(record 6 00 00 00 01 61)"
    invalid 'a name comes after' "$(record 14 00 01)" "$(record 6 00 00 00 01 61)"
}

@test "there is one start, before the first block" {
    invalid 'a second start record' "$(record 15 00)"
    invalid 'a block before the start record' "$END $HEADER" "$(record 17 "$ON_THREAD")"
}

@test "calls are on a thread, and nest" {
    invalid 'starts with no thread' "$(record 17 01 00 00)"
    invalid 'starts with no thread' "$(record 17 "$ON_THREAD" 01 00 00)" "$(record 17 00)"
    invalid 'a switch entry with a time' "$(record 17 0a 00 01 00)"
    invalid 'an exit with no call open' "$(record 17 "$ON_THREAD" 00)"
    invalid 'an exit with no call open' "$(record 17 "$ON_THREAD" 03 02 00 03 03)"
    invalid 'still open at the end' "$(record 17 "$ON_THREAD" 01 00 00)"
}

@test "a thread's calls, and all events, are in time order" {
    invalid 'out of time order' "$(record 17 02 00 01 0a)" "$(record 17 02 00 01 08)"
    invalid 'out of time order' "$(record 17 02 00 01 01)"
    invalid 'out of time order' "$PLAIN_TYPE" "$(record 18 00 05 00 00)" "$(record 18 00 04 00 00)"
}

@test "marks, classes and field kinds are those of this version" {
    invalid 'an unknown kind' "$(record 17 "$ON_THREAD" 03 05)"
    invalid 'out of range' "$(record 13 03 00 00 00)"
    invalid 'out of range' "$(record 13 00 00 00 01 07 00)"
    invalid 'first field is not a number' "$(record 13 02 00 00 00)"
    invalid 'first field is not a number' "$(record 13 02 00 00 01 05 00)"
    invalid 'a stack of no frames' "$(record 11 00 00)"
}

@test "times, steps and small numbers have their limits" {
    invalid '2^63 or more' "$END $HEADER" "$(record 15 "$(repeat 9 80)" 01)"
    invalid '2^63 or more' "$(record 17 02 00 01 fe "$(repeat 8 ff)" 01 09 00 00 00)"
    invalid 'a step in time that is too long' "$(record 17 "$ON_THREAD" 89 "$(repeat 6 80)" 40 00 00)"
    invalid 'out of range' "$(record 5 80 02 00 00)"
    invalid 'out of range' "$(record 9 80 80 80 80 10 00 00)"
}

@test "calls and stacks may be 65,536 deep, and no deeper" {
    local enters exits
    enters=$(repeat 65536 010000) exits=$(repeat 65536 00)
    bytes "$HEADER $BASICS 11 040004 $ON_THREAD $enters $exits" \
        "0b 040001 00 808004 $exits $END" | ubt-dump -q | sed -n 65536p | cut -f 8 |
        gives depth=65536
    invalid 'deeper than 65,536' "11 070003 $ON_THREAD $enters 010000"
    invalid 'over 65,536' "0b 040001 00 808004 $exits" "$(record 11 80 80 04 01 00)"
    invalid 'over 65,536' "0b 040001 00 808004 $exits" "$(record 11 80 80 04 01 00)" "$(record 12)"
}

@test "property: a stream with bytes changed is read or refused, and nothing worse" {
    example >whole.ubt
    stream 'fact k v count f 3 1 -z +a +b<a thread 2 2 x 2 +c 9000 -c loss reset' \
        'event e a;k:b n=-3,who=me counter load 12 thread 2 2 y -a' >>whole.ubt
    od -An -v -tx1 whole.ubt | awk '
        { for (i = 1; i <= NF; i++) byte[count++] = $i }
        function random(below) { seed = seed * 16807 % 2147483647; return seed % below }
        END {
            for (seed = 1; rounds < 300; rounds++) {
                first = random(count)
                second = random(2) ? random(count) : -1
                for (i = 0; i < count; i++)
                    if (i == first || i == second)
                        printf "\\x%02x", random(random(2) ? 256 : 8)
                    else
                        printf "\\x%s", byte[i]
                print ""
            }
        }' >cases
    # shellcheck disable=SC2016 # the inner shell expands these
    bash -c 'while read -r text; do
        printf %b "$text" >in.ubt
        ubt-dump --orphans in.ubt 2>>errors >/dev/null
        echo $?
    done' <cases | sort -u | gives 0 2
    same "$(grep -v '^ubt-dump: ' errors)" ''
}

# 6e18 ns or units: three of them fit in 64 bits, and four do not.
HUGE=6000000000000000000

# every_sink_refuses WHAT FILE...
every_sink_refuses() {
    local tool
    for tool in check chrome dump flame fold ftrace pprof replay report sched timeline; do
        refuses "$1 add up to more than 64 bits" "ubt-$tool" -q "${@:2}"
    done
    cat "${@:2}" >joined.ubt
    refuses "$1 add up to more than 64 bits" ubt-diff -q joined.ubt joined.ubt
}

@test "durations that add up past 64 bits are refused, over threads and over files" {
    for tid in 1 2 3; do echo "thread 1 $tid t 0 +f 1 +g ${HUGE}ns -g -f"; done | mkstream >three.ubt
    ubt-check --tsv three.ubt | grep ^self_ns | gives $'self_ns\t18000000000000000000'
    for tid in 1 2 3 4; do echo "thread 1 $tid t 0 +f ${HUGE}ns -f"; done | mkstream >four.ubt
    every_sink_refuses 'the durations of the calls' four.ubt
    stream "0 +f ${HUGE}ns -f" >one.ubt
    every_sink_refuses 'the durations of the calls' three.ubt one.ubt
}

@test "time between calls counts towards no sum" {
    for tid in $(seq 5000); do
        echo "thread 1 $tid t 0 +f 1 -f 4000000000000 +f 4000000000001 -f ${HUGE}ns +f -f"
    done | mkstream | ubt-fold | gives 'f 10000'
}

@test "weights of one name that add up past 64 bits are refused" {
    stream "sample a $HUGE f sample a $HUGE g sample b $HUGE f part sample a $HUGE f" >three.ubt
    ubt-fold --event a three.ubt | gives 'main;f 12000000000000000000' "main;g $HUGE"
    stream "sample a $HUGE h" >one.ubt
    every_sink_refuses 'the weights of the samples' three.ubt one.ubt
}

@test "counts of a function list that add up past 64 bits are refused" {
    stream "count f $HUGE count f $HUGE part count f $HUGE" >three.ubt
    ubt-fold -f calls three.ubt | gives 'f 18000000000000000000'
    stream "count g $HUGE" >one.ubt
    every_sink_refuses 'the counts of the function list' three.ubt one.ubt
}

@test "parts whose lengths add up past 64 bits are refused" {
    stream "0 event e - - ${HUGE}ns event e - -" >one.ubt
    ubt-check --tsv one.ubt one.ubt one.ubt | grep ^span_ns | gives $'span_ns\t18000000000000000000'
    every_sink_refuses 'the lengths of the parts' one.ubt one.ubt one.ubt one.ubt
}

@test "counts of findings that add up past 64 bits are refused" {
    finding=$(record 3 00 80808080808080808001 016b 0177 00 016d)
    bytes "$HEADER $BASICS $finding $finding $END" >in.ubt
    every_sink_refuses 'counts' in.ubt
}

@test "mappings are in order and defined, and a stack copy has all its registers" {
    local module='04060000 010000000000'
    invalid 'mappings that are empty, overlap' "$module $(record 21 00 02 10 10 00 00 1f 10 00 00)"
    invalid 'mappings that are empty, overlap' "$module $(record 21 00 01 10 00 00 00)"
    invalid 'an id that is not defined' "$(record 21 00 01 10 10 00 00)"
    invalid 'an id that is not defined' "$(record 22 01 00 3e 00 00 00 00)"
    invalid 'shorter than its fields' "$(record 22 00 00 3e 00 00 07 01 01)"
}

@test "a stack copy whose event was dropped belongs to no other" {
    local copy
    copy=$(record 22 00 05 3e 00 33 8001 40 00)
    # At time 5 the copy's own; then one at another time, and one that is second in its block.
    bytes "$HEADER $BASICS $PLAIN_TYPE $copy $(record 18 00 05 01 00)" "$copy $(record 18 00 06 01 00)" "$END" \
        "$HEADER $BASICS $PLAIN_TYPE $copy $(record 18 00 05 00 00 00 00 01 00)" "$END" >in.ubt
    ubt-unwind -q in.ubt | ubt-dump -q | cut -f 1,8 | tr '\t' ' ' |
        gives '5 stack=[incomplete stack];0x33' 6 '5 part=2' '5 part=2'
}

# outcome LENGTH HEX...: a record of outcomes for a block of that length.
outcome() {
    local list="${*:2}"
    list=${list// /}
    record 23 "$1" "$(printf %02x $((${#list} / 2)))" "$list"
}

@test "an outcome belongs to the exit at its offset, unless the block is another" {
    block=$(record 17 "$ON_THREAD" 01 00 00 08)
    bytes "$HEADER $BASICS" "$(outcome 08 07 63 01 04 01 01 6e 05)" "$block" "$END" | ubt-dump -q |
        cut -f 10- | tr '\t' ' ' | gives '' 'lower_bound=other failed=1 arg_n=-3'
    bytes "$HEADER $BASICS" "$(outcome 09 07 01 00 00)" "$block" "$END" | ubt-dump -q | cut -f 10- | gives
    for offset in 00 04 05 08; do
        invalid 'an outcome that belongs to no exit' "$(outcome 08 $offset 01 00 00)" "$block"
    done
    invalid 'an outcome that belongs to no exit' "$(outcome 08 07 01 00 00 07 01 00 00)" "$block"
    invalid 'arguments are garbled' "$(outcome 08 07 00 00 03 04 00 00)" "$block"
}

@test "property: outcomes and contexts stay with their calls and events, across blocks" {
    random_calls 5 40000 | awk '
        $2 ~ /^-/ && NR % 3 == 0 { $2 = "arg n=" NR " " $2; print "arg_n=" NR >"expected" }
        NR % 5 == 0 { $0 = $0 " context " (NR % 3 ? "task" : "hard") " event e - -" }
        NR % 15 == 0 { print "interrupt=hard" >"expected" } 1' | mkstream >in.ubt
    for options in '' '-H none' '-D 999'; do
        # shellcheck disable=SC2086 # several words
        ubt-filter -q $options in.ubt | ubt-dump -q | grep -oE '(arg_n|interrupt)=.*' | cmp - expected
    done
}

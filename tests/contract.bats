#!/usr/bin/env bats
# The contract in ubt(7), for every tool. A new tool joins with a row in the table.
# shellcheck disable=SC2317 # each() calls the checks
load common

# The command is given its input as a last operand. One that reads no trace has - for an input.
#   input     product  status if empty  command
TABLE='
    trace.bin stream   0                ubt-read
    -         stream   0                ubt-record
    -         binary   0                ubt-bpf
    raw.ubt   stream   0                ubt-symbolize -m System.map
    boot.ubt  stream   0                ubt-filter --depth 1
    boot.ubt  text     0                ubt-fold
    boot.ubt  text     0                ubt-dump
    boot.ubt  text     0                ubt-diff --tsv small.ubt
    boot.ubt  text     0                ubt-replay
    boot.ubt  text     1                ubt-check
    boot.ubt  text     0                ubt-report
    sched.ubt text     0                ubt-sched
    boot.ubt  text     0                ubt-flame
    boot.ubt  binary   0                ubt-ftrace
    boot.ubt  text     0                ubt-chrome
    boot.ubt  binary   0                ubt-pprof
'

# Each input comes in three kinds: NAME, empty-NAME and damaged-NAME.
setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    capture '0 +a 5 +b 9 -b 12 -a'
    { head -c 8 trace.bin && head -c 4 /dev/zero && tail -c +13 trace.bin | head -c 20; } \
        >empty-trace.bin
    { head -c 8 trace.bin && printf '\377\377\377\377' && tail -c +13 trace.bin; } \
        >damaged-trace.bin
    for kind in '' damaged-; do
        ubt-read -q "${kind}trace.bin" >"${kind}raw.ubt"
        ubt-symbolize -m System.map "${kind}raw.ubt" >"${kind}boot.ubt"
    done
    head -c 12 raw.ubt >header.ubt
    { cat header.ubt && printf '\1\1\0\0\0'; } | tee empty-raw.ubt >empty-boot.ubt
    stream '0 +a 5 -a' >small.ubt
    schedule 'switch 0 0 1 a R 2 b' 'switch 5 0 2 b S 1 a' >sched.ubt
    cat sched.ubt damaged-boot.ubt >damaged-sched.ubt
    cp empty-boot.ubt empty-sched.ubt
}

# each GROUP CHECK: runs the check for every row of the group, with its columns in variables.
# The groups are tool (all rows), reader (those with an input), source and consumer (those whose
# input is a capture, and a stream).
each() {
    local input product if_empty words command tool rows=0
    cp "$BATS_FILE_TMPDIR"/*.* .
    while read -r input product if_empty words <&5; do
        case $1:$input in
        *: | reader:- | source:- | consumer:- | source:*.ubt) continue ;;
        consumer:*) [[ $input == *.ubt ]] || continue ;;
        esac
        read -r -a command <<<"$words"
        tool=${command[0]}
        echo "checking $words"
        "$2"
        rows=$((rows + 1))
    done 5<<<"$TABLE"
    [ "$rows" -gt 0 ]
}

# ends STATUS LINES COMMAND...: with that status and so many lines of messages. Fills out and err.
ends() {
    local code=0 lines
    "${@:3}" >out 2>err || code=$?
    mapfile -t lines <err
    same "status $code, ${#lines[@]} lines" "status $1, $2 lines" || ! cat err >&2
}

# matches FILE: standard input is the same result. Streams may differ in their facts, such as the
# name of the capture.
matches() {
    if [ "$product" = stream ]; then
        ubt-dump -q >actual.tsv
        ubt-dump -q "$1" | cmp - actual.tsv
    else
        cmp - "$1"
    fi
}

no_draft_is_left() {
    same "$(find . -name '.ubt.*')" ''
}

# ubt-proftool keeps another program's command line, and is tested in a suite of its own.
@test "every tool has a row" {
    same "$(awk 'NF { print $4 }' <<<"$TABLE" | sort -u)" \
        "$(cd "$ROOT/tools" && printf '%s\n' * | sed 's/\..*//' | grep -vx ubt-proftool | sort -u)"
}

@test "--help has an example, and --version the name" {
    check() {
        ends 0 0 "$tool" --help
        contains "$(head -n 1 out)" "usage: $tool "
        contains "$(sed -n '/^example/,/^$/p' out)" "$tool"
        "$tool" -h | cmp - out
        ends 0 0 "$tool" --version
        grep -qE "^$tool [0-9]+\.[0-9]+\.[0-9]+" out
    }
    each tool check
}

@test "a mistake in the options is named" {
    check() {
        refuses "$tool: --nonsense is not an option; see $tool --help" "$tool" --nonsense
        refuses '-o needs a value' "$tool" -o
        refuses '--strict takes no value' "$tool" --strict=yes
    }
    each tool check
}

@test "a clean run is silent, and alike however the input and output are given" {
    check() {
        ends 0 0 "${command[@]}" --strict "$input"
        [ -s out ]
        "${command[@]}" - <"$input" | matches out
        "${command[@]}" "$input" -qo after
        matches out <after
        cp "$input" ./-dash
        "${command[@]}" --output=- -- -dash | matches out
    }
    each reader check
}

@test "input may arrive a byte at a time" {
    check() {
        ends 0 0 feed "$input" drip "${command[@]}" -
        "${command[@]}" "$input" | matches out
    }
    each reader check
}

@test "input may be compressed" {
    need gzip xz zstd
    check() {
        "${command[@]}" "$input" >expected
        for packer in gzip xz zstd; do
            "$packer" -c <"$input" >packed
            "${command[@]}" packed | matches expected
            feed packed drip "${command[@]}" - | matches expected
        done
    }
    each reader check
}

@test "zero bytes, or a trace without records, is empty: one warning, and --strict refuses it" {
    check() {
        for file in /dev/null "empty-$input"; do
            ends "$if_empty" 1 "${command[@]}" "$file"
            contains "$(cat err)" 'empty'
            mv out result
            [ "$product" != stream ] || ends 0 0 ubt-dump result
            ends "$if_empty" 0 "${command[@]}" -q "$file"
            ends 2 1 "${command[@]}" -q --strict "$file"
        done
    }
    each reader check
}

@test "a count of 2^32 - 1 in a short capture is damage: one warning, and all that is there" {
    check() {
        ends 0 1 "${command[@]}" "damaged-$input"
        contains "$(cat err)" "$tool: warning: damaged-$input"
        same "$(ubt-dump -q out)" "$("${command[@]}" "$input" | ubt-dump -q)"
        ends 0 0 "${command[@]}" -q "damaged-$input"
    }
    each source check
}

@test "damage is not warned of twice, and --strict refuses it at any stage" {
    check() {
        [[ $input != *.ubt ]] || ends "$if_empty" 0 "${command[@]}" "damaged-$input"
        refuses '--strict refuses' "${command[@]}" -q --strict "damaged-$input"
    }
    each reader check
}

@test "a count or a length that a short stream cannot hold is refused" {
    check() {
        { cat header.ubt && printf '\15\10\0\0\0\0\0\377\377\377\377\17'; } >fields.ubt
        refuses 'offset 12: invalid stream' "${command[@]}" fields.ubt
        { cat header.ubt && printf '\13\6\0\0\0\377\377\377\377\17'; } >frames.ubt
        refuses 'offset 12: invalid stream' "${command[@]}" frames.ubt
        { cat header.ubt && printf '\21\377\377\377'; } >length.ubt
        refuses 'offset 12: the stream stops' "${command[@]}" length.ubt
    }
    each consumer check
}

# on_every_cut FILE COMMAND...: a line "SIZE STATUS MESSAGE-LINES" for each start of the file.
# The loop is in a shell of its own, where bats does not slow it.
on_every_cut() {
    # shellcheck disable=SC2016
    bash -c 'size=0 start=
        for byte in $(od -An -v -tx1 "$0"); do
            if ((size > 0)); then
                printf %b "$start" >cut
                "$@" cut >"cut.$size" 2>err
                status=$?
                mapfile lines <err
                echo "$size $status ${#lines[@]}"
            fi
            start+="\x$byte" size=$((size + 1))
        done' "$@"
}

@test "a stream cut at any byte, or after its header, is refused" {
    check() {
        on_every_cut small.ubt "${command[@]}" | cut -d ' ' -f 2- | sort -u | gives '2 1'
        refuses 'header.ubt: offset 12: the stream stops before its end record' \
            "${command[@]}" header.ubt
    }
    each consumer check
}

@test "a capture cut at any byte is never silent, and once past its header gives a valid stream" {
    check() {
        on_every_cut "$input" "${command[@]}" >cuts
        same "$(awk '$3 == 0 || ($2 != 0 && ($1 >= 32 || $2 != 2 || $3 != 1))' cuts)" ''
        awk '$2 == 0 { print "cut." $1 }' cuts | xargs ubt-dump -q >out
        [ -s out ]
    }
    each source check
}

@test "the wrong kind of file, a directory and a missing file are named" {
    check() {
        refuses "$tool: System.map: " "${command[@]}" System.map
        cp "$UBT_BUILD/bin/ubt-dump" program
        refuses "$tool: program: " "${command[@]}" program
        refuses "$tool: .: is a directory" "${command[@]}" .
        refuses "$tool: absent: cannot open: No such file" "${command[@]}" absent
    }
    each reader check
}

@test "a capture given to a later stage says to put ubt-read in front" {
    check() {
        refuses 'put ubt-read in front' "${command[@]}" trace.bin
    }
    each consumer check
}

@test "a newer major version is refused by name" {
    check() {
        { head -c 8 small.ubt && printf '\2' && tail -c +10 small.ubt; } >newer.ubt
        refuses 'format version 2' "${command[@]}" newer.ubt
    }
    each consumer check
}

@test "filters pass on a record of an unknown type, and sinks skip it" {
    check() {
        { cat header.ubt && printf '\310\6\0\0future' && tail -c +13 "$input"; } >later.ubt
        ends 0 0 "${command[@]}" later.ubt
        if [ "$product" = stream ]; then
            contains "$(od -An -v -tx1 out | tr -d ' \n')" c8060000667574757265
        else
            "${command[@]}" "$input" | matches out
        fi
    }
    each consumer check
}

@test "a failure early in a pipeline fails its end without pipefail, and is told once" {
    check() {
        for start in 'ubt-read absent' 'ubt-read --absent' 'ubt-read -o /dev/stdout --absent' \
            'ubt-read trace.bin | ubt-symbolize -m absent'; do
            refuses absent sh -c "$start | ubt-filter -D 9 | $words -"
        done
    }
    each consumer check
}

@test "a filter that fails fails the next stage" {
    check() {
        [ "$product" = stream ] || return 0
        refuses absent sh -c "$words $input absent | ubt-dump -q"
        refuses absent sh -c "$words --absent | ubt-dump"
        refuses strict sh -c "$words -q --strict damaged-$input | ubt-dump -q"
    }
    each reader check
}

@test "a killed earlier stage fails the end of the pipeline, and is told once" {
    check() {
        refuses 'an earlier stage was killed' \
            sh -c "feed trace.bin '40 KILL' ubt-read | ubt-filter -D 9 | $words -"
    }
    each consumer check
}

@test "a full disk and a closed output are failures" {
    [ -c /dev/full ] || skip 'there is no /dev/full'
    check() {
        refuses 'standard output: cannot write: No space' sh -c "$words $input >/dev/full"
        refuses '/dev/full: cannot write: No space' "${command[@]}" "$input" -o /dev/full
        refuses 'standard output: cannot write' sh -c "$words $input >&-"
    }
    each reader check
}

@test "a tool whose reader has left ends quietly" {
    mkfifo pipe
    check() {
        # The pipe has a reader just long enough to be opened for writing.
        run sh -c "exec 6<>pipe >pipe 6<&- && exec $words $input"
        same "$output" ''
        [[ $status == 141 || $status == 2 ]]
        ends 2 0 sh -c "trap '' PIPE && exec 6<>pipe >pipe 6<&- && exec $words $input"
    }
    each reader check
}

@test "head ends a pipeline that would never end, quietly" {
    stream "$(random_calls 1 2000)" >part.ubt
    ends 0 0 sh -c 'while cat part.ubt 2>/dev/null; do :; done |
        ubt-filter -D 9 | ubt-dump | head -n 1'
    contains "$(cat out)" enter
}

@test "-o leaves an existing file as it was when the tool fails or is ended" {
    check() {
        echo before >result
        refuses absent "${command[@]}" absent -o result
        refuses absent "${command[@]}" --absent -o result
        refuses strict "${command[@]}" -q --strict "damaged-$input" -o result
        ends 143 0 feed "$input" '20 TERM' "${command[@]}" - -o result
        contains "$(sh -c "ulimit -f 0; $words $input -o result; echo status \$?" 2>&1)" \
            $'result: cannot write: File too large\nstatus 2'
        same "$(cat result)" before
        refuses absent "${command[@]}" absent -o new
        [ ! -e new ]
        refuses 'absent/new: cannot create' "${command[@]}" "$input" -o absent/new
        no_draft_is_left
    }
    each reader check
}

@test "-o keeps a file's mode, and writes through links and to a FIFO" {
    check() {
        rm -rf links target pipe
        "${command[@]}" "$input" >expected
        mkdir links
        ln -s ../target links/link
        "${command[@]}" "$input" -o links/link
        matches expected <target
        echo before >target
        chmod 640 target
        "${command[@]}" "$input" -o links/link
        [ -L links/link ]
        matches expected <target
        same "$(find target -perm 640)" target
        mkfifo pipe
        "${command[@]}" "$input" -o pipe 3>&- &
        matches expected <pipe
        wait $!
        [ -p pipe ]
        no_draft_is_left
    }
    each reader check
}

@test "a terminal is not waited on, nor given binary output" {
    check() {
        refuses 'standard input is a terminal' on-terminal input "${command[@]}" -
        if [ "$product" = text ]; then
            ends 0 0 on-terminal output "${command[@]}" "$input"
        else
            refuses 'not for a terminal' on-terminal output "${command[@]}" "$input"
        fi
    }
    each reader check
}

@test "the first Ctrl-C lets a tool finish its pipe, and the second ends it" {
    check() {
        ends 0 0 feed "$input" '20 INT rest' "${command[@]}" -
        "${command[@]}" "$input" | matches out
        ends 130 0 feed "$input" '20 INT 1 1 INT rest' "${command[@]}" - -o new
        [ ! -e new ]
        no_draft_is_left
    }
    each reader check
}

@test "a stream that stops short after Ctrl-C ends a tool by that signal, quietly" {
    check() {
        ends 130 0 feed "$input" '20 INT' "${command[@]}" -
    }
    each consumer check
}

@test "-o replaces no capture or map that is being read, but a filter may rewrite its stream" {
    capture '0 +a 5 +b 9 -b 12 -a'
    named >boot.ubt
    refuses 'is an input' ubt-read trace.bin -o ./trace.bin
    refuses 'is an input' ubt-symbolize -m System.map -o System.map boot.ubt
    refuses 'is an input' ubt-fold boot.ubt -o boot.ubt
    # shellcheck disable=SC2094 # that is the mistake
    refuses 'is an input' ubt-read -o trace.bin <trace.bin
    named | cmp - boot.ubt
    ubt-filter -D 1 boot.ubt -o boot.ubt
    ubt-fold boot.ubt | gives 'a 12'
}

@test "an empty file among good ones is named, and passes no gate" {
    stream '0 +a 5 -a' >good.ubt
    : >none.ubt
    ubt-fold good.ubt none.ubt 2>err | gives 'a 5'
    contains "$(cat err)" 'none.ubt: the trace is empty'
    run -2 ubt-fold --strict none.ubt good.ubt
    run -1 ubt-check good.ubt none.ubt
    ubt-filter -q good.ubt none.ubt -o both.ubt
    run -1 ubt-check both.ubt
}

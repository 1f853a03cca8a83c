#!/usr/bin/env bats
# The contract in ubt(7): options, and what is made of any input.
# shellcheck disable=SC2154,SC2317 # each() sets the columns, and calls the checks
load ../lib/contract

# ubt and ubt-proftool only run the tools, and are tested in suites of their own.
@test "every tool has a row" {
    same "$(awk 'NF { print $4 }' <<<"$TABLE" | sort -u)" \
        "$(cd "$ROOT/tools" && printf '%s\n' * | sed 's/\..*//' | grep -vx 'ubt\|ubt-proftool' | sort -u)"
}

@test "every view, and every option that chooses a kind of output, has a row" {
    check() {
        [[ $product != stream && $input != - ]] || return 0
        own=$(grep -w "$tool" <<<"$TABLE")
        for option in $("$tool" --help | grep -oE '^ +--(tsv|json|folded|histogram) ' || true); do
            contains "$own" "$option"
        done
        # Its -f chooses the numbers, as that of ubt-fold does, and not the kind of output.
        [ "$tool" != ubt-flame ] || return 0
        # Refusing a view names them all, the default first.
        run -2 "$tool" -f none
        views=$(sed -n 's/.*expected [a-z]*\(.*\), not.*/\1/p' <<<"$output" | sed -E 's/,| or / /g')
        for view in $views; do
            contains "$own" "-f $view"
        done
    }
    each tool check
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
            "$is_first" || continue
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
        # A tool's modes share its reading, so a few cuts will do for all but the first.
        if "$is_first"; then
            on_every_cut small.ubt "${command[@]}" | cut -d ' ' -f 2- | sort -u | gives '2 1'
        fi
        head -c $(($(wc -c <"$input") - 1)) "$input" >short.ubt
        refuses 'the stream stops' "${command[@]}" short.ubt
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

@test "a part without records keeps its place through every stage" {
    check() {
        [[ $product == stream && $tool != ubt-merge ]] || return 0 # which makes one part of all
        local part=boot.ubt
        [[ $input != sched.ubt && $input != path.ubt ]] || part=$input
        cat empty-boot.ubt "$part" empty-boot.ubt empty-boot.ubt "$part" >parts.ubt
        "${command[@]}" parts.ubt | ubt-dump | grep -o 'part=.' | uniq | gives part=2 part=5
        "${command[@]}" -q empty-boot.ubt "$part" | ubt-dump -q | grep -o 'part=.' | uniq |
            gives part=2
        "${command[@]}" "$part" | ubt-check --tsv | grep ^parts | gives $'parts\t1'
    }
    each reader check
}

@test "a file that zstd packed with a long window is read" {
    need zstd
    check() {
        # The first frame is empty, and asks for 256 MiB.
        { printf '\50\265\57\375\0\220\1\0\0' && zstd -c <"$input"; } >packed
        "${command[@]}" "$input" >expected
        "${command[@]}" packed | matches expected
    }
    each reader check
    printf '\50\265\57\375\0\270\1\0\0' >too-long
    refuses 'window of 8192 MiB' ubt-read too-long
    refuses 'window of 8192 MiB' ubt-fold too-long
}

@test "no cell of tab-separated output starts as a formula or a quotation does" {
    for name in =a +a -a @a '"a'; do
        code=$(printf %02x "'$name")
        stream "thread 1 1 %${code}a 0 +%${code}a 5 -%${code}a" >calls.ubt
        schedule "switch 0 0 1 %${code}a R 2 b" "switch 5000 0 2 b S 1 %${code}a" \
            "switch 9000 0 1 %${code}a S 2 b" >sched.ubt
        for words in 'ubt-dump calls.ubt' 'ubt-dump sched.ubt' 'ubt-report --tsv calls.ubt' \
            'ubt-report --tsv -f tree calls.ubt' 'ubt-report --tsv -f callers a calls.ubt' \
            'ubt-report --tsv --histogram a calls.ubt' 'ubt-diff --tsv calls.ubt calls.ubt' \
            'ubt-diff --tsv -f paths calls.ubt calls.ubt' 'ubt-sched --tsv sched.ubt' \
            'ubt-sched --tsv -f worst sched.ubt'; do
            echo "checking $words on $name"
            $words | tr '\t' '\n' >cells
            grep -qxF "\\x${code}a" cells
            run -1 grep -E '^([=+@"]|-[^0-9])' cells
        done
        ubt-report --json calls.ubt | has_line -F -- "${name/\"/\\\"}"
    done
}

@test "a negative number and an unknown value stay as they are in tab-separated output" {
    stream 'cpu - 0 +a-b 5 -a-b' >old.ubt
    stream '0 +a-b 2 -a-b' >new.ubt
    contains "$(ubt-diff --tsv old.ubt new.ubt)" $'\t-3000\t'
    ubt-dump old.ubt | cut -f 2,7 | uniq | gives $'-\ta-b'
}

@test "a finding's key from a stream is no formula either" {
    # A note with a count of 1, the key =k, the text w, and neither place nor meaning.
    stream '0 +a 5 -a' 'record 3 %00%01%02=k%01w%00%00' | ubt-check --tsv |
        has_line -xF $'\\x3dk\t1'
}

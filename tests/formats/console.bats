#!/usr/bin/env bats
# ubt-read on console logs with an md dump in them.
load ../lib/common

# md WIDTH ADDRESS [SKIP [SIZE [FILE]]]: the rows for trace.bin, or a piece of it, at ADDRESS + SKIP.
md() {
    od -An -v -tu1 -j "${3:-0}" -N "${4:-9999999}" "${5:-trace.bin}" |
        awk -v width="$1" -v address=$((0x$2 + ${3:-0})) -v big="${BIG:+1}" -v top="${TOP:-}" \
            -f "$ROOT/tests/generators/md.awk"
    echo '=> '
}

# boot [LAYOUT [SEED]]: trace.bin, of 200 records.
boot() {
    capture "${1:-}" "$(random_calls "${2:-1}" 200)"
}

no_column() {
    sed 's/  .*//'
}

# reads_as FILE...: standard input gives the same calls as those files, and no warning.
reads_as() {
    ubt-read "$@" | ubt-dump -q >expected
    ubt-read 2>err | ubt-dump -q | diff expected -
    gives <err
}

# loses TEXT: standard input, a damaged dump of flat(), gives one warning, which has TEXT.
loses() {
    named - 2>err | ubt-fold -f calls >folded
    contains "$(cat err)" "md rows: $1"
    grep -c . err | gives 1
}

# 100 calls in a row. Every 48 bytes from offset 32 are two whole calls.
flat() {
    capture "$(seq 1000 10 1990 | sed 's/.*/& +a -a/')"
}

@test "every word size, layout and byte order, with and without the ASCII column" {
    for BIG in '' big; do
        for layout in header=32 'header=16 mark' 'header=8 mark'; do
            boot "$BIG $layout"
            for width in 1 2 4 8; do
                md "$width" 44000000 | reads_as trace.bin
                md "$width" 44000000 | no_column | reads_as trace.bin
            done
        done
    done
}

@test "the text base tells the byte order under md.l, and so do records in another word size" {
    for BIG in '' big; do
        for base in fff00000 880000000 200000000; do
            boot "$BIG base=$base"
            md 4 44000000 | no_column | reads_as trace.bin
        done
        boot "$BIG base=0"
        { md 4 44000000 0 64 && md 1 44000000 64; } | no_column | reads_as trace.bin
    done
}

@test "a function list is read, alone or before the calls" {
    for words in 'list a*2 b*9' 'list a*1 b*9 calls 1 +a 5 -a' 'header=16 list a*1 calls mark 1 +a 5 -a'; do
        capture "$words"
        named | ubt-fold -f calls >expected
        md 4 44000000 | named - | ubt-fold -f calls | diff expected -
    done
}

# The log of a new trace.bin.
boot_log() {
    boot
    md 4 44000000
}

@test "a log with CR LF line ends" {
    boot_log >log
    sed $'s/$/\r/' <log | reads_as trace.bin
}

@test "a log with two CRs before each LF" {
    boot_log >log
    sed $'s/$/\r\r/' <log | reads_as trace.bin
}

@test "a log with colours" {
    boot_log >log
    sed $'s/^/\e[1;32m/; s/:/:\e[0m/' <log | reads_as trace.bin
}

@test "a log with backspaces" {
    boot_log >log
    sed $'s/: /: 7\b \b/' <log | reads_as trace.bin
}

@test "a log with a window title that ends in BEL" {
    boot_log >log
    sed $'s/: /\e]0;a: b\a: /' <log | reads_as trace.bin
}

@test "a log with a window title that ends in ST" {
    boot_log >log
    sed $'s/: /\e]0;t\e\\\\: /' <log | reads_as trace.bin
}

@test "a log with a byte order mark" {
    boot_log >log
    sed $'1s/^/\xef\xbb\xbf/' <log | reads_as trace.bin
}

@test "a log with a time before each row" {
    boot_log >log
    sed 's/^/[12:34:56.789] /' <log | reads_as trace.bin
}

@test "a log with a date and a colon before each row" {
    boot_log >log
    sed 's/^/2026-01-02 12:34:56:/' <log | reads_as trace.bin
}

@test "a log with a prefix that looks like an address" {
    boot_log >log
    sed 's/^/12345678: /' <log | reads_as trace.bin
}

@test "a log with a prefix that looks like an address, with no blank after it" {
    boot_log >log
    sed 's/^/12345678:/' <log | reads_as trace.bin
}

@test "a log with a line number before each row" {
    boot_log >log
    sed 's/^/12 > /' <log | reads_as trace.bin
}

@test "a log with text joined to an address" {
    boot_log >log
    sed '1s/^/done/; 9s/^/=> /; 20s/^/cafe/' <log | reads_as trace.bin
}

@test "a log with text joined to an ASCII column" {
    boot_log >log
    sed '5s/$/eth0: link up/' <log | reads_as trace.bin
}

@test "a log with other output between the rows" {
    boot_log >log
    sed $'s/$/\\\nwdt: ping/' <log | reads_as trace.bin
}

@test "a log with two rows on one line" {
    boot_log >log
    sed '7{N;s/\n//;}' <log | reads_as trace.bin
}

@test "a log with blanks squeezed" {
    boot_log >log
    sed 's/  */ /g' <log | reads_as trace.bin
}

@test "a log with trailing blanks removed" {
    boot_log >log
    sed 's/ *$//' <log | reads_as trace.bin
}

@test "a log with every ASCII column rewritten" {
    boot_log >log
    sed 's/  .*/  deadbeef 0123456/' <log | reads_as trace.bin
}

@test "a log with every line twice" {
    boot_log >log
    sed p <log | reads_as trace.bin
}

@test "a log with CR line ends" {
    boot_log >log
    tr '\n' '\r' <log | reads_as trace.bin
}

@test "a log with a NUL after each colon" {
    boot_log >log
    sed 's/:/:~/' <log | tr '~' '\000' | no_column | reads_as trace.bin
}

@test "a log with upper-case digits" {
    boot_log >log
    no_column <log | tr a-f A-F | reads_as trace.bin
}

@test "a log with noise at power-up" {
    boot_log >log
    { head -c 3000 /dev/zero | tr '\000' '\377' && cat; } <log | reads_as trace.bin
}

@test "a log with 64-bit addresses" {
    boot
    TOP=ffff0008 md 8 44000000 | reads_as trace.bin
}

@test "a log in UTF-16" {
    need iconv
    boot_log >log
    iconv -f UTF-8 -t UTF-16 log | reads_as trace.bin
}

@test "a log in UTF-16LE" {
    need iconv
    boot_log >log
    iconv -f UTF-8 -t UTF-16LE log | reads_as trace.bin
}

@test "a log in UTF-16BE" {
    need iconv
    boot_log >log
    iconv -f UTF-8 -t UTF-16BE log | reads_as trace.bin
}

@test "an ASCII column that looks like hex is not taken for words" {
    capture '1 +a 2 -a raw=36362020,36362036,40000003 raw=20202020,20202020,40000004'
    printf ab >>trace.bin
    md 1 44000004 | reads_as trace.bin
}

@test "several commands, in any order and word size, overlapping and unaligned" {
    for BIG in '' big; do
        boot "$BIG"
        { md 8 44000004 1000 && md 1 44000004 21 1003 && md 2 44000004 0 22; } | reads_as trace.bin
    done
}

@test "other memory is ignored, before, after, beside, around and at the same address" {
    boot
    seq 1000 >junk
    for other in '10000000 0 512' '43ffff00 0 256' '44000000 0 64' '44000000 0 4' '44000000' '44000400 0 256'; do
        # shellcheck disable=SC2086 # the words are arguments
        set -- $other
        md 4 "$1" "${2:-0}" "${3:-9999}" junk >other
        { cat other && md 4 44000000; } | reads_as trace.bin
        { md 4 44000000 && cat other; } | reads_as trace.bin
        { cat other && md 4 44000000 1024 && md 4 44000000 0 1024; } | reads_as trace.bin
    done
    { head -c 100 /dev/zero && cat trace.bin junk; } >wide
    md 4 44000000 0 9999 wide | sed '2d; 200d; 210s/3/x/' | reads_as trace.bin
}

@test "two traces are two parts, also at one address, and neither fills the other's gap" {
    boot '' 2 && mv trace.bin first.bin && boot
    md 4 44000000 0 9999 first.bin >first
    for address in 44000000 44000100 40000000; do
        { cat first && md 1 "$address"; } | reads_as first.bin trace.bin
        { cat first && md 1 "$address" 1024 && md 1 "$address" 0 1024; } | reads_as first.bin trace.bin
    done
    { cat first && md 4 44000000 | sed 9d; } | loses '1 (at 0x44000080)'
    cat first first | reads_as first.bin
    capture '1 +a 2 -a' && mv trace.bin first.bin && capture '5 +a 9 -a'
    { md 4 44000000 0 99 first.bin && md 4 44000000; } | reads_as first.bin trace.bin
}

@test "a missing or garbled row costs only its records, and dumping it again mends it" {
    flat
    for edit in d 's/: 0/: /' 's/: 0/: g/' 's/: 0/: 00/' 's/: [^ ]*/:/' 's/: [^ ]*/:/; s/  .*//' \
        's/: /: 00000000 /' 's/^4/c/' 's/^4//' 's/080:/040:/' 's/080:/0c0:/' 's/: 00/: 41/'; do
        md 4 44000000 | sed "9{$edit;}" >log
        loses '1 (at 0x44000080)' <log
        gives 'a 99' <folded
        { cat log && md 1 44000000 128 16; } | reads_as trace.bin
    done
    run -2 ubt-read --strict -o out.ubt log
}

@test "a gap at the start of a function list costs only those counts" {
    capture 'list a*1 b*2 c*3 d*4 e*5 f*6 g*7 h*8'
    md 4 44000000 | sed 3d | loses '1 (at 0x44000020)'
    gives 'c 3' 'd 4' 'e 5' 'f 6' 'g 7' 'h 8' <folded
}

@test "a stray 1 before the header is not taken for an old header" {
    boot
    { printf '\1\0\0\0\0\4\0\0\0\0\0\0' && cat trace.bin; } >wide
    md 4 44000000 0 9999 wide | reads_as trace.bin
    { printf '\1\0\0\0\0\4\0\0\7\0\0\0' && cat wide; } >wider
    md 4 44000000 0 9999 wider | reads_as trace.bin
}

@test "the later of two good rows counts" {
    flat
    { md 4 44000000 | no_column | sed '9s/: 0000/: 1234/' && md 4 44000000 128 16; } | reads_as trace.bin
}

@test "a trace that has grown between two dumps is counted once" {
    capture "$(seq 1000 10 1490 | sed 's/.*/& +a -a/')"
    md 4 44000000 >first
    flat
    { cat first && md 4 44000000; } | reads_as trace.bin
}

@test "two traces whose rows differ by single digits are two parts" {
    flat && mv trace.bin first.bin
    capture "$({ seq 1000 10 1890 && seq 1901 10 1991; } | sed 's/.*/& +a -a/')"
    { md 4 44000000 0 9999 first.bin && md 4 44000000; } | reads_as first.bin trace.bin
}

@test "rows that disagree with their ASCII columns are lost, even if most do" {
    flat
    md 4 44000000 | sed '9,149s/  .*/  xxxxxxxxxxxxxxxx/' | loses '141 (at 0x44000080)'
}

@test "a row between two gaps is kept, but replaces no other row" {
    flat
    md 4 44000000 | sed '9d; 11d' | loses '2 (at 0x44000080, 0x440000a0)'
    { md 4 44000000 | sed '$d' && md 4 44000000 48 16 | sed s/030:/080:/; } | reads_as trace.bin
}

@test "all gaps, and a dump that stops short, are one warning" {
    flat
    md 4 44000000 | sed '9,11d; 30,32d; 150,$d' | loses '9 (at 0x44000080, 0x440001d0, 0x44000950; the dump is cut'
    gives 'a 94' <folded
}

@test "a huge count and a far address make no work" {
    capture 'count=4294967295 1 +a 2 -a 3 +a 4 -a'
    { md 4 44000000 && md 4 7f000000 32; } | loses '3,221,225,469 (at 0x44000050'
    gives 'a 2' <folded
}

@test "a lost header row is refused by its address" {
    flat
    md 4 44000000 | sed 1d >log
    refuses 'missing or garbled, at 0x44000000' ubt-read log
    { echo 'Call list dumped to 44000000, size 0x980' && md 4 44000000 | sed 1,2d; } >announced
    refuses 'row at 0x44000000 is missing or garbled' ubt-read announced
    md 4 44000000 | sed 2d >log
    refuses 'row at 0x44000010 is missing or garbled' ubt-read log
    { md 4 40000000 && cat announced; } | ubt-read 2>err >out.ubt
    contains "$(cat err)" 'header: 1 (at 0x44000000)'
}

@test "a dump after megabytes of boot log, from a pipe and packed" {
    need gzip
    boot
    { seq 100000 | sed 's/.*/[&.000] usb: probing/' && md 4 44000000; } >log
    reads_as trace.bin <log
    gzip -c log | reads_as trace.bin
    ubt-read log | ubt-check >report
    contains "$(cat report)" 'console log, md dump at 0x44000000'
}

@test "a log without a dump says how to make one" {
    printf 'U-Boot 2024.01\n=> trace stats\n' >log
    refuses "no md dump in it; to make one, at U-Boot's prompt run 'trace calls" ubt-read -f console log
    refuses 'the log has no times, and no md dump' ubt-read log
    refuses 'no md dump' ubt-read -f console "$ROOT/Makefile"
}

@test "property: pieces in any order and word size give the same calls" {
    for seed in 1 2 3 4 5 6; do
        RANDOM=$seed
        boot '' "$seed"
        for ((at = 0; at < $(wc -c <trace.bin); at += size)); do
            size=$((8 * (RANDOM % 60 + 1)))
            echo "$RANDOM $((1 << RANDOM % 4)) $at $((size + 8 * (RANDOM % 4)))"
        done | sort -n | while read -r _ width at size; do
            md "$width" 44000000 "$at" "$size"
        done | reads_as trace.bin
    done
}

@test "corpus: real logs read as the bytes that they show, and those with no dump give their boot or are refused" {
    need_corpus
    local folder=$CORPUS/uboot/arm-thumb-md
    reads_as "$folder/md.l.bin" <"$folder/md.l.log"
    reads_as "$folder/md.b.bin" <"$folder/md.b.log"
    cat "$folder"/md.{l,b}.log | reads_as "$folder"/md.{l,b}.bin
    for log in "$CORPUS"/uboot/*/console.log; do
        refuses 'no md dump' ubt-read -f console "$log"
        if grep -q 'Timer summary' "$log"; then
            ubt-read "$log" | ubt-fold | grep '^boot;u-boot;'
        else
            refuses 'no md dump' ubt-read "$log"
        fi
    done
}

# For the suites of ubt-symbolize --inline, --lines and --bounds.
# shellcheck disable=SC2119,SC2120 # the suites pass options

# text_addresses FILE STEP: every STEP-th address of .text, and then its offset in the file.
text_addresses() {
    local address offset size
    read -r address offset size < <(readelf -SW "$1" 2>/dev/null |
        sed -n 's/.* \.text  *PROGBITS  *\([0-9a-f]*\) \([0-9a-f]*\) \([0-9a-f]*\).*/\1 \2 \3/p')
    seq 0 "$2" $((0x${size:?} - 1)) |
        awk -v address=$((0x$address)) -v offset=$((0x$offset)) '{ printf "0x%x 0x%x\n", address + $1, offset + $1 }'
}

# sample_text FILE STEP: writes `addresses`, and raw.ubt with a sample at each of them.
sample_text() {
    text_addresses "$1" "$2" >addresses
    {
        echo "mmap start=0 length=0x40000000 path=$(realpath "$1")"
        awk '{ print "sample time=" NR " chain=user," $2 }' addresses
    } | mkperf | ubt-read >raw.ubt
}

# chains [OPTION...]: for each sample of raw.ubt, its stack and its lines. Warnings go to `messages`.
chains() {
    ubt-symbolize --inline --lines --no-demangle "$@" raw.ubt 2>messages | ubt-dump -q | sed 's/.*\tstack=//'
}

# compare_with_llvm FILE STEP: prints how many addresses there are, how many of them have a line,
# how many are in inlined code, and how many differ. Those are listed on standard error.
compare_with_llvm() {
    sample_text "$1" "$2"
    chains >ours
    cut -d ' ' -f 1 addresses | DEBUGINFOD_URLS='' llvm-symbolizer --obj="$1" --no-demangle --addresses |
        awk -v ours=ours -f "$ROOT/tests/lib/compare-chains.awk"
}

# agrees_with_llvm FILE STEP: none differs, most have a line, and some are in inlined code.
agrees_with_llvm() {
    local all lined inlined different
    read -r all lined inlined different < <(compare_with_llvm "$@")
    echo "$1: $all addresses, $lined with a line, $inlined inlined, $different different"
    ((different == 0 && lined * 4 > all && inlined >= 5)) && gives <messages
}

SOURCE=$ROOT/tests/workloads/inlined.c

# built FILE COMPILER [FLAG...]: from inlined.c.
built() {
    need "$2" llvm-symbolizer readelf objcopy
    "$2" -O2 -g -nostdlib -ffunction-sections -Wl,--gc-sections,-e,entry,--build-id "${@:3}" "$SOURCE" -o "$1"
}

# line_of TEXT: the first line of inlined.c that has it.
line_of() {
    echo "$SOURCE:$(grep -nF -m 1 "$1" "$SOURCE" | cut -d : -f 1)"
}

# with_expected [FLAG...]: builds `app`, samples it, and keeps its chains as `expected`.
with_expected() {
    built app cc "$@"
    sample_text app 1
    chains >expected
    grep -q 'entry;mix_twice;mix' expected
}

# unchanged [OPTION...]: the chains are still the expected ones, without a warning.
unchanged() {
    chains "$@" | cmp - expected
    gives <messages
}

# findings KEY [OPTION...]: how many of that finding the stream gets.
findings() {
    { timeout 60 ubt-symbolize -q --inline --lines "${@:2}" raw.ubt | ubt-check -q --tsv || true; } |
        awk -F '\t' -v key="$1" '$1 == key { print $2 }'
}

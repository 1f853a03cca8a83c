#!/usr/bin/env bats
# ubt-symbolize on JIT code and mangled names, with recordings that mkperf writes from text.
# shellcheck disable=SC2016 # awk and Rust have their own $
load ../lib/common
load ../lib/perf
load ../lib/symbolize

# found KEY...: those findings of the stream on standard input, with their counts.
found() {
    local IFS='|'
    { ubt-check -q --tsv || true; } | { grep -E "^($*)	" || true; } | tr '\t' ' '
}

@test "a JIT map: names have blanks, and an address that several functions had has none" {
    mkdir tmp
    printf '%s\n' '1000 100 old code' 'not a line' '0x1040 0x10 LazyCompile:*f app.js:1' \
        '2000 10 replaced' '1ff0 100 wide' '3000 0 empty' '0x4000 0x10 LazyCompile:*f app.js:1' >tmp/perf-7.map
    recording 'mmap pid=7 start=0x1000 length=0x9000 path=//anon' \
        'sample pid=7 chain=user,'{0x103f,0x1040,0x1050,0x1100,0x2000,0x2010,0x3000,0x4000}
    stacks --symfs . | gives 'old code' '[perf-7.map]' 'old code' '[perf-7.map]' '[perf-7.map]' wide \
        '[perf-7.map]' 'LazyCompile:*f app.js:1'
    contains "$(cat messages)" 'several functions had in turn: 2'
}

@test "where tiers of one function overlap, only the tier is unknown" {
    mkdir tmp
    printf '%s\n' '1000 20 JS:~f a.js:1' '1010 20 JS:*f a.js:1' '2000 10 JS:^f a.js:1' '2000 10 JS:^f a.js:1' \
        '3000 10 JS:*f a.js:1' '3000 10 JS:*f a.js:2' '4000 10 JS:af' '4000 10 JS:bf' \
        '5000 10 C:~f' '5000 10 C:*f' >tmp/perf-1.map
    recording 'mmap start=0x1000 length=0x9000 path=//anon' \
        'sample chain=user,'{0x100f,0x1010,0x1020,0x2000,0x3000,0x4000,0x5000}
    stacks --symfs . | gives 'JS:~f a.js:1' 'JS:?f a.js:1' 'JS:*f a.js:1' 'JS:^f a.js:1' \
        '[perf-1.map]' '[perf-1.map]' '[perf-1.map]'
}

@test "a JIT map may have any line ends, a byte-order mark, or be UTF-16" {
    mkdir tmp
    recording 'mmap start=0x1000 length=0x9000 path=//anon' 'sample chain=user,0x2000,0x1001'
    for text in '1000 10 a\r2000 10 b\r' '1000 10 a\r\n2000 10 b\r\n' '\xef\xbb\xbf1000 10 a\n2000 10 b'; do
        printf %b "$text" >tmp/perf-1.map
        stacks --symfs . | gives 'a;b'
    done
    printf '1000 10 a\r\n2000 10 b\r\n' | iconv -t UTF-16 >tmp/perf-1.map
    stacks --symfs . | gives 'a;b'
}

@test "a forked process is named from its own JIT map, and then from its ancestors'" {
    mkdir tmp
    printf '%s\n' '1000 10 first' '1010 10 parent' '1020 10 parent' '5000 10 parent' >tmp/perf-10.map
    printf '%s\n' '1010 10 child' '1020 10 child' >tmp/perf-11.map
    echo '1020 10 grandchild' >tmp/perf-12.map
    recording 'mmap pid=10 start=0x1000 length=0x1000 path=//anon' 'fork pid=11 ppid=10 ptid=10' \
        'fork pid=12 ppid=11 ptid=11' 'fork pid=13 ppid=10 ptid=10' \
        'sample pid='{10,11,12,13}' chain=user,0x1021,0x1011,0x1001' \
        'mmap pid=11 start=0x5000 length=0x1000 path=//anon' 'sample pid=11 chain=user,0x5000'
    stacks --symfs . | gives 'first;parent;parent' 'first;child;child' 'first;child;grandchild' \
        'first;parent;parent' '[perf-11.map]'
    gives <messages
}

@test "a random JIT map gives what all the lines that cover an address agree on" {
    mkdir tmp
    for seed in 1 2 3; do
        awk -v seed=$seed 'BEGIN { srand(seed); for (i = 0; i < 150; i++) {
            start = 1 + int(rand() * 900); size = int(rand() * rand() * 60)
            f = "f" int(rand() * (1 + seed)); t = rand() < 0.5 ? "~" : "*"
            printf "%x %x JS:%s%s\n", start, size, t, f >"tmp/perf-1.map"
            for (a = start; a < start + size; a++) {
                if (!(a in name)) { name[a] = f; tier[a] = t }
                if (name[a] != f) name[a] = ""
                if (tier[a] != t) tier[a] = "?" } }
            print "mmap start=0 length=0x1000 path=//anon"
            for (a = 1; a < 1000; a++) {
                print "sample chain=user," a
                print (name[a] != "" ? "JS:" tier[a] name[a] : "[perf-1.map]") >"expected" } }' | mkperf >perf.data
        stacks --symfs . | cmp - expected
    done
}

@test "a JIT map is read on as it grows" {
    mkdir tmp
    printf '1000 10 early\n2000 10 la' >tmp/perf-1.map
    recording 'mmap start=0x1000 length=0x9000 path=//anon' 'sample chain=user,0x1000'
    ubt-read perf.data >first.ubt
    recording 'mmap start=0x1000 length=0x9000 path=//anon' 'sample chain=user,0x2000,0x1001'
    # shellcheck disable=SC2094 # the writer waits for the first part to come out
    {
        cat first.ubt
        for _ in {1..500}; do grep -qas early out.ubt && break || sleep 0.01; done
        echo te >>tmp/perf-1.map
        ubt-read perf.data
    } | ubt-symbolize --symfs . >out.ubt
    ubt-fold -f samples --no-thread out.ubt | gives 'early 1' 'early;late 1'
}

# live_jit_stream TEXT FILE: a sample of this shell's JIT code. Then waits up to 5 s for TEXT in FILE.
live_jit_stream() {
    SETTINGS=pipe recording "feature number=3 text=$(uname -n)" \
        "mmap pid=$$ start=0x1000 length=0x9000 path=//anon" "sample pid=$$ chain=user,0x1000"
    ubt-read perf.data
    for _ in {1..500}; do
        if grep -qas "$1" "$2"; then return; fi
        sleep 0.01
    done
    return 1
}

@test "a live stream is held for a map that is missing, lacks the code, or ends inside its name" {
    mkdir tmp
    for start in '' '2000 10 other\n' '1000 10 la'; do
        for option in --strict --inline; do
            rm -f messages
            printf %b "$start" >tmp/perf-$$.map
            # shellcheck disable=SC2094 # the writer waits for the message
            { live_jit_stream 'is held' messages && echo '1000 10 late' >tmp/new &&
                { printf %b "${start%1000*}" && cat tmp/new; } >tmp/perf-$$.map; } |
                ubt-symbolize -v $option --symfs . 2>messages | ubt-fold -f samples --no-thread | gives 'late 1'
        done
    done
}

@test "a live stream is held though the map has the code, since the address may be reused" {
    mkdir tmp
    echo '1000 10 early' >tmp/perf-$$.map
    # shellcheck disable=SC2094 # the writer waits for the message
    { live_jit_stream 'is held' messages && echo '1000 10 late' >>tmp/perf-$$.map; } |
        ubt-symbolize -v --symfs . 2>messages | ubt-fold -qf samples --no-thread | gives "[perf-$$.map] 1"
}

@test "a held stream gives what its file gives, with further parts or cut anywhere" {
    mkdir tmp
    echo '1000 10 early' >tmp/perf-$$.map
    live_jit_stream early tmp/perf-$$.map >part.ubt
    cat part.ubt part.ubt >whole.ubt
    size=$(wc -c <whole.ubt)
    for length in "$size" $(seq $((size - 1)) -7 1); do
        head -c "$length" whole.ubt >in.ubt
        expected=0 status=0
        ubt-symbolize -q --symfs . in.ubt >from-file.ubt || expected=$?
        head -c "$length" whole.ubt | ubt-symbolize -v --symfs . >from-pipe.ubt 2>>messages || status=$?
        [ "$status" = "$expected" ]
        cmp from-file.ubt from-pipe.ubt
    done
    has_line 'is held' messages
}

@test "a live stream is not held with --no-wait" {
    mkdir tmp
    # shellcheck disable=SC2094 # the writer waits for the stream to come out
    live_jit_stream 'perf-[0-9]*.map' out.ubt | ubt-symbolize -q --no-wait --symfs . >out.ubt
    echo '1000 10 early' >tmp/perf-$$.map
    # shellcheck disable=SC2094
    live_jit_stream early out.ubt | ubt-symbolize --strict --no-wait --symfs . >out.ubt
}

@test "with --no-wait, a name whose address is reused later is reported" {
    mkdir tmp
    echo '1000 10 early' >tmp/perf-$$.map
    # The part's end record is kept back until the map has grown.
    live_jit_stream early tmp/perf-$$.map >in.ubt
    # shellcheck disable=SC2094 # the writer waits for the name to come out
    {
        head -c -1 in.ubt
        for _ in {1..500}; do grep -qas early out.ubt && break || sleep 0.01; done
        echo '1000 10 late' >>tmp/perf-$$.map
        tail -c 1 in.ubt
    } | ubt-symbolize -q --no-wait --symfs . >out.ubt
    found outdated_jit_names <out.ubt | gives 'outdated_jit_names 1'
}

# named_by_map NAME...: records a sample in each, and writes a JIT map of them under this directory.
named_by_map() {
    mkdir -p tmp
    printf '%s\n' "$@" | awk 'BEGIN { print "mmap start=0 length=0x100000 path=//anon" }
        { printf "%x 1 %s\n", NR, $0 >"tmp/perf-1.map"; print "sample chain=user," NR }' | mkperf >perf.data
}

@test "C++ and Rust names" {
    need c++filt
    named_by_map _ZN1a1fEi _ZN1a1fEi@plt _ZN1a1gIiEEvT_.cold _ZN4core3fmt5write17h0123456789abcdefE \
        '_ZN4core3ptr14drop$LT$u8$GT$17h0123456789abcdefE.llvm.123' _RNvCs1234_7mycrate3foo _Zebra '_Z1fv x'
    stacks --symfs . | gives a::f a::f@plt 'a::g<int>' core::fmt::write 'core::ptr::drop<u8>' \
        mycrate::foo _Zebra '_Z1fv x'
    stacks --symfs . --no-demangle | sed -n 1p | gives _ZN1a1fEi
}

@test "LLVM's c++filt gives the names that GNU's does" {
    need c++filt llvm-cxxfilt
    named_by_map _ZN1a1fEi _ZN1a1fEi@plt _ZN1a1gIiEEvT_.cold _ZNK1aclEv _ZNKR1a1fEPFviE _ZN1aplIiEEbT_ \
        _ZN12_GLOBAL__N_11fIjEEPKcT_ _ZZNK1a1fEvEN1b1gIiEEvT_ _ZN1acvPKcEv _Znwm _ZThn8_N1a1fEi _ZN1aD2Ev \
        _ZN4core3fmt5write17h0123456789abcdefE '_ZN4core3ptr14drop$LT$u8$GT$17h0123456789abcdefE.llvm.123' \
        '_ZN26_$LT$a..B$u20$as$u20$C$GT$1f17h0123456789abcdefE' _RNvCs1234_7mycrate3foo _Zebra
    stacks --symfs . >expected
    mkdir bin
    ln -s "$(command -v llvm-cxxfilt)" bin/c++filt
    PATH=$PWD/bin:$PATH stacks --symfs . | diff expected -
    gives <messages
}

@test "more names than a pipe holds go through c++filt" {
    need c++filt
    mapfile -t names < <(seq -f '_ZN42a_namespace_with_a_name_that_is_quite_long6f%gEv' 10000 19999)
    named_by_map "${names[@]}"
    stacks --symfs . | cmp - <(seq -f 'a_namespace_with_a_name_that_is_quite_long::f%g' 10000 19999)
}

@test "without a working c++filt names stay mangled, with one notice" {
    named_by_map _Z1fv _Z1gv
    ubt-read perf.data >in.ubt
    mkdir bin
    for trouble in 'cannot be run' 'ended early'; do
        PATH=$PWD/bin "$UBT_BUILD/bin/ubt-symbolize" --strict --symfs . in.ubt 2>messages >out.ubt
        ubt-fold -f samples --no-thread out.ubt | gives '_Z1fv 1' '_Z1gv 1'
        contains "$(cat messages)" "left mangled: 2 (c++filt $trouble)"
        printf '#!/bin/sh\n' >bin/c++filt
        chmod +x bin/c++filt
    done
}

# number SIZE VALUE...: each in so many bytes, little-endian unless $BIG is set.
number() {
    local value place
    for value in "${@:2}"; do
        for ((place = 0; place < $1; place++)); do
            printf '%b' "\\x$(printf %02x $((value >> 8 * (${#BIG} ? $1 - 1 - place : place) & 255)))"
        done
    done
}

# jitdump_header [PID [FLAGS]]
jitdump_header() {
    number 4 0x4A695444 1 40 62 0 "${1:-7}" && number 8 0 "${2:-0}"
}

# jit_load INDEX ADDRESS SIZE NAME [TIME]
jit_load() {
    number 4 0 $((57 + ${#4} + $3)) && number 8 "${5:-0}" && number 4 7 7 && number 8 "$2" "$2" "$3" "$1"
    printf '%s\0' "$4" && head -c $(($3)) /dev/zero
}

# jit_move INDEX OLD NEW SIZE [TIME]
jit_move() {
    number 4 1 64 && number 8 "${5:-0}" && number 4 7 7 && number 8 "$3" "$2" "$3" "$4" "$1"
}

# jit_recording ADDRESS...: a sample at each, in a process that has written jit-7.dump.
jit_recording() {
    recording 'mmap pid=7 start=0x100000 length=0x1000 path=/jit-7.dump' \
        'mmap pid=7 start=0x1000 length=0x9000 path=//anon' "${@/#/sample pid=7 chain=user,}"
}

@test "a jitdump names code that is loaded or moved, in either byte order, before the map does" {
    mkdir tmp
    printf '%s\n' '1000 10 from the map' '4000 10 only in the map' >tmp/perf-7.map
    jit_recording 0x1000 0x100f 0x1010 0x3004 0x4000
    for BIG in '' 1; do
        { jitdump_header && jit_load 1 0x1000 16 'JS:*f a.js:1' && number 4 2 20 && number 8 0 && number 4 0 &&
            jit_load 2 0x2000 8 g && jit_move 2 0x2000 0x3000 8; } >jit-7.dump
        stacks --strict --symfs . | gives 'JS:*f a.js:1' 'JS:*f a.js:1' '[perf-7.map]' g 'only in the map'
    done
}

@test "an address that several functions had in turn has no name" {
    { jitdump_header && jit_load 1 0x1000 32 a && jit_load 2 0x1010 32 b && jit_load 3 0x1000 32 a &&
        jit_load 4 0x2000 8 c && jit_load 5 0x2000 8 c; } >jit-7.dump
    jit_recording 0x100f 0x1010 0x101f 0x1020 0x2000
    stacks --symfs . | gives a '[perf-7.map]' '[perf-7.map]' b c
    ubt-read perf.data | ubt-symbolize -q --symfs . | ubt-check -q --tsv | grep reused | gives $'reused_jit_code\t2'
}

@test "a jitdump that is cut, damaged or missing names only what is certain, and says so" {
    timed_recording 1 150:0x1000 200:0x2000 250:0x1000
    { jitdump_header && jit_load 1 0x1000 16 a 100 && jit_load 2 0x5000 16 z 150; } >start
    jit_load 3 0x1000 16 b 200 >last
    for ending in 'head -c 10 last' 'head -c 60 last' 'head -c 30 /dev/zero' 'jit_move 9 0x3000 0x2000 16' \
        '{ head -c 40 last; number 8 99; tail -c +49 last; }'; do
        { cat start && eval "$ending"; } >jit-7.dump
        stacks --symfs . | gives a '[perf-7.map]' '[perf-7.map]'
        contains "$(cat messages)" 'jit-7.dump, offset 188'
    done
    tail -c +2 start >jit-7.dump
    stacks --symfs . | gives '[perf-7.map]' '[perf-7.map]' '[perf-7.map]'
    ubt-read perf.data | ubt-symbolize 2>messages >out.ubt
    contains "$(cat messages)" 'whose jitdump is missing: 2 (/jit-7.dump)'
    refuses 'names but no samples' ubt-read start
}

@test "without times, a cut jitdump names nothing, but a map beside it does" {
    jit_recording 0x1000 0x2000
    { jitdump_header && jit_load 1 0x1000 16 a && jit_load 2 0x2000 16 b && printf cut; } >jit-7.dump
    stacks --symfs . | gives '[perf-7.map]' '[perf-7.map]'
    mkdir tmp
    echo '1000 10 from the map' >tmp/perf-7.map
    stacks --symfs . | gives 'from the map' '[perf-7.map]'
}

@test "a jitdump that is cut at a block, as by a full disk or a killed writer, needs --force" {
    timed_recording 1 100:0x1000 300:0x1000
    { jitdump_header && jit_load 1 0x1000 16 freed 100 && jit_load 2 0x1000 5000 b 200; } >whole
    head -c 4096 whole >jit-7.dump
    stacks --symfs . | gives freed '[perf-7.map]'
    contains "$(cat messages)" --force
    stacks --force --symfs . | gives freed freed
    contains "$(cat messages)" 'it is cut short'
    mkdir tmp
    echo '1000 10 from the map' >tmp/perf-7.map
    stacks --force --symfs . | gives freed 'from the map'
}

@test "so does the cut jitdump of a running process" {
    { jitdump_header $$ && jit_load 1 0x1000 16 a && printf cut; } >jit-$$.dump
    recording "feature number=3 text=$(uname -n)" "mmap pid=$$ start=0x100000 length=0x1000 path=/jit-$$.dump" \
        "mmap pid=$$ start=0x1000 length=0x9000 path=//anon" "sample pid=$$ chain=user,0x1000"
    stacks --symfs . | gives "[perf-$$.map]"
    stacks --force --symfs . | gives a
}

@test "a jitdump that ends between a function's lines or unwind table and its code is cut" {
    timed_recording 1 100:0x1000 300:0x1000
    for type in 2 4; do
        { jitdump_header && jit_load 1 0x1000 16 a 100 && number 4 $type 16 && number 8 200; } >jit-7.dump
        stacks --symfs . | gives a '[perf-7.map]'
        contains "$(cat messages)" 'offset 130: it is cut short'
        jit_load 2 0x2000 16 b 200 >>jit-7.dump
        stacks --strict --symfs . | gives a a
    done
}

# reports KEY TEXT: perf.data gives that finding once, with TEXT in its warning.
reports() {
    ubt-read perf.data | ubt-symbolize --symfs . 2>messages | found '[a-z_]*jit[a-z_]*' | gives "$1 1"
    contains "$(cat messages)" "$2"
}

@test "a jitdump or a map that has none of the sampled code is reported" {
    jit_recording 0x1000
    : >jit-7.dump
    reports damaged_jitdumps 'jit-7.dump, offset 0: it is empty'
    jitdump_header >jit-7.dump
    reports damaged_jitdumps 'jit-7.dump, offset 40: it ends before its first function'
    ubt-read perf.data >in.ubt
    run -2 ubt-symbolize --strict --symfs . -o out.ubt in.ubt
    jit_load 1 0x2000 16 other >>jit-7.dump
    reports unlisted_jit_frames jit-7.dump

    mkdir tmp
    recording 'mmap pid=7 start=0x1000 length=0x9000 path=//anon' 'sample pid=7 chain=user,0x1000'
    : >tmp/perf-7.map
    reports unnamed_jit_frames 'perf-7.map is empty'
    echo '2000 10 other' >tmp/perf-7.map
    reports unlisted_jit_frames perf-7.map
}

@test "another process's jitdump is not used" {
    jit_recording 0x1000
    { jitdump_header 8 && jit_load 1 0x1000 16 a; } >jit-7.dump
    stacks --symfs . | gives '[perf-7.map]'
    reports foreign_jitdumps 'jit-7.dump is of pid 8'
}

@test "a child whose jitdump is lost does not get its parent's names" {
    recording 'mmap pid=7 start=0x100000 length=0x1000 path=/jit-7.dump' \
        'mmap pid=7 start=0x1000 length=0x9000 path=//anon' 'fork pid=8 ppid=7 ptid=7' \
        'mmap pid=8 start=0x200000 length=0x1000 path=/jit-8.dump' 'sample pid=8 chain=user,0x1000'
    { jitdump_header && jit_load 1 0x1000 16 parent; } >jit-7.dump
    stacks --symfs . | gives '[perf-8.map]'
    reports jitdump_frames jit-8.dump
    : >jit-8.dump
    stacks --symfs . | gives '[perf-8.map]'
    reports damaged_jitdumps jit-8.dump
    { jitdump_header 8 && jit_load 1 0x2000 16 child; } >jit-8.dump
    stacks --strict --symfs . | gives parent
}

# timed_recording CLOCK TIME:CHAIN...: as jit_recording, with samples at those times.
timed_recording() {
    local samples=("${@:2}")
    samples=("${samples[@]/:/ chain=user,}")
    recording "event clock=$1" 'mmap pid=7 time=1 start=0x100000 length=0x1000 path=/jit-7.dump' \
        'mmap pid=7 start=0x1000 length=0x9000 path=//anon' "${samples[@]/#/sample pid=7 time=}"
}

# reusing_dump [FLAGS]: 0x1000 has a from 100 on, b from 200 and c from 300. The record of b is late.
reusing_dump() {
    jitdump_header 7 "${1:-0}" && jit_load 1 0x1000 16 a 100 && jit_load 2 0x2000 16 main 100 &&
        jit_load 3 0x3000 16 c 110 && jit_load 4 0x4000 16 'JS:~f' 120 && jit_load 5 0x4000 16 'JS:*f' 210 &&
        jit_load 6 0x1000 8 b 200 && jit_move 3 0x3000 0x1000 16 300
}

@test "a reused address is named after the function that a jitdump has there at the time" {
    reusing_dump >jit-7.dump
    for mode in '' big pipe; do
        SETTINGS=$mode timed_recording 1 {100,199,200}:0x1004,0x2001 250:0x2000,0x1008,0x4001 300:0x1004,0x2001
        for option in '' --inline --lines; do
            stacks --strict $option --symfs . | gives 'main;a' 'main;a' 'main;b' 'JS:*f;b;main' 'main;c'
            gives <messages
        done
    done
    # No nameless frame is left for a later run to report.
    ubt-read perf.data | ubt-symbolize --inline --symfs . | ubt-symbolize --inline 2>messages >out.ubt
    gives <messages
    ubt-read perf.data >in.ubt
    cat in.ubt in.ubt | ubt-symbolize --inline --symfs . | ubt-fold -f samples --no-thread |
        gives 'main;a 4' 'main;b 2' 'main;c 2' 'JS:*f;b;main 2'
}

@test "a jitdump names by time wherever in a recording its process starts" {
    reusing_dump >jit-7.dump
    mkdir tmp
    awk 'BEGIN { for (i = 1; i <= 500; i++) printf "%x 1 f%d\n", i, i }' >tmp/perf-1.map
    for before in 0 1 40 30000; do
        awk -v before=$before 'function other(time, f, g) {
                f = 1 + int(rand() * 500); g = 1 + int(rand() * 499)
                print "sample pid=1 time=" time " chain=user," f "," g + 1; print "f" g ";f" f >"expected" }
            BEGIN { srand(before); print "event clock=1\nmmap pid=1 time=1 start=0 length=0x1000 path=//anon"
                for (i = 0; i < before; i++) other(50)
                print "mmap pid=7 time=60 start=0x100000 length=0x1000 path=/jit-7.dump"
                print "mmap pid=7 time=60 start=0x1000 length=0x9000 path=//anon"
                for (t = 100; t < 400; t++) {
                    other(t); print "sample pid=7 time=" t " chain=user,0x1004,0x2001"
                    print "main;" (t < 200 ? "a" : t < 300 ? "b" : "c") >"expected" } }' | mkperf >perf.data
        stacks --strict --symfs . | cmp - expected
        ubt-read perf.data >in.ubt
        for filter in cat 'ubt-unwind -q' 'ubt-filter -q -r 0s..'; do
            read -ra words <<<"$filter"
            cat in.ubt in.ubt | "${words[@]}" | ubt-symbolize --strict --symfs . | ubt-symbolize --strict |
                ubt-dump | sed -n 's/.*stack=//p' | cut -f1 | cmp - <(cat expected expected)
        done
    done
}

@test "a sample before the first function at its address, or after a cut, is not named by time" {
    timed_recording 1 {99,150,210,250}:0x1004
    reusing_dump >whole
    head -c -1 whole >jit-7.dump
    stacks --inline --symfs . | gives '[perf-7.map]' a b '[perf-7.map]'
    contains "$(cat messages)" 'several functions had in turn: 1'
}

@test "nothing is named by time unless the clocks are known to be the same" {
    reusing_dump >jit-7.dump
    for sample in '0 150' '4 150' '1 301'; do
        timed_recording "${sample% *}" "${sample#* }:0x1004,0x4001"
        sed -i "s/ time=1 / time=${sample#* } /" lines
        sed '/^sample/s/ time=[0-9]*//' lines | mkperf >perf.data
        stacks --inline --symfs . | gives 'JS:?f;[perf-7.map]'
    done
    timed_recording 1 150:0x1004
    stacks --inline --symfs . | gives a
    ubt-read perf.data >in.ubt
    timed_recording 1
    ubt-read -q perf.data >empty.ubt
    ubt-merge -q --shift 100ns empty.ubt in.ubt | ubt-symbolize -q --inline --symfs . |
        ubt-fold -qf samples --no-thread | gives '[perf-7.map] 1'
    timed_recording 1 150:0x1004
    reusing_dump 1 >jit-7.dump
    stacks --inline --symfs . | gives '[perf-7.map]'
}

@test "with --no-wait, a name by time whose address is reused later is reported" {
    timed_recording 1 250:0x1004 450:0x1004
    { reusing_dump && jit_load 8 0x1000 16 early 350; } >jit-7.dump
    ubt-read perf.data >in.ubt
    # The part's end record is kept back until the dump has grown.
    # shellcheck disable=SC2094 # the writer waits for the stream to come out
    {
        head -c -1 in.ubt
        for _ in {1..500}; do grep -qas early out.ubt && break || sleep 0.01; done
        jit_load 7 0x1000 16 d 400 >>jit-7.dump
        tail -c 1 in.ubt
    } | ubt-symbolize -q --no-wait --inline --symfs . >out.ubt
    found outdated_jit_names <out.ubt | gives 'outdated_jit_names 1'
}

#!/usr/bin/env bats
# ubt-symbolize --inline, --lines and --bounds, on programs that the tests build.
# shellcheck disable=SC2016,SC2154 # awk has its own $; bats sets stderr
load ../lib/common
load ../lib/perf
load ../lib/sources

@test "inlined calls become frames, each with the line that it has reached" {
    with_expected
    grep -qxF "entry;mix_twice;mix	stack_lines=$(line_of 'sum += mix_twice');$(line_of 'mix(mix(');$(line_of '* 33')" expected
    ubt-symbolize --inline raw.ubt | ubt-dump | sed 's/.*\tstack=//' | cmp - <(cut -f 1 expected)
    ubt-symbolize --lines raw.ubt | ubt-dump | sed 's/.*\tstack=//' |
        cmp - <(sed 's/;[^\t]*//; s/=.*;/=/; s/\tstack_lines=-$//' expected)
    ubt-symbolize raw.ubt | ubt-dump | sed 's/.*\tstack=//' | cmp - <(sed 's/[;\t].*//' expected)
}

# bats test_tags=kernel
@test "chains and lines equal llvm-symbolizer's, for gcc" {
    for flags in -gdwarf-2 -gdwarf-4 -gdwarf-5 -gdwarf64 -flto -m32; do
        built app cc "$flags"
        agrees_with_llvm app 1
    done
    built app g++ -fdebug-types-section
    agrees_with_llvm app 1
    ubt-symbolize --inline raw.ubt | ubt-fold | has_line ';entry;measure;shapes::box<unsigned int>::area;mix '
}

# bats test_tags=kernel
@test "and for clang, on any processor" {
    for flags in '-gdwarf-4 --target=x86_64-linux' '-gdwarf-5 --target=aarch64-linux -xc++' \
        '-gdwarf-5 --target=powerpc-linux' '-gdwarf-4 --target=armv7a-linux-eabi' '-gline-tables-only'; do
        # shellcheck disable=SC2086 # several flags
        built app clang -fuse-ld=lld -static $flags
        agrees_with_llvm app 2
    done
}

# bats test_tags=kernel
@test "and for rustc" {
    need rustc llvm-symbolizer
    echo '#![no_std]
        #[panic_handler] fn panic(_: &core::panic::PanicInfo) -> ! { loop {} }
        #[no_mangle] pub fn squares(list: &[u32]) -> u32 {
            list.iter().filter(|n| *n % 3 == 0).map(|n| n.wrapping_mul(*n)).fold(0, u32::wrapping_add)
        }' >lib.rs
    rustc -O -g -C panic=abort --crate-type cdylib lib.rs -o lib.so
    agrees_with_llvm lib.so 1
    ubt-symbolize -q --inline raw.ubt | ubt-fold | has_line ';squares;.*Iterator>::fold;.*;lib::squares::{{closure}}'
}

# bats test_tags=kernel
@test "and for the C library, whose debug file is compressed" {
    need cc llvm-symbolizer
    libc=$(realpath "$(cc -print-file-name=libc.so.6)")
    id=$(readelf -n "$libc" | sed -n 's/.*Build ID: //p')
    [ -e "/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug" ] || skip "libc6-dbg is not installed"
    read -r all lined inlined different < <(compare_with_llvm "$libc" 1009)
    ((lined * 10 > all * 9 && inlined > 100 && different * 200 <= all))
}

@test "a return address is looked up inside its call" {
    built app cc -O1
    after=$(objdump -dF app | awk '/call.*<complain>/ && !seen++ { getline; print $1 }' | tr -d :)
    sample_text app 1
    offset=$(awk -v after="0x$after" '$1 == after { print $2 }' addresses)
    recording "mmap start=0 length=0x1000000 path=$PWD/app" "sample chain=user,1,${offset:?}"
    ubt-read perf.data >raw.ubt
    chains | gives "entry;mix_twice;[app]	stack_lines=$(line_of 'sum += mix_twice');$(line_of 'complain(doubled');-"
}

@test "a discarded function whose addresses lie over other code changes nothing" {
    for version in -gdwarf-4 -gdwarf-5; do
        with_expected "$version"
        built app cc "$version" -DOVERLAP
        sample_text app 1
        unchanged
    done
}

# bats test_tags=kernel
@test "an inlined function without a linkage name has its scope" {
    for flags in -gdwarf-2 -gdwarf-5 -flto -fdebug-types-section; do
        echo "$flags"
        SOURCE=$ROOT/tests/workloads/scopes.cpp built app g++ "$flags"
        sample_text app 1
        ubt-symbolize --inline raw.ubt | ubt-fold | sed 's/^[^;]*;//; s/ [0-9]*$//' | grep ';' | sort | gives \
            'entry;(anonymous namespace)::reader::step' \
            'entry;entry::local::step' \
            'entry;entry::local::step;entry::local::step::{lambda#1}::operator()' \
            'entry;plain' \
            'entry;text::parse' \
            'entry;text::parse;text::parse::{lambda#1}::operator()' \
            'entry;text::parse;text::parse::{lambda#2}::operator()' \
            'entry;text::step'
    done
}

# dead_code PREFIX SECTION: 100 functions of several sizes, which nothing calls.
dead_code() {
    local i
    echo 'extern volatile unsigned sink;'
    echo "static inline __attribute__((always_inline)) void dead_helper(unsigned n) { while (n--) sink += sink; }"
    for ((i = 0; i < 100; i++)); do
        echo "__attribute__((section(\"$2\"))) void $1$i(unsigned n) { dead_helper(n * $i); $( ((i % 3)) || echo 'dead_helper(sink);') }"
    done
}

# bats test_tags=kernel
@test "discarded functions that share a section change nothing, with any linker" {
    need cc clang ld.gold ld.lld readelf
    local compiler linker flags
    dead_code other .text.other >other.c
    dead_code dead .text >dead.c
    sed 's/^unsigned entry(unsigned count)$/__attribute__((section(".text.entry"))) &/
        s/cold, noinline/section(".text.entry"), noinline/' "$SOURCE" >alone.c
    cat alone.c dead.c >mixed.c
    for compiler in 'cc -gdwarf-4' 'cc -gdwarf-5' 'clang -gdwarf-5'; do
        for linker in gold bfd lld; do
            flags="-O2 -nostdlib -pie -fPIE -fuse-ld=$linker -Wl,--gc-sections,-e,entry"
            echo "$compiler $flags"
            # shellcheck disable=SC2086 # several words
            $compiler $flags alone.c -o app
            sample_text app 1
            chains | sed '/^\[app]/d; s/alone\.c/mixed.c/g' >expected
            grep -q 'entry;mix_twice;mix' expected
            # shellcheck disable=SC2086 # several words
            $compiler $flags other.c mixed.c -o app
            sample_text app 1
            chains | sed '/^\[app]/d' | diff expected -
            gives <messages
        done
    done
}

# bats test_tags=kernel
@test "nor do their entries in .debug_frame" {
    need cc ld.gold readelf objcopy
    dead_code dead .text >dead.c
    for extra in '' dead.c; do
        cc -O2 -g -fno-asynchronous-unwind-tables -nostdlib -pie -fPIE -ffunction-sections -fuse-ld=gold \
            -Wl,--gc-sections,-e,entry "$SOURCE" ${extra:+"$extra"} -o app
        objcopy --strip-all --keep-section=.debug_frame app
        sample_text app 1
        ubt-symbolize -q --bounds raw.ubt | ubt-fold >"bounds$extra"
    done
    same "$(grep -c '+0x' bounds)" 3
    diff bounds boundsdead.c
}

@test "compressed sections, of each kind" {
    need zstd
    with_expected
    mv app plain
    for kind in zlib zlib-gnu zstd; do
        objcopy --compress-debug-sections="$kind" plain app
        readelf -SW app | has_line '\.zdebug_info\|\.debug_info .* C '
        unchanged
    done
    mkdir empty
    PATH=$PWD/empty "$UBT_BUILD/bin/ubt-symbolize" --lines raw.ubt 2>messages >out.ubt
    contains "$(cat messages)" '.debug_info is compressed with zstd, which cannot be run'
}

@test "a separate debug file is sought even if the program has kept its symbols" {
    with_expected
    objcopy --only-keep-debug app kept.debug
    objcopy --strip-debug app
    chains >/dev/null
    contains "$(cat messages)" 'frames in files without debug information'
    unchanged -e kept.debug
    id=$(readelf -n app | sed -n 's/.*Build ID: //p')
    install -D kept.debug "root/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug"
    unchanged --symfs root -e app
    objcopy --strip-all --add-gnu-debuglink=kept.debug app
    unchanged
}

@test "dwz's shared file is found by a relative or absolute path, and must be the right one" {
    need dwz
    with_expected
    mv app plain
    for version in '' -5; do
        cp plain app && cp plain other
        dwz $version -m shared.debug -M shared.debug app other
        unchanged
        cp plain app && cp plain other
        dwz $version -m shared.debug -M /usr/lib/debug/.dwz/inlined.debug app other
        install -D shared.debug root/usr/lib/debug/.dwz/inlined.debug
        unchanged --symfs root -e app
        unchanged -e shared.debug
        cp plain root/usr/lib/debug/.dwz/inlined.debug
        findings missing_dwz_files --symfs root -e app | gives 1
        chains | sed 's/[;\t].*//' | cmp - <(sed 's/[;\t].*//' expected)
    done
}

@test "a vmlinux gives the kernel's inlined calls, wherever the kernel was loaded" {
    with_expected -static -Wl,-Ttext=0x1000000,--defsym=_text=ADDR\(.text\)
    {
        echo 'mmap pid=-1 mode=1 start=0x5000000 length=0x1000000 offset=0x5000000 path=[kernel.kallsyms]_text'
        awk '{ print "sample mode=1 chain=kernel,0x5" substr($1, 4) }' addresses
    } | mkperf | ubt-read >raw.ubt
    chains -k app | grep ';mix' | cmp - <(grep ';mix' expected)
}

@test "a second run adds no frame twice, and may follow one without the options" {
    with_expected
    cp raw.ubt first.ubt
    for options in '' --lines '--inline --lines'; do
        # shellcheck disable=SC2086 # several options
        ubt-symbolize $options first.ubt >raw.ubt
        unchanged
    done
    ubt-symbolize --inline first.ubt >raw.ubt
    chains | cmp - <(cut -f 1 expected)
    contains "$(cat messages)" 'give --inline and --lines to one ubt-symbolize'
    cat first.ubt first.ubt >raw.ubt
    chains | sed 's/\tpart=2//' | cmp - <(cat expected expected)
}

@test "calls, events, counts and gaps pass through as they were" {
    { random_calls 3 300 damaged && echo 'count f1 7 event open a;b n=1 loss reset counter heap 5 part 1 sample cycles 3 a'; } |
        mkstream -q >in.ubt
    for file in in.ubt "$ROOT"/tests/stored/*/*.ubt; do
        ubt-symbolize -q --inline --lines "$file" | ubt-dump -q --orphans |
            cmp - <(ubt-symbolize -q "$file" | ubt-dump -q --orphans)
    done
}

@test "a stack that inlined calls make too deep is cut, and counted" {
    need cc readelf
    nested 20 >nested.s
    cc -nostdlib -static -Wl,-e,code nested.s -o app
    sample_text app 1
    offset=$(awk 'NR == 2 { print $2 }' addresses)
    recording "mmap start=0 length=0x1000000 path=$PWD/app" "sample chain=user$(printf ",$offset%.0s" {1..4000})"
    ubt-read perf.data >raw.ubt
    findings deep_inlined_frames | gives $((21 * 4000 - 65536))
}

# unit ENTRIES...: assembly for 16 bytes of code, and a unit whose function has those children.
# Abbreviation 3 is an inlined call with a name, 4 one with an origin, and 5 one with ranges.
unit() {
    printf '%s\n' .text '.globl code' 'code: .skip 16' '.size code, 16' '.section .debug_abbrev' \
        '.byte 1, 0x11, 1, 0x11, 1, 0x12, 0x0b, 0, 0' '.byte 2, 0x2e, 1, 0x11, 1, 0x12, 0x0b, 0, 0' \
        '.byte 3, 0x1d, 1, 0x11, 1, 0x12, 0x0b, 3, 8, 0, 0' '.byte 4, 0x1d, 0, 0x11, 1, 0x12, 0x0b, 0x31, 0x13, 0, 0' \
        '.byte 5, 0x1d, 0, 0x55, 0x17, 0, 0, 0' '.section .debug_info' \
        'unit: .long end - unit - 4' '.short 4' '.long 0' '.byte 8' \
        '.byte 1; .quad code; .byte 16' '.byte 2; .quad code; .byte 16' "$@" 'end:'
}

nested() {
    unit ".rept $1" '.byte 3; .quad code; .byte 16; .asciz "inner"' .endr
}

# is_damage TEXT: the assembly on standard input gives that damage, and keeps its name.
is_damage() {
    cc -nostdlib -static -Wl,-e,code -xassembler - -o app
    sample_text app 16
    findings damaged_debug_info | gives 1
    chains | cut -d ';' -f 1 | gives code
    contains "$(cat messages)" "$1"
}

@test "entries that loop, nest without end or share one long list are damage" {
    need cc readelf
    unit 'self: .byte 4; .quad code; .byte 16; .long self - unit' | is_damage 'references go round in a loop'
    unit '.byte 4; .quad code; .byte 16; .long 9999' | is_damage 'a reference leads to no unit'
    unit '.byte 9' | is_damage 'an entry has no abbreviation'
    nested 2000 | is_damage 'nested over 1,024 deep'
    unit '.pushsection .debug_ranges' '.rept 20000' '.quad 1, 2' .endr '.quad 0, 0' .popsection \
        '.rept 20000' '.byte 5; .long 0' .endr | is_damage 'far more work than their size explains'
}

@test "a cut section is damage, and gives no wrong name" {
    with_expected
    cp app whole
    for section in info abbrev line rnglists str line_str; do
        objcopy --dump-section ".debug_$section=bytes" whole
        head -c 15 bytes >cut.bin
        objcopy --update-section ".debug_$section=cut.bin" whole app
        findings damaged_debug_info | gives 1
        chains | sed 's/[;\t].*//' | cmp - <(sed 's/[;\t].*//' expected)
    done
}

# stated_size NUMBER: overwrites the size that app's .debug_info says that it unpacks to.
stated_size() {
    local offset shift
    offset=$(readelf -SW app | sed -n 's/.* \.debug_info  *PROGBITS  *[0-9a-f]* \([0-9a-f]*\).*/\1/p')
    for ((shift = 0; shift < 64; shift += 8)); do
        printf '%b' "\\x$(printf %02x $(($1 >> shift & 255)))"
    done | dd of=app bs=1 seek=$((0x$offset + 8)) conv=notrunc status=none
}

@test "a section that unpacks to something huge is damage" {
    need zstd
    with_expected
    head -c 20000000 /dev/zero >zeros
    objcopy --update-section .debug_info=zeros app huge
    for kind in zlib zstd; do
        objcopy --compress-debug-sections="$kind" huge app
        chains >/dev/null
        contains "$(cat messages)" "unpacks to 20000000 bytes, over 64 times the file's size"
        stated_size 1000
        findings damaged_debug_info | gives 1
    done
}

@test "a small file whose sections unpack to a million entries is given up on" {
    need cc readelf objcopy
    unit '.fill 1000000, 1, 4' >fill.s
    sed -i 's/^\.byte 4, 0x1d.*/.byte 4, 0x1d, 0, 0, 0/' fill.s
    cc -nostdlib -static -Wl,-e,code,--compress-debug-sections=zlib fill.s -o app
    sample_text app 16
    chains | gives code
    contains "$(cat messages)" 'far more work than their size explains'
}

@test ".gnu_debugdata names what .dynsym lacks" {
    need xz
    with_expected
    objcopy --only-keep-debug app mini && objcopy --strip-debug mini && xz mini
    objcopy --strip-all --add-section .gnu_debugdata=mini.xz app packed
    head -c 100 mini.xz >cut.xz
    objcopy --strip-all --add-section .gnu_debugdata=cut.xz app damaged
    cp packed app
    chains | cmp - <(sed 's/[;\t].*//' expected)
    ubt-symbolize raw.ubt | ubt-dump | sed 's/.*stack=//' | cmp - <(sed 's/[;\t].*//' expected)
    cp damaged app
    findings damaged_binaries | gives 1
}

@test "--bounds splits a stripped file as its symbols would" {
    built app cc
    sample_text app 1
    nm app | sed -n 's/^0*\([0-9a-f]*\) [tT] \(.*\)/s,^\2$,[app+0x\1],/p' >starts.sed
    ubt-symbolize raw.ubt | ubt-dump | sed 's/.*stack=//' >named
    ubt-symbolize --bounds raw.ubt | ubt-dump | sed 's/.*stack=//' | cmp - named
    strip app
    ubt-symbolize -q --bounds raw.ubt | ubt-dump | sed 's/.*stack=//' | tee split | cmp - <(sed -f starts.sed named)
    (($(grep + split | sort -u | wc -l) >= 2))
    ubt-symbolize -q raw.ubt | ubt-dump | sed 's/.*stack=//' | sort -u | gives '[app]'
}

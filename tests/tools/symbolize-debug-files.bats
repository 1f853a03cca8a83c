#!/usr/bin/env bats
# ubt-symbolize --inline and --lines on split DWARF, kernel modules and debuginfod's cache.
# shellcheck disable=SC2016,SC2086 # awk has its own $; a list of flags is split into words
load ../lib/common
load ../lib/perf
load ../lib/sources

# units COMPILER [FLAG...]: `app`, from two units, of which that of inlined.c is the second.
units() {
    need "$1" llvm-symbolizer readelf
    rm -f ./*.dwo ./*.dwp
    echo 'static inline __attribute__((always_inline)) int sum(volatile int *p, int n)
        { int s = 0; while (n--) s += *p++; return s; }
        int first(volatile int *p, int n) { return *p ? sum(p, n) * sum(p + 9, 3) : 0; }' >first.c
    "$1" -O2 -g -ffunction-sections "${@:2}" -c first.c "$SOURCE"
    "$1" -nostdlib -Wl,-e,entry,--build-id first.o inlined.o -o app
}

# split_with_expected COMPILER [FLAG...]: `expected` is what the same code gives if it is not split.
split_with_expected() {
    units "$@"
    sample_text app 1
    chains >expected
    has_line 'first.*;.*sum' expected
    has_line 'entry;.*mix_twice.*;.*mix' expected
    units "$@" -gsplit-dwarf
    ls first.dwo inlined.dwo
}

# bats test_tags=kernel
@test ".dwo and .dwp files give what unsplit DWARF does, and what llvm-symbolizer does" {
    need llvm-dwp dwp
    for build in 'cc -gdwarf-4' 'cc -gdwarf-5' 'clang -gdwarf-4' 'clang -gdwarf-5'; do
        split_with_expected $build
        unchanged
        # LLVM 14 misses inlined calls in the other three, and cannot pack gcc's version 5.
        [ "$build" != 'cc -gdwarf-4' ] || agrees_with_llvm app 1
        [ "$build" != 'cc -gdwarf-5' ] || continue
        if [ "$build" = 'cc -gdwarf-4' ]; then dwp -e app; else llvm-dwp -e app -o app.dwp; fi
        rm ./*.dwo
        unchanged
    done
}

@test "so do those with type units, or offsets of 64 bits" {
    split_with_expected g++ -fdebug-types-section
    unchanged
    split_with_expected cc -gdwarf64
    unchanged
}

@test "split files are found beside the program, under --symfs and with -e" {
    need dwp
    split_with_expected cc -gdwarf-4 -fdebug-prefix-map="$PWD"=/build/here
    unchanged
    dwp first.dwo inlined.dwo -o other.dwp
    mkdir -p root/build/here
    mv ./*.dwo root/build/here
    findings split_debug_info | gives 1
    unchanged --symfs root -e app
    unchanged -e root/build/here/first.dwo -e root/build/here/inlined.dwo
    unchanged -e other.dwp
    mv root/build/here/first.dwo kept.dwo
    mv root/build/here/inlined.dwo kept
    unchanged -e app -e kept -e kept.dwo
    mv other.dwp package
    unchanged -e package
}

# Only the calls that are inlined into `first` are left, and the lines.
lacks_second_unit() {
    chains >got
    has_line 'first;sum' got
    run -1 grep 'entry;' got
    sed 's/[;\t].*//' got | cmp - <(sed 's/[;\t].*//' expected)
    has_line -xF "entry	stack_lines=$(line_of '* 33')" got
}

@test "a .dwo file of another build gives no inlined calls, and a warning" {
    split_with_expected cc
    cc -O2 -g -gsplit-dwarf -Dmix=other -c "$SOURCE"
    lacks_second_unit
    contains "$(cat messages)" "of another build: 1 ($PWD/app needs inlined.dwo)"
}

@test "a damaged .dwo or .dwp file gives no inlined call in place of a wrong one" {
    need objcopy llvm-dwp
    split_with_expected clang
    cp inlined.dwo sound
    head -c 500 sound >inlined.dwo
    lacks_second_unit
    findings damaged_debug_info | gives 1
    sed 's/mix_twice/mix\x01twice/' sound >inlined.dwo
    chains | { ! has_line 'mix.*twice'; }
    contains "$(cat messages)" 'inlined.dwo: .debug_str, offset'
    llvm-dwp first.dwo sound -o whole.dwp
    rm ./*.dwo
    objcopy --dump-section .debug_cu_index=index whole.dwp
    head -c 40 index >short
    objcopy --update-section .debug_cu_index=short whole.dwp app.dwp
    chains | cut -f 1 | cmp - <(sed 's/[;\t].*//' expected)
    contains "$(cat messages)" 'app.dwp: .debug_cu_index is cut'
}

# module COMPILER [FLAG...]: drv.ko with some code in another section, and raw.ubt with a sample at
# each address of its .text. `expected` is from the program that it links to.
module() {
    need "$1" ld.lld llvm-nm readelf
    echo '__attribute__((section(".init.text"))) int start(volatile int *p) { while (*p) *p += 3; return 1; }' >init.c
    "$@" -O2 -g -c init.c "$SOURCE"
    ld.lld -r init.o inlined.o -o drv.ko
    ld.lld -e 0 -z keep-text-section-prefix drv.ko -o linked
    sample_text linked 2
    chains >expected
    has_line 'entry;mix_twice;mix' expected
    {
        echo 'mmap pid=-1 mode=1 start=0x5000000 length=0x1000000 offset=0x5000000 path=[kernel.kallsyms]_text'
        echo 'mmap pid=-1 mode=1 start=0x8000000 length=0x10000 path=/lib/drv.ko'
        awk '{ printf "sample mode=1 chain=kernel,0x%x\n", 134217728 + 2 * (NR - 1) }' addresses
    } | mkperf | ubt-read >raw.ubt
}

# as_linked [OPTION...]: where the program has a function, the module gives the same.
as_linked() {
    chains "$@" | paste -d '|' expected - | awk -F '|' '$1 !~ /^\[/ && $1 != $2' | gives
}

@test "a kernel module has the lines and inlined calls of the code once it is linked" {
    for target in x86_64-linux 'aarch64-linux -gdwarf-4' armv7a-linux-eabi 'i386-linux -fno-pic' \
        'riscv64-linux -mno-relax'; do
        module clang --target=$target
        as_linked -e drv.ko
    done
    module cc -gz -fno-pic
    as_linked -e drv.ko
}

@test "also where kallsyms names it, and its .text is not at its start" {
    module cc -fno-pic
    {
        echo '0000000005000000 T _text'
        llvm-nm --format=sysv drv.ko | awk -F ' *[|] *' '$7 == ".text" && $4 == "FUNC" { print $2, $1 }' |
            while read -r address name; do printf '%016x t %s\t[drv]\n' $((0x8000000 + 0x$address)) "$name"; done
    } >kallsyms
    mkdir moved
    echo '.text; .skip 64' | cc -c -xassembler - -o gap.o
    ld.lld -r gap.o drv.ko -o moved/drv.ko
    as_linked -k kallsyms -e moved/drv.ko
}

@test "debuginfod's cache gives a program and its debug file, by their build-id" {
    need objcopy
    export HOME=$PWD/home
    unset XDG_CACHE_HOME DEBUGINFOD_CACHE_PATH
    with_expected
    id=$(readelf -n app | sed -n 's/.*Build ID: //p')
    {
        printf '%s\n' "build_id path=/gone/app id=$id mode=2" 'mmap start=0 length=0x40000000 path=/gone/app'
        awk '{ print "sample time=" NR " chain=user," $2 }' addresses
    } | mkperf | ubt-read >raw.ubt
    mkdir -p "cache/$id" home/.cache xdg
    objcopy --only-keep-debug app "cache/$id/debuginfo"
    objcopy --strip-all app "cache/$id/executable"
    findings unnamed_frames | gives "$(wc -l <addresses)"
    DEBUGINFOD_CACHE_PATH=$PWD/cache unchanged
    mv cache xdg/debuginfod_client
    XDG_CACHE_HOME=$PWD/xdg unchanged
    mv xdg/debuginfod_client home/.cache
    unchanged
}

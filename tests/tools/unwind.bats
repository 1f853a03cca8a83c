#!/usr/bin/env bats
# ubt-unwind, on made-up stacks. tests/formats/unwind-real.bats has those of running programs.
load ../lib/common
load ../lib/unwind

CUT='[incomplete stack]'

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    ! hash clang ld.lld llvm-nm 2>/dev/null || build_chain
}

setup() {
    set -o pipefail
    cd "$BATS_TEST_TMPDIR" || return
    need clang ld.lld llvm-nm llvm-objcopy
    cp "$BATS_FILE_TMPDIR"/chain.* .
    WHOLE=$(words @after_leaf 0 @after_middle)
}

stacks() {
    ubt-dump -q | sed -n 's/.*stack=//p' | cut -f 1
}

# unwinds [OPTION...]: the stacks of perf.data, a line each. Fills warnings.
unwinds() {
    ubt-read perf.data | ubt-unwind "$@" 2>warnings | tee unwound.ubt | ubt-symbolize -q "$@" | stacks
}

# ends_by KEY STACK...: perf.data gives those stacks, and each counts under that finding.
ends_by() {
    unwinds | gives "${@:2}"
    ubt-check -q --tsv unwound.ubt | grep stacks | tr '\t' ' ' | gives "unwound_stacks $(($# - 1))" "$1 $(($# - 1))"
    same "$(wc -l <warnings) $(awk 'length > 110' warnings | grep -v "$PWD")" '2 '
}

# patch_section NAME OFFSET BYTES: overwrites part of a section of chain.so.
patch_section() {
    local start
    start=$(llvm-readelf -SW chain.so | sed -n "s/.* $1  *[A-Z_0-9]*  *[0-9a-f]* \([0-9a-f]*\) .*/\1/p")
    printf '%b' "$3" | dd of=chain.so bs=1 seek=$((0x$start + $2)) conv=notrunc status=none
}

@test "a stack is followed to its root, in silence, from a file or a pipe" {
    for mode in '' pipe killed; do
        sample_in leaf "$WHOLE" | copies $mode >perf.data
        unwinds 2>/dev/null | gives 'root;middle;leaf'
        gives <warnings
    done
    sample_in leaf "$WHOLE" | copies | ubt-read 2>&1 >raw.ubt | gives
    ubt-unwind raw.ubt | ubt-symbolize | ubt-fold 2>&1 >/dev/null | gives
}

@test "the kernel's frames go on top, and the user's start at the registers" {
    sample_in leaf "$WHOLE" mode=1 ip=0xffff0010 chain=kernel,0xffff0010,0xffff0020 | copies >perf.data
    ubt-read perf.data | ubt-unwind | stacks | sed 's/chain.so+0x[0-9a-f]*/user/g' |
        gives 'user;user;user;0xffff0020;0xffff0010'
}

@test "a precise sample keeps its own leaf" {
    sample_in leaf "$WHOLE" "ip=$(number @in_cipher)" | copies >perf.data
    unwinds | gives 'root;middle;cipher'
}

# build_leaves: leaves.so for AArch64, with its labels in chain.map.
build_leaves() {
    clang --target=aarch64-linux-gnu -shared -nostdlib -fuse-ld=lld -Wl,--eh-frame-hdr \
        -Wl,-z,separate-code,-z,max-page-size=4096 -o leaves.so "$ROOT/tests/workloads/leaves.s"
    llvm-nm leaves.so >chain.map
}

# linked LR CHAIN...: a line for mkperf, as perf record -g samples on AArch64.
linked() {
    local chain='' word
    for word in "${@:2}"; do
        [[ $word != @* ]] || word=$(number "$word")
        chain+=,$word
    done
    echo "sample regs=$((${SIGNATURE:-0} + $(number "$1"))) chain=${chain#,}"
}

@test "on AArch64 the link register gives the caller that frame pointers skip" {
    build_leaves
    {
        echo 'event fields=ip,tid,time,callchain,regs regs_mask=0x40000000'
        echo "mmap start=$CODE length=0x2000 path=$PWD/leaves.so"
        linked @after_leaf user @in_leaf @after_middle
        SIGNATURE=0x2d000000000000 linked @after_leaf user @in_leaf @after_middle
        linked @after_leaf kernel 0xffff0010 user @in_leaf @after_middle
        # middle has saved the register, but not yet set its frame pointer.
        linked @after_middle user @in_prologue
        # It has, and the register is that of a call that it made, to itself too, or is a number.
        linked @after_leaf user @in_middle @after_middle
        linked @after_itself user @in_middle @after_middle
        linked 7 user @in_middle @after_middle
        SIGNATURE=0x2d000000000000 linked @after_middle user @in_middle @after_middle
    } >lines
    for mode in '' pipe killed; do
        mkperf $mode <lines >perf.data
        unwinds 2>/dev/null | gives root\;middle\;leaf{,,';[kernel.kallsyms]'} root\;middle{,,,,}
        gives <warnings
    done
    mkperf <lines >perf.data
    contains "$(ubt-read perf.data | ubt-symbolize | ubt-fold 2>&1)" 'add ubt-unwind'
    ubt-read perf.data | ubt-unwind | ubt-symbolize -q | ubt-fold -o folded 2>warnings
    [[ $(cat warnings) != *ubt-unwind* ]]
    rm leaves.so
    unwinds | head -n 1 | gives '[leaves.so];[leaves.so]'
    contains "$(cat warnings)" 'link register could not be checked'
}

@test "remembered states, a popped register, a frame found through rbx, and an expression" {
    {
        sample_in two_exits "$(words +24 @after_two_exits 0 @after_middle)"
        BX=+16 sample_in epilogue "$(words @after_two_exits 0 @after_middle)"
        R9=2 sample_in cipher "$(words 0 0 0 +40 0 @after_middle)"
    } | copies >perf.data
    unwinds | gives 'root;resolver;two_exits' 'root;resolver;two_exits' 'root;cipher'
}

@test "code without a rule is left by the top of the stack, or by the frame pointer" {
    {
        echo 'mmap start=0x9000 length=0x1000 path=//anon'
        sample_in bare "$(words @after_bare @after_middle)"
        BP=+8 sample_in bare "$(words @after_leaf 0 @after_middle)"
        BP=+8 sample_in 0x9010 "$(words 7 +24 0x9020 0 @after_leaf 0 @after_middle)"
    } | copies >perf.data
    unwinds | gives 'root;calls_bare;bare' 'root;bare' 'root;middle;[perf-1.map];[perf-1.map]'
    BP=+3 sample_in bare "$WHOLE" | copies >perf.data
    ends_by stacks_without_rule "$CUT;bare"
}

@test "rules come from a compressed .debug_frame in a debug file, and need no section headers" {
    sample_in leaf "$WHOLE" | copies >perf.data
    llvm-objcopy --strip-sections chain.so
    unwinds | gives '[chain.so];[chain.so];[chain.so]'
    build_chain -Wa,-defsym,DEBUG_FRAME=1
    sample_in leaf "$WHOLE" | copies >perf.data
    llvm-objcopy --only-keep-debug --compress-debug-sections chain.so chain.debug
    llvm-objcopy --strip-all chain.so
    unwinds | gives "$CUT;[chain.so]"
    unwinds -e chain.debug | gives 'root;middle;leaf'
}

@test "mappings are those of the sample's time, through fork, exec and replacement by data" {
    {
        echo 'fork pid=2 ppid=1 ptid=1'
        sample_in leaf "$WHOLE" pid=2
        echo "mmap start=$CODE length=0x2000 path=//anon data"
        sample_in leaf "$WHOLE"
        sample_in leaf "$WHOLE" pid=2 tid=3
        echo 'comm pid=2 name=other exec'
        sample_in leaf "$WHOLE" pid=2
    } | copies >perf.data
    unwinds | gives 'root;middle;leaf' "$CUT;[unknown]" 'root;middle;leaf' "$CUT;[unknown]"
}

@test "a copy that is too short is cut, and stale bytes after the valid ones are not used" {
    sample_in leaf "$WHOLE" stack=16 | copies >perf.data
    ends_by cut_stacks "$CUT;middle;leaf"
    contains "$(cat warnings)" 'dwarf,65528'
    sample_in leaf "$WHOLE" valid=16 | copies >perf.data
    ends_by unread_stacks "$CUT;middle;leaf"
}

@test "a missing file ends the stack, until -e or --symfs gives it" {
    sample_in leaf "$WHOLE" | copies >perf.data
    mkdir -p "root$PWD"
    mv chain.so "root$PWD"
    ends_by stacks_without_file "$CUT;[chain.so]"
    contains "$(cat warnings)" "$PWD/chain.so"
    unwinds --symfs root | gives 'root;middle;leaf'
    unwinds -e "root$PWD/chain.so" | gives 'root;middle;leaf'
    refuses 'is not a directory' ubt-unwind --symfs nowhere unwound.ubt
}

@test "the rules of another build are not used" {
    { echo "build_id path=$PWD/chain.so id=0123456789" && sample_in leaf "$WHOLE"; } | copies >perf.data
    ends_by stacks_of_other_build "$CUT;[chain.so]"
}

@test "garbage, an address that follows no call and a rule that makes no progress give no frame" {
    {
        sample_in leaf "$(words 0x1234 @after_middle)"
        sample_in leaf "$(words @in_cipher @after_middle)"
        sample_in leaf "$(words 0 0 0)"
        sample_in leaf "$(words @in_circular @in_circular)"
    } | copies >perf.data
    ends_by stray_stacks "$CUT;leaf" "$CUT;leaf" "$CUT;leaf" "$CUT;circular;leaf"
}

@test "an address that follows no call gives no frame, even if a stack goes on from it" {
    {
        sample_in leaf "$(words @in_two_exits 0 @after_middle)"
        sample_in two_exits "$(words 0 @in_two_exits 0 0x1234)"
        sample_in two_exits "$(words 0 @in_epilogue)" | sed 's/stack=256/stack=16/'
        sample_in two_exits "$(words 0 @in_two_exits 0 @after_middle)"
    } | copies >perf.data
    ends_by stray_stacks "$CUT;leaf" "$CUT;two_exits" "$CUT;two_exits" "$CUT;two_exits"
}

# cut_with_chain LEAF WORDS CALLER...: a sample with a copy of 16 bytes, and that recorded chain.
cut_with_chain() {
    sample_in "$1" "$2" "chain=user,$(words "@in_$1" "${@:3}" | sed 's/n8://g')" | sed 's/stack=256/stack=16/'
}

@test "a chain of frame pointers finishes a cut stack" {
    {
        BP=+0 cut_with_chain framed "$(words +4096 @after_framed)" @after_framed @after_framed @after_middle
        BP=+4096 cut_with_chain leaf "$(words @after_framed 0)" @after_framed @after_middle
    } | copies >perf.data
    unwinds | gives 'root;framed;framed;framed' 'root;framed;framed;leaf'
    gives <warnings
}

@test "a chain is not used where it disagrees, or past code that keeps no frame pointer" {
    local top
    top=$(words +4096 @after_framed)
    {
        BP=+0 cut_with_chain framed "$top" @after_leaf @after_middle
        BP=+0 cut_with_chain framed "$top" @after_framed @after_leaf @after_middle
        BP=+0 cut_with_chain framed "$top" @after_framed @in_two_exits @after_middle
        BP=+0 cut_with_chain framed "$top" @after_framed @after_framed
        BP=+4096 cut_with_chain leaf "$(words @after_leaf 0)" @after_middle
    } | copies >perf.data
    ends_by cut_stacks "$CUT;framed;framed" "$CUT;middle;framed;framed" "$CUT;framed;framed" \
        "$CUT;framed;framed;framed" "$CUT;middle;leaf"
}

@test "a recursion loses no level to an address that the chain has from beyond the copy" {
    # The true stack is root;framed;dispatcher;framed;dispatcher;saver.
    BP=+4096 cut_with_chain saver "$(words +4096 @after_dispatcher @after_framed)" \
        @after_dispatcher @after_middle | sed 's/stack=16/stack=24/' | copies >perf.data
    ends_by cut_stacks "$CUT;framed;dispatcher;saver"
}

@test "a chain that may have frames of inlined calls is not used" {
    BP=+0 cut_with_chain framed "$(words +4096 @after_framed)" @after_framed @after_framed @after_middle |
        copies >perf.data
    ubt-read perf.data | ubt-symbolize -q --inline | ubt-unwind -q | ubt-symbolize | stacks |
        gives "$CUT;framed;framed"
}

@test "the remedy for a cut stack is not a larger copy, if there is none" {
    BP=+65000 sample_in framed t64000:x | sed 's/stack=256/stack=64000/' | copies >perf.data
    ends_by cut_stacks "$CUT;framed"
    contains "$(cat warnings)" 'no copy can be larger; build all their code with frame pointers'
}

@test "the remedy for code without a file names Java's flag, and no debug file" {
    { echo 'mmap start=0x900000 length=0x1000 path=//anon' && sample_in $((0x900010)) n8:0; } | copies >perf.data
    ubt-read perf.data | ubt-unwind 2>warnings >/dev/null
    contains "$(cat warnings)" '-XX:+PreserveFramePointer'
    run -1 grep debug warnings
}

@test "rules that loop or make no sense, and a table that is cut, are damage" {
    { sample_in endless "$WHOLE" && sample_in unbalanced "$WHOLE"; } | copies >perf.data
    ends_by stacks_of_damaged_tables "$CUT;endless" "$CUT;unbalanced"
    sample_in leaf "$WHOLE" | copies >perf.data
    patch_section .eh_frame 24 '\377\377\377\177'
    ends_by stacks_of_damaged_tables "$CUT;root;middle;leaf"
    patch_section .eh_frame_hdr 0 '\0'
    ends_by stacks_of_damaged_tables "$CUT;leaf"
}

@test "a damaged index of .eh_frame is passed over, or is damage, and never gives another's rule" {
    sample_in leaf "$WHOLE" | copies >perf.data
    cp chain.so sound.so
    for place in 8 12 16 20 24; do
        cp sound.so chain.so
        patch_section .eh_frame_hdr $place '\377\377\377\177'
        unwinds | gives 'root;middle;leaf'
    done
    cp sound.so chain.so
    patch_section .eh_frame_hdr 12 '\0\0'
    ends_by stacks_of_damaged_tables "$CUT;root;middle;leaf"
}

@test "a .debug_frame that claims to unpack to a terabyte is damage" {
    build_chain -Wa,-defsym,DEBUG_FRAME=1
    llvm-objcopy --compress-debug-sections chain.so
    patch_section .debug_frame 13 '\1'
    sample_in leaf "$WHOLE" | copies >perf.data
    ends_by stacks_of_damaged_tables "$CUT;leaf"
}

@test "another processor gets a notice, and keeps its frames" {
    { echo 'feature number=6 text=riscv64' && sample_in leaf "$WHOLE"; } | copies >perf.data
    ends_by stacks_of_other_machine '[chain.so]'
    sample_in leaf "$WHOLE" abi=1 | copies >perf.data
    ends_by stacks_of_other_machine leaf
}

@test "a copy stays with its sample through the other filters" {
    {
        sample_in cipher "$(words 0 +16 @after_middle)" pid=1 tid=4 time=10
        sample_in leaf "$WHOLE" time=10
        echo "sample time=10 ip=$(number @in_bare)"
        sample_in leaf "$WHOLE" time=20 stack=16
    } | copies | ubt-read >raw.ubt
    rest=('root;middle;leaf' bare "$CUT;middle;leaf")
    for stage in ubt-read ubt-filter 'ubt-filter -H nothing' ubt-symbolize 'ubt-symbolize --inline' ubt-pair \
        ubt-unwind; do
        echo "through $stage"
        $stage -q raw.ubt | ubt-unwind -q | ubt-symbolize -q | stacks | gives 'root;cipher' "${rest[@]}"
    done
    ubt-filter --tid 1 raw.ubt | ubt-unwind -q | ubt-symbolize -q | stacks | gives "${rest[@]}"
    cat raw.ubt raw.ubt | ubt-unwind -q | ubt-symbolize -q | stacks | gives 'root;cipher' "${rest[@]}" 'root;cipher' "${rest[@]}"
    printf '%s\n' 'mmap pid=9 start=0 length=99 path=/other' 'sample pid=9 ip=5 time=1' | mkperf | ubt-read >other.ubt
    ubt-merge -q other.ubt raw.ubt | ubt-unwind -q | ubt-symbolize -q | stacks | gives '[other]' 'root;cipher' "${rest[@]}"
}

@test "no sink prints a copy, each says what to add, and ubt-unwind leaves none" {
    sample_in leaf "$WHOLE,t8:SECRETS" | copies | ubt-read | ubt-symbolize >raw.ubt
    grep -q SECRETS raw.ubt
    for sink in ubt-dump ubt-fold ubt-report ubt-flame ubt-chrome ubt-pprof ubt-check; do
        $sink raw.ubt >out 2>said
        run -1 grep SECRETS out
        contains "$(cat said)" 'add ubt-unwind before ubt-symbolize'
    done
    ubt-unwind raw.ubt >out
    run -1 grep SECRETS out
}

@test "calls and other events pass through" {
    stream '0 +a 5 +b 9 -b 12 -a' 'sample cycles 7 a;b' >in.ubt
    ubt-unwind in.ubt | ubt-dump | gives "$(ubt-dump in.ubt)"
}

# report [STAGE]: what ubt-check says of perf.data, on one line.
report() {
    ubt-read perf.data | "${1:-ubt-filter}" -q | ubt-symbolize -q | ubt-check -q | tr -s ' \n' ' '
}

@test "ubt-check gives the share of complete stacks, and the cause and remedy for the rest" {
    { sample_in leaf "$WHOLE" && sample_in leaf "$WHOLE" stack=16; } >lines
    copies <lines >perf.data
    contains "$(report)" 'verdict undamaged, but the stacks are not unwound'
    contains "$(report ubt-unwind)" 'stacks 1 of 2 (50.0%) are complete'
    contains "$(report ubt-unwind)" 'stacks deeper than their copy: 1 (of 16 bytes); for their outer callers, copy more'
    contains "$(report ubt-unwind)" 'verdict sound'
    sample_in leaf n8:0 | cat - lines | copies >perf.data
    contains "$(report ubt-unwind)" 'verdict undamaged, but most stacks are incomplete'
}

@test "ubt-check says when frame pointers were lacking, and when most samples are nameless" {
    leaf=$(number @in_leaf)
    printf "sample chain=user,$leaf,%s\n" {1..20} | copies >perf.data
    contains "$(report)" '20 of those in user code (100.0%) have no caller there'
    contains "$(report)" 'verdict undamaged, but most stacks are incomplete'
    printf "sample chain=user,$leaf,$(number @after_leaf),%s\n" {1..20} | copies >perf.data
    contains "$(report)" 'verdict sound'
    printf "sample ip=$leaf time=%s\n" {1..20} | copies >perf.data
    contains "$(report)" 'verdict sound'
    llvm-objcopy --strip-all chain.so
    contains "$(report)" 'most samples are nameless; install'
}

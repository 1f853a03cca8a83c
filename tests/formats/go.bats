#!/usr/bin/env bats
# Go programs: names, lines, inlined calls and stacks from .gopclntab, beside Go's own runtime.
# They are built with the go that is on PATH.
# shellcheck disable=SC2016 # awk has its own $
load ../lib/common
load ../lib/perf
load ../lib/sources

WORKLOADS=$ROOT/tests/workloads/go

# go_build SOURCE [FLAG...]: `app`.
go_build() {
    need go
    GOCACHE=$BATS_FILE_TMPDIR/cache GOPATH=$PWD/gopath GOFLAGS=-buildvcs=false \
        go build -o "$BATS_TEST_TMPDIR/app" "${@:2}" "$1"
}

# profile: the folded stacks of `app`, without its name. Its output goes to `printed`.
profile() {
    need_perf
    ubt-record -q -e cpu-clock --call-graph dwarf -o raw.ubt -- ./app 2>printed
    ubt-unwind -q raw.ubt | ubt-symbolize -q --inline --lines >named.ubt
    ubt-fold -f samples named.ubt | sed 's/^app;//' | tee folded
}

# tiny [SED-SCRIPT]: builds table.s with that change, and samples main.outer, main.inner and main.last.
tiny() {
    need clang ld.lld readelf
    sed "${1:-}" "$WORKLOADS/table.s" |
        clang --target=x86_64-linux -xassembler - -nostdlib -fuse-ld=lld -static-pie -s -o app
    sample_text app 12
}

# bats test_tags=kernel
@test "a stripped program has the stack, inlined calls and lines that its runtime gives" {
    need cc
    local flags names lines
    for flags in 'exe -s' 'pie -s' 'pie -s -linkmode=external'; do
        go_build "$WORKLOADS/callers.go" -buildmode="${flags%% *}" -ldflags="${flags#* }"
        profile
        { read -r names && read -r lines; } <printed
        contains "$names" 'runtime.goexit;main.work;main.(*job).step;main.generic[...];main.inner;main.spin'
        ubt-dump named.ubt | has_line -F "stack=$names	stack_lines=$lines;$WORKLOADS/callers.go:"
        (($(grep -v '^\[incomplete' folded | total) * 100 >= $(total <folded) * 90))
    done
}

# bats test_tags=kernel
@test "addresses all over a program have the runtime's names and lines" {
    go_build "$WORKLOADS/callers.go" -ldflags=-s
    ./app all >expected
    (($(wc -l <expected) > 5000))
    read -r address offset < <(text_addresses app 1000000000)
    {
        echo "mmap start=$address length=0x1000000 offset=$offset path=$PWD/app"
        awk '{ print "sample time=" NR " chain=user," $1 }' expected
    } | mkperf | ubt-read >raw.ubt
    chains | sed 's/[^\t]*;//g; s/stack_lines=//' | diff - <(cut -f 2- expected)
    gives <messages
}

# bats test_tags=kernel
@test "C code has its callers in Go, and Go code that C calls has those of its goroutine" {
    need cc
    CGO_ENABLED=1 go_build "$WORKLOADS/cgo.go"
    profile
    has_line '^runtime.goexit;runtime.main;main.main;main.caller;main._Cfunc_grind;.*runtime.asmcgocall;.*grind ' folded
    has_line '^runtime.goexit;.*;main.caller;main._Cfunc_relay;.*;runtime.cgocallback;.*;main.spin ' folded
    run -1 grep -F .abi0 folded
}

# bats test_tags=kernel
@test "without the frame pointers' chain, a stack that ends at C's is incomplete" {
    need cc
    need_perf
    CGO_ENABLED=1 go_build "$WORKLOADS/cgo.go"
    perf record -q --no-bpf-event -B -e cpu-clock:u -F 500 --call-graph dwarf ./app
    ubt-read -q perf.data | ubt-unwind 2>messages | ubt-symbolize -q | ubt-fold >folded
    has_line '^app;\[incomplete stack\];runtime.asmcgocall;.*grind ' folded
    has_line "stacks that end where Go's runtime changed stacks" messages
}

# unwinds ARCHITECTURE EMULATOR ABI MASK REGISTERS: those have PC, SP and LR in their places.
unwinds() {
    local names pc sp lr copy registers
    need "$2"
    (cd "$WORKLOADS/sampled" && CGO_ENABLED=0 GOARCH=$1 go_build . -ldflags=-s)
    "$2" ./app 2>printed
    { read -r names pc sp lr && copy=$(cat); } <printed
    read -r address offset < <(text_addresses app 1000000000)
    registers=${5/PC/$pc} registers=${registers/SP/$sp}
    printf '%s\n' "event fields=ip,tid,time,regs,stack regs_mask=$4" \
        "mmap start=$address length=0x1000000 offset=$offset path=$PWD/app" \
        "sample ip=$pc abi=$3 stack=2048 regs=${registers/LR/$lr} copy=x:$copy" | mkperf >perf.data
    contains "$names" 'runtime.goexit;runtime.main;main.main;main.inlined;main.load;runtime.sigpanic;'
    # Before Go 1.22, a deferred function is called through two wrappers, which the runtime hides.
    ubt-read perf.data | ubt-unwind | ubt-symbolize --inline | ubt-dump |
        sed 's/.*stack=//; s/runtime.runOpenDeferFrame;runtime.deferCallSave;//' | gives "$names"
}

# bats test_tags=kernel
@test "a stack goes on through a fault, on x86-64, AArch64 and Arm" {
    need go
    unwinds amd64 qemu-x86_64 2 0xff0fff 0,0,0,0,0,0,0,SP,PC
    unwinds arm64 qemu-aarch64 2 0x1ffffffff "$(printf '0,%.0s' {1..30})LR,SP,PC"
    unwinds arm qemu-arm 1 0xffff "$(printf '0,%.0s' {1..13})SP,LR,PC"
}

@test "a table gives names, lines and inlined calls" {
    tiny
    chains | gives 'main.outer	stack_lines=/src/main.go:11' \
        'main.outer;main.inner[...]	stack_lines=/src/main.go:11;/src/main.go:5' \
        'main.outer	stack_lines=/src/main.go:12' main.last
}

# damaged SED-SCRIPT PROBLEM STACK...: that change leaves those stacks, and a finding.
damaged() {
    tiny "$1"
    chains | cut -f 1 | gives "${@:3}"
    contains "$(cat messages)" "damaged ELF files: 1 ($PWD/app: in Go's .gopclntab, $2"
}

@test "a damaged table gives no name in place of a wrong one" {
    local none=('[app]' '[app]' '[app]' '[app]') outer=(main.outer main.outer main.outer main.last)
    damaged 's/0xfffffff1/0xfffffff2/' 'the version 0xfffffff2 is unknown' "${none[@]}"
    damaged 's/quad 2, 1, 0/quad 1, 1, 0/' 'the header does not agree' "${none[@]}"
    damaged 's/slice files, values/slice values, index/' 'the module data' "${none[@]}"
    damaged 's/48, _start$/48, _start + 16/' 'the index does not end' "${none[@]}"
    damaged 's/index, 32, last/index, 16, last/' 'the function at' "${none[@]}"
    damaged 's/"main.outer"/"main.ou\\0\\0\\0"/' 'the name at offset 0' "${none[@]:1}" main.last
    damaged 's/"main.outer"/"main.o\\377ter"/' 'the name at offset 0' "${none[@]:1}" main.last
    damaged 's/inner_name - names/& + 1/' 'the name at offset 12' "${outer[@]}"
    damaged 's/inner_name - names, 0/inner_name - names, 9/' 'the inlined calls at' "${outer[@]}"
    damaged 's/0, 8, 2, 8, 1, 16/0, 9, 2, 8, 1, 16/' 'the function at' "${outer[@]}"
}

@test "a symbol table stands in for a damaged table, without .abi0" {
    need clang ld.lld readelf
    sed 's/0xfffffff1/0/; s/_start/main.outer.abi0/g' "$WORKLOADS/table.s" |
        clang --target=x86_64-linux -xassembler - -nostdlib -fuse-ld=lld -static -Wl,-e,0 -o app
    sample_text app 48
    chains | gives main.outer
}

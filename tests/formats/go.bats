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

# profile [ARGUMENT]: the folded stacks of `app`, without its name. Its output goes to `printed`.
profile() {
    need_perf
    ubt-record -q -e cpu-clock --call-graph dwarf -o raw.ubt -- ./app "$@" 2>printed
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
@test "with frame pointers, Go code that C calls has its callers in C; without, a mark" {
    need cc
    local entry='called_back;crosscall2;runtime.cgocallback;'
    CGO_ENABLED=1 CGO_CFLAGS='-O0 -fno-omit-frame-pointer' go_build "$WORKLOADS/cgo.go"
    profile
    has_line ';main._Cfunc_grind;runtime.cgocall;runtime.asmcgocall;[^;]*_Cfunc_grind;grind ' folded
    has_line "^runtime.goexit;.*;main._Cfunc_relay;runtime.cgocall;runtime.asmcgocall;[^;]*;relay;$entry.*;main.spin " folded
    has_line ";in_thread;$entry.*;main.spin " folded
    run -1 grep -E '(systemstack_switch|goexit);runtime.cgocallback;.*main.spin ' folded
    CGO_ENABLED=1 CGO_CFLAGS='-O2 -fomit-frame-pointer' go_build "$WORKLOADS/cgo.go"
    profile
    has_line "^runtime.goexit;.*;main._Cfunc_relay;runtime.cgocall;\[missing frames\];$entry.*;main.spin " folded
    has_line "^\[incomplete stack\];$entry.*;main.spin " folded
    ubt-check -q --tsv named.ubt | has_line '^gapped_stacks'
}

# The stacks of the samples in main.spin, without their counts.
spinning() {
    sed -n 's/;main.spin [0-9]*$/;main.spin/p' folded
}

# bats test_tags=kernel
@test "a stack that is larger than its copy has the callers that the runtime gives" {
    go_build "$WORKLOADS/stacks.go"
    for kind in large recursive; do
        profile $kind
        spinning | gives "$(cat printed)"
    done
}

# bats test_tags=kernel
@test "a stack that is also deeper than the kernel's chain stays incomplete" {
    [ "$(cat /proc/sys/kernel/perf_event_max_stack)" = 127 ] || skip 'the limit is not the default'
    go_build "$WORKLOADS/stacks.go"
    profile deep
    spinning | sed 's/\(main.descend;\)\{100,\}/.../' | gives '[incomplete stack];...main.spin'
    ubt-unwind raw.ubt 2>&1 >/dev/null | has_line -F kernel.perf_event_max_stack
}

# callers_of FUNCTION: each distinct path to it in the folded stacks, as pprof has them.
callers_of() {
    sed -n "s/^runtime.goexit;//; s/$1[; ].*/$1/p" | sort -u
}

# as_in_pprof FUNCTION PATTERN: some path to it that matches is also in Go's own profile.
as_in_pprof() {
    ubt-read cpu.pprof | ubt-fold | callers_of "$1" >theirs
    callers_of "$1" <folded | comm -12 - theirs | has_line "$2"
}

# bats test_tags=kernel
@test "the system stack, the scheduler and a signal handler have the callers that pprof gives" {
    go_build "$WORKLOADS/stacks.go"
    profile system
    as_in_pprof runtime.systemstack '^runtime.main;main.main;main.repeat;main.system;runtime.ReadMemStats;'
    run -1 grep -E '(main.system|goexit);runtime.systemstack;' folded
    profile yield
    as_in_pprof runtime.mcall '^runtime.mcall$'
    profile signal
    as_in_pprof syscall.Tgkill '^runtime.main;main.main;main.repeat;main.signal;'
    has_line '^runtime.goexit;runtime.main;main.main;main.repeat;main.signal;syscall.Tgkill;.*;runtime.sigtramp;' folded
    run -1 grep '^runtime.sigtramp' folded
}

# bats test_tags=kernel
@test "a stack that is being grown shows that it lacks the callers that pprof has" {
    go_build "$WORKLOADS/stacks.go"
    profile grow
    ubt-read cpu.pprof | ubt-fold | has_line 'main.descend;runtime.newstack;'
    callers_of runtime.copystack <folded | grep runtime.newstack >growing
    run -1 grep -vE '\[(incomplete stack|missing frames)\];runtime.morestack;runtime.newstack;' growing
    ubt-check -q --tsv named.ubt | has_line -E '^(growing|gapped)_stacks'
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

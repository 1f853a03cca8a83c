#!/usr/bin/env bats
# ubt-unwind on running programs: beside perf script, and on code of other processors in QEMU.
# bats file_tags=kernel
load ../lib/common
load ../lib/perf

# agrees_with_perf COMMAND...: of the stacks that perf completes, 99% are complete and equal.
agrees_with_perf() {
    local ours theirs complete equal
    perf record -q --no-bpf-event -e cpu-clock:u -c 500000 --call-graph dwarf,32768 -m 1024 \
        -o perf.data -- "$@" >/dev/null
    ubt-read -q perf.data | ubt-unwind | ubt-dump -q >ours
    perf script -i perf.data -F ip,dso --no-inline >theirs
    read -r ours theirs complete equal < <(awk -f "$ROOT/tests/lib/same-stacks.awk" ours theirs)
    echo "$1: $ours samples, of which perf completes $complete, and $equal of those are equal"
    same "$ours" "$theirs"
    [ "$complete" -ge 20 ]
    [ $((equal * 100)) -ge $((complete * 99)) ]
}

build_optimised() {
    cc -O2 -fomit-frame-pointer -pthread -Wl,--build-id -I"$ROOT" -o app "$ROOT/tests/workloads/optimised.c" -ldl
    cc -O2 -fno-inline -fno-optimize-sibling-calls -shared -fPIC -Wl,--build-id -I"$ROOT" -o plugin.so \
        "$ROOT/tests/workloads/plugin.c"
}

# Standard input is a stream of tests/workloads/optimised.c, with stack copies.
has_every_activity() {
    ubt-unwind | ubt-symbolize -q | ubt-fold -f samples >folded
    cat folded
    for path in 'main;plugin_run;in_plugin' 'main;[a-z]*(raise|signal);.*;in_handler' \
        'main;asks_the_time;[a-z_]*clock_gettime;[^; ]*(clock_gettime|vdso)' 'main;in_child'; do
        grep -qE "^app;_start;__libc_start_main;[^;]*;$path" folded
    done
    grep -qE '^app;([^; ]*;){2}in_thread' folded
}

@test "stock programs have the stacks that perf gives them" {
    need /usr/bin/python3 xz git sqlite3 gcc
    need_perf
    seq 1 150000 | sed 's/.*/& & &/' | sort -r >numbers
    agrees_with_perf /usr/bin/python3 -c 'import json; [json.loads(json.dumps(list(range(999)))) for _ in range(600)]'
    agrees_with_perf xz -1 -T1 -c numbers
    agrees_with_perf sort -n --parallel=2 numbers{,,,,,,,}
    git init -q
    agrees_with_perf git -c core.compression=1 hash-object -w numbers
    agrees_with_perf sqlite3 :memory: \
        'with recursive n(i) as (select 1 union all select i + 1 from n limit 80000) select count(distinct hex(i)) from n'
    agrees_with_perf "$(gcc -print-prog-name=cc1)" -quiet -O2 -I"$ROOT" \
        -imultiarch "$(gcc -print-multiarch)" -o /dev/null "$ROOT/common/base/map.c"
}

@test "so have a signal handler, the vdso, a loaded library, a thread and a child" {
    need cc
    need_perf
    build_optimised
    agrees_with_perf ./app ./plugin.so
    ubt-read -q perf.data | has_every_activity
}

@test "ubt-record --call-graph dwarf gives them too, and copies as many bytes as it is told" {
    need cc
    need_perf
    build_optimised
    ubt-record -q -e cpu-clock -F 2000 --call-graph dwarf,16001 -- ./app ./plugin.so | has_every_activity
    ubt-record -q -e cpu-clock --call-graph dwarf,15 -- ./app ./plugin.so | ubt-unwind 2>warnings >/dev/null
    contains "$(cat warnings)" '(of 16 bytes)'
    ubt-record -q -e cpu-clock --call-graph fp -- ./app ./plugin.so | ubt-symbolize -q | ubt-fold 2>&1 >/dev/null | gives
    for wrong in lbr 'dwarf,' dwarf,0 dwarf,65529 fp,8; do
        refuses 'expected fp, dwarf' ubt-record --call-graph "$wrong" true
    done
}

@test "frame pointers lead past a frame that is larger than any copy" {
    need cc
    need_perf
    cc -O0 -fno-omit-frame-pointer -xc -o app - <<'END'
static void spin(void) { for (volatile int i = 0; i < 100000000; i++) {} }
static void large(void) { volatile char bytes[100000] = {0}; spin(); bytes[0]++; }
static void outer(void) { large(); }
int main(void) { outer(); }
END
    ubt-record -q -e cpu-clock --call-graph dwarf -- ./app | ubt-unwind -q | ubt-symbolize -q | ubt-fold >folded
    has_line ';main;outer;large;spin ' folded
    run -1 grep -F '[incomplete stack];large;spin ' folded
}

@test "a function that a handler on another stack interrupts is not its own caller" {
    need cc
    need_perf
    cc -O0 -fno-omit-frame-pointer -xc -o app - <<'END'
#include <signal.h>
#include <unistd.h>
static char stack[1 << 18];
static void handler(int number) { for (volatile int i = 0; i < 100000000; i++) {} _exit(0); }
static void nothing(void) {}
static void trapped(void) { nothing(); __builtin_trap(); }
int main(void) {
    const struct sigaction action = {.sa_handler = handler, .sa_flags = SA_ONSTACK};
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, 0);
    sigaction(SIGILL, &action, 0);
    sigaction(SIGTRAP, &action, 0);
    trapped();
}
END
    ubt-record -q -e cpu-clock --call-graph dwarf -- ./app | ubt-unwind -q | ubt-symbolize -q | ubt-fold >folded
    has_line ';trapped;.*handler ' folded
    run -1 grep -F 'trapped;trapped' folded
}

# The calls in tests/workloads/self-sampled.c. LIBC is any run of frames in the C library.
CALLS='main>outer outer>variadic outer>floating outer>realigned outer>through_stub outer>signalled
    variadic>leaf floating>leaf realigned>leaf realigned>large_frame large_frame>leaf handler>leaf
    through_stub>LIBC signalled>LIBC main>LIBC LIBC>handler LIBC>main _start>LIBC ROOT>_start'

# Prints each stack that has a call that the program does not make, or is incomplete.
wrong_stacks() {
    awk -v calls="$CALLS" 'BEGIN {
        for (i = split(calls, list, /[ \n]+/); i > 0; i--) {
            made[list[i]] = 1
            own[substr(list[i], index(list[i], ">") + 1)] = 1
        }
    }
    {
        caller = "ROOT"
        count = split($1, frame, ";")
        for (i = 2; i <= count; i++) {
            sub(/\.(constprop|isra).*/, "", frame[i])
            callee = frame[i] in own ? frame[i] : "LIBC"
            if (!((caller ">" callee) in made) && (caller ">" callee) != "LIBC>LIBC") {
                print
                next
            }
            caller = callee
        }
    }'
}

# samples_itself TRIPLET FLAG...: QEMU takes one instruction at a time, so any may be interrupted.
samples_itself() {
    need "$1-gcc" "qemu-${1%%-*}"
    "$1-gcc" "${@:2}" -o app "$ROOT/tests/workloads/self-sampled.c"
    QEMU_SINGLESTEP=1 QEMU_ONE_INSN_PER_TB=1 "qemu-${1%%-*}" -L "/usr/$1" ./app 300 >lines
    mkperf <lines >perf.data
    ubt-read perf.data | ubt-unwind | ubt-symbolize -q | ubt-fold -f samples >folded
    wrong_stacks <folded | gives
    total <folded | gives 300
    grep -q 'main;outer;signalled;.*;handler' folded
    grep -q 'main;outer;realigned;large_frame' folded
}

@test "AArch64 code, with signed return addresses and with no frame pointers" {
    samples_itself aarch64-linux-gnu -O2 -mbranch-protection=standard
    samples_itself aarch64-linux-gnu -O2 -fomit-frame-pointer -static
}

@test "Thumb and Arm code with .ARM.exidx, interrupted at any instruction" {
    samples_itself arm-linux-gnueabihf -O2 -mthumb -funwind-tables
    samples_itself arm-linux-gnueabihf -O0 -mthumb -funwind-tables
    samples_itself arm-linux-gnueabihf -O2 -marm -funwind-tables
    samples_itself arm-linux-gnueabihf -O0 -marm -funwind-tables
}

@test "a stripped Arm or Thumb program has the stacks that its symbols give, or incomplete ones" {
    for mode in -marm -mthumb; do
        samples_itself arm-linux-gnueabihf -O2 $mode -funwind-tables
        cp app whole
        arm-linux-gnueabihf-strip app
        ubt-read perf.data | ubt-unwind -q >stripped.ubt
        cp whole app
        ubt-symbolize -q stripped.ubt | ubt-fold -q -f samples | grep -vF '[incomplete stack]' >complete
        wrong_stacks <complete | gives
        [ "$(total <complete)" -ge 285 ]
    done
}

@test "symbols give the instruction set where the code looks like the other" {
    need arm-linux-gnueabihf-gcc
    printf '%s\n' .arm '.type caller, %function' 'caller: .fnstart' .cantunwind 'bl last' 'returned: nop' \
        .fnend '.size caller, . - caller' '.globl last' '.protected last' '.type last, %function' \
        'last: .fnstart' '.save {r4, lr}' '.rept 20' 'addne r0, r0, #1' .endr 'early: push {r4, lr}' \
        '.rept 20' 'addne r0, r0, #1' .endr 'pop {r4, pc}' .fnend '.size last, . - last' \
        '.globl __aeabi_unwind_cpp_pr0' '__aeabi_unwind_cpp_pr0:' |
        arm-linux-gnueabihf-gcc -x assembler -shared -nostdlib -o whole.so -
    local pc returned
    pc=0x$(arm-linux-gnueabihf-nm whole.so | awk '$3 == "early" { print $1 }')
    returned=0x$(arm-linux-gnueabihf-nm whole.so | awk '$3 == "returned" { print $1 }')
    # Only the mapping symbol is left, and then only the exported function.
    for option in --strip-symbol=last --strip-all; do
        arm-linux-gnueabihf-objcopy $option whole.so lib.so
        printf '%s\n' 'event fields=ip,tid,time,regs,stack regs_mask=0xffff' \
            "mmap start=0 length=0x1000 path=$PWD/lib.so" \
            "sample ip=$pc abi=1 stack=64 regs=0,0,0,0,0,0,0,0,0,0,0,0,0,0x7000,$returned,$pc copy=n8:0,n8:0" |
            mkperf | ubt-read | ubt-unwind -q >unwound.ubt
        cp whole.so lib.so
        contains "$(ubt-symbolize -q unwound.ubt | ubt-fold -q -f samples --no-thread)" 'caller;'
    done
}

@test "Arm code is unwound at its last return, which only .fini and data follow" {
    need arm-linux-gnueabihf-gcc
    printf '%s\n' .arm '.type caller, %function' 'caller: .fnstart' .cantunwind 'bl last' 'returned: nop' \
        .fnend '.size caller, . - caller' '.type last, %function' 'last: .fnstart' '.save {r4-r6, lr}' \
        'push {r4-r6, lr}' '.rept 20' 'add r4, r4, #1' .endr 'returning: pop {r4-r6, pc}' \
        .fnend '.size last, . - last' '.section .fini, "ax"' 'push {r3, lr}' 'pop {r3, pc}' \
        '.fill 16, 4, 0' '.globl __aeabi_unwind_cpp_pr0' '__aeabi_unwind_cpp_pr0:' |
        arm-linux-gnueabihf-gcc -x assembler -shared -nostdlib -o lib.so -
    local pc returned
    pc=0x$(arm-linux-gnueabihf-nm lib.so | awk '$3 == "returning" { print $1 }')
    returned=0x$(arm-linux-gnueabihf-nm lib.so | awk '$3 == "returned" { print $1 }')
    printf '%s\n' 'event fields=ip,tid,time,regs,stack regs_mask=0xffff' \
        "mmap start=0 length=0x1000 path=$PWD/lib.so" \
        "sample ip=$pc abi=1 stack=64 regs=0,0,0,0,0,0,0,0,0,0,0,0,0,0x7000,0,$pc copy=n8:0,n4:0,n4:$returned" |
        mkperf | ubt-read | ubt-unwind -q | ubt-symbolize -q | ubt-fold -q -f samples --no-thread >folded
    contains "$(cat folded)" 'caller;last 1'
}

@test "Thumb code with .debug_frame, also as a 64-bit kernel gives its registers" {
    samples_itself arm-linux-gnueabihf -O2 -g
    sed -E "s/regs_mask=0xffff/regs_mask=0x1ffffffff/; s/,([0-9]+) copy=/$(printf ',0%.0s' {15..31}),\\1 copy=/" lines |
        mkperf | ubt-read | ubt-unwind | ubt-symbolize -q | ubt-fold -f samples | cmp - folded
}

@test "a recording from elsewhere keeps its samples, and says which file is missing" {
    need_corpus
    ubt-read "$CORPUS/perf/perfparser_vector_static_gcc.perf.data" >raw.ubt
    ubt-unwind raw.ubt 2>warnings | ubt-fold -q >folded
    same "$(total <folded)" "$(ubt-fold -q raw.ubt | total)"
    run -1 grep -vF '[incomplete stack]' folded
    contains "$(cat warnings)" 'stacks that end in a file that is missing'
}

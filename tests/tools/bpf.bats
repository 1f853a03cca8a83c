#!/usr/bin/env bats
# ubt-bpf: plans, refusals, and uprobes on its own command. All else is in tests/guest/bpf.bats.
# shellcheck disable=SC2154 # bats sets stderr
load ../lib/common
load ../bpf/build
load ../bpf/host

# The command whose pid is the first line of the file `said` has gone.
command_is_gone() {
    local pid
    read -r pid <said
    [ ! -e "/proc/$((10#$pid))" ]
}

@test "the plan has a line for each program: its name, its probe, and its instructions" {
    object 'static OUT_OF_LINE int twice(int x) { return x + x; }' \
        'SECTION("kprobe/vfs_read") int a(void) { return 0; }' \
        'SECTION("kprobe/vfs_read") int b(int *p) { return twice(*p); }' \
        'SECTION("kretprobe/vfs_read") int c(void) { return 0; }' \
        'SECTION("uprobe/app:probed") int d(void) { return 0; }' \
        'SECTION("uretprobe/./app:main") int e(void) { return 0; }' \
        'SECTION("tracepoint/a/b") int f(void) { return 0; }' \
        'SECTION("tp/c/d") int g(void) { return 0; }' 'SECTION("tp") int h(void) { return 0; }'
    ubt-bpf -n x.o --attach h=tracepoint/e/f | tr '\t' ' ' | gives \
        'a kprobe/vfs_read 2' 'b kprobe/vfs_read 6' 'c kretprobe/vfs_read 2' \
        'd uprobe/app:probed 2' 'e uretprobe/./app:main 2' 'f tracepoint/a/b 2' \
        'g tracepoint/c/d 2' 'h tracepoint/e/f 2'
}

@test "a plan is alike for either byte order, from a pipe, and with a command, which is not run" {
    local places=(--attach compute=uprobe/app:probed --attach discard=uprobe/app:main)
    build_bpf big.o linking -target bpfeb
    build_bpf little.o linking -target bpfel
    ubt-bpf -n little.o "${places[@]}" -o plan -- touch ran
    cut -f 1 plan | gives compute discard
    ubt-bpf -n - "${places[@]}" < <(cat big.o) | cmp - plan
    [ ! -e ran ]
}

@test "a section that names no probe is refused, with its program" {
    in_section fenter/vfs_read
    refuses 'program watch, in section fenter/vfs_read: unknown prefix "fenter"' ubt-bpf -n x.o
    in_section kprobe/
    refuses 'the function name is missing; add --attach watch=kprobe/FUNC' ubt-bpf -n x.o
    in_section tp
    refuses 'add --attach watch=tracepoint/GROUP/NAME' ubt-bpf -n x.o
    in_section tracepoint/sched
    refuses 'the tracepoint name is missing' ubt-bpf -n x.o
    in_section "kprobe/$(printf %0512d 0)"
    refuses 'the function name is too long: 512 bytes' ubt-bpf -n x.o
    in_section uprobe/app:absent
    refuses 'has no function absent' ubt-bpf -n x.o
    object 'int plain(void) { return 0; }'
    refuses 'x.o: the object has no programs' ubt-bpf -n x.o
}

@test "a mistaken --attach is refused" {
    in_section kprobe
    refuses 'x.o has no program other; it has watch' ubt-bpf -n x.o --attach other=kprobe/a
    refuses 'program watch is configured twice, for kprobe/a and for kprobe/b' \
        ubt-bpf -n x.o --attach watch=kprobe/a --attach watch=kprobe/b
    refuses 'expected PROGRAM=PROBE' ubt-bpf -n x.o --attach kprobe/a
    refuses 'unknown prefix "krobe"' ubt-bpf -n x.o --attach watch=krobe/a
    refuses 'the function name is missing' ubt-bpf -n x.o --attach watch=kprobe/
    refuses 'watch is written for a kprobe, and kretprobe/a is not one' \
        ubt-bpf -n x.o --attach watch=kretprobe/a
}

@test "what cannot be loaded is refused by name" {
    local program='SECTION("kprobe/a") int watch'
    object 'extern int elsewhere(void);' "$program(void) { return elsewhere(); }"
    refuses 'watch uses elsewhere, which the object does not define' ubt-bpf -n x.o
    object 'int number, *pointer = &number;' "$program(void) { return *pointer; }"
    refuses 'a variable in .data starts as a pointer to number' ubt-bpf -n x.o
    object 'int number SECTION("odd");' "$program(void) { return number; }"
    refuses 'watch uses number in the section odd' ubt-bpf -n x.o
}

@test "a map that cannot be made is refused by name" {
    with_members() {
        object "struct { $1; } table SECTION(\".maps\");"
    }
    with_members 'NUMBER(type, 1); NUMBER(pinning, 1)'
    refuses 'map table: its member pinning is not supported' ubt-bpf -n x.o
    with_members 'NUMBER(key_size, 8); TYPE(key, char)'
    refuses 'its member key contradicts an earlier one' ubt-bpf -n x.o
    with_members 'int type'
    refuses 'its member type must point to an array' ubt-bpf -n x.o
    with_members 'NUMBER(max_entries, 1)'
    refuses 'map table has no type' ubt-bpf -n x.o
    object 'int table[5] SECTION("maps");'
    refuses 'definitions in the old style' ubt-bpf -n x.o
    build_bpf x.o sched -g0
    refuses 'map events has no BTF to describe it; build the object with clang -g' ubt-bpf -n x.o
}

@test "each kind of section is planned, and --attach replaces a target or adds an optional program" {
    ubt-bpf -q -n hooks.o --btf hooks.o --attach entry=fentry/vfs_read --attach optional \
        --skip '^call$|sleeping' | cut -f 1,2 | tr '\t' ' ' | gives \
        'typed tp_btf/sys_enter' 'raw raw_tp/sys_enter' 'entry fentry/vfs_read' \
        'exit fexit/hrtimer_nanosleep' 'call_return kretsyscall/clock_nanosleep' \
        'optional raw_tp/sys_enter' 'sample perf_event/cpu-clock:99'
    refuses 'unknown event "time"' ubt-bpf -n hooks.o --skip sleeping --attach sample=perf_event/time
    refuses 'every program is skipped or optional' ubt-bpf -n hooks.o --skip .
    refuses 'raw is named by both' ubt-bpf -n hooks.o --skip raw --attach raw=raw_tp/a
}

@test "a probe may have an offset, and a file without a directory is searched for" {
    mkdir bin lib
    mv app bin/elsewhere
    printf '#!/bin/sh\n' >lib/elsewhere
    in_section uprobe/elsewhere:probed+0
    refuses 'elsewhere: No such file' ubt-bpf -n x.o
    PATH=$PWD/lib:$PWD/bin:$PATH run -0 ubt-bpf -nv x.o
    contains "$output" "elsewhere is $PWD/bin/elsewhere"
    cp bin/elsewhere lib/libx++.so.1
    LD_LIBRARY_PATH=$PWD/lib ubt-bpf -n x.o --attach watch=uprobe/libx++.so.1:probed+0x4 | cut -f 2 |
        gives uprobe/libx++.so.1:probed+0x4
    ubt-bpf -n x.o --attach watch=uprobe/libc.so.6:malloc | cut -f 1 | gives watch
    in_section kretprobe/vfs_read+4
    refuses 'only a kprobe or a uprobe can have an offset' ubt-bpf -n x.o
}

@test "programs that do not trace are refused by name" {
    for pair in xdp:networking lsm/bpf:LSM iter/task:iterator usdt:USDT; do
        in_section "${pair%:*}"
        refuses "${pair#*:} programs are not supported" ubt-bpf -n x.o
    done
}

@test "mistakes on the command line are refused" {
    refuses 'name a BPF object' ubt-bpf
    refuses 'absent.o' ubt-bpf -n absent.o
    refuses 'found text at offset 0, not a BPF object' ubt-bpf -n "$ROOT/tests/bpf/sched.bpf.c"
    refuses 'found nothing at offset 0' ubt-bpf -n /dev/null
    refuses 'app: found an ELF file of type' ubt-bpf -n app
    refuses 'lines.o: there can be one object' ubt-bpf -n sched.o lines.o
    refuses 'not for a terminal' on-terminal output ubt-bpf "${LINES_ON_APP[@]}" -- true
    on-terminal output ubt-bpf -n sched.o
}

@test "a cut or garbled object gives a plan or one message" {
    need llvm-strip
    llvm-strip -g sched.o
    head -c 1000 sched.o >cut.o
    refuses 'no room for the section headers' ubt-bpf -n cut.o
    # shellcheck disable=SC2016 # in a shell of its own, where bats does not slow the loop
    bash -c 'RANDOM=1 bytes=($(od -An -v -tx1 sched.o)) bytes=("${bytes[@]/#/\\x}")
        for ((round = 0; round < 100; round++)); do
            copy=("${bytes[@]}")
            for _ in 1 2 3 4; do
                printf -v "copy[RANDOM % ${#copy[@]}]" "\\\\x%02x" $((RANDOM % 256))
            done
            printf %b "${copy[@]}" >garbled.o
            ubt-bpf -n garbled.o >out 2>err
            status=$?
            mapfile lines <err
            echo "$status ${#lines[@]}"
        done' | sort -u | gives '0 0' '2 1'
}

@test "a failure fails the stages after it, and is told once" {
    in_section kprobe
    for format in '' --format=scxtop --format=scxtop-sized; do
        run -2 sh -c "ubt-bpf x.o -- true | ubt-read $format | ubt-dump"
        same "$(cut -d : -f 1 <<<"$output")" ubt-bpf
    done
    { echo 'wakeup 1000 0 1 2 b' | mkscxtop && ! ubt-bpf x.o -- true; } >stored
    refuses 'stored: the ubt-bpf that wrote this failed' ubt-read -f scxtop stored
}

@test "1,000 calls give 1,000 entries and returns, and the command's output stays apart" {
    need_uprobes
    ubt-bpf --strict "${LINES_ON_APP[@]}" -- ./app pid calls=1000 >records 2>said
    paste - - <records | uniq -c | awk '{ $1 = $1 } 1' | gives "1000 + $(cat said) - $(cat said)"
}

@test "maps, variables, constants, strings and nested calls all reach the right place" {
    need_uprobes
    ubt-bpf linking.o --attach compute=uprobe/app:probed --attach discard=uprobe/app:main \
        -- ./app calls=100 | od -An -v -w64 -tu8 | awk '{ $1 = $1 } 1' | sort -n >actual
    seq 100 | awk '{ n = $1; print n, 2 * n, 5000 - 7 * n, 11, n ^ 3 + (n + 1) ^ 2 + 13,
        n * (n + 1) / 2, n - 1, 97 + n % 8 } END { print "121 0 0 0 0 0 0 0" }' | diff - actual
}

@test "records that go round a small ring arrive whole" {
    need_uprobes
    build_bpf lines.o lines -DRING_SIZE=65536
    # shellcheck disable=SC2046 # many words
    ubt-bpf -q "${LINES_ON_APP[@]}" -- ./app pid $(yes calls=100 sleeps=1 | head -n 60) \
        >records 2>said
    sort -u records | gives "+ $(cat said)" "- $(cat said)"
    [ "$(wc -l <records)" -gt $((65536 / 24)) ]
}

@test "a full ring is warned of, and --strict refuses it" {
    need_uprobes
    build_bpf lines.o lines -DRING_SIZE=65536
    local flood=(-- ./app "kill=$(kill -l STOP)" calls=2000 "kill=$(kill -l CONT)")
    run -0 --separate-stderr ubt-bpf "${LINES_ON_APP[@]}" "${flood[@]}"
    contains "$stderr" 'ring buffer lines was full'
    refuses '--strict refuses' ubt-bpf -q --strict "${LINES_ON_APP[@]}" "${flood[@]}"
    tail -n 1 refused.out | gives '# ubt-bpf: failed'
}

@test "a ring that fills while the reader is slow is warned of" {
    need_uprobes
    object 'RING(ring, 4 << 20); char record[1016];' \
        'SECTION("uprobe/app:probed") int watch(void) {' \
        '    for (int i = 0; i < 100; i++) ring_output(&ring, record, sizeof record, 0);' \
        '    return 0; }'
    # The pipe, of 1 MiB, fills in the middle of a batch, whose rest makes room in the ring again.
    # shellcheck disable=SC2094 # the reader waits for the pid
    ubt-bpf x.o -- ./app calls=2 sleeps=100 "kill=$(kill -l STOP)" calls=15 "kill=$(kill -l CONT)" \
        sleeps=100 calls=50 pid sleeps=250 2>said |
        { until [ -s said ]; do sleep 0.05; done; wc -c; } >bytes
    [ "$(cat bytes)" -lt $((6700 * 1016)) ]
    contains "$(cat said)" 'ring buffer ring was full'
}

@test "a rejected program shows the verifier's log, and the command never starts" {
    need_uprobes
    object 'RING(ring, 65536);' 'SECTION("uprobe/app:probed") int careless(void) {' \
        'int *record = ring_reserve(&ring, 4, 0); *record = 1; ring_submit(record, 0); return 0; }'
    run -2 ubt-bpf x.o -o records -- touch ran
    contains "$output" 'invalid mem access'
    same "${lines[-1]}" 'ubt-bpf: x.o: the verifier rejects program careless; its log is above'
    [ ! -e ran ]
    [ ! -e records ]
}

@test "the kernel's other refusals, and a missing command, are named" {
    need_uprobes
    refuses 'cannot run no-such-program' ubt-bpf "${LINES_ON_APP[@]}" -- no-such-program
    object 'struct { NUMBER(type, 1); } table SECTION(".maps");' \
        'SECTION("uprobe/app:probed") int watch(void) { return 0; }'
    refuses 'the kernel refuses map table (type 1, 0 entries' ubt-bpf x.o -- true
}

@test "a command that hits nothing gives an empty trace, and its status is reported" {
    need_uprobes
    run -1 --separate-stderr ubt-bpf "${LINES_ON_APP[@]}" -- ./app nonsense
    same "$output$stderr" 'ubt-bpf: warning: ./app exited with status 3'
    refuses '--strict refuses' ubt-bpf --strict "${LINES_ON_APP[@]}" -- ./app
}

@test "--duration ends the recording and the command" {
    need_uprobes
    ubt-bpf --duration 1s "${LINES_ON_APP[@]}" -- ./app pid forever >records 2>said
    sort -u records | gives "+ $(cat said)" "- $(cat said)"
    command_is_gone
}

@test "records come while the command runs, and a reader that goes away ends both" {
    need_uprobes
    { ubt-bpf "${LINES_ON_APP[@]}" -- ./app pid calls=1 sleeps=100000 2>said || echo $? >code; } |
        head -n 2 | cut -c 1 | gives + -
    gives 2 <code
    contains "$(cat said)" 'the reader has gone away'
    command_is_gone
}

@test "SIGTERM ends the command too, and tells the reader" {
    need_uprobes
    local code=0
    ubt-bpf "${LINES_ON_APP[@]}" -- ./app pid kill=15 forever >records 2>said || code=$?
    same "$code $(tail -n 1 records)" '143 # ubt-bpf: failed'
    command_is_gone
}

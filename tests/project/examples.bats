#!/usr/bin/env bats
# The examples in the README and the manual, run as they stand on a small boot.
load ../lib/common

# The files that examples may name.
make_inputs() {
    mkdir inputs
    cd inputs || return
    capture '0 +board_init_f 5 +serial_putc 90 -serial_putc +udelay 2100 -udelay 2400 -board_init_f' \
        '+board_init_r +initr_dm 2500 +malloc 2520 -malloc +device_probe +udelay 9000 -udelay' \
        '9400 -device_probe 9500 -initr_dm +initr_net +phy_reset +udelay 39000 -udelay -phy_reset' \
        '40000 -initr_net +run_main_loop 41000 +serial_putc 41090 -serial_putc +do_trace'
    echo 'exclude-func ^serial_' >trace.cfg
    named >boot.ubt
    cp boot.ubt old.ubt
    ubt-filter -N '^phy_reset$' boot.ubt >new.ubt
    schedule 'switch 1000 0 0 swapper R 7 cc' 'wakeup 900000 0 7 8 sh' \
        'switch 5000000 0 7 cc R 8 sh' 'switch 6000000 0 8 sh S 7 cc' >sched.data
    cp "$ROOT"/tests/demo/{units,make}.txt .
    mkdir old new
    for log in console.log {old,new}/{1,2,3,4}.log; do
        cp "$ROOT/tests/demo/console.log" "$log"
    done
    cd ..
}

add_linux_inputs() {
    need cc perf
    export HOME=$BATS_TEST_TMPDIR
    sed 's/strtod(argv\[1\], NULL) : 1/0 : 0.05/' "$ROOT/tests/bench/many-stacks.c" |
        cc -O0 -fno-omit-frame-pointer -x c -o inputs/app -
    perf record -q -N --no-bpf-event -g -o inputs/perf.data inputs/app || skip 'perf may not record here'
}

# Each must succeed, have a result, and use no pattern that matches nothing.
run_examples() {
    local script
    [ $# -gt 1 ]
    for script; do
        cat "$script"
        rm -rf work
        cp -R inputs work
        find work -type f -exec touch -t 200001010000 {} +
        (cd work && bash -e "../$script" >../said 2>&1 </dev/null) || { cat said && false; }
        { grep 'matches no' said || true; } | gives
        [ -s said ] || [ -n "$(find work -type f -size +0 -newer "$ROOT/Makefile")" ]
    done
}

extract() {
    awk -f "$ROOT/tests/lib/examples.awk" "$ROOT/README.md" "$ROOT"/man/*
}

@test "the examples on a boot work" {
    need trace-cmd
    make_inputs
    extract
    mapfile -t scripts < <(grep -LE 'perf\.data|\./app' ./*.sh)
    run_examples "${scripts[@]}"
}

@test "the examples on a Linux program work" {
    make_inputs
    add_linux_inputs
    extract
    mapfile -t scripts < <(grep -lE 'perf\.data|\./app' ./*.sh)
    run_examples "${scripts[@]}"
}

# Prints a page with the output that its commands give now.
refreshed() {
    awk -v inputs=inputs -f "$ROOT/tests/lib/examples.awk" "$1"
}

# bats test_tags=output
@test "the output that a page shows is what its command prints; make examples updates it" {
    make_inputs
    for page in "$ROOT/README.md" "$ROOT"/man/*.[157]; do
        refreshed "$page" >fresh
        if [ -n "${UPDATE_PAGES:-}" ]; then
            cmp -s fresh "$page" || cp fresh "$page"
        fi
        diff -u "$page" fresh
    done
}

@test "stale output is replaced, with roff's escapes, and the rest of a page is kept" {
    mkdir inputs
    printf '%s\n' .a 'b\c' >inputs/text
    printf '%s\n' before '.Bd -literal' '$ cp text copy' '$ cat copy |' '  cat' old '' older \
        '$ ls' ... .Ed '.Bd -literal' 'no command' .Ed >page.7
    refreshed page.7 | gives before '.Bd -literal' '$ cp text copy' '$ cat copy |' '  cat' \
        '\&.a' 'b\ec' '$ ls' copy text .Ed '.Bd -literal' 'no command' .Ed
}

@test "the tour's Makefile draws, keeps a budget, and leaves nothing after a failure" {
    need make
    sed -n '/^%\.ubt:/,/^\.Ed/p' "$ROOT/man/ubt.7" | sed '$d' >Makefile
    capture '0 +run_main_loop 100000 +do_trace'
    named >old.ubt
    make -s trace.svg budget >report
    grep -q '>trace<' trace.svg
    rm -f trace.ubt
    capture '0 +run_main_loop 150001 +do_trace'
    run -2 make -s budget
    contains "$output" 'budget'
    rm -f trace.ubt
    capture '0 +run_main_loop 10 +run_list 20 -run_list 100000 +run_list'
    run -2 make -s budget
    contains "$output" 'lower bound'
    echo 'not a trace' >broken.bin
    run -2 make -s broken.svg
    echo broken.* | gives broken.bin
}

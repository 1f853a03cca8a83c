#!/usr/bin/env bats
# A new file that holds a program's memory or kernel addresses is its owner's alone.
load ../lib/common
load ../lib/perf

setup() {
    set -o pipefail
    cd "$BATS_TEST_TMPDIR" || return
    umask 022
}

# creates MODE COMMAND...: with -o, with the shell's >, and in place of an ordinary file.
creates() {
    echo "${@:2}"
    rm -f named redirected replaced
    echo old >replaced
    "${@:2}" -q -o named
    "${@:2}" -q -o replaced
    "${@:2}" -q >redirected
    stat -c %a named replaced redirected | gives "$1" "$1" "$1"
}

kernel_stream() {
    recording 'mmap pid=-1 mode=1 start=0xffffffff9a000000 offset=0xffffffff9a000000 path=[kernel.kallsyms]_text' \
        'sample mode=1 chain=kernel,0xffffffff9a000010'
    ubt-read perf.data >raw.ubt
}

@test "stack copies stay private through filters, until they are unwound" {
    recording 'feature number=6 text=x86_64' 'event fields=ip,tid,time,callchain,regs,stack regs_mask=0x1c0' \
        'sample ip=0x1000 stack=16 regs=1,2,0x1000 copy=t16:hunter2'
    creates 600 ubt-read perf.data
    grep -qa hunter2 named
    cp named in.ubt
    creates 600 ubt-filter in.ubt
    creates 600 ubt-symbolize in.ubt
    creates 600 ubt-symbolize --inline in.ubt
    creates 644 ubt-unwind in.ubt
    creates 644 ubt-fold in.ubt
}

@test "kernel addresses make a file private, and names alone do not" {
    kernel_stream
    printf 'ffffffff81000000 T %s\n' _text work >map
    creates 600 ubt-read perf.data
    creates 600 ubt-symbolize -k map raw.ubt
    cp named named.ubt
    creates 600 ubt-filter named.ubt
    for sink in dump fold report flame chrome pprof perfetto; do
        creates 600 ubt-$sink raw.ubt
        creates 644 ubt-$sink named.ubt
    done
}

@test "a tracepoint's pointers make private what shows fields" {
    echo ' app-1 [000] 1.000000: workqueue_queue_work: work=0xffff888003b0a000 cpu=1' >trace.txt
    creates 600 ubt-read trace.txt
    cp named in.ubt
    for tool in symbolize filter dump chrome perfetto; do creates 600 ubt-$tool in.ubt; done
    creates 644 ubt-report in.ubt
}

@test "a stream without either has the usual mode" {
    recording 'sample chain=user,0x1000'
    creates 644 ubt-read perf.data
}

@test "a mode that the user chose is kept, and so is that of a log" {
    kernel_stream
    install -m 640 /dev/null shared
    ubt-read perf.data -o shared
    ubt-read perf.data >shared
    echo 'earlier lines' >log
    ubt-dump -q raw.ubt >>log
    stat -c %a shared log | gives 640 644
}

@test "the temporary file is private from the start" {
    kernel_stream
    {
        for _ in {1..500}; do compgen -G '.ubt.*' >/dev/null && break || sleep 0.01; done
        sleep 0.05
        stat -c %a .ubt.* >mode
        cat raw.ubt
    } | ubt-filter -o out.ubt
    gives 600 <mode
}

#!/usr/bin/env bats
# ubt-pair and ubt-merge on streams that are far larger than the memory that they are given.
load scale

# Two million softirqs and as many other events, inside one system call.
busy_call() {
    { echo '0 event sys_enter - id=1' &&
        numbers 2000000 '2 * i, "event softirq_entry - vec=1 event note - text=words" i, 2 * i + 1, "event softirq_exit - vec=1"' &&
        echo '5000000 event sys_exit - id=1'; } | mkstream
}

@test "six million events are paired, and merged with themselves, in 8 MiB" {
    busy_call >in.ubt
    capped 8 ubt-pair in.ubt -o paired.ubt
    ubt-fold paired.ubt | gives 'syscall 1 3000000' 'syscall 1;softirq TIMER 2000000'
    capped 8 ubt-merge --align 'words7$=words9$' -q paired.ubt <(cat paired.ubt) | ubt-fold -f calls |
        gives 'syscall 1 2' 'syscall 1;softirq TIMER 4000000'
}

@test "100,000 threads, each in a call, with a loss on each of 100,000 CPUs" {
    { numbers 100000 'i, "cpu", i, "thread", i, i, "t event sys_enter - id=1 event print - buf=C|1|n|1"' &&
        numbers 100000 'n + i, "cpu", i, "thread", i, i, "t event sys_exit - id=1", (i > n / 2 ? "loss" : "")'; } |
        mkstream >in.ubt
    capped 256 ubt-pair -q in.ubt | ubt-dump | grep duration_ns | grep -vc lower_bound | gives 50001
    capped 128 ubt-merge --shift 1ns in.ubt in.ubt | ubt-dump | wc -l | gives 600000
}

@test "a million starts that never end, and a million ends that match none" {
    { numbers 1000000 'i, "event on - n=" i % 5000' && numbers 1000000 'n + i, "event off - n=-1"'; } | mkstream >in.ubt
    capped 8 ubt-pair -q --pair on,off,n in.ubt | ubt-dump | grep -c off | gives 1000000
}

#!/usr/bin/env bats
# The guest itself, and the tools when they are linked statically.
load guest

setup_file() {
    boot_guest mkstream
}

@test "the guest has three CPUs, probes and tracepoints, and no network" {
    scenario kernel
    gives <stdout 0-2 /sys/bus/event_source/devices/{k,u}probe \
        /sys/kernel/tracing/events/sched/sched_switch lo
}

@test "static tools run with no library, and their files reach the host unchanged" {
    scenario pipeline
    gives <stdout 'a 6' 'a;b 3'
    stream '0 +a 2 +b 5 -b 9 -a' | cmp - calls.ubt
}

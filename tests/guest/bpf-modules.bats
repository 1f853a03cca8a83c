#!/usr/bin/env bats
# ubt-bpf on the functions and types of loaded modules. The scenarios are in bpf-modules.sh.
load guest
load ../bpf/build
load ../bpf/fields

setup_file() {
    [ -s "$GUEST_SYSTEM/softdog.ko" ] || return 0
    cd "$BATS_FILE_TMPDIR" || return
    build_bpf modules.o modules
    build_libbpf_loader libbpf-loader
    boot_guest bpf-target ./libbpf-loader "$ROOT/tests/bpf/inspect.sh" ./modules.o \
        "$GUEST_SYSTEM"/*.ko
}

setup() {
    set -o pipefail
    cd "$BATS_TEST_TMPDIR" || return
    [ -s "$GUEST_SYSTEM/softdog.ko" ] || skip "$GUEST_SYSTEM has no modules"
}

@test "before its module is loaded, a type is missing, and named" {
    scenario unloaded 2
    contains "$(cat stderr)" 'the field watchdog_device.timeout, which the kernel lacks'
}

@test "fentry, fexit and both tracepoints see a module, and its struct gives its parameter" {
    scenario pings
    # softdog is started anew for each of the 7 writes, and when it is opened and closed.
    grep -c ' watchdog_start: ' ftrace | gives 9
    ubt-dump trace.ubt | field value.{entries,exits,typed,raw,timeout,max_timeout} |
        gives '9 9 9 9 1234 65535'
}

@test "the instructions are those that libbpf loads" {
    scenario judged
    same "$(wc -l <ubt.tags)" 4
    diff ubt.tags libbpf.tags
}

@test "-n finds a module's types without privilege" {
    scenario unprivileged
    cut -f 1 stdout | gives on_entry on_exit typed raw
}

@test "a function is looked for only in the module that is named" {
    scenario named
    scenario misnamed 2
    contains "$(cat stderr)" 'on fexit/watchdog:softdog_ping: this kernel has no such function'
}

@test "a function that two modules have must be chosen" {
    scenario ambiguous 2
    contains "$(cat stderr)" 'the modules sch_drr and sch_plug both have it'
}

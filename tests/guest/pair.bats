#!/usr/bin/env bats
# ubt-pair on what a real kernel traces.
load guest

setup_file() {
    # shellcheck disable=SC2119 # it needs no helpers
    boot_guest
}

# count PATTERN: the calls with a matching name that ended, in the stream on standard input.
count() {
    ubt-dump -q | awk -F '\t' -v name="$1" '$6 == "exit" && $7 ~ name && !/lower_bound=/ { n++ } END { print n + 0 }'
}

@test "each of the kernel's end events ends a call, unless it began before the trace" {
    scenario raw
    ubt-read trace.txt | ubt-pair 2>warnings >paired.ubt
    gives <warnings
    ubt-dump paired.ubt >dump
    for kind in 'irq_handler_exit ^irq[[:blank:]]' 'workqueue_execute_end ^[a-z_]+$'; do
        ends=$(grep -c "${kind% *}:" trace.txt)
        [ "$ends" -gt 0 ]
        ubt-filter -H '^outer$' paired.ubt | count "${kind#* }" | gives $((ends - $(grep -c "${kind% *}" dump)))
    done
    [ "$(count '^irq ttyS0$' <paired.ubt)" -gt 0 ]
    [ "$(count '^softirq TIMER$' <paired.ubt)" -gt 0 ]
}

@test "a marker and a sleep last as long as the kernel's text says" {
    scenario raw
    ubt-read trace.txt | ubt-pair | ubt-dump >dump
    for case in 'outer tracing_mark_write:' 'syscall.230 NR.230'; do
        grep "${case#* }" trace.txt | grep -o ' [0-9]*\.[0-9]*:' | tr -d .: |
            awk '{ d = $1 - last; last = $1 } END { print NR, d "000" }' >expected
        sed -n "s/.*exit.${case% *}.*duration_ns=/2 /p" dump | diff expected -
    done
}

@test "named system calls, from the kernel's text and from ubt-record" {
    scenario named
    ubt-read trace.txt | ubt-pair | ubt-filter --comm '^dd$' | count '^sys_read$' | gives 40
    scenario recorded
    ubt-filter --comm '^dd$' trace.ubt | count '^sys_read$' | gives 40
    count '^refresh_vm_stats$' <trace.ubt | gives 3
}

#!/usr/bin/env bats
# The guest itself, its boot, and the tools when they are linked statically.
load guest
load ../lib/boot

setup_file() {
    GUEST_ARGUMENTS='initcall_debug log_buf_len=2M trace_event=initcall:* trace_clock=local' \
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

@test "the boot log gives the initcalls that the kernel's tracepoints recorded" {
    scenario boot
    ubt-read --strict dmesg.txt | ubt-dump |
        awk -F '\t' '$6 == "exit" && $5 == "boot" && $8 == "depth=3" && $7 !~ /^silence/ { print $7, substr($9, 13) }' >logged
    awk '/initcall_(start|finish):/ { time = $(/initcall_start/ ? NF - 2 : NF - 3) * 1e9 }
        /initcall_start:/ { start = time; name = $NF; gsub(/^func=|[.+].*/, "", name) }
        /initcall_finish:/ { printf "%s %.0f\n", name, time - start }' trace.txt >traced
    same "$(cut -d ' ' -f 1 logged)" "$(cut -d ' ' -f 1 traced)"
    # The tracepoints also take in the printing of a line, and the host may stall either.
    paste logged traced | awk '
        { count++; near += ($2 - $4) ^ 2 < (1e6 + $4 / 20) ^ 2; logged += $2; traced += $4 }
        END {
            print count, near, logged, traced
            exit !(count > 300 && near > count * 0.9 && logged > traced * 0.8 && logged < traced * 1.2)
        }'
    near "$(durations dmesg.txt | sed -n 's/^kernel=//p')" \
        "$(awk -F '[][]' '/Run .init as/ { printf "%.0f", $2 * 1e9 }' dmesg.txt)" 0
}

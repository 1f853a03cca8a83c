# shellcheck shell=sh
# The scenarios of pair.bats.

workload() {
    echo "B|$$|outer" >"$1/trace_marker"
    sleep 0.2
    dd if=/dev/zero of=/dev/null bs=1 count=40 2>/dev/null
    echo 'an interrupt' >/dev/ttyS0
    echo 1 >/proc/sys/vm/stat_refresh # a work item on each CPU
    echo "E|$$" >"$1/trace_marker"
}

# traced EVENT...: leaves the kernel's text of the workload in trace.txt.
traced() {
    buffer=/sys/kernel/tracing/instances/pair
    grep -q tracefs /proc/mounts || mount -t tracefs none /sys/kernel/tracing
    mkdir $buffer
    echo 0 >$buffer/tracing_on
    echo "$@" >$buffer/set_event
    echo 1 >$buffer/tracing_on
    workload $buffer
    echo 0 >$buffer/tracing_on
    cat $buffer/trace >trace.txt
    rmdir $buffer
}

scenario_raw() {
    traced 'raw_syscalls:*' 'irq:*' 'workqueue:*' sched:sched_switch
}

scenario_named() {
    traced syscalls:sys_enter_read syscalls:sys_exit_read
}

scenario_recorded() {
    ubt-record -a -g -p tracepoint/syscalls/sys_enter_read -p tracepoint/syscalls/sys_exit_read \
        -p tracepoint/workqueue/workqueue_execute_start -p tracepoint/workqueue/workqueue_execute_end -- \
        sh -c 'dd if=/dev/zero of=/dev/null bs=1 count=40; echo 1 >/proc/sys/vm/stat_refresh' >raw.ubt
    ubt-pair raw.ubt | ubt-symbolize >trace.ubt
}

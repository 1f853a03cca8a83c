# shellcheck shell=sh
# The scenarios of bpf.bats.

TRACING=/sys/kernel/tracing

on_app() {
    ubt-bpf /bin/lines.o --attach on_entry=uprobe//bin/bpf-target:probed \
        --attach on_return=uretprobe//bin/bpf-target:probed "$@"
}

# on_kernel FUNCTION ARGUMENT...
on_kernel() {
    function=$1
    shift
    ubt-bpf /bin/kernel.o --attach "on_entry=kprobe/$function" \
        --attach "on_return=kretprobe/$function" "$@"
}

# ftrace counts the same events, for comparison.
scenario_sleeps() {
    echo 'comm == "bpf-target"' >$TRACING/events/sched/sched_wakeup/filter
    echo 'next_comm == "bpf-target"' >$TRACING/events/sched/sched_switch/filter
    echo sched_wakeup sched_switch >$TRACING/set_event
    ubt-bpf --strict /bin/sched.o -- bpf-target sleeps=200 | ubt-read --strict -f scxtop |
        tee trace.ubt | ubt-sched --tsv -f tasks || return
    echo >$TRACING/set_event
    cat $TRACING/trace >ftrace
}

scenario_kprobes() {
    on_kernel __x64_sys_clock_nanosleep --strict -- bpf-target pid sleeps=200
}

scenario_every_process() {
    on_app -v --duration 50s 2>said &
    until grep -q attached said; do sleep 0.1; done
    bpf-target calls=600
    su nobody -c 'bpf-target calls=400'
    until [ "$(wc -l <stdout)" -ge 2000 ]; do sleep 0.1; done
    kill -KILL "$(pidof ubt-bpf)"
    wait || true
}

scenario_own_process() {
    on_app -- sh -c 'bpf-target calls=7; exec bpf-target calls=1000'
}

scenario_killed() {
    mount -t debugfs debugfs /sys/kernel/debug
    on_kernel vfs_read -- sh -c \
        "cat /sys/kernel/debug/kprobes/list >during; exec bpf-target kill=9 forever" >/dev/null
    while pidof bpf-target >/dev/null; do sleep 0.1; done
    cat /sys/kernel/debug/kprobes/list $TRACING/kprobe_events
    umount /sys/kernel/debug
}

# As a terminal does it, to the whole process group.
scenario_interrupted() {
    setsid sh -c 'set -o pipefail; trap : INT
        ubt-bpf /bin/sched.o -- sh -c "bpf-target sleeps=50; kill -INT 0; sleep 100" |
            ubt-read -f scxtop | ubt-sched --tsv -f tasks'
}

# The command shrugs off SIGTERM, so ubt-bpf is still waiting for it at the second Ctrl-C.
scenario_interrupted_twice() {
    # shellcheck disable=SC2016 # for the inner shell
    on_app -o records -- sh -c 'trap "kill -INT $PPID" TERM; kill -INT $PPID
        while :; do sleep 0.1; done'
}

scenario_stalled() {
    mkfifo pipe
    exec 3<>pipe
    ubt-bpf --stall-limit 1s /bin/sched.o -- bpf-target forever >pipe
    code=$?
    rm pipe
    pidof bpf-target
    return $code
}

scenario_unprivileged() {
    su nobody -c 'ubt-bpf -n /bin/sched.o >plan; ubt-bpf /bin/sched.o -- touch ran'
}

scenario_no_function() {
    on_kernel no_such_function -- touch ran
}

scenario_unmounted() {
    umount $TRACING
    ubt-bpf --strict /bin/sched.o -- bpf-target sleeps=20 | ubt-read -f scxtop |
        ubt-sched --tsv -f tasks
    mount -t tracefs tracefs $TRACING
}

scenario_no_tracepoint() {
    ubt-bpf /bin/reach.o --attach reach=tracepoint/sched/no_such_event -- touch ran
}

scenario_past_the_fields() {
    ubt-bpf /bin/reach.o --attach reach=tracepoint/sched/sched_wakeup -- touch ran
}

scenario_no_kprobes() {
    unshare -m sh -c 'mount -t tmpfs tmpfs /sys/bus/event_source/devices
        . /scenarios.sh; on_kernel vfs_read -- touch ran'
}

scenario_offline_cpu() {
    echo 0 >/sys/devices/system/cpu/cpu1/online
    on_kernel __x64_sys_clock_nanosleep -- taskset -c 2 bpf-target pid sleeps=20
    echo 1 >/sys/devices/system/cpu/cpu1/online
}

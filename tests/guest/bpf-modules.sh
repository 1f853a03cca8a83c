# shellcheck shell=sh
# The scenarios of bpf-modules.bats. The first loads the modules.

scenario_unloaded() {
    ubt-bpf -n /bin/modules.o
    code=$?
    insmod /bin/watchdog.ko
    insmod /bin/softdog.ko soft_margin=1234 soft_noboot=1
    return $code
}

scenario_pings() {
    echo watchdog_start >/sys/kernel/tracing/set_event
    ubt-bpf --strict /bin/modules.o --map pings -- \
        sh -c 'for i in 1 2 3 4 5 6 7; do echo; done >/dev/watchdog' >trace.ubt &&
        cat /sys/kernel/tracing/trace >ftrace
}

scenario_judged() {
    libbpf-loader /bin/modules.o - inspect.sh libbpf && ubt-bpf -q /bin/modules.o -- inspect.sh ubt
}

scenario_unprivileged() {
    su nobody -c 'ubt-bpf -n /bin/modules.o'
}

scenario_named() {
    ubt-bpf -q /bin/modules.o --attach on_exit=fexit/softdog:softdog_ping -- true
}

scenario_misnamed() {
    ubt-bpf /bin/modules.o --attach on_exit=fexit/watchdog:softdog_ping -- true
}

scenario_ambiguous() {
    insmod /bin/sch_drr.ko && insmod /bin/sch_plug.ko &&
        ubt-bpf /bin/modules.o --attach on_exit=fexit/qdisc_peek_dequeued -- true
}

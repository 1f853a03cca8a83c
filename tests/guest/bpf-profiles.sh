# shellcheck shell=sh
# The scenarios of bpf-profiles.bats.

# samples MAP COMMAND...
samples() {
    map=$1
    shift
    ubt-bpf /bin/profiles.o --map "$map" -- "$@" | ubt-symbolize >trace.ubt
}

scenario_counts() {
    samples counts sh -c 'first 1 1 1 thread fork 1; second 1 1; :'
}

scenario_times() {
    samples times,unit=us first 300 400 thread
}

scenario_unusual() {
    samples unusual,user=where,pid=who,weight=total_ms \
        sh -c 'taskset -c 0 first 5 thread; taskset -c 2 first 7; :'
}

scenario_running() {
    first sleep sleep sleep sleep 1 &
    usleep 200000
    samples counts sh -c "while [ -e /proc/$!/exe ]; do usleep 100000; done"
}

scenario_exec() {
    samples counts first 1 exec=/bin/second 1 1
}

scenario_exec_alike() {
    cp /bin/second /tmp/first
    samples counts first 1 exec=/tmp/first 1 1
}

scenario_mapped() {
    samples counts sh -c 'first map=/bin/second map=/bin/second; second map=/bin/first map=/bin/second; :'
}

scenario_no_room() {
    ubt-bpf /bin/profiles.o --map counts --set traces.max_entries=1 -- first 1 1 >lost.ubt &&
        ubt-bpf /bin/profiles.o --map counts --set counts.max_entries=1 -- first 1 thread >full.ubt
}

scenario_own_pids() {
    unshare -pf --mount-proc ubt-bpf /bin/profiles.o --map counts -- first 1 | ubt-symbolize >trace.ubt
}

scenario_nothing() {
    ubt-bpf /bin/profiles.o --map counts -- true >trace.ubt &&
        ubt-bpf --strict /bin/profiles.o --histogram global -- true
}

scenario_histograms() {
    for options in 'by_process,unit=us --tsv' 'by_parity --tsv' 'by_cpu --json' global,unit=ms; do
        # shellcheck disable=SC2086 # two words
        ubt-bpf --strict /bin/profiles.o --histogram $options -- \
            sh -c 'taskset -c 0 first 0 1 3 8 15; taskset -c 2 second 15 5000; :' >"${options%%[, ]*}" ||
            return
    done
}

scenario_newer_btf() {
    ubt-bpf -v /bin/newer.o --histogram global --tsv -- first 2
}

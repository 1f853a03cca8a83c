# shellcheck shell=sh
# The scenarios of names.bats.

# container PROGRAM: the text of a command that runs it as /opt/app, with mounts and pids of its own.
container() {
    echo "unshare -m -p -f sh -c 'mount -t tmpfs none /opt && mount -t tmpfs none /tmp &&
        cp /bin/$1 /opt/app && exec /opt/app'"
}

await_app() {
    until pid=$(pidof app) && [ -s "/proc/$pid/root/tmp/perf-1.map" ]; do sleep 0.1; done
}

# record_container PROGRAM: the host has another program at its path, and maps for both its pids.
record_container() {
    mkdir -p /opt
    cp "/bin/$1-decoy" /opt/app
    echo '0 7fffffffffff decoy' >/tmp/perf-1.map
    sh -c "$(container "$1")" &
    await_app
    cp /tmp/perf-1.map "/tmp/perf-$pid.map"
    ubt-record -F 200 --duration 500ms --pid "$pid" >pid.raw
    ubt-symbolize pid.raw >pid.ubt
    ubt-record -F 200 --duration 500ms -a | ubt-symbolize -q >all.ubt
    ubt-record --duration 500ms --pid "$pid" -p "uprobe//proc/$pid/root/opt/app:work" >probe.ubt
    kill -KILL "$pid"
    wait
    ubt-symbolize pid.raw >gone.ubt 2>gone.err

    ubt-record -F 200 sh -c "$(container "$1"); true" | ubt-symbolize -v >command.ubt 2>command.err &
    await_app
    until grep -q 'is held' command.err; do sleep 0.1; done
    sleep 1
    kill -KILL "$pid"
    wait
}

scenario_with_id() {
    record_container jit-sha1
}

scenario_without_id() {
    record_container jit-none
}

scenario_chroot() {
    mkdir -p /jail/opt /jail/tmp
    cp /bin/jit-none /jail/opt/app
    chroot /jail /opt/app &
    until [ -s /jail/tmp/perf-$!.map ]; do sleep 0.1; done
    ubt-record -F 200 --duration 500ms --pid $! >pid.raw
    ubt-symbolize pid.raw >pid.ubt
    kill -KILL $!
}

scenario_versions() {
    set -- /bin/ld-linux-x86-64.so.2 --library-path /bin /bin/versioned
    for place in libc.so.6:sched_getaffinity libc.so.6:pthread_cond_init libc.so.6:glob libm.so.6:exp; do
        ubt-record -p "uprobe//bin/$place" "$@" >>record.ubt &&
            ubt-bpf /bin/lines.o --attach "on_entry=uprobe//bin/$place" \
                --attach "on_return=uretprobe//bin/$place" -- "$@" >"${place#*:}.lines" || return
    done
}

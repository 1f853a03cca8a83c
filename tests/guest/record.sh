# shellcheck shell=sh
# The scenarios of record.bats.

TRACING=/sys/kernel/tracing
PAIR='-p uprobe//bin/app:outer -p uretprobe//bin/app:outer -p uprobe//bin/app:inner
    -p uretprobe//bin/app:inner'

probes() {
    cat $TRACING/kprobe_events $TRACING/uprobe_events
}

await() {
    until [ -s "$1" ]; do sleep 0.1; done
}

# attempt COMMAND...: prints its messages and its status.
attempt() {
    { "$@" >/dev/null; } 2>&1
    echo "status $?"
}

# record_moving OPTION...: 3,000 calls of outer, by a thread that keeps changing CPU.
record_moving() {
    rm -f moving
    # shellcheck disable=SC2086
    ubt-record "$@" $PAIR app wait moving calls 3000 &
    await moving
    app move "$(cat moving)"
    wait $!
}

scenario_kprobes() {
    ubt-record -p kprobe/vfs_read -p kretprobe/vfs_read app reads 1000 >calls.ubt &&
        ubt-record -g -p kprobe/vfs_read app reads 1000 | ubt-symbolize >lone.ubt &&
        probes
}

scenario_uprobes() {
    mkdir 'odd #1'
    cp /bin/app 'odd #1'
    # shellcheck disable=SC2086
    ubt-record $PAIR app family 1000 >calls.ubt &&
        ubt-record -p 'uprobe/odd #1/app:outer' 'odd #1/app' calls 10 >odd.ubt &&
        ubt-record -p uprobe//bin/app:quit -p uretprobe//bin/app:quit \
            sh -c 'app quit 0; app calls 1' >quit.ubt &&
        probes
    rm -r 'odd #1'
}

# On one CPU, where the kernel swaps the events of related tasks at every switch.
scenario_relatives() {
    # shellcheck disable=SC2016 # for the inner shell
    jobs='for n in 100 300 500 700 900; do app sleeps 250 calls $n & done; wait'
    # shellcheck disable=SC2086
    ubt-record $PAIR taskset -c 1 sh -c "$jobs" >children.ubt &&
        ubt-record $PAIR taskset -c 1 sh -c "($jobs); true" >grandchildren.ubt &&
        ubt-record --sched $PAIR taskset -c 1 sh -c "($jobs); true" >sched.ubt &&
        probes
}

# The recorder is stopped, and so learns of the forks too late.
scenario_exposed() {
    uname -r >release
    for case in 'children app calls 1 & app calls 1; wait' \
        'grandchildren (app calls 1 & app calls 1; wait)'; do
        ubt-record -p uprobe//bin/app:outer \
            sh -c "kill -STOP \$PPID; ${case#* }; kill -CONT \$PPID" >"${case%% *}.ubt" || return
    done
}

scenario_running() {
    app pair 1 family 100 &
    await waiting
    # shellcheck disable=SC2086
    ubt-record $PAIR --pid $! sh -c "kill -USR1 $!; exec sleep 50" >calls.ubt
}

scenario_tracepoint() {
    ubt-record -p tracepoint/syscalls/sys_enter_read app reads 1000 >reads.ubt
}

scenario_sched() {
    ubt-record --sched -p tracepoint/syscalls/sys_enter_getrusage \
        sh -c 'exec app sleeps 200 >tally' >sched.ubt
}

scenario_system() {
    app mark pid spin 50000 &
    await pid
    ubt-record -a -g -F 200 --duration 1s >system.ubt
    kill $!
    ubt-symbolize system.ubt >named.ubt
    cp /proc/kallsyms .
}

scenario_leftovers() {
    echo 'p:other/probe vfs_write' >>$TRACING/kprobe_events
    for signal in TERM KILL; do
        ubt-record -p kprobe/vfs_read -p uprobe//bin/app:outer app mark $signal sleeps 30000 \
            >/dev/null &
        await $signal
        ubt-record -q true >/dev/null
        echo "during: $(probes | grep -c ubt_)"
        kill -$signal $!
        wait $! 2>/dev/null
        echo "after $signal: $(probes | grep -c ubt_)"
    done
    ubt-record -q true >/dev/null
    probes
    echo '-:other/probe' >>$TRACING/kprobe_events
}

scenario_refusals() {
    attempt ubt-record -p uprobe//bin/app:outer -p kprobe/no_such_function touch ran
    attempt ubt-record -p kprobe/vfs_read -p tracepoint/sched/absent touch ran
    attempt ubt-record -p kprobe/vfs_read absent
    probes
}

scenario_unmounted() {
    umount $TRACING
    # shellcheck disable=SC2086
    ubt-record $PAIR app family 100 >family.ubt
    record_moving -a >all.ubt
    ubt-record --sched app sleeps 20 >sched.ubt 2>/dev/null
    for run in killed next; do
        ubt-record -v -p kprobe/vfs_read app mark $run sleeps 30000 >/dev/null 2>$run.err &
        await $run
        grep tracefs /proc/mounts /proc/$!/mounts
        if [ $run = killed ]; then kill -KILL $!; else kill $!; fi
        wait $! 2>/dev/null
    done
    mount -t tracefs tracefs $TRACING
    probes
}

scenario_no_tracefs() {
    mount -t tmpfs none $TRACING
    ubt-record -p kprobe/vfs_read -p kretprobe/vfs_read app reads 1000 >calls.ubt
    record_moving >moving.ubt
    ubt-record --cpu 2 -p uprobe//bin/app:outer taskset -c 2 app calls 10 >chosen.ubt
    ubt-record --cpu 1 -p uprobe//bin/app:outer taskset -c 2 app calls 10 >other.ubt
    app pair 1 &
    await waiting
    ubt-record -p uprobe//bin/app:spin --pid $! sh -c "kill -USR1 $!; exec sleep 50" >threads.ubt
    # shellcheck disable=SC2086
    ubt-record -a $PAIR taskset -c 1 app family 100 >all.ubt 2>all.err
    attempt ubt-record -p kprobe/no_such_function true
    umount $TRACING
}

scenario_offline() {
    echo 0 >/sys/devices/system/cpu/cpu1/online
    attempt ubt-record --cpu 1 true
    ubt-record -F 200 taskset -c 2 app spin 200 >gap.ubt
    ubt-record -a -F 200 --cpu 2 taskset -c 2 app spin 200 >chosen.ubt
    echo 1 >/sys/devices/system/cpu/cpu1/online
    ubt-record -a -F 200 sh -c 'taskset -c 1 app spin 200
        echo 0 >/sys/devices/system/cpu/cpu1/online
        taskset -c 2 app spin 200' >hotplug.ubt
    status=$?
    echo 1 >/sys/devices/system/cpu/cpu1/online
    return $status
}

scenario_unprivileged() {
    setting=/proc/sys/kernel/perf_event_paranoid
    before=$(cat $setting)
    echo 2 >$setting
    su nobody -c 'ubt-record -g -F 200 app spin 200' >user.ubt 2>user.err
    su nobody -c 'ubt-record --sched app sleeps 200' >sched.ubt 2>sched.err
    for options in -a '--pid 1' '-p uprobe//bin/app:outer' '-p tracepoint/sched/sched_switch' \
        '--buffer 1000000'; do
        attempt su nobody -c "ubt-record $options true"
    done
    echo 3 >$setting
    attempt su nobody -c 'ubt-record true'
    echo "$before" >$setting
}

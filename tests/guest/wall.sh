# shellcheck shell=sh
# The scenarios of wall.bats.

# Only gen, big and link are on the path.
write_makefile() {
    printf '%s\n' 'link: big small docs; sleep 0.3' 'gen: ; sleep 0.4' \
        'big: gen; planted burn 800' 'small: ; planted burn 50' 'docs: ; sleep 0.1' >Makefile
}

# record_both SHELL...: both commands, by a shell that takes -c.
record_both() {
    write_makefile
    "$@" -c 'ubt-record --wall -- planted waits' >waits.raw 2>waits.err &&
        "$@" -c 'ubt-record --wall -- make -s -j3' >make.ubt 2>make.err &&
        ubt-unwind waits.raw | ubt-symbolize -q >waits.ubt
}

# record_as_nobody LEVEL
record_as_nobody() {
    setting=/proc/sys/kernel/perf_event_paranoid
    before=$(cat $setting)
    echo "$1" >$setting
    record_both su nobody && echo "$before" >$setting
}

scenario_root() {
    sh -c 'while :; do sleep 0.5; done' &
    record_both sh && kill $!
}

scenario_user() {
    record_as_nobody 1
}

scenario_strict_user() {
    record_as_nobody 2
}

scenario_outside() {
    mkfifo fifo
    ubt-record --wall -g --sched -- sh -c 'echo >ready; : <fifo' >outside.ubt &
    until [ -e ready ]; do sleep 0.1; done
    sleep 0.3
    dd if=/dev/null of=fifo 2>/dev/null
    wait $!
    rm fifo
}

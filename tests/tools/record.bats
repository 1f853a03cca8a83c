#!/usr/bin/env bats
# ubt-record on the real kernel, recording only the test's own children. Whatever sees other
# processes or changes the kernel's state is in guest/record.bats.
# shellcheck disable=SC2016,SC2154 # scripts for sh -c; bats sets stderr
load ../lib/common

setup_file() {
    [ "$(uname -s)" = Linux ] || return 0
    "${CC:-cc}" -O0 -fno-omit-frame-pointer -pthread -Wl,--build-id \
        -o "$BATS_FILE_TMPDIR/app" "$ROOT/tests/workloads/recorded.c"
}

setup() {
    set -o pipefail
    cd "$BATS_TEST_TMPDIR" || return
    [ "$(uname -s)" = Linux ] || skip 'ubt-record needs Linux'
}

need_recording() {
    local why
    why=$(ubt-record -q true 2>&1 >/dev/null) || [[ $why != *'cannot record: '* ]] || skip "$why"
    cp "$BATS_FILE_TMPDIR/app" .
}

# Probes would be defined in tracefs, so ubt-record runs in a mount namespace where that is hidden.
need_probes_of_its_own() {
    need_recording
    [[ $EUID == 0 && -d /sys/bus/event_source/devices/uprobe ]] || skip 'no uprobes'
    unshare -m true 2>/dev/null || skip 'no mount namespaces'
    ubt-record() {
        unshare -m sh -c 'for place in /sys/kernel/tracing /sys/kernel/debug; do
            [ ! -d $place ] || mount -t tmpfs none $place || exit 99
        done; exec ubt-record "$@"' sh "$@"
    }
}

# eventually COMMAND...
eventually() {
    local tries
    for ((tries = 0; tries < 1000; tries++)); do
        "$@" && return
        sleep 0.02
    done
    echo "never came true: $*" >&2
    return 1
}

# has_ended PID-FILE
has_ended() {
    [ -s "$1" ] && ! grep -qs '^State:.[^Z]' "/proc/$(cat "$1")/status"
}

# has_begun STREAM: more than its header is there.
has_begun() {
    [ -f "$1" ] && [ "$(wc -c <"$1")" -gt 12 ]
}

# in_spin: how many samples of the stream on standard input were taken in spin().
in_spin() {
    ubt-symbolize -q "$@" | ubt-fold -q -f samples | awk '/;spin[; ]/' | total
}

@test "samples of a command have its stacks, and weigh what it used" {
    need_recording
    ubt-record -q -g -e cpu-clock -F 500 -- ./app spin 200 | ubt-symbolize -q | ubt-fold >folded
    used=$(grep -E '^app;.*main;spin[; ]' folded | total)
    ((used > 100000000 && used < 2000000000 && used % 2000000 == 0))
}

@test "a software event is counted exactly, beside another" {
    need_recording
    ubt-record -q -e page-faults,cpu-clock ./app faults 1000 spin 30 | ubt-symbolize -q >named.ubt
    ubt-dump named.ubt | awk -F '\t' '$7 ~ /^page-faults/ && /stack=touch(\t|$)/' >faults
    same "$(wc -l <faults)" 1000
    ubt-dump named.ubt | cut -f 7 | sed 's/:u$//' | sort -u | gives cpu-clock page-faults
}

@test "cycles are sampled, or else cpu-clock with a warning" {
    need_recording
    ubt-record -e cycles ./app spin 30 2>err | ubt-dump -q | cut -f 7 | sed 's/:u$//' | sort -u >names
    if grep -q 'replaced by cpu-clock' err; then gives cpu-clock; else gives cycles; fi <names
}

@test "threads and child processes are followed" {
    need_recording
    ubt-record -q -e page-faults sh -c './app family 1; ./app faults 5' | ubt-dump -q >events
    same "$(awk -F '\t' '$5 == "app" { print $3 }' events | sort -u | wc -l)" 3
}

@test "a recording is named from a copy of the files, and not from another build" {
    need_recording
    ubt-record -q -g -o app.ubt ./app spin 50
    mkdir -p "root$(pwd -P)"
    mv app "root$(pwd -P)"
    (($(in_spin --symfs root <app.ubt) > 0))
    "${CC:-cc}" -O0 -pthread -Wl,--build-id=0x1234 -o app "$ROOT/tests/workloads/recorded.c"
    same "$(in_spin <app.ubt)" 0
    grep -qaF "$(uname -r)" app.ubt
}

@test "--pid records every thread of a running process, until it ends" {
    need_recording
    ./app pair 100 3>&- &
    eventually test -s waiting
    ubt-record -q -g --pid "$(cat waiting)" >app.ubt 3>&- &
    eventually has_begun app.ubt
    kill -USR1 "$(cat waiting)"
    wait $!
    ubt-symbolize -q app.ubt | ubt-dump | awk -F '\t' '/spin_when_told;spin/ { print $4, $5 }' |
        sort -u | cut -d ' ' -f 2 | gives app app
}

@test "--duration leaves a --pid running, and ends a command with its descendants" {
    need_recording
    ./app mark pid sleeps 30000 3>&- &
    eventually test -s pid
    ubt-record -q --duration 50ms --pid $! >app.ubt
    kill $!
    ubt-record -q --duration 300ms sh -c './app mark child sleeps 30000; :' | ubt-dump -q >/dev/null
    eventually has_ended child
}

@test "--cpu keeps to those CPUs, and names the online ones when one is not" {
    need_recording
    need taskset
    cpu=$(taskset -cp $$ | sed 's/.*[ ,-]//')
    ubt-record -q --cpu "$cpu" taskset -c "$cpu" ./app spin 30 | ubt-dump -q | cut -f 2 | sort -u |
        gives "$cpu"
    refuses "CPU 65000 is not online; the online CPUs are $(cat /sys/devices/system/cpu/online)" \
        ubt-record --cpu 65000 true
}

@test "the command reads standard input, and its output stays out of the stream" {
    need_recording
    echo hello | ubt-record -q cat 2>err | ubt-dump -q >/dev/null
    gives <err hello
}

@test "a command that fails gives status 1, a warning and a good stream" {
    need_recording
    run -1 ubt-record -o app.ubt ./app spin 30 quit 7
    contains "$output" './app exited with status 7'
    ubt-check -q app.ubt
    run -1 ubt-record -o app.ubt sh -c 'kill -KILL $$'
    contains "$output" 'sh was ended by signal 9'
}

@test "a command that ends before its first sample gives an empty trace" {
    need_recording
    run -0 ubt-record -e cpu-clock -F 1 -o empty.ubt true
    contains "$output" 'the trace is empty'
    same "$(ubt-dump empty.ubt 2>&1)" ''
    refuses '--strict refuses' ubt-record -q --strict -e cpu-clock -F 1 true
}

@test "every record is either in the stream or counted as lost, up to the last" {
    need_recording
    [ "$(uname -r | cut -d . -f 1)" -ge 6 ] || skip 'the kernel does not count its last losses'
    ubt-record --buffer 4 -e page-faults -o app.ubt sh -c \
        'kill -STOP $PPID; exec ./app faults 5000 mark pid' 2>err 3>&- &
    eventually has_ended pid
    kill -CONT $!
    wait $!
    contains "$(cat err)" 'records lost while recording'
    run -1 ubt-check -q --tsv app.ubt
    count=$(($(awk '$1 == "lost_records" { print $2 }' <<<"$output") + $(ubt-dump -q app.ubt | wc -l)))
    ((count > 5000 && count < 5600))
}

# Starts a pipeline as a job of its own, as a terminal's shell does. $! is then its process group.
start_pipeline() {
    set -m
    env --default-signal=INT bash -c "$1; echo \"\${PIPESTATUS[*]}\" >statuses" 3>&- &
    set +m
}

# is_reading TOOL: that stage of the pipeline waits for input, and so is ready for a Ctrl-C.
is_reading() {
    grep -qsE "^[0-9]+ \($1\) S [0-9]+ $! " /proc/[0-9]*/stat
}

@test "Ctrl-C ends the recording, and the later stages finish" {
    need_recording
    start_pipeline 'trap : INT; ubt-record -q -g ./app spin 50 mark pid sleeps 30000 |
        ubt-symbolize -q | ubt-flame -o app.svg'
    eventually test -s pid
    eventually is_reading ubt-symbolize
    eventually is_reading ubt-flame
    kill -INT -- -$!
    wait $!
    gives <statuses '0 0 0'
    grep -q spin app.svg
    has_ended pid
}

# The SIGTERM shows that the first was taken: two signals that are pending together are one.
@test "a second Ctrl-C stops everything" {
    need_recording
    start_pipeline 'trap : INT; ubt-record -q sh -c "trap : INT; trap \": >heard\" TERM
        echo \$\$ >pid; while :; do sleep 0.1; done" | ubt-flame -o app.svg'
    eventually test -s pid
    eventually is_reading ubt-flame
    kill -INT -- -$!
    eventually test -e heard
    kill -INT -- -$!
    wait $!
    gives <statuses '130 130'
    [ ! -e app.svg ]
    has_ended pid
}

@test "no signal leaves the command running" {
    need_recording
    for signal in TERM HUP KILL; do
        env --default-signal=HUP ubt-record -q ./app mark "$signal" sleeps 30000 >app.ubt 3>&- &
        eventually test -s "$signal"
        kill -"$signal" $!
        eventually has_ended "$signal"
    done
}

@test "what is recorded reaches the reader while the command is idle" {
    need_recording
    ubt-record -q -e page-faults ./app faults 10 sleeps 30000 3>&- > >(ubt-dump -q >events) &
    eventually grep -qs page-faults events
    kill $!
}

@test "a reader that goes away ends the recording and the command" {
    need_recording
    mkfifo pipe
    eventually test -s pid <pipe 3>&- &
    refuses 'the reader has gone away' \
        sh -c 'exec ubt-record -q ./app mark pid sleeps 30000 >pipe'
    has_ended pid
}

@test "a reader that stalls ends the recording and the command" {
    need_recording
    mkfifo pipe
    refuses 'the reader has stalled for 200' sh -c 'exec ubt-record -q -e page-faults \
        --stall-limit 200ms ./app mark pid faults 1000000000 1<>pipe'
    has_ended pid
}

@test "a command that cannot be run fails the pipeline, and is told once" {
    need_recording
    refuses 'cannot run absent: no such command' sh -c 'ubt-record absent | ubt-dump'
    touch text
    refuses 'cannot run ./text: Permission denied' ubt-record ./text
}

@test "mistakes in the options are named, and the command is not run" {
    refuses 'say what to record' ubt-record
    refuses 'give one --pid, or -a' ubt-record --pid $$ --pid "$PPID" touch ran
    refuses '--pid 2147483647: no such process' ubt-record --pid 2147483647 touch ran
    refuses 'cpu-clock' ubt-record -e cycles,bogus touch ran
    refuses 'a list of CPUs' ubt-record --cpu 1-0 touch ran
    refuses 'more than 0' ubt-record --duration 0 touch ran
    need_recording
    refuses 'kernel.perf_event_max_sample_rate' ubt-record -F 2000000000 touch ran
    [ ! -e ran ]
}

@test "a probe that names no place is refused" {
    cp "$BATS_FILE_TMPDIR/app" .
    echo text >text
    head -c 2000 app >cut-short
    while IFS='|' read -r probe message; do
        refuses "$message" ubt-record -p "$probe" true
    done <<END
fentry/vfs_read|fentry/vfs_read: unknown prefix "fentry"; write kprobe/FUNC,
kprobe/|the function name is missing
kprobe/a b|the function name has ' ' in it
kretprobe/$(printf 'x%.0s' {1..512})|too long: 512 bytes
tracepoint/sched|the tracepoint name is missing
tracepoint/../id|the group name has '.' in it
uprobe/app|write PATH:FUNC
uprobe/bin/absent:main|an absolute path makes two slashes
uprobe/app:absent|app has no function absent
uprobe/app:amount|app has no function amount
uprobe/text:main|text is not an ELF file
uprobe/cut-short:main|cut-short: offset
uprobe/.:main|is not a regular file
END
    refuses 'given twice' ubt-record -p uprobe/app:main -p uprobe/./app:main true
}

@test "without tracefs, an entry and a return probe still become calls" {
    need_probes_of_its_own
    ubt-record --strict --probe=u{,ret}probe/app:{outer,inner} ./app calls 1000 >calls.ubt
    ubt-fold -f calls calls.ubt | gives 'outer 1000' 'outer;inner 2000'
    ubt-symbolize --strict calls.ubt | ubt-fold -f calls | gives 'outer 1000' 'outer;inner 2000'
    ubt-symbolize calls.ubt | ubt-ftrace --strict -o trace.dat
}

@test "a lone probe is an event" {
    need_probes_of_its_own
    ubt-record -p uprobe/app:inner ./app calls 500 | ubt-symbolize | ubt-dump | cut -f 5- |
        uniq -c | awk '{ $1 = $1 } 1' | gives '1000 app event uprobe:inner weight=1 stack=inner'
}

@test "without tracefs, fork works, and the tasks that probes miss are damage" {
    need_probes_of_its_own
    run -0 ubt-record -o calls.ubt --probe=u{,ret}probe/app:outer ./app family 100
    contains "$output" 'that the probes did not follow: 3 (tracefs is not mounted'
    ubt-fold -f calls calls.ubt | gives 'outer 100'
    refuses 'tracefs is not mounted' ubt-record -p tracepoint/sched/sched_switch true
}

@test "a kernel without kprobes is named" {
    need_probes_of_its_own
    [ ! -d /sys/bus/event_source/devices/kprobe ] || skip 'this kernel has them'
    refuses 'kprobe/vfs_read: this kernel has no kprobes' ubt-record -p kprobe/vfs_read true
}

@test "a program that is overwritten between two runs lends no names to the first" {
    need_recording
    for name in first later; do
        echo "void $name(void) { for (volatile int i = 0; i < 1e8; i++); } int main(void) { $name(); }" |
            cc -xc - -Wl,--build-id=none -o $name
    done
    cp first program
    ubt-record -q -e cpu-clock -- sh -c './program; cp later program; ./program' >in.ubt
    ubt-symbolize -q in.ubt | ubt-fold -q -f samples >folded
    grep -q '^program;\[program\] ' folded
    grep -q '^program;later ' folded
}

@test "a JIT map that is written at exit names a recording that is piped" {
    need_recording
    [ "$(uname -m)" = x86_64 ] || skip 'the workload is x86-64 code'
    cc -o late-jit "$ROOT/tests/workloads/late-jit.c"
    for when in late early; do
        ubt-record -q -e cpu-clock -- ./late-jit $when 2>map | ubt-symbolize -q | ubt-fold -q -f samples >folded
        rm "$(cat map)"
        grep -q '^late-jit;compiled ' folded
        run -1 grep -E ';(comp|\[perf-.*) ' folded
    done
}

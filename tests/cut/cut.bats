#!/usr/bin/env bats
# Boots Debian's systemd in QEMU with planted units, cuts what ubt-path names, and boots again.
# The app comes after migrate (0.8 s) and then db (0.6 s), and after netwait (1 s). It then asks
# keyd for a key (1.5 s), which no unit file shows. Nothing waits for telemetry (3 s).

load ../lib/common

GUEST_SYSTEM=${UBT_GUEST:-$ROOT/build/guest-system}
EVENTS=sched:sched_switch,sched:sched_waking,sched:sched_wakeup_new,sched:sched_process_fork
EVENTS+=',sched:sched_process_exec,sched:sched_process_exit,cgroup:cgroup_attach_task,initcall:*'

# plant ROLE TYPE AFTER [SECONDS]
plant() {
    printf '%s\n' '[Unit]' "After=$3" '[Service]' "Type=$2" RemainAfterExit=yes \
        "ExecStart=/usr/local/bin/planted $1 ${4:-}" >"etc/systemd/system/$1.service"
    ln -s "../$1.service" etc/systemd/system/planted.target.wants/
}

make_root() {
    local program
    cp -a "$GUEST_SYSTEM/systemd" root
    cd root || return
    mkdir -p dev proc run sys tmp usr/local/bin etc/systemd/system/planted.target.wants
    cp "$GUEST_SYSTEM/busybox" usr/bin/
    for program in sh sleep cat mkdir dmesg stty tar gzip; do
        ln -sf busybox "usr/bin/$program"
    done
    ln -s usr/lib/systemd/systemd init
    install -m 755 "$ROOT/tests/cut/planted.sh" usr/local/bin/planted
    printf '%s\n' '#!/bin/sh' 'echo 0 >/sys/kernel/tracing/tracing_on' >usr/local/bin/app-ready
    chmod 755 usr/local/bin/app-ready
    mkfifo request reply
    echo root:x:0:0::/:/bin/sh >etc/passwd
    echo root:x:0: >etc/group
    echo ID=planted >usr/lib/os-release
    echo 0123456789abcdef0123456789abcdef >etc/machine-id
    printf '%s\n' '[Unit]' Requires=basic.target After=basic.target >etc/systemd/system/planted.target
    plant migrate oneshot '' 0.8
    plant db oneshot migrate.service 0.6
    plant netwait oneshot '' 1
    plant telemetry oneshot '' 3
    plant keyd simple '' 1.5
    plant app simple 'db.service netwait.service keyd.service'
    plant collect simple 'app.service telemetry.service'
    find . | cpio --quiet -o -H newc -R 0:0 >../initramfs
}

# boot ROLE: leaves in the directory ROLE a boot without that role's sleep, and its path.ubt.
# With -icount the guest's time does not depend on the host's load.
boot() (
    mkdir "$BATS_FILE_TMPDIR/$1"
    cd "$BATS_FILE_TMPDIR/$1" || return
    timeout --foreground 900 qemu-system-x86_64 -accel tcg -icount shift=0,sleep=off -m 512 \
        -nic none -nodefaults -display none -no-reboot -serial file:console -serial file:results.tar.gz \
        -kernel "$GUEST_SYSTEM/vmlinuz" -initrd ../initramfs -append "console=ttyS0 quiet panic=-1 \
            no_timer_check cryptomgr.notests initcall_debug log_buf_len=4M trace_clock=local \
            trace_buf_size=32M trace_event=$EVENTS systemd.unit=planted.target systemd.setenv=CUT=$1" \
        </dev/null || true
    if ! tar -xzmf results.tar.gz --no-same-owner; then
        echo 'the guest sent no results; its console ends with:' >&2
        tail -n 40 console >&2
        return 1
    fi
    ubt-read units.txt -o units.ubt
    ubt-merge --auto <(ubt-read trace.txt) units.ubt | ubt-path --to '/app-ready$' -o path.ubt
)

setup_file() {
    set -o pipefail
    cd "$BATS_FILE_TMPDIR" || return
    (make_root)
    boot nothing
}

setup() {
    set -o pipefail
    cd "$BATS_FILE_TMPDIR" || return
}

# The length of the path in a stream, in ms.
length() {
    ubt-dump -q "$@" | sed -n 's/.*\texit\tpath\t.*duration_ns=\([0-9]*\)[0-9]\{6\}.*/\1/p'
}

# gains ROLE EXPECTED: cutting that role shortens the path by so many ms, to within 100.
gains() {
    boot "$1"
    local gain=$(($(length nothing/path.ubt) - $(length "$1/path.ubt")))
    echo "# without $1: expected $2 ms, gained $gain ms" >&3
    ((gain > $2 - 100 && gain < $2 + 100))
}

@test "the path's top step is the wait that no unit file shows, and cutting it gains its time" {
    local stack time
    read -r time stack < <(ubt-fold nothing/path.ubt | awk '{ print $NF, $0 }' | sort -n | tail -n 1)
    echo "# top step: $stack" >&3
    [[ $stack =~ .*\;([a-z]+)\.service\; ]]
    same "${BASH_REMATCH[1]}" keyd
    gains keyd $((time / 1000))
}

@test "--without predicts the gain of a cut after which another unit takes over" {
    local before after
    before=$(ubt-path --to '^app.service$' nothing/units.ubt | length)
    after=$(ubt-path --to '^app.service$' --without '^migrate' nothing/units.ubt | length)
    ((before - after < 600))
    gains migrate $((before - after))
}

@test "the log's initcalls and the units' forks give the trace the same offset" {
    local by_log by_units
    ubt-read nothing/trace.txt -o trace.ubt
    by_log=$(ubt-merge --auto trace.ubt <(ubt-read -q nothing/dmesg.txt) 2>&1 >/dev/null | grep -e --shift)
    by_units=$(ubt-merge --auto trace.ubt nothing/units.ubt 2>&1 >/dev/null | grep -e --shift)
    printf '# %s\n' "$by_log" "$by_units" >&3
    by_log=${by_log#*--shift } by_units=${by_units#*--shift }
    local apart=$((${by_log%%ns*} - ${by_units%%ns*}))
    ((${apart#-} < 5000000))
}

@test "the boot's total is systemd's own" {
    ubt-dump nothing/units.ubt | awk -F '\t' '$6 == "exit" && $7 == "boot" { print $9, $10 }' |
        gives "duration_ns=$(sed -n 's/^FinishTimestampMonotonic=//p' nothing/units.txt)000 "
}

# What the suites of `make test-guest` share. They test what must not be done to the host's kernel:
# kprobes, system-wide recording, CPU hotplug, sysctls. A suite NAME.bats boots one QEMU guest,
#
#     load guest
#     setup_file() { boot_guest workload; }
#     @test "..." { scenario sleeps; ubt-dump trace.ubt | ...; }
#
# which runs the scenario_* functions of NAME.sh (see init.sh). Its tests then look, on the host,
# at the files that those left. The guest has 3 CPUs, busybox, every tool, and a user `nobody`.

load ../lib/common

GUEST_SYSTEM=${UBT_GUEST:-$ROOT/build/guest-system}
GUEST_SECONDS=300
GUEST_DEVICES=()

# boot_guest [HELPER | PATH]...: those programs of the tests, and those files, are in its /bin.
# GUEST_ARGUMENTS are added to the kernel's command line, and GUEST_DEVICES to QEMU's.
boot_guest() {
    local root=$BATS_FILE_TMPDIR/root extra
    mkdir -p "$root/bin" "$BATS_FILE_TMPDIR/results"
    cp "$GUEST_SYSTEM/busybox" "$UBT_BUILD"/bin/* "$root/bin"
    for extra; do
        [[ $extra == */* ]] || extra=$(command -v "$extra")
        cp "$extra" "$root/bin"
    done
    install -m 755 "$ROOT/tests/guest/init.sh" "$root/init"
    cp "${BATS_TEST_FILENAME%.bats}.sh" "$root/scenarios.sh"
    chmod -R a+rX "$root"
    cd "$BATS_FILE_TMPDIR" || return
    (cd root && find . | cpio --quiet -o -H newc -R 0:0) >initramfs

    # With a thread for each CPU, QEMU 7.2 can hang while the kernel patches in a tracepoint.
    timeout --foreground "$GUEST_SECONDS" qemu-system-x86_64 -accel tcg,thread=single -smp 3 \
        -m 512 -nic none -nodefaults -display none -no-reboot "${GUEST_DEVICES[@]}" \
        -serial file:console -serial file:results.tar.gz \
        -kernel "$GUEST_SYSTEM/vmlinuz" -initrd initramfs \
        -append "console=ttyS0 quiet panic=-1 no_timer_check cryptomgr.notests ${GUEST_ARGUMENTS:-}" \
        </dev/null &&
        tar -xzmf results.tar.gz --no-same-owner -C results && return
    echo "the guest sent no results; its console ends with:" >&2
    tail -n 40 console >&2
    return 1
}

# scenario NAME [STATUS]: goes to what scenario_NAME left, which includes the files stdout and
# stderr. Fails unless it ended with that status, or 0.
scenario() {
    cd "$BATS_FILE_TMPDIR/results/$1" || return
    tail -n 20 stderr >&2
    same "status $(cat status)" "status ${2:-0}"
}

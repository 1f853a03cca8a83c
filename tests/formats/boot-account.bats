#!/usr/bin/env bats
# A boot as one account: its start and end, its phases, silences, --step, and its outcome.
load ../lib/common
load ../lib/boot

# captured FORM 'MILLISECONDS TEXT'...: a console, as grabserial or ts stamps it.
captured() {
    printf '%s\n' "${@:2}" | awk -v form="$1" '{
        s = $1 / 1000; sub(/^[0-9]* /, "")
        if (form == "ts") printf "%.6f %s\n", s, $0
        else printf "[%.6f %.6f] %s\n", s, s - last, $0
        last = s }'
}

# gate STATUS LIMIT [UBT-READ ARGUMENT...]: sets $output.
gate() {
    ubt-read -q "${@:3}" log -o boot.ubt
    run "-$1" ubt-check --max "$2" boot.ubt
}

phases() {
    calls "$@" | grep '^boot [12] [a-z-]* [0-9]' | cut -d ' ' -f 3-
}

UBOOT=('0 U-Boot 2023.01' '1000 Starting kernel ...')
LINUX=('1500 [    0.000000] Linux version 6.1.0' '2500 [    1.000000] Run /init as init process')

@test "a log without an end is a lower bound and no damage, and later kernel lines add nothing" {
    kernel "$INIT" '1000000 calling  a+0x0/0x9 [m] @ 77' '1000100 initcall a+0x0/0x9 [m] returned 0 after 100 usecs' \
        '28000000 eth0: Link is Up' >log
    phases | gives 'boot 0+1000100!' 'kernel 0+900000' 'userspace 900000+100100!'
    gate 2 '^boot$=1000s' --strict
    contains "$output" 'does not show the end of the boot'
    gate 0 '^kernel$=1s'
    kernel '5 a' '500000 cut here' >log
    gate 2 '^boot$=1000s' --strict
    [[ $output != *hung* ]]
}

@test "a login prompt ends the boot if it has a time, and otherwise came after the lines before it" {
    captured grabserial '0 [    0.000000] Linux version 6.1.0' '1000 [    1.000000] Run /init as init process' \
        '3000 Last login: never' '5000 board login: ' '9000 later' >log
    phases | gives 'boot 0+5000000' 'kernel 0+1000000' 'userspace 1000000+4000000'
    { kernel "$INIT" '7000000 eth0: Link is Up' && echo 'board login: root'; } >log
    phases | tail -n 1 | gives 'userspace 900000+6100000!'
}

@test "ts stamps a prompt when it is answered, which is not taken as the end" {
    captured ts "${UBOOT[@]}" "${LINUX[@]}" '4000 Welcome' '60000 board login: root' >log
    phases | tail -n 1 | gives 'userspace 2500000+1500000!'
    calls --mark login=login: log | grep milestones | gives 'milestones 1 start..login 0+4000000!'
}

@test "a loader without stamps lasts as long as its loads, and one with its own as long as those" {
    { printf '%s\n' 'NOTICE:  BL2: v2.8' 'U-Boot 2022.04' 'reading zImage' '900 bytes read in 31500 ms' \
        'Starting kernel ...' && kernel "$INIT"; } >log
    calls | head -n 5 | gives 'boot 1 boot 0+32400000!' 'boot 2 firmware 0+0!' 'boot 2 u-boot 0+31500000!' \
        'boot 3 load zImage 0+31500000' 'boot 2 handoff 31500000+0!'
    { printf '%s\n' '[   0.900] U-Boot 2022.10' '[   8.900] 300 bytes read in 6000 ms' '[   9.000] done' \
        'Starting kernel ...' && kernel "$INIT"; } >log
    calls | grep -E 'u-boot|load' | gives 'boot 2 u-boot 0+9000000!' 'boot 3 load 2900000+6000000'
    printf '%s\n' '[       400us] barebox 2023.02.0' '[   2206000us] miibus0: probed' >log
    phases -f boot log | gives 'boot 0+2206000!' 'loader 0+2206000!'
    { printf '%s\n' '[3690] [3690] fastboot: boot' '[4900] [4900] Jumping to kernel via monitor' && kernel "$INIT"; } >log
    phases | grep -x 'loader 0+4900000!'
}

@test "firmware is a phase before the loader, and coreboot's states are its steps" {
    captured grabserial '0 NOTICE:  BL2: v2.8' '700 U-Boot 2023.01' '1000 Starting kernel ...' "${LINUX[@]}" >log
    phases | sed -n 2,4p | gives 'firmware 0+700000!' 'u-boot 700000+300000' 'handoff 1000000+500000'
    { printf '%s\n' 'coreboot-4.13 bootblock starting...' 'BS: BS_DEV_INIT run times (exec / console): 39 / 60 ms' \
        'Starting depthcharge on Board...' 'Starting kernel ...' && kernel "$INIT"; } >log
    calls | sed -n 2,4p | gives 'boot 2 firmware 0+99000!' 'boot 3 BS_DEV_INIT 0+99000' 'boot 2 loader 99000+0!'
    for _ in reset again; do
        printf '%s\n' '^[[1m[NOTE ]  coreboot-4.22 bootblock starting...^[[0m' \
            'BS: romstage times (exec / console): total (unknown) / 70 ms' 'Starting depthcharge on Board...'
    done >log
    calls | sed 1d | gives 'boot 2 firmware 0+70000!' 'boot 3 romstage 0+70000!' 'boot 2 loader 70000+0!' \
        'boot 2 firmware 70000+70000!' 'boot 3 romstage 70000+70000!' 'boot 2 loader 140000+0!'
}

@test "a quiet kernel is a phase of unknown length, and the time to the login is kept" {
    captured grabserial "${UBOOT[@]}" '20000 board login: ' >log
    phases -f boot log | gives 'boot 0+20000000!' 'u-boot 0+1000000!' 'handoff 1000000+0!' 'kernel 1000000+0!' \
        'userspace 20000000+0!'
    durations -f boot log | grep -x 'silence after: Starting kernel ...=19000000000'
    captured grabserial "${UBOOT[@]}" '3000 [    0.400000] mbox: not supported' '20000 board login: ' >log
    phases -f boot log | sed -n '1p; 3,4p' | gives 'boot 0+20000000!' 'handoff 1000000+1600000' 'kernel 2600000+0!'
    gate 2 '^kernel$=1000s' --strict -f boot
}

@test "an unknown hand-off is not counted as user space" {
    captured ts "${UBOOT[@]}" '5000 APP READY' '6000 # dmesg' '6010 [    0.000000] Linux version 6.1.0' \
        '6011 [    1.000000] Run /init as init process' >log
    phases --mark 'app=APP READY' log | sed -n '1p; $p' | gives 'boot 0+5000000!' 'userspace 5000000+0!'
}

@test "systemd's totals give the firmware, the loader and the initrd, and an initrd's own are no end" {
    kernel '1000000 b kernel: Run /init as init process' \
        '3000000 b systemd[1]: Startup finished in 1s (kernel) + 0 (initrd) + 2s (userspace) = 3s.' \
        '20000000 b systemd[1]: Switching root.' \
        '30000000 b systemd[1]: Startup finished in 22s (firmware) + 3s (loader) + 1s (kernel) + 19s (initrd) + 10s (userspace) = 55s.' >log
    phases | gives 'boot 0+55000000' 'firmware 0+22000000' 'loader 22000000+3000000' 'kernel 25000000+1000000' \
        'userspace 26000000+29000000'
    calls | grep -x 'boot 3 initrd 26000000+19000000'
}

@test "Android's init ends the kernel's phase" {
    kernel '2000000 init: init first stage started!' '12000000 battery: level 80' >log
    phases | grep -x 'kernel 0+2000000'
    kernel '2000000 init: init first stage started!' '12000000 Freeing unused kernel memory: 8K' >log
    phases | grep -x 'kernel 0+2000000'
}

@test "what Android's init waits for are steps, and sys.boot_completed is the end, unless in a container" {
    android=('2000000 init: init first stage started!'
        "4000000 init: Command 'mount_all --late' action=fs (/init.rc:9) took 1500ms and succeeded"
        "4500000 init: Command 'restorecon /sys' action=fs (/init.rc:12) returned 0 took 69ms."
        "5000000 init: Service 'exec 3 (/bin/vdc init)' (pid 600) exited with status 0 waiting took 0.250000 seconds"
        "6000000 init: Service 'anim' (pid 242) exited with status 0 oneshot service took 3.000000 seconds in background"
        '9000000 init: processing action (sys.boot_completed=1) from (/init.rc:721)'
        "9900000 init: Command 'late' action=x (/init.rc:800) took 100ms and succeeded")
    kernel "${android[@]}" >log
    calls | gives 'boot 1 boot 0+9000000' 'boot 2 kernel 0+2000000' 'boot 2 userspace 2000000+7000000' \
        'boot 3 mount_all --late 2500000+1500000' 'boot 3 restorecon /sys 4431000+69000' \
        'boot 3 /bin/vdc init 4750000+250000'
    kernel "$INIT" '1000000 systemd[1]: Reached target Swaps.' "${android[@]}" >log
    calls | gives 'boot 1 boot 0+1000000!' 'boot 2 kernel 0+900000' 'boot 2 userspace 900000+100000!'
}

@test "the kernel's later lines in dmesg -T, and units that run long after, do not lengthen a boot" {
    printf '[Tue Jan 20 10:17:%s 2026] %s\n' 00 'Linux version 6.1.0' 05 'Run /init as init process' 50 'usb 1-1: new' >log
    phases | head -1 | gives 'boot 0+4000000!'
    kernel "$INIT" '2000000 systemd[1]: Reached target Swaps.' '900000000 systemd[1]: Failed to start Reports.' >log
    phases | head -1 | gives 'boot 0+2000000!'
}

@test "a silence is named after the whole line, and not after init's environment" {
    kernel '1 kvm [1]: VHE mode initialized' "$INIT" '900001   with arguments:' '900002     /init' \
        '900003   with environment:' '900004     TERM=linux' '3000000 systemd[1]: Reached target Swaps.' >log
    durations log | grep silence | cut -d = -f 1 |
        gives 'silence after: kvm [#]: VHE mode initialized' 'silence after: Run /init as init process'
}

@test "a first line that waited for the console does not show a wrong clock" {
    captured ts '600 [    0.000000] Linux version 6.1.0' '2400 [    2.100000] Run /init as init process' >log
    checked wrong_clock_rate log | gives ''
}

@test "a report may come before 'Starting kernel', and may group its digits with points" {
    captured grabserial '0 U-Boot 2024.01' '900 Timer summary in microseconds (2 records):' \
        '930           0          0  reset' '960   1.000.000  1.000.000  start_kernel' '970 Accumulated time:' \
        '980 Starting kernel ...' '1200 [    0.000000] Linux version 6.1.0' \
        '2200 [    1.000000] Run /init as init process' >log
    phases | sed -n 2,3p | gives 'u-boot 0+1000000' 'handoff 1000000+300000'
    printf '%s\n' 'Timer summary in microseconds (2 records):' '          0          0  reset' \
        '    912.000    912.000  board_init_f' >log
    phases | grep -x 'u-boot 0+912000'
}

@test "a silence has the same name in every run, and carries the next line" {
    for run in 1 2; do
        kernel "50000 Waiting for mmcblk0p2 at 0xf${run}00 (${run}5.$run MB)" "${run}0050000 VFS: Mounted root" \
            "${run}0060000 Run /init as init process" | ubt-read -q -o $run.ubt
    done
    ubt-diff -q --tsv 1.ubt 2.ubt | grep silence | cut -f 1- >rows
    same "$(wc -l <rows)" 1
    contains "$(cat rows)" 'silence after: Waiting for mmcblk0p2 at # (# MB)'
    ubt-dump 1.ubt | has_line 'duration_ns=10000000000.*next=VFS: Mounted root'
}

@test "what a step accounts for is no silence" {
    kernel "$SWITCH" '100 calling  a+0x0/0x1 @ 1' '400100 initcall a+0x0/0x1 returned 0 after 400000 usecs' \
        '800000 probe of d returned 0 after 200000 usecs' '850000 Run /init as init process' >log
    all_calls | grep silence | sed 's/:.* / /' | gives 'boot 3 silence after 400100+199900'
}

@test "--step and silences blame the same script, whether a line is stamped at its start or its end" {
    captured ts "${UBOOT[@]}" "${LINUX[@]}" '2550 Starting a: OK' '4550 Starting net: OK' '4600 Starting b: OK' >ts.log
    captured grabserial "${UBOOT[@]}" "${LINUX[@]}" '2500 Starting a: OK' '2550 Starting net: OK' \
        '4550 Starting b: OK' '4600 ready' >grabserial.log
    for log in ts.log grabserial.log; do
        calls --step 'Starting (.*):' $log | tail -n 3 |
            gives 'boot 3 a 2500000+50000' 'boot 3 net 2550000+2000000' 'boot 3 b 4550000+50000'
        all_calls $log | tail -n 1 | gives 'boot 3 silence after: Starting net: 2550000+2000000'
    done
    contains "$(ubt-read --step nothing ts.log 2>&1 >/dev/null)" 'matches no line'
    { kernel "$INIT" && echo 'Starting a: OK'; } >log
    checked untimed_steps --step 'Starting (.*):' log | gives 1
}

@test "a panic or a watchdog's reset fails the boot, unless the boot had ended" {
    for line in 'Kernel panic - not syncing: Attempted to kill init!' 'softdog: Initiating system reboot'; do
        kernel "$INIT" "1000000 $line" >log
        gate 1 '^boot$=1000s'
        contains "$output" failed
        ubt-report -q boot.ubt | has_line 'boot.*failed'
    done
    kernel '5 a' '800000 Kernel panic - not syncing: VFS: Unable to mount root fs' >log
    phases | gives 'boot 0+800000!' 'kernel 0+800000!'
    gate 1 '^kernel$=1000s'
    captured grabserial '0 [    0.000000] Linux version 6.1.0' '1000 [    1.000000] Run /init as init process' \
        '2000 board login: ' '9000 [    9.000000] Kernel panic - not syncing: sysrq triggered crash' >log
    gate 0 '^boot$=2s'
    checked late_panic log | gives 1
}

@test "initcalls and probes keep their results, and deferred probes are counted" {
    kernel '100 calling  a+0x0/0x1 @ 1' '150 probe of d returned 517 after 40 usecs' \
        '200 initcall a+0x0/0x1 returned -19 after 100 usecs' '500 probe of d returned -517 after 40 usecs' \
        '900 probe of d returned 0 after 50 usecs' "$INIT" >log
    ubt-read -q log | ubt-dump | grep -o 'ret=.*' | gives ret=517 ret=-19 ret=-517 ret=0
    checked deferred_probes log | gives 2
}

@test "initcalls that were sorted by length are one boot" {
    kernel '1910000 initcall a+0x0/0x1 returned 0 after 1200000 usecs' '2500000 initcall b+0x0/0x1 returned 0 after 300000 usecs' \
        '50000 initcall c+0x0/0x1 returned 0 after 36000 usecs' | tail -n +2 >log
    calls | tail -n +3 | gives 'boot 3 c 14000+36000' 'boot 3 a 710000+1200000' 'boot 3 b 2200000+300000'
}

@test "real BusyBox boots name the script that sleeps" {
    need_corpus
    for log in "$CORPUS"/startup/busybox/*.log; do
        near "$(durations --step 'Starting (.*):' "$log" | sed -n 's/^network=//p')" 2030000000 20000000
    done
}

#!/usr/bin/env bats
# Suspend and resume, from the kernel's log and from the power events.
load ../lib/common
load ../lib/boot

# stamped SECONDS 'MILLISECONDS TEXT'...: those lines, so long after that time.
stamped() {
    printf '%s\n' "${@:2}" | awk -v zero="$1" '{ at = $1; sub(/^[^ ]* /, ""); printf "[%12.6f] %s\n", zero + at / 1000, $0 }'
}

# cycle SECONDS
cycle() {
    stamped "$1" '0 PM: suspend entry (deep)' '1 Freezing user space processes' \
        '4 Freezing remaining freezable tasks completed (elapsed 0.002 seconds)' \
        '10 sd 0:0:0:0: PM: calling scsi_bus_suspend+0x0/0xb0 [scsi_mod] @ 26, parent: target0:0:0' \
        '11 e1000 0000:00:02.0: calling pci_pm_suspend+0x0/0x170 @ 27, parent: pci0000:00' \
        '14 e1000 0000:00:02.0: pci_pm_suspend+0x0/0x170 returned 0 after 3000 usecs' \
        '31 sd 0:0:0:0: PM: scsi_bus_suspend+0x0/0xb0 [scsi_mod] returned 0 after 20000 usecs' \
        '35 PM: suspend of devices complete after 26.000 msecs' '40 ACPI: PM: Low-level resume complete' \
        '50 usb 1-1: PM: calling usb_dev_resume+0x0/0x10 @ 26, parent: usb1' \
        '55 usb 1-1: PM: usb_dev_resume+0x0/0x10 returned -5 after 5000 usecs' \
        '56 probe of 1-1 returned 0 after 10 usecs' '60 PM: resume of devices complete after 11.000 msecs' \
        '65 Restarting tasks ... done.' '70 PM: suspend exit' '900 ata1: SATA link down'
}

@test "each cycle is a main call, with its phases, and its callbacks beside it" {
    cycle 500 >log
    outcomes boot | gives 'freeze_processes 3' 'dpm_suspend 26' 'suspend 40' 'dpm_resume 11' 'resume 30' 'suspend cycle 70'
    outcomes devices | gives 'sd 0:0:0:0 scsi_bus_suspend 20' 'e1000 0000:00:02.0 pci_pm_suspend 3' \
        'usb 1-1 usb_dev_resume 5 failed=1 arg_ret=-5'
    ubt-read --strict log | ubt-report | grep '^70.00 ms in '
    cycle 9000 >>log
    ubt-read --strict log | ubt-report | grep '^140.0 ms in '
}

@test "a boot is not lengthened by its cycles, and those without callbacks are left out" {
    stamped 0 '0 Linux version 6.1.0' '900 Run /init as init process' >booted
    { cat booted && cycle 500 && cycle 900 | grep -v 'calling\|returned'; } >log
    outcomes boot booted >expected
    outcomes boot | head -n -6 | diff - expected
    durations log | grep -c '^suspend cycle=' | gives 1
    checked untraced_suspends log | gives 1
}

@test "an old kernel's cycle, one that is aborted, and one that the log cuts" {
    stamped 50 '0 PM: Syncing filesystems ... done.' '5 calling  0000:00:1f.2+ @ 99, parent: pci0000:00' \
        '8 call 0000:00:1f.2+ returned -16 after 3000 usecs' '9 PM: Some devices failed to suspend' \
        '20 Restarting tasks ... done.' '99 later' >log
    outcomes boot | gives 'suspend cycle 20 failed=1'
    outcomes devices | gives '0000:00:1f.2 3 failed=1 arg_ret=-16'
    sed -i 's/Restarting/usb: onRestarting/' log
    outcomes boot | gives 'suspend cycle 9 lower_bound=log_cut failed=1'
    cycle 50 | head -6 >log
    outcomes boot | grep -x 'suspend cycle 14 lower_bound=log_cut'
    outcomes devices | grep -x 'sd 0:0:0:0 scsi_bus_suspend 4 repaired=1 lower_bound=log_cut'
    cycle 50 | tail -n +4 >log
    outcomes boot | grep -x 'suspend cycle 60 lower_bound=lost'
}

@test "ubt-pair makes the same calls of the power events" {
    printf '%s\n' 'sh-9 0 suspend_resume: suspend_enter[3] begin' 'sh-9 4 suspend_resume: suspend_enter[3] end' \
        'sh-9 5 suspend_resume: dpm_suspend[2] begin' \
        'kworker-7 6 device_pm_callback_start: sd 0:0:0:0, parent: target0:0:0, bus [suspend]' \
        'sh-9 7 device_pm_callback_start:  cpu, parent: none, [suspend]' 'sh-9 9 device_pm_callback_end:  cpu, err=0' \
        'kworker-7 26 device_pm_callback_end: sd 0:0:0:0, err=0' 'sh-9 30 suspend_resume: dpm_suspend[2] end' \
        'sh-9 31 suspend_resume: machine_suspend[3] begin' 'sh-9 40 suspend_resume: machine_suspend[3] end' \
        'sh-9 60 suspend_resume: thaw_processes[0] begin' 'sh-9 70 suspend_resume: thaw_processes[0] end' |
        awk '{ task = $1; at = $2; sub(/^[^ ]* [^ ]* /, ""); printf "%16s [000] ..... %12.6f: %s\n", task, 8 + at / 1000, $0 }' >trace
    ubt-read trace | ubt-pair --strict >log
    outcomes sh | gives 'suspend_enter 4' 'cpu [suspend] 2' 'dpm_suspend 25' 'machine_suspend 9' 'suspend 40' \
        'thaw_processes 10' 'resume 30' 'suspend cycle 70'
    outcomes kworker | gives 'sd 0:0:0:0 [suspend] 20'
    ubt-report log | grep '^70.00 ms in '
}

@test "ubt-pair reads the power events by their fields too" {
    stream '1000 event power:suspend_resume - action=dpm_resume,val=16,start=1' \
        '2000 event power:device_pm_callback_start - device=1-1,driver=usb,event=16' \
        '5000 event power:device_pm_callback_end - device=1-1,driver=usb,error=0' \
        '9000 event power:suspend_resume - action=dpm_resume,val=16,start=0' | ubt-pair --strict >paired
    durations paired | gives 'usb 1-1 [resume]=3000000' 'dpm_resume=8000000'
}

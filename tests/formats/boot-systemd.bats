#!/usr/bin/env bats
# What systemd and systemd-analyze say of a boot, and coreboot's table.
load ../lib/common
load ../lib/boot

# boot 'SECONDS TEXT'...: those lines, after a kernel that ran init at 1 s. One without a number has no stamp.
boot() {
    printf '%s\n' '0 Linux version 6.1.0' '1 Run /init as init process' "$@" |
        awk '/^[0-9]/ { at = $1; sub(/^[^ ]* /, ""); printf "[%12.6f] ", at } { print }'
}

# journal 'SECONDS TEXT'...: the same, as lines of process 1 in the journal.
journal() {
    boot "$@" | sed '1,2s/] /] b kernel: /; 3,$s/] /] b systemd[1]: /'
}

@test "units last as long, and fail alike, in each wording and on each channel, and count once" {
    for names in description id combined; do
        for channels in journal kmsg console kmsg,console; do
            awk -v seed=$((++seed)) -v names=$names -v channels=$channels \
                -f "$ROOT/tests/generators/systemd-boot.awk" >log
            ubt-read -q log | ubt-dump | awk -F '\t' '$5 == "units" && $6 == "exit" {
                match($7, /u[0-9][0-9][0-9]/)
                print substr($7, RSTART, 4), substr($9, 13), /failed=1/ + 0 }' | sort | diff - <(sort expected)
        done
    done
}

@test "status lines are read after their escapes were spelled out or removed, or their blanks changed" {
    awk -v seed=1 -v names=id -v channels=console -f "$ROOT/tests/generators/systemd-boot.awk" >log
    outcomes units >expected
    for edit in 's/\x1b/^[/g' 's/\x1b//g; s/…/â€¦/' 's/\x1b/#033/g' 's/\x1b[^m]*m//g; s/  /\xc2\xa0 /g'; do
        sed "$edit" log >edited
        outcomes units edited | diff - expected
    done
}

@test "a console that is stamped in whole seconds gives units to a second" {
    printf 'Jan 01 10:00:%s\n' '00 [    0.000000] Linux version 6.1.0' '02 [    2.000000] Run /init as init process' \
        '04          Starting Network...' '34 [  OK  ] Started Network.' >log
    outcomes units | gives 'Network 30000'
}

@test "a unit that runs across a step of the wall clock is a lower bound" {
    printf '%s\n' 'Jan 01 00:00:04 b kernel: Linux version 6.1.0' 'Jan 01 00:00:06 b systemd[1]: Starting a.service...' \
        'Jan 01 00:00:08 b systemd[1]: Starting b.service...' 'Jan 01 00:00:09 b systemd[1]: Started b.service.' \
        'Mar 01 10:00:20 b systemd[1]: Started a.service.' \
        'Mar 01 10:00:21 b systemd[1]: Startup finished in 3s (kernel) + 17s (userspace) = 20s.' >log
    outcomes units | sed 's/^a.service [0-9]* /a.service /' | sort | gives 'a.service lower_bound=unstamped' 'b.service 1000'
}

@test "a failed unit has its result, whichever line names it, and fails its gate" {
    journal '2 Starting a.service - A...' "2.1 a.service: Failed with result 'exit-code'." '2.2 Failed to start a.service - A.' \
        '3 Starting New...' "3.1 new.service: Failed with result 'signal'." '3.5 Failed to start New.' \
        '4 Starting Old...' '4.5 Failed to start Old.' "4.6 old.service: Failed with result 'timeout'." \
        '5 Dependency failed for Next.' '6 Started Simple.' "7 simple.service: Failed with result 'core-dump'." \
        '8 Starting good.service...' '8.1 Started good.service.' \
        '9 Startup finished in 1s (kernel) + 8s (userspace) = 9s.' "10 good.service: Failed with result 'signal'." >log
    outcomes units | gives 'a.service 200 failed=1 arg_result=exit-code' 'New 500 failed=1 arg_result=signal' \
        'Old 500 failed=1 arg_result=timeout' 'Next 0 failed=1 arg_result=dependency' \
        'simple.service 0 lower_bound=lost failed=1 arg_result=core-dump' 'good.service 100'
    checked failed_units log | gives 5
    ubt-read -q log >stream
    run -1 ubt-check -q --max '^a.service$=1s' stream
}

@test "a wait for a device is a step, under its path or its id, even if its start was not logged" {
    journal '2 Expecting device dev-disk-by\x2dlabel-data.device...' '2 Expecting device dev-sda.device...' \
        '2.5 Found device Some_Model.' '5 Found device /dev/disk/by-label/data.' \
        '47 Timed out waiting for device /dev/ttyS0.' '200 Timed out waiting for device /dev/late.' >log
    outcomes units | sort | gives '/dev/late 90000 lower_bound=lost failed=1 arg_result=timeout' \
        '/dev/ttyS0 45000 lower_bound=lost failed=1 arg_result=timeout' 'dev-disk-by\\x2dlabel-data.device 3000'
}

@test "status lines without times give lower bounds, from the stamps around them and from running jobs" {
    local running
    running=$(printf '[ ***  ] (1 of 2) A start job is running for%s (%s / 1min 30s)\r\033[K' \
        ' Slow Thing' 10s '…ttyS0.device' 11s ' Slow Thing' 31s ' dev-ttyS0.device' '1min 29s')
    boot '[  OK  ] Reached target Paths.' '         Starting Quick...' '[  OK  ] Started Quick.' \
        '         Starting Network...' '2 eth0: renamed' '7 eth0: link up' '[  OK  ] Started Network.' \
        '         Starting Slow Thing...' "${running}[ TIME ] Timed out waiting for device /dev/ttyS0." \
        '[  OK  ] Started Slow Thing.' >log
    tr -d '\r' <log >joined
    for file in log joined; do
        outcomes units $file | sort | gives 'Network 5000 lower_bound=unstamped' 'Slow Thing 20000 lower_bound=unstamped' \
            'dev-ttyS0.device 89000 lower_bound=unstamped failed=1 arg_result=timeout'
    done
    checked untimed_units log | gives 3
}

@test "a job that is running when the log ends is an open call" {
    boot '[  OK  ] Reached target paths.target - Path Units.' '         Starting net.service - Network...' \
        '[*     ] Job net.service/start running (5s / no limit)' '[**    ] Job net.service/start running (2min 6s / no limit): waiting (3)' >log
    outcomes units | gives 'net.service 120000 repaired=1 lower_bound=log_cut'
}

@test "a status line that another message has broken does not lengthen its unit" {
    printf '%s\n' '0.000 [    0.000000] Linux version 6.1.0' '1.000 [    1.000000] Run /init as init process' \
        '2.000          Starting Once...' '2.000          Starting Twice...' \
        '3.000 [  OK  ] Started On[    3.000000] eth0: up' '3.100 [  OK  ] Star[    3.100000] eth1: up' \
        '20.000 [  OK  ] Stopped Once.' '30.000          Starting Twice...' '31.000 [  OK  ] Started Twice.' >log
    outcomes units | gives 'Twice 1000'
}

@test "an end that may be either of two cut names ends neither" {
    printf '%s\n' '0.000 [    0.000000] Linux version 6.1.0' '1.000 [    1.000000] Run /init as init process' \
        '2.000          Starting File System Check on /dev/a1 of the disk...' \
        '3.000          Starting File System Check on /dev/b2 of the disk...' \
        '4.000 [  OK  ] Started File System Check…of the disk.' '5.000 [  OK  ] Started File System Ch...b2 of the disk.' >log
    outcomes units | gives 'File System Check on /dev/b2 of the disk 2000'
}

@test "an initrd's start-up, a user's manager and a shutdown are not the boot's end or its units" {
    journal '2 Running in initrd.' '3 Startup finished in 1s (kernel) + 0 (initrd) + 2s (userspace) = 3s.' \
        '20 Switching root.' '21 Starting app.service...' '29 Started app.service.' >log
    printf '[   29.500000] b systemd[700]: %s\n' 'Failed to start x.service.' 'Startup finished in 80ms.' >>log
    cp log ended
    journal '30 Startup finished in 1s (kernel) + 19s (initrd) + 10s (userspace) = 30s.' | tail -1 >>ended
    durations ended | grep -x boot=30000000000
    journal '500 Stopped target Multi-User System.' '501 Starting Reboot...' '502 Finished Reboot.' | tail -3 >>log
    outcomes units | gives 'app.service 8000'
}

@test "any number of units overlap without damage, and free threads are used again" {
    awk 'BEGIN { print "[    0.000000] Linux version 6.1.0"; print "[    0.000100] Run /init as init process"
        for (i = 0; i < 12000; i++)
            printf "[%12.6f] systemd[1]: %s u%d.service%s\n", 1 + i / 1e4, i % 6000 < 3000 ? "Starting" : "Started",
                i % 3000, i % 6000 < 3000 ? "..." : "." }' >log
    ubt-read -q --strict log | ubt-dump | awk -F '\t' '$5 == "units" && $6 == "exit" { n[$9]++ } END { for (d in n) print d, n[d] }' |
        gives 'duration_ns=300000000 6000'
    ubt-read -q log | ubt-chrome | grep -c '"name": *"units' | gives 3000
}

@test "blame gives each unit's time, and no start" {
    printf '%s\n' '$ systemd-analyze blame' '1h 2min 3.500s a.service' '    797ms b@c.service' '    12us d.mount' \
        '    797ms b@c.service' '  5ms dev-disk-by\x2duuid-12>' 'lines 1-4' >log
    ubt-read --strict log >stream
    ubt-fold stream | sort | gives 'a.service 3723500000000' 'b@c.service 797000000' 'd.mount 12000' \
        'dev-disk-by\x2duuid-12> 5000000'
    refuses 'has no times' ubt-timeline -o page.html stream
}

@test "coreboot's table is the firmware's stages, and says when it is cut" {
    printf '%s\n' '4 entries total:' '' '   0:1st timestamp                  2,000 (0)' \
        '  15:starting LZMA (ignore for x86)  83,000 (81,000)' '   3:after RAM initialization 9,095,000 (9,012,000)' \
        '  99:selfboot jump              9,500,000 (405,000)' '' 'Total Time: 9,498,000' >log
    outcomes boot | gives 'reset..1st timestamp 2' '1st timestamp..starting LZMA (ignore for x86) 81' \
        'starting LZMA (ignore for x86)..after RAM initialization 9012' 'after RAM initialization..selfboot jump 405' \
        'firmware 9500' 'boot 9500 lower_bound=no_end'
    cat log log >twice
    durations twice | grep -c '^firmware=9500000000$' | gives 2
    head -5 log >short
    outcomes boot short | grep -x 'firmware 9095 lower_bound=log_cut'
    checked lost_timestamps short | gives 1
}

@test "a journal without host names, with the times at which it read the lines, gives no early units" {
    printf '[    3.7426%s\n' '00] kernel: Linux version 6.14.0' '10] kernel: Run /init as init process' \
        '20] systemd[1]: Starting systemd-journald.service - Journal Service...' \
        '90] systemd[1]: Started systemd-journald.service - Journal Service.' >log
    outcomes units | gives ''
}

@test "each heading of Plymouth's boot.log begins a boot" {
    for day in 05 06; do
        printf '%s\n' "------------ Thu Feb $day 09:40:47 IST 2026 ------------" \
            '[ ***  ] A start job is running for dev-sda.device (7s / 1min 30s)' '[  OK  ] Found device dev-sda.device.'
    done >log
    outcomes units | cut -d ' ' -f 1,2 | gives 'dev-sda.device 7000' 'dev-sda.device 7000'
}

@test "systemd's critical chain is refused, with what to save in its place" {
    printf '%s\n' 'The time when unit became active or started is printed after the "@" character.' \
        'graphical.target @12.353s' >log
    refuses 'systemctl show' ubt-read log
}

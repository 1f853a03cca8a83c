#!/usr/bin/env bats
# Boot logs: U-Boot's report, the kernel's steps, systemd's units, and one clock for them all.
load ../lib/common
load ../lib/boot

DEMO=$ROOT/tests/demo/console.log

report() {
    printf '%s\n' "Timer summary in microseconds$1:" '       Mark    Elapsed  Stage' \
        '          0          0  reset' "${@:2}"
}

without_host() {
    sed 's/^[^]]*] //' "$DEMO"
}

@test "a host-stamped log is one tree from reset, with what ran beside it" {
    ubt-read --strict "$DEMO" 2>&1 >/dev/null | gives ''
    calls "$DEMO" | gives 'boot 1 boot 0+2710000' 'boot 2 u-boot 0+820000' 'boot 3 reset..SPL 0+28000' \
        'boot 3 SPL..end phase 28000+143000' 'boot 3 end phase..board_init_f 171000+7500' \
        'boot 3 board_init_f..board_init_r 178500+57500' 'boot 3 board_init_r..main_loop 236000+195000' \
        'boot 3 main_loop..bootm_start 431000+371000' 'boot 3 bootm_start..start_kernel 802000+18000' \
        'boot 2 handoff 820000+140000' 'boot 2 kernel 960000+1000000' 'boot 3 inet_init 1040000+13000' \
        'boot 3 fec_driver_init 1070000+606000' 'boot 4 probe 30be0000.ethernet 1076000+598000' \
        'boot 3 sdhci_esdhc_imx_driver_init 1688000+52000' 'boot 4 probe 30b50000.mmc 1695000+45000' \
        'boot 2 userspace 1960000+750000' 'async 1 do_populate_rootfs 1064000+303104' \
        'modules 1 cfg80211_init [cfg80211] 2270000+84000'
    ubt-read "$DEMO" | ubt-dump | cut -f 1,7- >events
    grep -qx $'820000000\taccumulated\tname=dm_r\tduration_ns=88300000' events
    grep -qx $'2710000000\tlog\ttext=board login:' events
}

@test "every form of prefix gives the same steps, and the host's stamps give the hand-off" {
    seed=0
    for form in plain caller vendor raw decoded delta delta-only reltime iso colour kmsg journal syslog \
        indented mid-line ctime french receipt precise bare grabserial grabserial-T tio teraterm ts ts-s ts-i ts-brackets; do
        echo "$form"
        awk -v seed=$((++seed)) -v form=$form -v steps=steps -f "$ROOT/tests/generators/random-boot.awk" >log
        durations log >found
        same "$(grep -vE '^(boot|u-boot|handoff|kernel|userspace|silence after: .*)=' found | sort)" "$(sort steps)"
        case $form in
        grabserial* | t*) near "$(sed -n 's/^handoff=//p' found)" 250000000 1000000 ;;
        *) grep -qx handoff=0 found ;;
        esac
    done
}

@test "line ends, UTF-16, packing and a pipe change nothing" {
    calls "$DEMO" >expected
    sed 's/$/\r\r/' "$DEMO" >log && calls | cmp - expected
    tr '\n' '\r' <"$DEMO" >log && calls | cmp - expected
    { printf '\xff\xfe' && sed 's/./&\x00/g' "$DEMO" | sed -z 's/\n/\n\x00/'; } >log && calls | cmp - expected
    gzip <"$DEMO" >log && calls | cmp - expected
    { seq 40000 && cat "$DEMO"; } | calls - | grep -c '^boot [34]' | gives 12
}

@test "an unknown hand-off is a lower bound, behind a filter and among other parts, until it is given" {
    without_host >log
    run -0 ubt-read log -o boot.ubt
    contains "$output" 'hand-offs to the kernel of unknown length: 1'
    ubt-replay boot.ubt | has_line ' unknown  boot  *handoff$'
    ubt-replay boot.ubt | has_line ' boot  (at least)$'
    { ubt-read "$DEMO" && ubt-filter -t 1ms boot.ubt; } >joined.ubt
    for limit in '^handoff$=1s' '^boot$=9s' 20s; do
        run -2 ubt-check --max "$limit" joined.ubt
        contains "$output" 'not known to be within'
        run -2 ubt-check --strict --max "$limit" joined.ubt
    done
    ubt-check --strict --max '^kernel$=1s' boot.ubt
    run -1 ubt-check --max '^boot$=2s' boot.ubt
    run -2 ubt-diff --strict --budget 1ms boot.ubt boot.ubt
    same "$(calls --handoff 140ms log | grep -v 'boot 0\|userspace')" "$(calls "$DEMO" | grep -v 'boot 0\|userspace')"
    ubt-read --handoff 140ms --mark 'end=cfg80211.*returned' log | ubt-check --strict --max '^boot$=3s'
}

@test "stamps of whole seconds, or deltas in milliseconds, do not give a hand-off" {
    awk '{ s = substr($1, 2); sub(/^[^]]*] /, ""); printf "Dec 29 03:36:%02d %s\n", s, $0 }' "$DEMO" >log
    calls | grep -x 'boot 2 handoff 820000+0!'
    awk '{ d = $2 + 0; sub(/^[^]]*] /, ""); printf "[00:00:%06.3f] %s\n", d, $0 }' "$DEMO" >log
    calls | grep -x 'boot 2 handoff 820000+0!'
}

@test "a kernel's clock that gains or loses on the host's is damage, and gives no hand-off" {
    for rate in 0.5 0.9 2; do
        awk -v seed=1 -v form=ts-s -v steps=steps -f "$ROOT/tests/generators/random-boot.awk" |
            awk -v rate=$rate '{ sub(/^[0-9.]*/, sprintf("%.6f", $1 * rate)); print }' >log
        checked wrong_clock_rate log | gives 1
        checked lower_bound log | gives 1
    done
}

@test "several boots are several parts; a second report or SPL, 'version' and dmesg are none" {
    cat "$DEMO" "$DEMO" >log
    same "$(calls)" "$(calls "$DEMO" "$DEMO")"
    { kernel "$INIT" && kernel '700000 Run /init as init process'; } >log
    durations log | grep kernel | gives kernel=900000000 kernel=700000000
    without_host >plain
    { head -n 21 plain && echo '=> version' && sed -n '3p; 8,$p' plain && echo '~ # dmesg' && grep '^\[' plain; } >log
    same "$(calls)" "$(calls plain)"
    { head -n 1 plain && cat plain; } | sed 's/^/> /' >log
    same "$(calls)" "$(calls plain)"
    { report '' '          5          5  a' && report '' '          7          7  a'; } >log
    durations log | grep reset | gives reset..a=5000 reset..a=7000
}

@test "dmesg on a quiet console gives the steps, and its late arrival no hand-off" {
    { head -n 21 "$DEMO" && echo '[9.000000 8.173100] # dmesg' &&
        without_host | awk '/^\[/ { printf "[9.%06d 0.001000] %s\n", NR * 1000, $0 }'; } >log
    without_host | sed '$d' >plain
    same "$(calls)" "$(calls plain)"
}

@test "a report: names with spaces, columns that touch, a restart of the timer, and lost rows" {
    report ' (4 records)' '200,000,000200,000,000  a.c,12: f' '123,456,789,0103,456,789,0  b' \
        '      6,000      6,000  b' >log
    calls | tail -n 3 | gives 'boot 3 reset..a.c,12: f 0+200000000' \
        'boot 3 a.c,12: f..b 200000000+1034567890' 'boot 3 b..b 1234567890+6000!'
    checked timer_restarts log | gives 1
    checked lower_bound log | gives 1
    checked lost_bootstage log | gives ''
    report ' (3 records)' '        900        400  b' >log
    checked lost_bootstage log | gives 1
    { echo 'Bootstage space exhausted' && report '' '        900        900  b'; } >log
    checked lost_bootstage log | gives 1
}

@test "the stash in every layout, and the device tree, give what the report does" {
    report '' '      1,500      1,500  a' '      4,000      2,500  id=64' '' 'Accumulated time:' \
        '                   700  dm_r' >log
    ubt-read log | ubt-dump >expected
    printf '%s\n' 'reset 0' 'a 1500' 'dm_r 700 accum' 'id=64 4000' >records
    for layout in header={16,20}\ word={4,8}\ big={0,1} 'header=16 word=4 uncounted=1'; do
        # shellcheck disable=SC2086 # several assignments
        bootstage_records form=stash $layout <records >stash.bin
        ubt-read --strict stash.bin | ubt-dump | cmp - expected
    done
    bootstage_records form=tree <records >fdt.dtb
    ubt-read --strict fdt.dtb | ubt-dump | cmp - expected
}

@test "a cut stash or device tree is refused, and one that lacks its first records is damaged" {
    make_boot_specimens
    head -c 100 stash.bin >short && refuses 'the bootstage stash is cut' ubt-read short
    head -c 150 bootstage.dtb >short && refuses 'the device tree is cut' ubt-read short
    tr b '\0' <stash.bin >garbled && refuses 'stash is garbled' ubt-read garbled
    bootstage_records form=tree </dev/null >bare.dtb && refuses CONFIG_BOOTSTAGE_FDT ubt-read bare.dtb
    tail -n +2 bootstage.txt | bootstage_records form=tree >late.dtb
    checked lost_bootstage late.dtb | gives 1
    calls late.dtb | tail -n 1 | gives 'boot 3 a..b 5+4'
}

@test "the stamps count before the first clocksource and where initcalls overlap" {
    kernel '2 calling  a+0x0/0x1 @ 1' '7 initcall a+0x0/0x1 returned 0 after 0 usecs' "$SWITCH" \
        '20 calling  b.llvm.123+0x0/0x1 @ 1' '90 initcall b.llvm.123+0x0/0x1 returned 0 after 30 usecs, irqs 0' \
        '100 calling  c+0x0/0x1 @ 1' '200 initcall c+0x0/0x1 returned 0 after 50000 usecs' "$INIT" \
        '901000 calling  init+0x0/0x1 [m] @ 1' '902000 calling  init+0x0/0x1 [n] @ 9' \
        '905000 initcall init+0x0/0x1 [m] returned 0 after 2990 usecs' \
        '906000 initcall init+0x0/0x1 [n] returned 0 after 3990 usecs' >log
    calls | grep -v '^boot [12]' | gives 'boot 3 a 2+5' 'boot 3 b 20+30' 'boot 3 c 100+100' \
        'modules 1 init [m] 901000+4000' 'modules 1 init [n] 902000+4000'
    checked contradicted_times log | gives 1
}

@test "old kernels: their units, their words, and names that are addresses" {
    RELEASE=4.9.0 kernel '10 Switching to clocksource timer' '20 calling  0xc0401234 @ 1' \
        '2000 initcall 0xc0401234 returned 0 after 1000 usecs' '3000 calling  7_scan+0x0/0x1 @ 5' \
        '5000 initcall 7_scan+0x0/0x1 returned 0 after 1000 usecs' '5500 deferred probe soc:mmc @ 6' \
        '6000 deferred probe soc:mmc returned after 400 usecs' '7000 calling  quirk+0x0/0x1 @ 1 for 0000:00:00.0' \
        '9000 Freeing unused kernel memory: 1024K' >log
    calls | gives 'boot 1 boot 0+9000!' 'boot 2 kernel 0+9000' 'boot 3 0xc0401234 20+1024' \
        'boot 2 userspace 9000+0!' 'async 1 scan 3000+1024' 'probes 1 probe soc:mmc 5600+400'
    RELEASE=2.6.26 kernel "$SWITCH" '20 calling  a+0x0/0x1()' \
        '3000 initcall a+0x0/0x1() returned 0 after 2 msecs' '9000 Freeing init memory: 100K' >log
    durations log | gives a=2097152 kernel=9000000 userspace=0 boot=9000000
}

@test "a probe is under its thread's step or, without ids, under the only one that can have run it" {
    lines=("$SWITCH" '100 calling  a+0x0/0x1 @ 1' '110 calling  3_w+0x0/0x1 @ 7'
        '150 pci 0000:00:00.0: calling  quirk+0x0/0x1 @ 1'
        '300 [    T1] probe of in returned 0 after 100 usecs' '400 [    T1] probe of out returned 0 after 250 usecs'
        '500 initcall 3_w+0x0/0x1 returned after 0 usecs' '700 [    T8] probe of last returned 517 after 100 usecs'
        '710 initcall a+0x0/0x1 returned 0 after 590 usecs' "$INIT")
    kernel "${lines[@]}" >log
    calls | grep -v '^boot [12]' | gives 'boot 3 a 100+590' 'boot 4 probe out 150+250' 'boot 5 probe in 200+100' \
        'async 1 w 110+0' 'probes 1 probe last 600+100'
    kernel "${lines[@]/\[    T?\] /}" >log
    calls | grep -v '^boot [12]' | gives 'boot 3 a 110+590' 'boot 4 probe last 600+100' 'async 1 w 110+0' \
        'probes 1 probe out 150+250' 'probes 1 probe in 200+100'
}

@test "systemd's units, by name or by description, until Startup finished" {
    kernel "$INIT" '1000000 b systemd[1]: Starting app.service - The app...' \
        '1100000 b systemd[1]: Mounting /boot...' '1200000 b systemd[1]: Starting Old Daemon...' \
        '1250000 b systemd[77]: Startup finished in 5ms.' '1300000 b systemd[1]: Mounted /boot.' \
        '1400000 b systemd[1]: Failed to start Old Daemon.' '1500000 b systemd[1]: Finished app.service - The app.' \
        '1600000 b systemd[1]: Startup finished in 1s (kernel) + 0.6s (userspace) = 1.6s.' \
        '1700000 b systemd[1]: Starting later.service...' >log
    calls | tail -n +3 | gives 'boot 2 userspace 900000+700000' 'boot 3 initrd 900000+100000' \
        'units 1 app.service 1000000+500000' \
        'units 1 /boot 1100000+200000' 'units 1 Old Daemon 1200000+200000!'
    head -n 6 log >hung
    calls hung | grep -x 'units 1 app.service 1000000+250000!'
    sed -i 's/ b systemd/ systemd/' hung
    checked unended_units hung | gives 3
}

@test "a socket ends by listening, an old 'Started' may come first, and no unit outlasts the start-up" {
    kernel "$INIT" '1000000 b systemd[1]: Starting a.socket - A...' '1100000 b systemd[1]: Listening on a.socket - A.' \
        '1200000 b systemd[1]: Started Bus.' '1200100 b systemd[1]: Starting Bus...' \
        '1300000 b systemd[1]: Stopped Bus.' '1310000 b systemd[1]: Starting Bus...' '1330000 b systemd[1]: Started Bus.' \
        '1400000 b systemd[1]: Starting Lost...' '1600000 b systemd[1]: Startup finished in 1.6s.' \
        '99000000 b systemd[1]: Stopped Lost.' >log
    calls | grep ^units | gives 'units 1 a.socket 1000000+100000' 'units 1 Bus 1310000+20000'
    checked unended_units log | gives 1
}

@test "vendors' stamps and tags, doubled lines and a clock that does not start at 0 change nothing" {
    without_host | grep '^\[' >plain
    for edit in 's/] /@2] /' 's/] /,2] /' 's/] /s][pid:1,cpu2,swapper]/' 's/] /] -(2)[1:swapper\/0]/' \
        's/] /] <2>.(2)[1:swapper\/0]/' 's/] /] I[2:      swapper\/0:    1] /' 's/] /] c2      1 /' \
        's/] /] [    T1] /' 's/] /] [    C0] /' p 's/] / \/ 01-01 00:00:00.000][0] /' 's/^\[[^]]*]/& &@2/' \
        's/] /] [20180812_18:09:38.924752]@3 /' 's/^\[ */[429466/'; do
        sed "$edit" plain >log
        same "$(calls)" "$(calls plain)"
        ubt-read --strict log >/dev/null
    done
    checked stamp_offset log | gives 1
    kernel '5 c0 12 34' '6  [0:0:0:0] disk' '7 (1) one' "$INIT" | ubt-read -q | ubt-dump | sed -n 's/.*text=//p' |
        sed -n 2,4p | gives 'c0 12 34' '[0:0:0:0] disk' '(1) one'
}

@test "stamps that leap from 0 count from there, and stamps that stay 0 are none" {
    kernel '5000000000 xen' "500000${SWITCH/10/0010}" "5000$INIT" >log
    calls | gives 'boot 1 boot 0+900000!' 'boot 2 kernel 0+900000' 'boot 2 userspace 900000+0!'
    kernel "$SWITCH" "$INIT" | sed '1s/0.000000/0.300000/' >log
    calls | gives 'boot 1 boot 0+900000!' 'boot 2 kernel 0+900000' 'boot 2 userspace 900000+0!'
    kernel "$SWITCH" "90$INIT" >log
    calls | gives 'boot 1 boot 0+90900000!' 'boot 2 kernel 0+90900000' 'boot 2 userspace 90900000+0!'
    without_host | sed 's/^\[[^]]*]/[    0.000000]/' >log
    checked no_stamps log | gives 1
    durations log | grep -x fec_driver_init=606000000
}

@test "a module that is loaded long after the boot gets a warning" {
    kernel "$SWITCH" "$INIT" '99000000 calling  a+0x0/0x9 [m] @ 77' \
        '99000100 initcall a+0x0/0x9 [m] returned 0 after 90 usecs' >log
    checked late_steps log | gives 1
    checked late_steps "$DEMO" | gives ''
}

@test "two journals of systemd alone are two boots" {
    kernel '2000000 b systemd[1]: Starting a.service...' '3000000 b systemd[1]: Started a.service.' \
        '4000000 b systemd[1]: Startup finished in 4s.' | tail -n +2 >one
    cat one one >log
    checked parts log | gives 2
}

@test "what user space says of the kernel begins no boot" {
    for lines in $'# cat /proc/version\nLinux version 6.1.0 (a@b)' 'Starting kernel logger: OK'; do
        { cat "$DEMO" && printf '%s\n' "$lines" | sed 's/^/[9.000000 0.100000] /'; } >log
        same "$(calls)" "$(calls "$DEMO")"
    done
}

@test "an initcall's stub is named after the initcall" {
    for level in 6 7s early rootfs con; do
        stub=__initstub__kmod_pci_dma__250_136_init_pci2$level.cfi_jt+0x0/0x8
        kernel "$SWITCH" "20 calling  $stub @ 1" "90 initcall $stub returned 0 after 50 usecs" "$INIT" >log
        calls | grep '^boot 3' | gives 'boot 3 init_pci2 20+50'
    done
}

@test "a sorted report in which SPL ends after U-Boot began is damage" {
    report '' '      7,000      7,000  board_init_f' '    160,000    153,000  SPL' \
        '    370,000    210,000  end phase' '    420,000     50,000  board_init_r' >log
    checked mixed_stages log | gives 1
    ubt-read -q log -o boot.ubt
    run -1 ubt-check --max '^u-boot$=1s' boot.ubt
    contains "$output" 'lower bound'
}

@test "without initcall_debug there are phases, events and advice" {
    kernel '5 hello' "$INIT" >log
    run -0 ubt-read --strict log -o boot.ubt
    contains "$output" "add 'initcall_debug"
    calls | gives 'boot 1 boot 0+900000!' 'boot 2 kernel 0+900000' 'boot 2 userspace 900000+0!'
    checked events:log log | gives 3
}

@test "without stamps the steps keep their printed times, and the phases are lower bounds" {
    without_host | sed -n 's/^\[[^]]*] //p' >log
    checked no_stamps log | gives 1
    checked events:log log | gives ''
    ubt-read -q log -o boot.ubt
    ubt-check --strict --max '^fec_driver_init$=606ms' boot.ubt
    run -2 ubt-check --strict --max '^kernel$=9s' boot.ubt
}

@test "a hung boot shows the open call" {
    kernel "$SWITCH" '100 calling  stuck+0x0/0x1 @ 1' '21000000 rcu: INFO: self-detected stall' >log
    calls | gives 'boot 1 boot 0+21000000!' 'boot 2 kernel 0+21000000!' 'boot 3 stuck 100+20999900!'
    ubt-read -q log | ubt-replay | has_line 'stuck  (at least)  (never returned)'
    checked open_steps log | gives 1
}

@test "lost, garbled and dropped lines are counted, and no time is made up for them" {
    kernel "$SWITCH" '100 calling  a+0x0/0x1 @ 1' '200 initcall a+0x0/0x1 retu' '5000 calling  b+0x0/0x1 @ 1' \
        '5100 ** 7 printk messages dropped ** [    0.009000] initcall c+0x0/0x1 returned 0 after 300 usecs' \
        "$INIT" >log
    calls | grep -v '^boot [12]' | gives 'boot 3 a 100+100' 'boot 3 b 5000+0!' 'boot 3 c 8700+300'
    checked unpaired_lines log | gives 2
    checked dropped_messages log | gives 7
    checked garbled_records log | gives 1
    tail -n +2 log >late
    checked late_start late | gives 1
    printf '%s\n' '6,0,0,-;Linux version 6.1' ' SUBSYSTEM=pci' '6,1,5,-;a' '6,4,9,-;Run /init as init process' >log
    checked dropped_messages log | gives 2
}

@test "a log that is cut anywhere gives no step a wrong time" {
    durations "$DEMO" | grep -vE '^(boot|u-boot|userspace|silence after: .*)=' >whole
    for ((size = 500; size < 3100; size += 97)); do
        head -c $size "$DEMO" >log
        # A closing line that is cut short gives the time from stamp to stamp, and a finding.
        ubt-read -q log -o boot.ubt && [ -z "$(checked garbled_records log)" ] || continue
        ubt-dump boot.ubt | awk -F '\t' '$6 == "exit" && !$10 { print $7 "=" substr($9, 13) }' |
            { grep -vE '^(boot|u-boot|userspace|silence after: .*)=' || true; } | { grep -vxFf whole || true; } | gives ''
    done
}

@test "text is refused" {
    echo 'Calling all cars' >log
    refuses 'found text' ubt-read log
    refuses 'found no boot' ubt-read -f boot log
}

@test "an md dump of a trace is read alone, with a notice; other rows are only lines" {
    capture '0 +a 5 -a'
    od -An -v -tu1 trace.bin | awk -v width=4 -v address=4096 -f "$ROOT/tests/generators/md.awk" >dump
    { without_host && seq 30000 && cat dump; } >log
    run -0 ubt-read -o both.ubt - < <(cat log)
    contains "$output" '-f boot reads the rest'
    same "$(ubt-dump -q both.ubt)" "$(ubt-read dump | ubt-dump -q)"
    calls -f boot log | grep -c kernel | gives 2
    { without_host && tail -n 2 dump | sed 's/: ......../: 12345678/; s/    .*//'; } >log
    calls | grep -c kernel | gives 2
}

@test "milestones give calls on any firmware, and extend a boot that has phases" {
    printf '%s\n' '[09:59:50.000] tio v2.5' '[09:59:50.000] Connected' '[10:00:00.000] ROM' \
        '[10:00:00.250] barebox 2024' '[10:00:01.000] app: up' '[10:00:02.000] app: up' >log
    calls --mark 'app=^app: up' --mark 'loader=barebox' log |
        gives 'boot 1 boot 0+1000000' 'boot 2 start..loader 0+250000' 'boot 2 loader..app 250000+750000'
    checked unmatched_marks --mark a=ROM --mark b=nothing log | gives 1
    refuses 'no --mark matches' ubt-read --mark b=nothing log
    refuses 'expected NAME=RE' ubt-read --mark login log
    calls --mark 'root=VFS: Mounted' --mark login=login: "$DEMO" | grep -E 'userspace|milestones' | gives \
        'boot 2 userspace 1960000+750000' 'milestones 1 start..root 0+1931000' 'milestones 1 root..login 1931000+779000'
    without_host >log
    checked untimed_marks --mark login=login: log | gives 1
}

@test "ubt-check gives the time that went into printing" {
    awk -v seed=1 -v form=plain -v steps=steps -f "$ROOT/tests/generators/random-boot.awk" >log
    checked printing_measured_ns log | gives $((60 * 50000))
    # A "calling" line takes 50 us, and so the others take about a microsecond a byte.
    near "$(checked printing_ns log)" $(($(sed -n '/Linux version/,/Run .init/p' log | wc -c) * 1000)) 1000000
    contains "$(ubt-read -q log | ubt-check)" 'of the time until init'
}

@test "a filtered replay counts the log, and leaves it out" {
    ubt-read "$DEMO" | ubt-filter -t 500ms -o boot.ubt
    ubt-replay boot.ubt | grep -o '\* .*log.*' | gives '* 18 log lines left out; --no-collapse shows all'
    ubt-replay --no-collapse boot.ubt | has_line 'boot \{25\}\* log text=Booting Linux'
    ubt-replay --no-collapse boot.ubt | grep -c '\* log' | gives 18
}

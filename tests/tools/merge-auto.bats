#!/usr/bin/env bats
# ubt-merge --auto: the offset from what both streams show, and shared steps counted once.
load ../lib/common
load ../lib/systemd

# forks PID@MS...: a trace in which PID 1 forks those.
forks() {
    local fork
    for fork; do
        echo "${fork#*@}ms event sched:sched_process_fork - parent_pid=1,child_pid=${fork%@*}"
    done | mkstream
}

three_units() {
    units 'a.service 1001 1100 - ExecMainPID=10 ExecMainStart=1008' \
        'b.service 1021 1200 - ExecMainPID=11 ExecMainStart=1020' \
        'c.service 1501 1600 - ExecMainPID=12 ExecMainStart=1505' >units.ubt
}

@test "units go by the fork after which systemd was held up least, on either side" {
    three_units
    forks 10@1150 11@1170 13@1172 12@1650 >trace.ubt
    run -0 ubt-merge --auto trace.ubt units.ubt -o out.ubt
    same "$output" 'ubt-merge: --auto comes to --shift 150000000ns: 3 of 3 forks of units agree, to within 2.000 ms'
    steps units out.ubt | has_line '^a.service 1151 99'
    run -0 ubt-merge --auto units.ubt <(cat trace.ubt) -o out.ubt
    contains "$output" '--shift -150000000ns'
    run -0 ubt-merge -q --auto units.ubt trace.ubt -o out.ubt
    same "$output" ''
}

@test "systemd 256 and later stamp a process before its fork, and may be preempted between the two" {
    units 'a.service 1011 1100 - ExecMainPID=10 ExecMainStart=1000 ExecMainHandoff=1050' \
        'b.service 1021 1200 - ExecMainPID=11 ExecMainStart=1020 ExecMainHandoff=1060' \
        'c.service 1541 1600 - ExecMainPID=12 ExecMainStart=1500' >units.ubt
    forks 10@1160 11@1170 13@1172 12@1690 >trace.ubt
    run -0 ubt-merge --auto trace.ubt units.ubt -o out.ubt
    contains "$output" '--shift 150000000ns: 3 of 3'
    steps units out.ubt | has_line '^a.service 1161 89 .*exec_handoff_ns=39000000'
    run -0 ubt-merge --auto units.ubt trace.ubt -o out.ubt
    contains "$output" '--shift -150000000ns: 3 of 3'
    refuses 'units of another boot' ubt-merge --auto <(forks 10@1160 11@1170 13@1680 12@1690) units.ubt
}

@test "units whose clock is ahead give no warning" {
    three_units
    run -0 ubt-merge --auto <(forks 10@850 11@870 12@1350) units.ubt -o out.ubt
    [[ $output != *warning* ]]
    steps units out.ubt | has_line '^a.service 1001 99'
}

@test "units of another boot are refused, even with the same pids" {
    three_units
    forks 10@1150 11@1170 13@1172 12@1690 >trace.ubt
    refuses 'units of another boot' ubt-merge --auto trace.ubt units.ubt
    forks 20@1150 21@1170 >trace.ubt
    refuses 'they share nothing' ubt-merge --auto trace.ubt units.ubt
}

@test "a pid that was used twice is not matched" {
    three_units
    run -0 ubt-merge --auto <(forks 10@5 10@1150 11@1170 12@1650) units.ubt -o out.ubt
    contains "$output" '--shift 150000000ns: 2 of 2'
}

@test "late initcalls give the offset, and each is counted once, inside the boot" {
    stream 'thread - - boot' '0 ++boot +kernel 100ms +con_init 101ms -con_init 500ms +a 600ms -a +twice 610ms -twice' \
        '700ms +b 750ms -b +twice 760ms -twice 800ms +c 900ms -c -kernel -boot' >log.ubt
    stream '100ms +con_init 101ms -con_init 325ms +a 425ms -a +twice 435ms -twice 525ms +b 575ms -b' \
        '+twice 585ms -twice 625ms +c 700ms failed -c +own 710ms -own' >trace.ubt
    run -0 ubt-merge --auto log.ubt trace.ubt -o out.ubt
    contains "$output" '--shift 175000000ns: 3 of 4 moments'
    steps main out.ubt | gives 'own 875 10'
    steps boot out.ubt | gives "$(steps boot log.ubt | sed 's/^c .*/& failed=1/')"
    ubt-merge -q --auto trace.ubt log.ubt | steps main | gives 'own 875 10'
}

@test "a module's initcall is counted once, though a trace lacks its name" {
    stream '10ms +a 11ms -a 50ms +loop_init%20[loop] 60ms -loop_init%20[loop]' >log.ubt
    stream '10ms +a 11ms -a 50ms +init_module%20[loop] 60ms -init_module%20[loop]' >trace.ubt
    ubt-merge -q --auto log.ubt trace.ubt | steps main | gives 'a 10 1' 'loop_init [loop] 50 10'
    ubt-merge -q --auto trace.ubt log.ubt | steps main | gives 'a 10 1' 'init_module [loop] 50 10'
}

@test "unpaired initcalls, marks and forks each give an offset" {
    stream '50ms +a 51ms -a 60ms event milestone - name=ready' \
        '70ms event sched:sched_process_fork - child_pid=9' >base.ubt
    for other in '10ms event initcall:initcall_start - func=a' '20ms event ftrace:print - buf=ready%0a' \
        '30ms event sched:sched_process_fork - child_pid=9'; do
        run -0 ubt-merge --auto base.ubt <(stream "$other") -o out.ubt
        contains "$output" '--shift 40000000ns: 1 of 1'
    done
}

@test "of a log and its units, the result has one boot, and the units with their ordering" {
    show_text 'manager Finish=2000 Userspace=5' 'a.service 1000 1100 -' >units.txt
    grep -v After units.txt | ubt-read >log.ubt
    ubt-merge -q --auto log.ubt <(ubt-read units.txt) >out.ubt
    steps boot out.ubt | gives 'kernel 0 5' 'userspace 5 1995' 'boot 0 2000'
    steps units out.ubt | gives 'a.service 1000 100 arg_after='
}

@test "streams that share nothing, disagree, or have several parts are refused" {
    stream '10ms +a -a 100ms +b -b 200ms +c -c 300ms +d -d' >base.ubt
    refuses 'share no initcall, fork or mark' ubt-merge --auto base.ubt <(stream '5 +z 6 -z')
    refuses 'different boots' ubt-merge --auto base.ubt <(stream '10ms +a -a 150ms +b -b 300ms +c -c 450ms +d -d')
    refuses 'several parts' ubt-merge --auto base.ubt <(cat base.ubt base.ubt)
    refuses 'only one' ubt-merge --auto --shift 1s base.ubt base.ubt
}

@test "a real trace takes its own units, and not those of a boot that differs only in its last unit" {
    need xz
    need_corpus
    ubt-read "$CORPUS/path/base/trace.dat" -o trace.ubt
    run -0 ubt-merge --auto trace.ubt <(ubt-read "$CORPUS/path/base/systemctl-show.txt.xz") -o out.ubt
    contains "$output" '24 of 24'
    refuses 'another boot' ubt-merge --auto trace.ubt <(ubt-read "$CORPUS/path/cut-telemetry/systemctl-show.txt.xz")
}

@test "a real log and trace have each initcall once" {
    need_corpus
    ubt-read -q "$CORPUS/boot/arm64-plain/console.log" -o log.ubt
    ubt-read -q "$CORPUS/boot/arm64-plain/trace.dat" | ubt-pair -q | ubt-merge -q --auto log.ubt - >out.ubt
    steps boot out.ubt | has_line '^crypto_algapi_init '
    ubt-dump -q out.ubt | awk -F '\t' '$6 == "exit" && $5 ~ /^(swapper|init|insmod)$/' | gives
}

#!/usr/bin/env bats
# ubt-path on traces of the scheduler. Times are in nanoseconds.
# shellcheck disable=SC2016,SC2034 # awk programs; script reads NAMES
load ../lib/common
load ../lib/path

@test "a waker is followed only as far back as the wait began" {
    NAMES='init app server'
    script '0 3 in' '0 2 in' '10 2 execs /bin/app' '100 2 out S' '300 3 out D' '700 3 woken hard' \
        '710 3 in' '800 3 wakes 2' '805 2 in' '900 2 exits' | path --strict --process '^app$' | gives \
        'path;app;[runnable] 5' 'path;app;[running] 185' 'path;app;server;[io] 400' \
        'path;app;server;[runnable] 10' 'path;app;server;[running] 290'
    gives '' <err
}

@test "a child that is waited for is followed back to its fork, under its program's name" {
    NAMES='init make cc'
    script 'fact command_pid 2' '0 2 in' '0 2 execs /bin/make' '10 2 forks 3' '20 3 in' \
        '30 3 execs /bin/cc' '40ns thread 3 3 cc event perf:cmdline - cmdline=cc%20a.c' '500 2 out S' \
        '600 3 exits' '610 3 wakes 2' '620 2 in' '700 2 exits' >in.ubt
    path in.ubt | gives 'path;make;[runnable] 10' 'path;make;[running] 90' \
        'path;make;cc;[runnable] 10' 'path;make;cc;[running] 590'
    gives '' <err
    contains "$(ubt-path in.ubt | ubt-replay)" 'cmdline=cc a.c'
}

@test "a thread that is joined wakes the other just before its exit" {
    NAMES='init app worker'
    script '0 2 in' '0 2 execs /bin/app' '10 2 forks 3' '10 3 in' '500 2 out S' '600 3 wakes 2' '600 2 in' \
        '605 3 exits' '610 3 out X' '700 2 exits' | path --process app | gives \
        'path;app;[running] 110' 'path;app;worker;[running] 590'
}

@test "a thread that only dies with its process is not what the parent waited for" {
    NAMES='init sh app other'
    local start=('0 2 in' '0 2 execs /bin/sh' '10 2 forks 3' '10 3 in' '10 3 execs /bin/app' '20 2 out S' '30 3 forks 4' '30 4 in')
    local end=('900 3 exits' '905 3 out Z' '910 4 exits' '920 4 wakes 2' '920 2 in' '925 4 out X' '950 2 exits')
    script "${start[@]}" '40 4 out S' '800 3 wakes 4' '810 4 in' "${end[@]}" | path --process '^sh$' >asleep
    script "${start[@]}" '40 4 wakes 1' "${end[@]}" | path --process '^sh$' >busy
    for file in asleep busy; do
        gives 'path;sh;[running] 40' 'path;sh;app;[running] 890' 'path;sh;other;[running] 20' <"$file"
    done
}

# in_pool STATE LINE: app is woken by its timer thread, while task 5 does as LINE says. That task
# is a thread if it ends in the state X, and a process if in Z. Times are in milliseconds.
in_pool() {
    local lines
    NAMES='init kthreadd app timer worker'
    mapfile -t lines < <(printf '%s\n' '0 3 in' '0 3 execs /bin/app' '5 3 forks 4' '5 4 in' '8 3 forks 5' '8 5 in' \
        '10 3 out S' '20 4 out S' "$2" '500 4 woken hard' '500 4 in' '510 4 wakes 3' '510 3 in' '600 4 exits' \
        '600 4 out X' '600 5 exits' "600 5 out $1" '700 3 exits' | sed 's/ /000000 /')
    script "${lines[@]}" | ubt-path --process app 2>err | ubt-dump -q | grep -F '[sleep]' |
        grep -o 'duration_ns=[0-9]*\|uncertain=a runtime' | sort
}

@test "a sleep is uncertain if the thread that waits for it may be an idle worker of a pool" {
    in_pool X '30 5 wakes 1' | gives duration_ns=480000000 'uncertain=a runtime'
    contains "$(cat err)" 'sleeps while another thread of the process ran'
    in_pool X '30 5 out S' | gives duration_ns=480000000
    in_pool Z '30 5 wakes 1' | gives duration_ns=480000000
    gives '' <err
}

@test "an interrupt says what a wait was for, and time spent runnable says who had the CPU" {
    local tick='cpu 2 thread 0 0 idle context hard event'
    NAMES='init app'
    script '0 2 in' '0 2 execs /bin/app' '0 2 out D' "90ns $tick hrtimer_expire_entry - function=hrtimer_wakeup" \
        '100 2 woken hard' "100ns $tick hrtimer_expire_exit - -" '100 2 in' '100 2 out S' \
        "290ns $tick irq_handler_entry - name=eth0" '300 2 woken hard' "300ns $tick irq_handler_exit - -" \
        '300 2 in' '300 2 out D' "590ns $tick irq:softirq_entry - vec=9" '600 2 woken soft' '600 2 in' \
        '600 2 exits' | ubt-path --process app | ubt-dump | grep -o '\[.*interrupt=.*' | sed 's/\t.*duration_ns=/ /; s/\targ_/ /' |
        gives '[sleep] 100 interrupt=hrtimer_wakeup' '[io] 200 interrupt=eth0' \
            '[blocked] 300 interrupt=RCU'
    schedule 'switch 0 0 0 i R 1 app' 'wakeup 5 0 1 2 cc' 'switch 10 0 1 app R 2 cc' 'switch 30 0 2 cc R 3 ld' \
        'switch 100 0 3 ld S 2 cc' 'switch 105 0 2 cc S 1 app' | ubt-path --process app | ubt-dump -q |
        grep -o 'ran=.*' | gives 'ran=ld 70 ns, cc 25 ns'
}

@test "open calls stand between a task and its state, and only samples on the path pass" {
    NAMES='init app server'
    script '0 2 in' '0 3 in' '0 2 execs /bin/app' '50ns sample cpu 1 main;early' \
        '60ns thread - 3 server sample cpu 2 serve;decoy' '90ns thread - 2 app +read' '100 2 out S' \
        '200ns thread - 3 server sample cpu 4 serve;answer' '300 3 wakes 2' '300 2 in' \
        '310ns thread - 2 app -read' '400 2 exits' >in.ubt
    path --process app in.ubt | gives 'path;app;[running] 180' 'path;app;read;[running] 20' \
        'path;app;read;server;[running] 200'
    ubt-path --process app in.ubt | ubt-fold --event cpu | sort | gives 'app;main;early 1' 'server;serve;answer 4'
    path --to '^read$' in.ubt | total | gives 310
}

@test "a boot starts with PID 1, goes through its initcalls, and can end at one or at a marker" {
    NAMES='swapper/0 kthreadd cryptomgr_test'
    script '5 0 forks 1' '5 1 in' '10ns thread - 1 init event initcall:initcall_start - func=crypto_init' '20 3 in' '20 1 out D' \
        '700 3 wakes 1' '700 1 in' '710ns thread - 1 init event initcall:initcall_finish - func=crypto_init' \
        '750ns event ftrace:print - buf=ready' '800 1 execs /sbin/init' >in.ubt
    path in.ubt | gives 'path;swapper/0;[running] 95' 'path;swapper/0;crypto_init;[running] 20' \
        'path;swapper/0;crypto_init;cryptomgr_test;[running] 680'
    contains "$(cat err)" 'the last exec, of /sbin/init'
    path --to crypto_init in.ubt | total | gives 705
    path --to '^ready$' in.ubt | total | gives 745
}

# db tells systemd that it is ready while systemd is already awake for chatty.
boot() {
    NAMES='systemd db chatty app'
    script '0 0 forks 1' '0 1 in' '0 1 execs /lib/systemd/systemd' '10 1 forks 2' '10 2 in' '10 2 joins /system.slice/db.service' \
        '20 1 forks 3' '20 3 in' '20 3 joins /system.slice/chatty.service' '30 1 out S' '495 3 wakes 1' '500 2 out S' \
        '505 1 in' '520 1 forks 4' '520 4 in' '520 4 joins /system.slice/app.service' '600 4 execs /bin/app' "$@"
}

@test "systemd forks a unit for the After= unit that was ready last, whatever woke it" {
    boot 'thread - - units 10ns +db.service 510ns arg after=- -db.service +db.target 512ns arg after=db.service -db.target' \
        '520ns +app.service 600ns arg after=db.target -app.service' >in.ubt
    path --to /app in.ubt | gives 'path;app.service;app;[running] 80' 'path;db.service;db;[running] 490' \
        'path;systemd;[runnable] 5' 'path;systemd;[running] 25'
    gives '' <err
    path --to '^db.target$' in.ubt | grep db | gives 'path;db.service;db;[running] 490'
}

@test "a boot's end leads to the unit that was ready last, whichever task runs then" {
    boot '610 1 out S' '700 4 exits' 'thread - - boot 0ns ++boot 515ns -boot' \
        'thread - - units 10ns +db.service 510ns arg after=- -db.service' | path |
        gives 'path;db.service;db;[running] 490' 'path;systemd;[runnable] 5' 'path;systemd;[running] 20'
    gives '' <err
}

@test "of a unit's threads, the one that said that it was ready is followed, not one that is busy" {
    NAMES='systemd db ticker app chatty'
    local start=('0 0 forks 1' '0 1 in' '0 5 in' '10 1 forks 2' '10 2 in' '10 2 joins /db.service' '10 2 execs /bin/db'
        '20 2 forks 3' '20 3 in' '20 2 out S' '30 1 out S' '490 2 woken hard' '490 2 in')
    local end=('500 2 out S' '505 1 in' '520 1 forks 4' '520 4 in' '520 4 joins /app.service' '600 4 execs /bin/app'
        'thread - - units 10ns +db.service 510ns arg after=- -db.service'
        '520ns +app.service 600ns arg after=db.service -app.service')
    for waker in 2 5; do
        script "${start[@]}" "495 $waker wakes 1" "${end[@]}" | path --to /app | grep db.service |
            gives 'path;db.service;db;[running] 20' 'path;db.service;db;[sleep] 470'
    done
}

# late_boot AFTER EVENT...: systemd sleeps for a second before it starts app, and chatty wakes it.
# Times are in ms, and the events are those from 950 to 1000, when PID 1 runs again.
late_boot() {
    NAMES='systemd job chatty app'
    {
        printf '%s\n' '0 0 forks 1' '0 1 in' '10 1 forks 2' '10 2 in' '10 2 joins /job.service' '20 2 out S' \
            '20 1 forks 3' '20 3 in' '20 3 joins /chatty.service' '40 1 out S' '500 3 wakes 1' '500 1 in' \
            '500 1 out S' "${@:2}" '1000 1 in' '1010 1 forks 4' '1010 4 in' '1010 4 joins /app.service' \
            '1020 4 execs /bin/app' | sed 's/ /000000 /'
        echo "thread - - units 30ms +$1 arg after=- -$1 1010ms +app.service arg after=$1 -app.service"
    } >lines
    mapfile -t lines <lines
    script "${lines[@]}" | path --to /app >folded
    contains "$(cat err)" 'After= does not say why a unit started'
    near 0 0 chatty
}

@test "a unit that its ordering did not start follows systemd's last wake-up, and is uncertain" {
    late_boot app.path '990 2 woken hard' '990 2 in' '1000 2 wakes 1'
    near 970 0 'job.service;job;.sleep'
    late_boot basic.target '1000 1 woken hard'
    near 960 0 '^path;systemd;.sleep'
    late_boot app.timer '1000 3 wakes 1'
    near 960 0 '^path;systemd;.sleep'
}

@test "a restart follows the run before it" {
    NAMES='systemd app chatty app'
    script '0 0 forks 1' '0 1 in' '10 1 forks 2' '10 2 in' '10 2 joins /app.service' '20 1 forks 3' '20 3 in' \
        '20 3 joins /chatty.service' '30 1 out S' '500 2 exits' '500 2 wakes 1' '500 2 out Z' '500 1 in' '500 1 out S' \
        '2000000500 3 wakes 1' '2000000500 1 in' '2000000500 1 forks 4' '2000000500 4 in' \
        '2000000500 4 joins /app.service' '2000000600 4 execs /bin/ready' \
        'thread - - units 2000000500ns +app.service arg after=- -app.service' | path --to /ready |
        gives 'path;app.service;app;[running] 490' 'path;app.service;ready;[running] 100' \
            'path;systemd;[running] 10' 'path;systemd;[sleep] 2000000000'
}

@test "without the units, systemd's steps are uncertain and say what to add" {
    boot | ubt-path --to /app 2>err | ubt-dump | grep uncertain= | cut -f 7 | gives chatty
    contains "$(cat err)" 'ubt-merge --auto'
}

@test "without wake-ups, perf's switch records give a path whose waits are uncertain" {
    schedule 'fact command_pid 2' '0ns thread 2 2 sh event sched:sched_process_exec - filename=/bin/sh' \
        '10ns event sched:sched_process_fork - child_pid=3' 'out 20 0 2 sh' 'in 20 1 3 sleep' 'out 30 1 3 sleep' \
        'in 530 1 3 sleep' '540ns event sched:sched_process_exit - pid=3' 'in 550 0 2 sh' \
        '560ns event sched:sched_process_exit - pid=2' | path | gives 'path;sh;[runnable] 10' 'path;sh;[running] 20' \
        'path;sh;sleep;[blocked] 500' 'path;sh;sleep;[runnable] 10' 'path;sh;sleep;[running] 20'
    contains "$(cat err)" 'record sched_waking'
}

@test "without wake-ups, an idle thread that dies with its process is still not the path" {
    schedule '0ns thread 2 2 app event sched:sched_process_exec - filename=/bin/app' \
        '10ns event sched:sched_process_fork - child_pid=3' '20ns cpu 1 thread 2 3 idler event perf:switch - out=0,preempt=0' \
        '30ns event perf:switch - out=1,preempt=0' '500ns cpu 0 thread 2 2 app event sched:sched_process_exit - pid=2' \
        '510ns cpu 1 thread 2 3 idler event perf:switch - out=0,preempt=0' '520ns event sched:sched_process_exit - pid=3' |
        path --process app | gives 'path;app;[running] 500' 'path;idler;[blocked] 10' 'path;idler;[running] 10'
}

@test "without wake-ups, a thread that ends its process is the path, not one that it wakes to die" {
    local on='event perf:switch - out=0,preempt=0' off='event perf:switch - out=1,preempt=0'
    local exits='event sched:sched_process_exit - -'
    schedule '0ns cpu 0 thread 2 2 app event sched:sched_process_exec - filename=/bin/app' \
        '10ns event sched:sched_process_fork - child_pid=3' '10ns event sched:sched_process_fork - child_pid=4' \
        "20ns $off" "20ns thread 2 3 idler $on" "30ns $off" "30ns thread 2 4 worker $on" "500ns $exits" \
        "510ns thread 2 3 idler $on" "520ns $exits" "530ns thread 2 2 app $on" "540ns $exits" |
        path --process app | gives 'path;app;[runnable] 30' 'path;app;[running] 20' \
        'path;app;worker;[runnable] 20' 'path;app;worker;[running] 470'
}

@test "a task whose events the kernel hides does not cost a recorded command its sleep" {
    local events=('0ns cpu 0 thread 2 2 app event sched:sched_process_exec - filename=/bin/app'
        'switch 10 0 2 app S 3 other' 'switch 100 0 3 other R 4 hidden' 'switch 300 0 3 other R 5 last'
        '500ns thread 5 5 last context hard event sched:sched_waking - pid=2 context task' 'switch 510 0 5 last R 2 app'
        '520ns thread 2 2 app event sched:sched_process_exit - pid=2')
    schedule 'fact command_pid 2' "${events[@]}" | path |
        gives 'path;app;[runnable] 10' 'path;app;[running] 20' 'path;app;[sleep] 490'
    contains "$(schedule "${events[@]}" | path --process app)" '[unknown]'
}

@test "a flat report of a path ranks the units and programs by their totals" {
    boot | ubt-path -q --to /app | ubt-report --tsv | grep -oE '[a-z]+\.service' | gives chatty.service app.service
}

@test "a reused pid is another task" {
    NAMES='init sh job'
    local first=('0 2 in' '0 2 execs /bin/sh' '10 2 forks 3' '10 3 in' '10 3 execs /bin/old' '90 3 exits' '90 3 out Z')
    local second=('100 3 in' '100 3 execs /bin/job' '110 2 out S' '200 3 exits' '200 3 wakes 2' '200 2 in' '210 2 exits')
    script "${first[@]}" '100 2 forks 3' "${second[@]}" | path --process '^sh$' |
        gives 'path;sh;[running] 110' 'path;sh;job;[running] 100'
    script "${first[@]}" "${second[@]}" | path --process '^sh$' >/dev/null
    contains "$(cat err)" 'pids that were reused without a fork'
}

@test "input that has no path is refused with the cause and the remedy" {
    NAMES='init app'
    script '0 2 in' '9 2 out S' >switches.ubt
    refuses 'no wake-ups' ubt-path switches.ubt -o out
    stream '0 +a 5 -a' >calls.ubt
    refuses 'neither switches nor units' ubt-path calls.ubt -o out
    boot >boot.ubt
    refuses 'record until it happens' ubt-path --to never boot.ubt -o out
    refuses 'ubt-sched lists the tasks' ubt-path --process never boot.ubt -o out
    refuses '--without needs units' ubt-path --without db boot.ubt -o out
    refuses 'give one of them' ubt-path --to a --process b boot.ubt -o out
    boot 'thread - - units 10ns +db.service 510ns arg after=- arg main_pid=3 arg exec_start_ns=0 -db.service' >other.ubt
    refuses 'another boot' ubt-path --to /app other.ubt -o out
    boot 'thread - - units 510ns +a.target arg after=b.target -a.target +b.target arg after=a.target -b.target' \
        '520ns +app.service 600ns arg after=a.target -app.service' >cycle.ubt
    refuses 'has a cycle' ubt-path --to /app cycle.ubt -o out
}

@test "every format gives the same path" {
    local generators=$ROOT/tests/generators
    awk -v seed=3 -v count=2000 -v cpus=2 -v tasks=5 -f "$generators/random-schedule.awk" | grep -v softirq >sched.txt
    mkdat 6 <sched.txt >a.dat
    awk -f "$generators/schedule-text.awk" sched.txt >a.txt
    awk -f "$generators/schedule-perf.awk" sched.txt | mkperf >a.data
    mkperfetto <sched.txt >a.pftrace
    ubt-read a.dat | path --process '^task101$' >expected
    [ "$(wc -l <expected)" -gt 5 ]
    for file in a.txt a.data a.pftrace; do
        ubt-read -q "$file" | path --process '^task101$' | diff expected -
    done
}

random_path() {
    awk -v seed="$1" -v answer=answer -f "$ROOT/tests/generators/random-path.awk" | sort -s -n -k 1,1 >events
}

# lose SEED: drops the events of one CPU, or of all, in up to three windows; never the first or last.
lose() {
    awk -v seed="$1" -v last="$(tail -n 1 answer | cut -d ' ' -f 2)" '
        function edge(which) { print "cpu", cpu, "gap", which, "lost" }
        BEGIN { srand(seed); left = 1 + seed % 3 }
        lines > 0 && (--lines == 0 || $1 + 0 >= last) { lines = 0; edge("ends") }
        !lines && left && $1 + 0 > 100000 && $1 + 0 < last && rand() < 0.02 {
            left--; lines = 1 + int(rand() * 8); cpu = rand() < 0.5 ? "-" : $3; edge("begins")
        }
        !lines || (cpu != "-" && cpu != $3)' events
}

@test "random schedules give their known path, and a loss only turns time into [unknown]" {
    for seed in $(seq 30); do
        echo "seed $seed"
        random_path "$seed"
        mkstream <events | ubt-path --strict --process t100 | stretches | diff answer -
        lose "$seed" | mkstream | ubt-path -q --process t100 | stretches >lossy
        awk 'NR == FNR { start[++count] = $1; end[count] = $2; stack[count] = $3; next }
            $1 != (FNR == 1 ? start[1] : reached) { print "a hole before " $0; exit 1 }
            { reached = $2 }
            $3 != "path;[unknown]" { for (i = 1; i <= count; i++)
                if (start[i] < $2 && end[i] > $1 && stack[i] != $3) { print $0, "is", stack[i]; exit 1 } }
            END { exit reached != end[count] }' answer lossy
        cat lossy >>all
    done
    # A loss does not cost the whole path.
    awk '{ all += $2 - $1 } /unknown/ { lost += $2 - $1 } END { print lost / all; exit !(lost > 0 && lost < all / 2) }' all
}

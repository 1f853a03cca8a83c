#!/usr/bin/env bats
# ubt-timeline: what it draws for viewers without scripts. pictures.bats tries it in a browser.
load ../lib/common
load ../lib/sched

tooltips() {
    sed -n 's/^<g data-name.*<title>\(.*\)<\/title>.*/\1/p' "$@"
}

# line ID: that line of the heading.
line() {
    sed -n "s/^<text id=\"$1\"[^>]*>\(.*\)<\/text>/\1/p" out.svg
}

lanes() {
    sed -n 's/.*class="quiet lane"[^>]*>\(.*\)<\/text>/\1/p' out.svg
}

# The tasks' names, after a blank for each level of the tree.
tree() {
    sed -n 's/.*class="beside task" x="\([0-9]*\)"[^>]*>\(.*\)<\/text>/\1 \2/p' out.svg |
        awk '{ printf "%" ($1 - 16) / 8 + length($2) "s %s\n", $2, $3 }'
}

# states NAME: the tooltips in the lane of that task.
states() {
    awk -v name=">$1<" '/class="beside task"/ { is_own = index($0, name) } is_own' out.svg | tooltips
}

# with_colour COLOUR: the tooltips of such boxes.
with_colour() {
    grep -F "fill=\"#$1\"" out.svg | tooltips
}

hatched() {
    grep -F 'url(#hatched)' out.svg | tooltips
}

@test "calls are in time order, below their callers, in a lane for each thread" {
    stream '0 +a +z 30 -z +b 100 -b -a' 'thread 1 2 worker 50 +job 75 -job' |
        ubt-timeline --width 1032 >out.svg
    tooltips out.svg | gives 'a (100.0 us, at 0 ns)' 'z (30.00 us, at 0 ns)' \
        'b (70.00 us, at 30.00 us)' 'job (25.00 us, at 50.00 us)'
    grep -o '</title><rect x="[0-9]*" y="[0-9]*" width="[0-9]*"' out.svg | tr -dc '0-9 \n' |
        gives ' 16 124 999' ' 16 142 299' ' 316 142 699' ' 516 178 249'
    lanes | gives 'main (1)' 'worker (2)'
    line summary | gives 'Spans 100.0 us · 4 calls in 2 threads'
    line highlights | gives 'Longest: b 70.00 us · z 30.00 us · job 25.00 us'
    sed -n 's/^<g id="axis">//p' out.svg | sed 's/<[^>]*>/ /g' | xargs |
        gives "$(seq -s ' ' -f '%g us' 0 10 90)"
}

@test "parts are laid end to end, in one lane" {
    stream '5 +a 15 -a part 100 +b 130 -b' | ubt-timeline >out.svg
    tooltips out.svg | gives 'a (10.00 us, at 0 ns)' 'b (30.00 us, at 10.00 us)'
    lanes | gives 'main (1)'
}

@test "each CPU has a lane, where time outside all runs is unknown and idle time is blank" {
    schedule 'switch 0 3 0 i R 1 a' 'switch 200 1 0 i R 2 b' 'switch 400 3 1 a S 0 i' \
        'switch 700 1 2 b S 0 i' 'switch 900 3 0 i R 1 a' 'switch 1000 3 1 a S 0 i' |
        ubt-timeline -q >out.svg
    lanes | gives 'CPU 1' 'CPU 3'
    tooltips out.svg | gives 'unknown (200 ns, at 0 ns)' 'b (500 ns, at 200 ns)' \
        'unknown (300 ns, at 700 ns)' 'a (400 ns, at 0 ns)' 'a (100 ns, at 900 ns)'
    hatched | grep -c unknown | gives 2
}

@test "waits are drawn under their CPU, the longest first, and those without room are counted" {
    schedule 'switch 0 0 0 i R 9 hog' 'wakeup 100 0 9 1 a' 'wakeup 200 0 9 2 b' 'wakeup 300 0 9 3 c' \
        'wakeup 400 0 9 4 d' 'switch 500 0 9 hog S 4 d' 'switch 600 0 4 d S 3 c' \
        'switch 700 0 3 c S 2 b' 'switch 800 0 2 b S 1 a' 'switch 900 0 1 a S 0 i' |
        ubt-timeline >out.svg
    lanes | gives 'CPU 0' 'waiting for CPU 0'
    with_colour f58273 |
        gives 'a (waited 700 ns, at 100 ns)' 'b (waited 500 ns, at 200 ns)' 'c (waited 300 ns, at 300 ns)'
    line waits |
        gives 'Longest wait for a CPU: a 700 ns, at 100 ns · not drawn: 1 wait of up to 100 ns, which -f tasks shows'
}

@test "the longest wait of each real trace is the one that ubt-sched finds" {
    need_corpus
    for file in sched-tracecmd.v7.dat sched-offline-cpu-wakeup.perf.data perfetto-api32-startup-warm.pftrace; do
        ubt-read -q "$CORPUS/sched/$file" >in.ubt
        ubt-timeline -q in.ubt >out.svg
        longest=$(ubt-sched -q -f worst in.ubt | grep -m1 -oE '^ *[0-9.]+ [mun]?s' | xargs)
        contains "$(line waits)" " $longest, at "
        contains "$(with_colour f58273)" "(waited $longest, at "
    done
}

@test "-f tasks: a lane for each task in the tree of forks, with its states and its wakers" {
    fork() { echo "${1}ns thread $2 $2 - event sched:sched_process_fork - child_comm=new,child_pid=$3"; }
    schedule 'switch 0 0 0 i R 5 sh' "$(fork 10 5 30)" 'wakeup_new 10 0 5 30 sh' "$(fork 20 5 20)" \
        'wakeup_new 20 0 5 20 sh' 'switch 100 0 5 sh S 30 make' "$(fork 150 30 7)" 'wakeup_new 150 0 30 7 make' \
        'switch 200 0 30 make D 7 cc' 'wakeup 300 0 7 30 make' 'switch 400 0 7 cc S 20 late' \
        'switch 500 0 20 late S 30 make' 'switch 600 0 30 make R 5 sh' 'switch 700 0 5 sh S 2 old' \
        'switch 800 0 2 old S 0 i' | ubt-timeline -f tasks >out.svg
    tree | gives 'old 2' 'sh 5' ' make 30' '  cc 7' ' late 20'
    states 'make 30' | gives 'runnable (90 ns, at 10 ns)' 'running (100 ns, at 100 ns)' \
        'uninterruptible (100 ns, at 200 ns, woken by cc 7)' 'runnable (200 ns, at 300 ns)' \
        'running (100 ns, at 500 ns)' 'runnable (at least 200 ns, at 600 ns)'
    states 'old 2' | gives 'unknown (700 ns, at 0 ns)' 'running (100 ns, at 700 ns)'
    line summary | gives 'Spans 800 ns · 5 tasks · 1 CPU · hatched time is unknown'
}

@test "-f tasks: a state that crosses lost events is unknown, and a trace without switches is said to be" {
    schedule 'switch 0 0 0 i R 1 a' 'switch 100 0 1 a S 0 i' loss 'switch 700 0 0 i R 1 a' \
        'switch 900 0 1 a S 0 i' | ubt-timeline -q -f tasks >out.svg
    states 'a 1' | gives 'running (100 ns, at 0 ns)' 'unknown (600 ns, at 100 ns)' 'running (200 ns, at 700 ns)'
    stream '0 +a 5 -a' | ubt-timeline -f tasks 2>err >out.svg
    line empty | gives 'The trace has no context switches.'
    contains "$(cat err)" 'leave out -f tasks'
    refuses 'tasks' ubt-timeline -f threads /dev/null
}

@test "property: each task's lane has the time running that ubt-sched gives it" {
    for seed in 1 2 3; do
        awk -v seed="$seed" -v count=600 -v cpus=3 -v tasks=8 -f "$ROOT/tests/generators/random-schedule.awk" |
            mkdat 6 | ubt-read >in.ubt
        ubt-timeline -q -f tasks in.ubt >out.svg
        columns tid,run_ns in.ubt | awk '$2 > 0' | sort >expected
        [ "$(grep -c . expected)" -ge 4 ]
        sed -n 's/.*class="beside task".* \([0-9]*\)<.*/task \1/p; s/.*<title>running (\([^,]*\),.*/\1/p' out.svg |
            awk 'BEGIN { unit["ns"] = 1; unit["us"] = 1e3; unit["ms"] = 1e6 }
                $1 == "task" { tid = $2; next } { sum[tid] += $1 * unit[$2] }
                END { for (tid in sum) print tid, sum[tid] }' | sort | join -a 1 -a 2 expected - |
            awk '$3 < $2 * 0.999 || $3 > $2 * 1.001' | diff /dev/null -
    done
}

@test "a merged path comes first, names what to cut, and marks its units and tasks" {
    need_corpus
    ubt-merge -q --auto <(ubt-read "$CORPUS/path/base/trace.dat") \
        <(ubt-read "$CORPUS/path/base/systemctl-show.txt.xz") >boot.ubt 2>/dev/null
    ubt-path -q --to '/app-ready$' boot.ubt | ubt-merge boot.ubt - >in.ubt
    ubt-timeline in.ubt >out.svg
    lanes | sed -n 1,2p | gives 'critical path' 'longest steps of the path'
    contains "$(line highlights)" ', with migrate.service: sleep 801.4 ms · migrate.service: sha256sum 791.6 ms · '
    contains "$(tooltips out.svg)" 'keyd.service: sleep (501.4 ms, mostly sleeping, at '
    sed -n '/lane"[^>]*>units</,$p' out.svg | grep -F '#fcc04a' | tooltips |
        grep -oE '^(migrate|db|netwait|telemetry)\.service' | sort | gives db.service migrate.service
    ubt-timeline -f tasks in.ubt >out.svg
    grep -A1 '^<rect class="path"' out.svg | sed -n 's/.*beside task[^>]*>\([^ ]*\) .*/\1/p' |
        grep -xE 'migrate|sleep|sha256sum|netwait|telemetry' | xargs | gives 'migrate sleep sha256sum sleep sleep'
}

@test "a boot's failed steps have a lane, and its longest steps say what ran beside them" {
    stream 'thread - - boot 0 ++boot +kernel +a 300 -a +b failed -b +c 1000 -c -kernel -boot' \
        'thread 1 2 units 10 +long 900 -long +short 950 failed -short' | ubt-timeline >out.svg
    lanes | gives 'phases and steps' 'failed steps' \
        'longest steps of the main thread (other threads, below, have 1 that would rank here)' units
    contains "$(cat out.svg)" '>b failed, 0 ns<'
    line summary | gives 'Spans 1.000 ms · 7 steps, 2 failed, 1 of 0 ns'
}

@test "--stack draws the parts from a common start, with their main threads together" {
    for time in 500 300; do
        stream "thread - - boot 7 ++boot +kernel +a $time -a -kernel -boot" 'thread 1 2 units 17 +u 27 -u'
    done | ubt-timeline --stack >out.svg
    lanes | gives 'part 1: phases and steps' 'part 2: phases and steps' 'part 1: longest steps' \
        'part 1: units' 'part 2: longest steps' 'part 2: units'
    tooltips out.svg | grep -E '^(boot|u) ' | gives 'boot (493.0 us, at 0 ns)' 'boot (293.0 us, at 0 ns)' \
        'u (10.00 us, at 10.00 us)' 'u (10.00 us, at 10.00 us)'
    line highlights | gives 'Part 1: boot 493.0 us · part 2: boot 293.0 us'
}

@test "beside threads, a lane shows where events are missing" {
    stream '0 +a 10 event e - - loss 60 event e - - 100 -a' | ubt-timeline -q >out.svg
    lanes | gives 'events are missing' 'main (1)'
    hatched | gives 'unknown (50.00 us, at 10.00 us)'
}

@test "a boot has its phases, milestones and longest steps, and an unknown hand-off is said to be" {
    need_corpus
    ubt-read -q --mark 'init=Run /init' "$CORPUS/boot/arm64-whole/console.log" | ubt-timeline >out.svg
    line highlights |
        gives 'boot at least 6.376 s: u-boot 692.2 ms · handoff unknown · kernel 4.612 s · userspace at least 1.072 s'
    contains "$(line summary)" 'the hand-off took an unknown time'
    lanes | sed -n '1,3s/ of the main.*//; 1,3p' | gives log 'phases and steps' 'longest steps'
    grep -c '^<path class="milestone"' out.svg | gives 2
    contains "$(cat out.svg)" '>crypto_algapi_init 554.7 ms<'
}

@test "every unit of a boot is drawn once, and the long ones have their names in full" {
    need_corpus
    ubt-read "$CORPUS/boot/x86-systemd/journal-short-monotonic.txt" >boot.ubt
    ubt-timeline boot.ubt >out.svg
    ubt-dump boot.ubt | awk -F '\t' '$5 == "units" && $6 == "enter" { print $7 }' | sort >units
    [ "$(grep -c . units)" -gt 25 ]
    sed -n '/lane"[^>]*>units</,$p' out.svg | tooltips | sed 's/ (.*//' | sort | cmp - units
    contains "$(cat out.svg)" '>systemd-udev-trigger.service 1.732 s<'
}

@test "a long trace is merged, says so, and keeps its long calls and its count" {
    awk 'BEGIN { print "0 +main"; for (i = 0; i < 140000; i++) print i, "+f" i % 2, "+b -b", i + 1, "-f" i % 2
        print "+long 280000 -long -main" }' | mkstream | ubt-timeline >out.svg
    line summary |
        gives 'Spans 280.0 ms · 280,002 calls in 1 thread · merged: 280,000 that were shorter than 1.024 us'
    tooltips out.svg | gives 'main (280.0 ms, at 0 ns)' '140,000 calls (140.0 ms, at 0 ns)' \
        'long (140.0 ms, at 140.0 ms)'
    [ "$(wc -c <out.svg)" -lt 100000 ]
}

@test "property: every call of a random trace is drawn, with its duration" {
    for seed in 1 2 3; do
        random_calls "$seed" 300 damaged | mkstream -q >in.ubt
        # To four digits, as the page has them.
        ubt-dump in.ubt | awk -F '[\t=]' '$6 == "exit" { printf "%s %.4g\n", $7, $11 * 1.000000001 }' |
            sort >expected
        ubt-timeline in.ubt | tooltips | sed 's/at least //' |
            awk 'BEGIN { unit["ns,"] = 1; unit["us,"] = 1e3; unit["ms,"] = 1e6 }
            { printf "%s %.4g\n", $1, substr($2, 2) * unit[$3] }' | sort | diff expected -
    done
}

@test "past 2,000 lanes the least busy are left out, and the page says so" {
    awk 'BEGIN { for (i = 1; i <= 2002; i++) print "thread 1", i, "t 0 +f", i, "-f" }' | mkstream |
        ubt-timeline >out.svg 2>err
    contains "$(cat err)" 'only the busiest 2000 lanes'
    contains "$(line summary)" 'left out: the least busy 2 lanes'
    lanes | sed -n 1p | gives 't (3)'
}

@test "any name or title is valid XML, and so is a page with nothing to draw" {
    need xmllint
    stream 'thread 1 1 <t>& 0 +%3c/script>]]>%01%ff 5 -%3c/script>]]>%01%ff' |
        ubt-timeline --title '<&' --subtitle ']]>' |
        xmllint --xpath 'string(//@data-name)' - | gives '</script>]]>\x01\xff'
    stream '1 sample cycles 3 a' | ubt-timeline 2>err | xmllint --xpath 'string(//*[@id="empty"])' - |
        gives 'The trace has no calls, and no runs on CPUs.'
    contains "$(cat err)" 'ubt-flame draws samples'
    echo 'main;work 3' | ubt-read >untimed.ubt
    refuses 'the trace has no times' ubt-timeline untimed.ubt
}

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
    lanes | sed -n 1,3p | gives log 'phases and steps' 'longest steps'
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

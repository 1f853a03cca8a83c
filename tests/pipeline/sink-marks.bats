#!/usr/bin/env bats
# Lower bounds, failed calls, arguments and what ran beside a boot, in every sink but the gates.
load ../lib/common
load ../lib/viewers

# A boot of at least 50 us. Its probe also runs beside it, and so does a unit that fails.
boot() {
    stream '0 ++boot +probe 20 arg code=-19 failed -probe +init 50 bound log_cut -init' \
        'bound log_cut -boot' 'thread 1 2 async 0 +probe 40 -probe' \
        'thread 1 3 units 0 +net 75 failed -net'
}

# A filter has dropped the call that makes the total a lower bound.
omitted() {
    stream '0 +a 5000 -a +b 5001 bound lost -b' | ubt-filter -t 1ms
}

# columns KEY...: those columns of TSV, without its header.
columns() {
    awk -F '\t' -v keys="$*" 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; n = split(keys, key, " "); next }
        { for (i = 1; i <= n; i++) printf "%s%s", $at[key[i]], i < n ? " " : "\n" }'
}

heading() {
    sed -En 's/^<text id="(summary|reason|remedy)"[^>]*>(.*)<.text>$/\2/p'
}

titles() {
    sed -n 's/^<g data-name.*<title>\(.*\)<.title>.*/\1/p'
}

@test "ubt-report: the heading is the boot's, with the cause, and rows are marked" {
    boot | ubt-report -f tree | gives \
        'at least 50.00 us in 3 calls; beside that, 115.0 us in 2 calls' \
        'lower bound (>=): the log ends first; capture it again, to its end' '' \
        '     total   share        self  calls  function' \
        '>=50.00 us  100.0%      >=0 ns      1  boot' \
        '>=30.00 us   60.0%  >=30.00 us      1    init' \
        '  20.00 us   40.0%    20.00 us      1    probe  (failed)' \
        '  75.00 us  150.0%    75.00 us      1  net  (beside)  (failed)' \
        '  40.00 us   80.0%    40.00 us      1  probe  (beside)'
    stream '0 ++boot 5 failed -boot' | ubt-report | sed -n 1p | gives '5.000 us in 1 call, failed'
}

@test "ubt-report: every view ends with the marks, and no share within the boot passes 100%" {
    boot >in.ubt
    for view in '-f flat' '-f lines'; do
        # shellcheck disable=SC2086
        ubt-report -q $view --tsv in.ubt | columns function total_ns total_ppm beside failed lower_bound |
            gives 'net 75000 1500000 1 1 0' 'probe 60000 400000 0 1 0' 'init 30000 600000 0 0 1' \
                'boot 50000 1000000 0 0 1'
    done
    ubt-report in.ubt | has_line -F 'probe  (40.00 us of it beside)  (failed)'
    ubt-report -f callers 'probe|init' --tsv in.ubt | columns function total_ppm beside failed lower_bound |
        gives 'init 600000 0 0 1' 'boot 600000 0 0 1' 'probe 400000 0 1 0' 'boot 400000 0 0 0' \
            'probe 800000 1 0 0'
    stream '0 +a 1 -a +a 4 failed -a +a 10 bound lost -a' | ubt-report --histogram a --tsv |
        columns from_ns failed lower_bound | gives '1000 0 0' '2000 1 0' '5000 0 1'
    for view in '-f flat' '-f lines' '-f tree' '-f callers boot' '--histogram boot'; do
        # shellcheck disable=SC2086
        ubt-report -q $view --json in.ubt | has_line '"function":"boot".*"failed":0,"lower_bound":1}'
    done
}

@test "ubt-report: a tree does not fold away a call that failed, or whose length is unknown" {
    stream '0 +a +b bound lost -b +c failed -c +d -d 1000 -a' | ubt-report -f tree --tsv --min-share 1 |
        columns function | gives a b c
}

@test "ubt-flame: the heading, the frames and the shares are the boot's" {
    boot | ubt-flame >out.svg
    heading <out.svg | gives 'Total at least 50.00 us in 3 calls · beside that, 115.0 us · 2 frames failed' \
        'A lower bound: the log ends first; capture it again, to its end'
    titles <out.svg | gives 'all (at least 50.00 us, 100.0%, 3 calls)' \
        'boot (at least 50.00 us, 100.0%, self at least 0 ns, 1 call)' \
        'init (at least 30.00 us, 60.0%, self at least 30.00 us, 1 call)' \
        'probe (20.00 us, 40.0%, self 20.00 us, 1 call, failed)' \
        'beside (115.0 us, 230.0%, 2 calls, beside the main call)' \
        'net (75.00 us, 150.0%, self 75.00 us, 1 call, beside the main call, failed)' \
        'probe (40.00 us, 80.0%, self 40.00 us, 1 call, beside the main call)'
    boot | ubt-flame --width 400 | heading | sed 1d |
        gives 'A lower bound: the log ends first;' 'capture it again, to its end'
    boot | ubt-flame -f calls | heading | gives 'Total 5 calls · 2 frames failed'
}

@test "ubt-timeline: any call may be a lower bound, or have failed" {
    stream '0 +a +b 2 failed -b +c 5 +d -d' | ubt-timeline -q >out.svg
    heading <out.svg | gives 'Spans at least 5.000 us · 4 calls in 1 thread, 1 failed, 1 of 0 ns'
    titles <out.svg | gives 'a (at least 5.000 us, at 0 ns)' 'b (failed, 2.000 us, at 0 ns)' \
        'c (at least 3.000 us, at 2.000 us)' 'd (0 ns, at 5.000 us)'
}

@test "ubt-timeline: both orders of a merge give the same picture of a boot" {
    stream 'thread - - boot 0 ++boot +u-boot 20 -u-boot +kernel +a 40 -a 50 -kernel -boot' >boot.ubt
    stream 'fact format uboot' 'thread 1 1 loader 2 +f +g 4 -g 9 -f' >other.ubt
    ubt-merge boot.ubt other.ubt | ubt-timeline >first.svg
    ubt-merge other.ubt boot.ubt | ubt-timeline | cmp - first.svg
    has_line 'phases and steps' first.svg
}

@test "ubt-replay: a call has its arguments and its failure, which end a series of repeats" {
    stream '0 +a 1 arg n=1 -a +a 2 arg n=1 -a +a 3 arg n=2 -a +a 4 arg n=2 arg who=%1b failed -a' |
        ubt-replay | sed 1d | cut -c 25- | gives 'a n=1  x2' 'a n=2' 'a n=2 who=\x1b  (failed)'
}

@test "ubt-chrome: a slice has its call's outcome" {
    need jq
    stream '0 +a +b 2 arg code=-19 arg failed=%22 failed -b arg n=1 bound lost -a +c 3 -c' | ubt-chrome |
        jq -c '.traceEvents[] | select(.ph == "X") | .args' |
        gives '{"lower_bound":"lost","n":1}' '{"failed":1,"code":-19,"arg_failed":"\""}' null
}

@test "ubt-perfetto: a slice has its call's outcome, and an instant stands for omitted calls" {
    need protoc
    cat <(stream '0 +a +b 2 arg code=-19 failed -b bound lost -a') <(omitted) | ubt-perfetto |
        protoc -I "$ROOT/tests/generators" --decode=Trace perfetto-tracks.proto |
        awk -f "$ROOT/tests/lib/perfetto-tracks.awk" | grep -F '=' | sed 's/.*: //' |
        gives 'END failed=1 code=-19' 'END lower_bound=lost' 'INSTANT omitted lower_bound=lost'
}

@test "ubt-pprof: stacks have labels, and comments give the boot's length and the cause" {
    need_pprof
    boot | ubt-pprof -o boot.pb
    pprof -comments boot.pb | gives \
        'The total is a lower bound: the log ends first; capture it again, to its end' \
        'Elapsed: at least 50.00 us; -tagignore=beside=yes leaves out what ran beside that'
    for choice in tagignore=beside=yes:50 tagfocus=failed=yes:95 tagfocus=lower_bound=log_cut:30; do
        pprof -top -unit=us "-${choice%:*}" boot.pb | has_line "accounting for ${choice#*:}us"
    done
}

@test "ubt-fold and ubt-ftrace warn once of a total that is a lower bound, and of no other" {
    for sink in ubt-fold ubt-ftrace; do
        boot | $sink 2>&1 >/dev/null | grep -c 'the total is a lower bound' | gives 1
        stream '0 +a +b 1 bound lost -b 2 -a' | $sink 2>&1 >/dev/null | gives ''
        stream '0 ++boot 2 -boot' 'thread 1 2 units 0 +a 1 bound log_cut -a' | $sink 2>&1 >/dev/null |
            gives ''
    done
    boot | ubt-fold -f calls 2>&1 >/dev/null | gives ''
}

@test "a total stays a lower bound when a filter has dropped the call" {
    omitted >in.ubt
    ubt-report in.ubt | sed -n 1p | gives 'at least 5.000 ms in 1 call'
    ubt-flame in.ubt | has_line 'Total at least 5.000 ms'
    ubt-timeline in.ubt | has_line 'Spans at least'
    ubt-replay in.ubt | has_line 'the total is at least what is shown: the record'
    ubt-chrome in.ubt | has_line '"name":"omitted".*"lower_bound":"lost"'
    ubt-pprof in.ubt | has_line -a 'The total is a lower bound'
    for sink in 'ubt-report --tsv' ubt-fold ubt-ftrace; do
        $sink in.ubt 2>&1 >/dev/null | has_line 'the total is a lower bound'
    done
}

@test "no sink makes up a number of samples for folded stacks" {
    echo 'a;b 6' | ubt-read >in.ubt
    ubt-report in.ubt | sed -n 1p | gives '6 counts'
    ubt-report --tsv in.ubt | columns function samples | gives 'b -' 'a -'
    ubt-flame in.ubt | heading | gives 'Total 6 counts'
    for sink in 'ubt-report --sort calls' 'ubt-fold -f samples' 'ubt-flame -f samples'; do
        # shellcheck disable=SC2086
        refuses samples $sink in.ubt
    done
    ubt-pprof in.ubt >out.pb
    run ! grep -a samples out.pb
}

@test "corpus: a real boot is its elapsed time, and at least that if the hand-off is unknown" {
    need_corpus
    ubt-read -q "$CORPUS/boot/x86-systemd/journal-short-monotonic.txt" | ubt-report | has_line '^19.91 s in'
    cd "$CORPUS/boot/arm64-whole"
    local boot=$BATS_TEST_TMPDIR/boot.ubt trace=$BATS_TEST_TMPDIR/trace.ubt
    ubt-read -q console.log >"$boot"
    ubt-report "$boot" | has_line '^at least 6.376 s in'
    ubt-flame "$boot" | has_line 'Total at least 6.376 s'
    ubt-chrome "$boot" | has_line '"name":"boot".*"lower_bound":"handoff"'
    ubt-read -q trace.bin.xz | ubt-symbolize -q -m System.map | ubt-filter -t 1ms >"$trace"
    cmp <(ubt-merge "$boot" "$trace" | ubt-timeline) <(ubt-merge "$trace" "$boot" | ubt-timeline)
    ubt-merge "$trace" "$boot" | ubt-timeline | has_line 'the hand-off took an unknown time'
}

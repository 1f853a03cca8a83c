#!/usr/bin/env bats
# ubt: the pipelines that it makes, and that running them is as running them in a shell.
load ../lib/common
load ../lib/manual

LOG=$ROOT/tests/demo/console.log
NAMED='ubt-unwind | ubt-symbolize --inline'

@test "every tool is a command, and the list fits a screen" {
    ubt >list
    for tool in $(tools); do
        [ "$tool" = ubt ] && continue
        grep -qw "${tool#ubt-}" list
        ubt "${tool#ubt-}" --help | cmp - <("$tool" --help)
    done
    awk 'length > 80 || NR > 24' list | gives
}

@test "each option goes to its stage, and a value is never taken for an option or a file" {
    ubt -n report -n 5 a.log | gives "ubt-read a.log | $NAMED | ubt-report -n 5"
    ubt -n flame a.bin -mx.map --title -m --depth-limit=3 -o a.svg |
        gives 'ubt-read --depth-limit 3 a.bin | ubt-unwind | ubt-symbolize -m x.map | ubt-flame --title -m -o a.svg'
    ubt -n fold -qe app --symfs root -k syms a |
        gives 'ubt-read -q a | ubt-unwind -q -e app --symfs root | ubt-symbolize -q -e app --symfs root -k syms --inline | ubt-fold -q'
    ubt -n replay -t 1ms a | gives "ubt-read a | $NAMED | ubt-filter -t 1ms | ubt-replay"
    ubt -n report -f source main a | gives "ubt-read a | $NAMED --lines | ubt-report -f source main"
    ubt -n read a -o b | gives 'ubt-read -o b a'
    ubt -n symbolize a -o b | gives "ubt-read a | $NAMED -o b"
    ubt -n bpf -n x.o | gives 'ubt-bpf -n x.o'
}

@test "a path's two files are merged, and a diff's symbols go to their side" {
    ubt -n path a b --to x |
        gives "ubt-merge --auto <(ubt-read a | $NAMED) <(ubt-read b | $NAMED) | ubt-path --to x"
    ubt -n diff -e old/app -e libx.so -e new/app a b | sed 's/ubt-unwind[^|]*| //g' |
        gives 'ubt-diff <(ubt-read a | ubt-symbolize -e old/app -e libx.so --inline) <(ubt-read b | ubt-symbolize -e libx.so -e new/app --inline)'
    capture '0 +first 10 -first +do_trace'
    mv trace.bin old.bin && mv System.map old.map
    capture '0 +second 30 -second +do_trace'
    ubt diff --folded -m old.map -m System.map old.bin trace.bin | grep -v do_trace |
        gives 'first 10 0' 'second 0 30'
}

@test "what is recorded follows from the command, unless an option says" {
    while IFS=: read -r words recorder rest; do
        # shellcheck disable=SC2086 # a list
        ubt -n $words --run make -j4 | gives "ubt-record $recorder -- make -j4 | $NAMED | $rest"
    done <<'END'
flame:--call-graph dwarf:ubt-flame
flame -g -e cpu-clock:-g -e cpu-clock:ubt-flame
report -p kprobe/f:-p kprobe/f:ubt-report
flame --wall:--wall:ubt-wall | ubt-flame
summary:--wall:ubt-path | ubt-summary
summary -F 99:-F 99 --call-graph dwarf:ubt-summary
sched:--sched:ubt-sched
END
    ubt -n record -o a ls -o b | gives "ubt-record --call-graph dwarf -- ls -o b | $NAMED --lines -o a"
}

@test "odd file names reach the stages as they are, run or printed" {
    ubt-read "$LOG" | ubt-fold >expected
    for name in 'a b' "it's" '"q"' -x --run "\$(touch ran)" '*' $'two\nlines' 'é'; do
        cp "$LOG" "./$name"
        ubt fold -- "$name" | cmp - expected
        bash -c "$(ubt -n fold -- "$name")" | cmp - expected
        mkdir "./$name.d"
        cp "$LOG" "./$name.d/1"
        ubt diff -- "$name.d" "$name" | has_line 'nothing changed'
        rm -r "./$name" "./$name.d"
    done
    echo * | gives expected
    ubt fold <"$LOG" | cmp - expected
}

@test "a directory is a side of many runs" {
    mkdir old new empty
    for run in 1 2 3; do
        cp "$LOG" old/$run && cp "$LOG" new/$run
    done
    ubt diff --runs old new/ | cmp - <(ubt-diff --runs <(ubt-read old/*) <(ubt-read new/*))
    refuses 'empty: found no file' ubt diff old empty
    refuses 'takes two files' ubt diff old/*
}

@test "the status is the pipeline's, and a failure leaves no file" {
    run -0 ubt check --max 3s "$LOG"
    run -1 ubt check --max 2s "$LOG"
    echo 'not a trace' >bad
    refuses 'ubt-read: bad' ubt flame bad -o out.svg
    refuses 'ubt-read: missing' ubt diff "$LOG" missing -o out.svg
    refuses 'ubt-report: --rows' ubt report -n x "$LOG" -o out.svg
    [ ! -e out.svg ]
    : >empty
    run -2 ubt report --strict empty
}

@test "a mistake is named, and fails the stage after" {
    refuses 'nope is not a command' ubt nope
    refuses 'as in: ubt summary' ubt "$LOG"
    refuses '--nope is not an option; see ubt report --help' ubt report --nope "$LOG"
    refuses 'use: ubt report --run sh' ubt report -- sh -c true
    refuses '--run needs a program' ubt report --run
    refuses 'takes no file' ubt report "$LOG" --run true
    for command in read fold; do
        run -2 bash -c "ubt $command --nope | ubt-flame -o out.svg"
    done
    [ ! -e out.svg ]
}

@test "no input is written over" {
    capture '0 +a 5 -a'
    cp "$LOG" log
    cksum ./* >../before
    refuses 'log: is an input' ubt report log -o ./log
    refuses 'System.map: is an input' ubt flame -m System.map trace.bin -o System.map
    refuses 'standard input: is an input' ubt report -o ./log <log
    run -2 bash -c 'ubt report log >>log'
    rm refused.*
    cksum ./* | cmp - ../before
}

@test "it finds the tools beside itself, through a link, and says which is missing" {
    ln -s "$UBT_BUILD/bin/ubt" link
    PATH=$PWD link fold "$LOG" | has_line '^boot;kernel'
    cp "$UBT_BUILD/bin/ubt" alone
    refuses 'ubt-read: cannot run' ./alone fold "$LOG"
    cp "$UBT_BUILD/bin/ubt-fold" .
    ./alone fold --help | has_line '^usage: '
}

# Runs ubt as a job of its own on a pipe that stays open, and waits until it has opened its output.
start_job() {
    mkfifo pipe
    exec 7<>pipe
    set -m
    ubt fold -o out pipe 7>&- &
    set +m
    cat "$LOG" >&7
    until compgen -G '.ubt.*' >/dev/null; do sleep 0.02; done
}

@test "SIGTERM ends every stage, and leaves no file" {
    start_job
    kill -TERM $!
    wait $! || code=$?
    same "$code" 143
    run -1 kill -0 -- "-$!"
    find . ! -name . | gives ./pipe
}

need_recording() {
    ubt-record -q -o /dev/null true || skip 'this user may not record'
}

@test "a recorded program's failure is the status, and the result is kept" {
    need_recording
    run -1 ubt record -q -o out.ubt -- false
    ubt-dump -q out.ubt >/dev/null
    run -2 ubt report -q --run ./missing
}

@test "Ctrl-C ends a recording with its result" {
    need_recording
    set -m
    # shellcheck disable=SC2016 # for that shell
    ubt fold -q -o out --run sh -c 'i=0; while [ $i -lt 50000 ]; do i=$((i + 1)); done; : >ready; sleep 60' &
    set +m
    until [ -e ready ]; do sleep 0.02; done
    kill -INT -- "-$!"
    wait $!
    grep -q '^sh' out
}

@test "on a terminal, a recording goes to a new file, and a stream to its summary" {
    need_recording
    for _ in 1 2; do
        on-terminal output ubt record -q -- true
    done 2>said
    gives 'ubt: wrote trace.ubt; next, try: ubt summary trace.ubt' \
        'ubt: wrote trace-2.ubt; next, try: ubt summary trace-2.ubt' <said
    need script
    NO_COLOR=1 script -qec "ubt path --process make '$ROOT/tests/demo/make.txt'" /dev/null </dev/null | tr -d '\r' |
        cmp - <(ubt summary --process make "$ROOT/tests/demo/make.txt")
}

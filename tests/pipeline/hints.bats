#!/usr/bin/env bats
# Each hint that one tool gives about another is provoked, and then followed.
load ../lib/common
load ../lib/specimens
load ../lib/text

setup_file() {
    export PATH=$UBT_BUILD/bin:$UBT_BUILD/tests/generators:$PATH
    cd "$BATS_FILE_TMPDIR" || return
    make_specimens
    as_text kernel <sched.txt >ftrace.txt
    printf 'app 97 1.000000: 5 cycles: \n\t%16s main (/bin/app)\n\n' 1200 >script.txt
    printf '%s\n' '@[' '    vfs_read+4' '    ksys_read+95' ']: 3' >bpftrace.txt
}

# Makes the specimens' names good in the test's directory.
specimens() {
    ln -s "$BATS_FILE_TMPDIR"/* .
}

# hints HINT COMMAND...: the command says that, on either output, whether it fails or not.
hints() {
    contains "$("${@:2}" 2>&1 | tr -d '\000' | tr -s ' \n' ' ' || true)" "$1"
}

# quietly PIPELINE: it succeeds, with a result and no message.
quietly() {
    bash -o pipefail -c "$1" >result 2>messages
    gives <messages
    [ -s result ]
}

@test "put ubt-read in front: of every sink, for every kind of trace" {
    local file tool
    specimens
    for file in perf.data v6.dat trace.pftrace console.log ftrace.txt script.txt bpftrace.txt calls.folded; do
        for tool in ubt-dump ubt-report ubt-symbolize ubt-flame; do
            [ "$tool $file" != 'ubt-flame calls.folded' ] || continue
            echo "$tool $file"
            hints 'put ubt-read in front' $tool $file
        done
        ubt-read -q $file | ubt-symbolize -q -m System.map | ubt-dump -q >result
        [ -s result ]
    done
    for file in script.txt bpftrace.txt; do
        quietly "ubt-read $file | ubt-flame"
    done
}

@test "the hint for text names every kind that ubt-read takes" {
    specimens
    hints 'perf script or ftrace, folded stacks or a console log' ubt-report script.txt
}

@test "swapped arguments: the command that is shown works" {
    local file
    specimens
    hints 'Use: ubt-read TRACE | ubt-symbolize -m System.map' ubt-read System.map
    hints 'Use: ubt-read TRACE | ubt-symbolize -m System.map' ubt-symbolize System.map
    for file in trace.bin ftrace.txt script.txt; do
        hints "Use: ubt-read $file | ubt-symbolize -m System.map" ubt-symbolize -m $file raw.ubt
        ubt-read -q $file | ubt-symbolize -q -m System.map | ubt-dump -q >result
        grep -q 'f1\|task10\|stack=main' result
    done
}

@test "add ubt-symbolize: before a sink, and before ubt-check" {
    specimens
    hints 'add ubt-symbolize before ubt-fold (for U-Boot, with -m System.map)' ubt-fold raw.ubt
    hints 'add ubt-symbolize before ubt-check' ubt-check raw.ubt
    quietly 'ubt-symbolize -m System.map raw.ubt | ubt-fold -f calls'
    ubt-symbolize -m System.map raw.ubt | { ubt-check || true; } | awk '/add ubt-symbolize/' | gives
}

@test "kernel functions without names: ubt-symbolize -k, for a trace.dat and for text" {
    specimens
    printf '%s\n' 'enter 1000 0 7 0xffffffff81000100 0' 'exit 2000 0 7 0xffffffff81000100 0' | mkdat 6 >bare.dat
    hints 'name them with ubt-symbolize -k KALLSYMS' ubt-read bare.dat
    text ' a-7 [000] 0.000001: funcgraph_entry: func=0xffffffff81000100 depth=0' \
        ' a-7 [000] 0.000002: funcgraph_exit: func=0xffffffff81000100 depth=0'
    hints 'name them with ubt-symbolize -k KALLSYMS' ubt-read trace.txt
    for file in bare.dat trace.txt; do
        ubt-read -q $file | ubt-symbolize -k kallsyms.txt | ubt-fold | cut -d ' ' -f 1 | gives vfs_read
    done
}

@test "ubt-symbolize does not ask for files that cannot name the frames of perf's text" {
    printf 'app 97 1.000000: 5 cycles: \n\t%16s [unknown] (/nowhere/app)\n\n' 1200 >trace.txt
    quietly 'ubt-read trace.txt | ubt-symbolize --inline | ubt-fold'
    gives 'app;[app] 5' <result
}

@test "a function list: ubt-fold -f calls and ubt-report show it" {
    capture 'list f1*90 f2*5'
    named >list.ubt
    hints 'use ubt-fold -f calls' ubt-chrome list.ubt
    hints 'ubt-fold -f calls shows them' ubt-ftrace list.ubt
    hints 'use ubt-report' ubt-replay list.ubt
    ubt-fold -f calls list.ubt | sort | gives 'f1 90' 'f2 5'
    quietly 'ubt-report list.ubt'
    grep -q '90 .*f1' result
}

@test "no times: ubt-report and ubt-flame show the stacks" {
    specimens
    ubt-read calls.folded -o folded.ubt
    hints 'ubt-report and ubt-flame show its stacks' ubt-chrome folded.ubt
    quietly 'ubt-report folded.ubt'
    quietly 'ubt-flame folded.ubt'
}

@test "events that ubt-ftrace leaves out: ubt-dump shows them" {
    specimens
    hints 'ubt-dump shows events' ubt-ftrace sched.ubt
    ubt-dump sched.ubt | grep -c sched: | gives 30
}

@test "a lower bound: ubt-report and ubt-flame say why" {
    specimens
    hints 'ubt-report and ubt-flame show why' ubt-fold calls.ubt
    hints 'ubt-report says why' ubt-ftrace calls.ubt
    ubt-report calls.ubt | has_line '^lower bound'
    ubt-flame calls.ubt | has_line 'A lower bound: '
}

@test "a stream among folded stacks: ubt-fold first" {
    specimens
    hints 'put the stream through ubt-fold first' ubt-flame calls.ubt calls.folded
    quietly 'ubt-fold -q calls.ubt | ubt-flame - calls.folded'
}

@test "two counts on a line: ubt-flame draws them, and -f folded reads them" {
    text 'main;a 1 2' 'main;b 3 4'
    hints 'ubt-flame draws as it is; if the first number is part of a name, use -f folded' ubt-read trace.txt
    quietly 'ubt-flame trace.txt'
    ubt-read -f folded trace.txt | ubt-fold | gives 'main;a 1 2' 'main;b 3 4'
}

@test "scxtop's raw records: -f scxtop or -f scxtop-sized" {
    specimens
    hints 'need -f scxtop or -f scxtop-sized' ubt-read sized.raw
    quietly 'ubt-read -f scxtop fixed.raw | ubt-sched'
    quietly 'ubt-read -f scxtop-sized sized.raw | ubt-sched'
}

@test "CPUs dropped by ubt-filter: ubt-sched --cpu" {
    specimens
    ubt-filter --cpu 0 sched.ubt -o part.ubt
    hints 'pick CPUs with ubt-sched --cpu' ubt-sched part.ubt
    quietly 'ubt-sched --cpu 0 sched.ubt'
}

@test "ubt-report's -D and -f callers" {
    stream '0 +main 1 +udelay 2 +deep 3 -deep 5 -udelay 9 -main' >boot.ubt
    hints 'to cut the calls, use ubt-filter -D' ubt-report -D 2 boot.ubt
    ubt-filter -D 2 boot.ubt | ubt-report --tsv | awk '/deep|udelay/' | wc -l | gives 1
    hints 'ubt-report -f callers udelay boot.ubt' ubt-report -f callers boot.ubt
    quietly 'ubt-report -f callers udelay boot.ubt'
}

@test "a damaged trace: ubt-check says how" {
    specimens
    head -c 200 trace.bin >cut.bin
    named -q cut.bin >cut.ubt
    hints 'ubt-check says how' ubt-report cut.ubt
    hints 'cut short' ubt-check cut.ubt
}

@test "a budget that matches nothing: ubt-diff and ubt-report list the functions" {
    seq 60 | awk '{ print 10 * $1, "+f" $1, 10 * $1 + 1, "-f" $1 }' | mkstream >old.ubt
    seq 60 | awk '{ print 10 * $1, "+f" $1, 10 * $1 + 5, "-f" $1 }' | mkstream >new.ubt
    hints 'ubt-diff -n 0 without it lists those that changed, and ubt-report -n 0 all' \
        ubt-diff --budget none=1ms old.ubt new.ubt
    ubt-diff -n 0 old.ubt new.ubt | grep -c ' f[0-9]*$' | gives 60
    ubt-report -n 0 new.ubt | grep -c ' f[0-9]*$' | gives 60
}

@test "stacks that start further out: ubt-filter -H lines them up" {
    stream '0 +outer 1 +main 2 +a 5 -a 8 -main 9 -outer' >old.ubt
    stream '1 +main 2 +a 5 -a 8 -main' >new.ubt
    hints "line them up with ubt-filter -H '^(outer)\$'" ubt-diff old.ubt new.ubt
    quietly "ubt-filter -H '^(outer)\$' old.ubt | ubt-diff - new.ubt"
}

@test "a name that ubt-pair or ubt-merge does not find: ubt-dump shows what there is" {
    text ' sh-97 [000] 1.000000: job_start: id=1' ' sh-97 [000] 1.000005: job_end: id=1'
    ubt-read trace.txt -o jobs.ubt
    hints 'ubt-dump shows the names' ubt-pair --pair begin,job_end jobs.ubt
    hints 'ubt-dump shows its fields' ubt-pair --pair job_start,job_end,name jobs.ubt
    hints 'ubt-dump shows what there is' ubt-merge --align begin=begin jobs.ubt jobs.ubt

    local names field
    names=$(ubt-dump jobs.ubt | cut -f 7 | paste -s -d ,)
    field=$(ubt-dump jobs.ubt | sed -n '1s/.*\t\(.*\)=.*/\1/p')
    ubt-pair --pair "$names,$field" jobs.ubt | ubt-fold | cut -d ' ' -f 2- | wc -l | gives 1
    quietly "ubt-merge --align ${names/,/=} jobs.ubt jobs.ubt"
}

@test "two schedules in a merge: ubt-sched takes them unmerged" {
    specimens
    hints 'give it the streams unmerged' ubt-merge sched.ubt sched.ubt
    quietly 'ubt-sched sched.ubt sched.ubt'
}

# bats test_tags=kernel
@test "no source lines, or none after --inline: --lines in the same ubt-symbolize" {
    need cc nm
    printf '%s\n' 'static inline __attribute__((always_inline)) int in(int n) { return n * n; }' \
        'int out(int n) { return in(n); }' >lib.c
    cc -g -O1 -shared -nostdlib -o lib.so lib.c
    printf '%s\n' "mmap start=0 length=0x10000 path=$PWD/lib.so" \
        "sample chain=user,0x$(nm lib.so | sed -n 's/ T out//p')" | mkperf | ubt-read >lib.ubt
    ubt-symbolize --inline lib.ubt -o inlined.ubt
    hints 'add --lines to ubt-symbolize' ubt-report -f lines inlined.ubt
    hints 'give --inline and --lines to one ubt-symbolize' ubt-symbolize --lines inlined.ubt
    quietly 'ubt-symbolize --inline --lines lib.ubt | ubt-report -f lines'
    grep -q lib.c:1 result
}

@test "every option that a message gives another tool is one that it has" {
    local tool option
    # This reaches the hints at limits that take too long to provoke.
    grep -rhoE --include='*.c' 'ubt-[a-z]+ --?[a-zA-Z][-a-z]*' "$ROOT"/{tools,common,formats} | sort -u >uses
    grep -q 'ubt-filter --until' uses
    while read -r tool option; do
        "$tool" --help | has_line -E -e "(^| )${option}[ ,=]" || echo "$tool lacks $option"
    done <uses | gives
}

#!/usr/bin/env bats
# Bash completion, in an interactive bash, against the manual.
load ../lib/common
load ../lib/manual

# typed LINE...: types each line, which has its own keys, and prints the words that result.
typed() {
    local line
    {
        echo "PS1='' HISTFILE=''; . '$ROOT/common/tool/completion.bash'"
        for line; do
            printf '%b\001echo \n' "$line"
        done
    } | INPUTRC=/dev/null TERM=dumb bash --norc -i 2>/dev/null
}

# offered WORD...: all that is offered for the last word, sorted.
offered() {
    typed "$*\\e*" | cut -d ' ' -f "$#"- | tr ' ' '\n' | sort
}

@test "a tool's options are offered: those of its page, and the shared ones" {
    for tool in $(tools | grep -vx ubt); do
        echo "checking $tool"
        offered "$tool" - | gives "$({ options_in_page "$tool.1" && shared_options; } | sort -u)"
    done
}

@test "ubt is offered its options, its commands, and then what the command's tool takes" {
    offered ubt - | gives "$(options_in_page ubt.1)"
    offered ubt '' | gives "$(tools | sed -n 's/^ubt-//p')"
    typed 'ubt sched -f wo\t' 'ubt -n sch\t--ts\t' | gives 'ubt sched -f worst' 'ubt -n sched --tsv'
}

@test "each choice that is offered is in the tool's page, and is taken" {
    while read -r tool option one; do
        choices=$(offered "$tool" "$option" '')
        contains " ${choices//$'\n'/ } " " $one "
        for choice in $choices; do
            grep -qw -e "$choice" "$ROOT/man/$tool.1"
            run "$tool" "$option" "$choice" -o /dev/null </dev/null
            [[ $output != *"not '$choice'"* ]]
        done
    done <<'END'
ubt-read -f scxtop-sized
ubt-fold --format calls
ubt-fold --unit ns
ubt-ftrace -f function
ubt-report --sort p99
ubt-diff -f paths
ubt-sched -f worst
ubt-flame --colors java
ubt-flame --bgcolors grey
ubt-record -e cpu-clock
ubt-proftool -f funcgraph
END
}

@test "a value is completed after a blank or an equals sign, and free text is left alone" {
    touch boot.ubt
    typed 'ubt-sched -f wo\t' 'ubt-sched --format=wo\t' 'ubt-sched --format=wo\t--ts\t' \
        'ubt-filter -F bo\t' 'ubt-record -p ure\tapp:main' |
        gives 'ubt-sched -f worst' 'ubt-sched --format=worst' 'ubt-sched --format=worst --tsv' \
            'ubt-filter -F bo' 'ubt-record -p uretprobe/app:main'
}

@test "files, directories and commands are offered where they belong" {
    mkdir sysroot
    touch 'my boot.ubt' sys.map ./-odd
    typed 'ubt-fold my\t' 'ubt-symbolize -m sys.\t' 'ubt-symbolize --symfs sy\t' 'ubt-fold -- -o\t' \
        'ubt-record -g -F 99 mkperfe\t' 'ubt-record -p uprobe/a:b mkperfe\tmy\t' 'ubt-bpf x.o -- mkscx\t' \
        'ubt-proftool -t sys.\tdump-fl\t' |
        gives 'ubt-fold my boot.ubt' 'ubt-symbolize -m sys.map' 'ubt-symbolize --symfs sysroot/' \
            'ubt-fold -- -odd' 'ubt-record -g -F 99 mkperfetto' \
            'ubt-record -p uprobe/a:b mkperfetto my boot.ubt' 'ubt-bpf x.o -- mkscxtop' \
            'ubt-proftool -t sys.map dump-flamegraph'
}

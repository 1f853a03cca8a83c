#!/usr/bin/env bats
# Source lines in the sinks that show them and in those that do not; long names on a terminal.
# shellcheck disable=SC2016 # awk has its own $
load ../lib/common
load ../lib/viewers

SAMPLES=('1 sample cycles 5 main@/src/m.c@3;work@/src/w.c@10' '2 sample cycles 7 main@/src/m.c@3;work@/src/w.c@9'
    '3 sample cycles 1 main@/src/m.c@4;work@/src/w.c@10;puts')
CALLS='0 +main 1 +udelay<main@m.c@3 3 -udelay +udelay<main@m.c@8 8 -udelay +udelay<main@m.c@3 12 -udelay
    +udelay<hidden@h.c@1 13 -udelay 20 -main'

@test "ubt-dump puts lines after a call's other columns, and before its outcome" {
    stream "${SAMPLES[2]}" 'event open a@x%3by%09.c@1 stack_lines=2' 'event open b stack_lines=2' \
        part '0 +f@f.c@2<g@g.c@7' | ubt-dump -q | cut -f 8- | gives \
        $'weight=1\tstack=main;work;puts\tstack_lines=/src/m.c:4;/src/w.c:10;-' \
        $'stack=a\tfield_stack_lines=2\tstack_lines=x\\x3by\\t.c:1' $'stack=b\tstack_lines=2' \
        $'depth=1\tcaller=g\tpart=2\tline=f.c:2\tcaller_line=g.c:7' \
        $'depth=1\tcaller=g\tduration_ns=0\trepaired=1\tpart=2\tline=f.c:2\tcaller_line=g.c:7\tlower_bound=open'
}

@test "ubt-report -f lines has a row for each function and line, across parts" {
    stream "${SAMPLES[@]}" part "${SAMPLES[0]}" >in.ubt
    ubt-report -f lines --tsv in.ubt | cut -f 1,2,4,6-8 | tr '\t' ' ' | gives \
        'function self_cycles total_cycles samples file line' 'work 10 11 2 /src/w.c 10' 'work 7 7 1 /src/w.c 9' \
        'puts 1 1 1 - -' 'main 0 17 0 /src/m.c 3' 'main 0 1 0 /src/m.c 4'
    ubt-report -f lines -n 1 in.ubt | tail -n 1 | has_line ' w.c:10  *work$'
    ubt-report -f lines --sort name --tsv in.ubt | cut -f 8 | gives line 3 4 - 9 10
    refuses '-D is for' ubt-report -f lines -D 1 in.ubt
}

@test "for calls, it has a row for each call site" {
    stream "$CALLS" | ubt-report -f lines --tsv | cut -f 1,2,6,12-14 | tr '\t' ' ' | gives \
        'function self_ns calls max_ns file line' 'main 8000 1 20000 - -' 'udelay 6000 2 4000 m.c 3' \
        'udelay 5000 1 5000 m.c 8' 'udelay 1000 1 1000 h.c 1'
}

@test "without lines, it says what to add" {
    stream '0 +a 1 -a' | ubt-report -f lines 2>err | has_line ' a$'
    contains "$(cat err)" 'add --lines to ubt-symbolize'
}

@test "lines pass a filter, and other sinks add up by name" {
    stream "${SAMPLES[@]}" >in.ubt
    ubt-filter -H main in.ubt | ubt-dump | sed 's/.*stack_lines=//' | gives /src/w.c:10 /src/w.c:9 '/src/w.c:10;-'
    ubt-fold --no-thread in.ubt | gives 'main;work 12' 'main;work;puts 1'
}

# by_line: for the profile on standard input, each line's self and total, as pprof has them.
by_line() {
    cat >lines.pb
    pprof -top -lines -nodefraction=0 "$@" lines.pb | awk '$2 ~ /%$/ && $1 ~ /^[0-9]/ { print $6, $7, $1 + 0, $4 + 0 }' | sort
}

# bats test_tags=kernel
@test "pprof shows the lines of samples and of call sites, and the same functions as before" {
    need_pprof
    stream "${SAMPLES[@]}" | ubt-pprof --no-thread | by_line | gives 'main /src/m.c:3 0 12' 'main /src/m.c:4 0 1' \
        'puts  1 1' 'work /src/w.c:10 5 6' 'work /src/w.c:9 7 7'
    stream "$CALLS" | ubt-pprof | by_line -unit=us | gives 'main  8 9' 'main m.c:3 0 6' 'main m.c:8 0 5' 'udelay  12 12'
    pprof -top -unit=us lines.pb | awk '$NF == "main" { print $1, $4 }' | gives '8us 20us'
}

# on_screen COLUMNS COMMAND: what it shows on a terminal of that width.
on_screen() {
    need script
    TERM=dumb script -qec "stty cols $1; $2" /dev/null </dev/null | tr -d '\r'
}

@test "on a terminal, a long name loses its template arguments, and then its middle" {
    long=$(printf 'std::pair<int,%.0s' {1..30})$(printf '>%.0s' {1..30})
    wide=$(printf '%%c3%%a9%.0s' {1..200})
    stream "sample cycles 3 std::vector<$long>::emplace<$long>" "sample cycles 2 start${wide}end" \
        "sample cycles 1 <a::$(printf 'b%.0s' {1..99})%20as%20Trait>::run" >in.ubt
    on_screen 80 'ubt-report in.ubt' | tail -n 3 | cut -c 37- | gives 'std::vector<...>::emplace<...>' \
        "start$(printf 'é%.0s' {1..17})...$(printf 'é%.0s' {1..20})end" \
        '<a::bbbbbbbbbbbbbbbbbb...bbbbbbbb as Trait>::run'
    on_screen 100 'ubt-report in.ubt' | has_line ' std::vector<std::pair<...>>::emplace<std::pair<...>>$'
    on_screen 100 'ubt-report -f tree in.ubt' | grep -v start | awk 'length > 100' | gives
    on_screen 80 'ubt-report --tsv in.ubt' | has_line -F "$long"
    ubt-report in.ubt | has_line -F "$long"
}

#!/usr/bin/env bats
# ubt-view, in tmux. Also what the tables of other tools do on a terminal.
# shellcheck disable=SC2016 # the shell in tmux expands them
load ../lib/common
load ../lib/tmux

BOOT='0 +main 10 +probe 12 +wait 42 -wait +probe 45 +wait 95 -wait -probe 100 -probe +wait 120 -wait 121 +tiny +leaf 122 -leaf -tiny 125 -main'

# view LINE...: opens it on that stream.
view() {
    stream "$@" >in.ubt
    start_shell
    enter 'ubt-view in.ubt; echo status $?'
    shows 'q quit'
}

many_functions() {
    seq 100 | sed 's/.*/sample cycles & f&/'
}

# The shell has its screen, its cursor and its settings back. They were saved in ./before.
is_restored() {
    enter 'stty -g | cmp - before && echo settings $((1 + 1))'
    shows '^settings 2'
    in_tmux display-message -p '#{alternate_on} #{cursor_flag} #{wrap_flag}' | gives '0 1 1'
    enter clear
    shows '!settings 2'
}

@test "without a terminal, it points to ubt-report" {
    stream "$BOOT" >in.ubt
    refuses 'needs a terminal; for a file or a pipe, use ubt-report' ubt-view in.ubt
}

@test "the table has ubt-report's heading and figures, and can be sorted and searched" {
    view "$BOOT"
    same "$(head -n 7 screen | tr -s ' >' ' ' | sed 's/^ //')" \
        "$(ubt-report in.ubt | awk 'NR == 1; NR == 3 { print $1, $2, $3, $4, $5, $NF }
            NR > 3 { print $1, $2, $3, $4, $5, $6, $7, $NF }')"
    press s
    shows '^>.* main$' 'functions by total, 1 of 5'
    press / r o x BSpace
    shows '^>.* probe$' '! main$' '^/ro_'
    press Enter Escape
    shows ' main$' '!search'
    press '?'
    shows 'choose a thread' 'the costliest callee'
    press q q
    shows '^status 0'
}

@test "on random calls of several threads and parts, its table is ubt-report's" {
    view "$(random_calls 3 300)" "thread 1 2 b $(random_calls 4 300)" part "$(random_calls 5 300 damaged)"
    sed -n '/ function$/,/q quit/p' screen | sed '1d; $d; /^$/d; s/^.//' | awk '{ $1 = $1; print }' |
        gives "$(ubt-report -n 20 in.ubt | awk 'seen { print $1, $2, $3, $4, $5, $6, $7, $NF } / function$/ { seen = 1 }')"
}

@test "a long table scrolls, and follows a resize" {
    view "$(many_functions)"
    press PageDown j Down k
    shows '^>.* f78$' '23 of 100' '! f100$'
    press End
    shows '^>.* f1$' ' f21$'
    in_tmux resize-window -x 60 -y 8
    shows '^>.* f1$' ' f5$' '! f6$' 'q quit'
    in_tmux resize-window -x 3 -y 2
    press G f '?' i R
    in_tmux resize-window -x 100 -y 40
    press Home
    shows '^>.* f100$' ' f64$'
}

@test "callers and callees count recursion once, and lead to one another" {
    view "$BOOT"
    press Enter
    shows '^>.* 100.0 us 80.0% 3 wait$' ' 80.00 us 64.0% 2 probe$' ' 20.00 us 16.0% 1 main$'
    press Down Enter
    shows '^>.* 90.00 us 72.0% 2 probe$' ' 53.00 us 42.4% 1 probe$' ' 80.00 us 64.0% 2 wait$'
    press Left
    shows '^>.* 80.00 us 64.0% 2 probe$'
    press r
    shows '^>.* probe$' 'functions by self, 3 of 5'
}

@test "the tree folds, and a search unfolds it" {
    view "$BOOT"
    press G
    shows '^>.* - main$' '\+ tiny$' '! leaf$'
    press l l l
    shows '^>50.00 us .* wait$'
    press u u n
    shows '^>20.00 us .* wait$'
    press Home C
    shows '^>.* \+ main$' '1 of 1'
    press / l e a Enter
    shows '^>.* leaf$' '\+ probe$'
    press E
    shows ' of 8'
}

@test "the flame graph has widths in proportion, and zooms" {
    view 'sample cycles 1 main;a;x' 'sample cycles 1 main;a' 'sample cycles 6 main;b'
    press f
    shows '^>all'
    sed -n 4,6p screen | gives '|main' '|a                  |b' '|x'
    press Down Down Left Enter
    shows '^2 cycles 25.0% a$' '!\|b'
    press Down Enter Escape
    shows '^1 cycles 12.5% x$' '\|b'
}

@test "a thread or an event can be chosen" {
    view 'sample cycles 3 f' 'sample faults 1 h' 'thread 1 2 worker sample cycles 1 g sample faults 5 k'
    press t
    shows '75.0% 1 main$' '25.0% 1 worker$'
    press End Enter
    shows '25.0% 1 g$' '! f$' 'thread worker'
    press Tab
    shows 'samples of faults' ' k$' '! h$'
    press Escape
    shows ' h$' '!thread worker'
}

@test "source opens at its costliest line" {
    seq -f 'line %g' 100 >a.c
    view 'sample cycles 1 f@a.c@10' 'sample cycles 3 f@a.c@80'
    shows '^> 4 100.0% .* f$'
    press a
    shows '^> 75.0% 3 75.0% 80 line 80$' '^ 81 line 81$'
    press Home
    shows 'f, in a.c' '25.0% 10 line 10$'
}

@test "lower bounds, failures and what ran beside a boot are marked on every page" {
    view '0 ++boot 1 +kernel' 'thread 1 2 async 2 +probe 6 failed -probe' \
        'thread 1 1 main 8 bound open -kernel bound open -boot'
    same "$(head -n 1 screen)" "$(ubt-report in.ubt | sed -n 1p)"
    for key in R G; do
        press "$key"
        shows '^lower bound \(>=\): ' '>=7.000 us 87.5% 1 kernel$' '50.0% 1 probe \(beside\) \(failed\)$'
    done
    press f
    shows '^at least 8.000 us 100.0% all' '^\|boot \|probe \(beside\) \(failed\)'
    press t End Enter
    shows 'thread async' '!\|boot'
}

# An emulated tool cannot load this machine's locales.
# bats test_tags=kernel
@test "names stay text and within their room, and NO_COLOR is heeded" {
    wide=$(printf '%%e6%%bc%%a2%.0s' {1..60})
    stream 'sample cycles 1 a%1b[2J%07%ff%c2%9b' "sample cycles 1 $wide" 'sample cycles 2 %f0%9f%98%80' >in.ubt
    start_shell
    enter 'NO_COLOR=1 ubt-view in.ubt; LC_ALL=C ubt-view in.ubt'
    shows ' a\\x1b\[2J\\x07\\xff\\xc2\\x9b$' ' 漢漢'
    press f
    shows '^\|a\\x1b\[2J\\x07\\xff\\xc\|(漢){9} \|' '^>all'
    same "$(in_tmux capture-pane -pe | grep -cE $'\033''\[([0-9]+;)*[34][0-8]')" 0
    press q q
    shows ' \\xf0\\x9f\\x98\\x80$'
    in_tmux capture-pane -pe | has_line $'\033''\[31m'
}

@test "the terminal is restored after a key, a signal, a stop and a failure" {
    stream "$BOOT" >in.ubt
    start_shell
    enter 'stty -g >before'
    for ending in q:0 C-c:130 TERM:143; do
        enter 'cat in.ubt | sh -c "echo \$\$ >pid; exec ubt-view"; echo status $?'
        shows 'q quit'
        if [ "$ending" = TERM:143 ]; then kill "$(cat pid)"; else press "${ending%:*}"; fi
        shows '!q quit'
        enter 'echo status $?'
        [ "$ending" = C-c:130 ] || shows "^status ${ending#*:}"
        is_restored
    done
    enter 'ubt-view in.ubt'
    shows 'q quit'
    press C-z
    shows Stopped
    is_restored
    enter fg
    shows 'q quit'
    press G
    shows 'tree by total'
}

@test "a live stream is shown as it grows, keys work while it stalls, and its failure is told" {
    stream '0 +main 1 +f 5 -f 6 +g' >first.ubt
    stream '0 +later 50 -later' >second.ubt
    mkfifo pipe
    start_shell
    enter 'stty -g >before; ubt-view <pipe; echo status $?'
    exec 7>pipe
    head -c -2 first.ubt >&7
    shows ', live' '^> ?4.000 us .* f$'
    press G
    shows 'tree by total'
    { tail -c 2 first.ubt && head -c -2 second.ubt; } >&7
    shows ' later$' 'tree by total'
    exec 7>&-
    shows 'stops before its end record' '^status 2'
    is_restored
}

@test "no run of keys ends it, or leaves it without a page" {
    seq 50 >a.c
    view "$(random_calls 1 200 damaged)" 'sample cycles 3 f@a.c@9;g@a.c@40' 'thread 1 2 b sample cycles 0 -' 'count f1 9'
    read -r -a keys < <(awk 'BEGIN { srand(1)
        count = split("Up Down Down j Left Right Enter Enter Escape Home End NPage PPage Tab BTab BSpace " \
            "R r G f g + a t i ? s / 1 > < e c E C u l n p", key)
        for (i = 0; i < 1500; i++) printf "%s ", key[1 + int(rand() * count)]; print "" }')
    press "${keys[@]}" Enter R / z z z Enter
    shows 'nothing on this page matches'
    press q
    shows '^status 0'
}

@test "on a terminal, a long table shows its top and says how much is left" {
    stream "$(many_functions)" >in.ubt
    start_shell
    enter 'ubt-report in.ubt'
    shows '^\$ ubt-report' ' f100$' ' f85$' '^and 84 more; -n 0 shows all'
    enter 'clear; ubt-report -n 0 in.ubt'
    shows ' f1$' '!more'
    stream "$(seq 40 | sed 's/.*/&000 +function_of_some_length_& &500 -function_of_some_length_&/')" >wide.ubt
    enter 'clear; ubt-report wide.ubt'
    shows ' in 40 calls' '^and 33 more'
}

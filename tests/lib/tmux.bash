# Runs a shell in a tmux of the test's own, presses keys in it, and reads its screen.

in_tmux() {
    tmux -u -f /dev/null -S "$BATS_TEST_TMPDIR/tmux" "$@"
}

# start_shell: at 80 by 24, with job control.
start_shell() {
    need tmux
    LC_ALL=C.UTF-8 PS1='$ ' HISTFILE='' SHELL=/bin/sh in_tmux new-session -d -x 80 -y 24 \
        "PS1='$ ' exec bash --norc --noediting -i"
    shows '^\$'
}

teardown() {
    [ ! -S "$BATS_TEST_TMPDIR/tmux" ] || in_tmux kill-server || true
}

press() {
    in_tmux send-keys -- "$@"
}

enter() {
    in_tmux send-keys -l -- "$1"
    press Enter
}

# shows PATTERN...: waits until each extended expression matches a line, or after ! matches none.
# Runs of blanks count as one. Leaves the screen in ./screen.
shows() {
    local pattern is_met deadline=$((SECONDS + 60))
    while true; do
        in_tmux capture-pane -p >screen
        is_met=true
        for pattern; do
            if tr -s ' ' <screen | has_line -E -- "${pattern#!}"; then
                [[ $pattern != '!'* ]] || is_met=false
            else
                [[ $pattern == '!'* ]] || is_met=false
            fi
        done
        ! "$is_met" || return 0
        ((SECONDS < deadline)) || break
        sleep 0.02
    done
    printf 'expected: %s\n' "$@" >&2
    cat screen >&2
    return 1
}

#!/usr/bin/env bats
# A notice that holds for many inputs is not repeated for each.
load ../lib/common

@test "three inputs are named, -v names all, and every part keeps its finding" {
    for n in 1 2 3 4 5 6; do
        echo 'a;b 0.5' >$n.folded
    done
    ubt-read ./?.folded 2>err >all.ubt
    grep -c folded: err | gives 3
    contains "$(sed -n '7,$p' err)" 'more inputs have'
    same "$(($(wc -l <err)))" 7
    ubt-read -v ./?.folded 2>&1 >/dev/null | grep -c folded: | gives 6
    grep -ao "$(ubt-read 1.folded 2>&1 >/dev/null | sed -n 's/^ubt-read:   //p')" all.ubt | wc -l | tr -d ' ' | gives 6
}

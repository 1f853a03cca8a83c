#!/usr/bin/env bats
# The recipes of ubt-runtimes(7), and stock programs under the recorder's defaults.
# bats file_tags=kernel
load ../lib/common
load ../lib/perf
load ../lib/recipes

@test "the recipe for Go" {
    need go
    export GOCACHE=$PWD/cache GOFLAGS=-buildvcs=false
    follows_recipe Go 'main\.checksum'
    has_line '^app;runtime.goexit;runtime.main;main.main;main.render;main.checksum [0-9]' folded
}

@test "the recipes for node, with a map and with a jitdump" {
    need node
    for section in node 'node with a jitdump'; do
        follows_recipe "$section" '(checksum|render|main) '
        has_line -E '^node;_start;.*;JS:.main [^;]*app.js:14[^;]*(;| [0-9])' folded
    done
    ls jit-*.dump
}

@test "the recipe for a node that is stopped by a signal" {
    need node
    follows_recipe 'node that is stopped by a signal' 'serve '
    ls jit-*.dump
}

# has_right_callees SHARE: in `folded`, of reused-code.js, so many have the right name, and none a wrong one.
has_right_callees() {
    awk -v share="$1" '/JS:.(first|second) / { all += $NF }
        /JS:.first .*alpha|JS:.second .*beta/ { right += $NF }
        /JS:.first .*beta|JS:.second .*alpha/ { wrong += $NF }
        END { print right + 0, "right and", wrong + 0, "wrong of", all
            exit !(all > 0 && !wrong && right >= share * all) }' folded
}

@test "where node reuses addresses, a map gives no wrong name, and a jitdump gives the right ones" {
    need node
    need_perf
    for case in '--perf-basic-prof 0' '--perf-prof 0.5'; do
        ubt fold -qf samples --run node --expose-gc "${case% *}" --interpreted-frames-native-stack \
            "$ROOT/tests/workloads/reused-code.js" >folded
        has_right_callees "${case#* }"
    done
}

@test "node's jitdump gives the same names with and without --inline, and no other name once it is cut" {
    need node
    need_perf
    ubt-record -q -g -o raw.ubt -- node --expose-gc --perf-prof --interpreted-frames-native-stack \
        "$ROOT/tests/workloads/reused-code.js"
    jit_frames() {
        ubt-symbolize -q "$@" raw.ubt | ubt-dump -q | sed -n 's/.*stack=//p' | tr ';' '\n' |
            grep -E '^((JS|Eval|Script|RegExp|Builtin|Stub|BytecodeHandler):|\[perf-)'
    }
    jit_frames --inline >whole
    has_line 'JS:.beta' whole
    jit_frames | cmp - whole
    dump=$(echo jit-*.dump)
    cuts_seen=0
    # An even percentage cuts at a block, as a full disk does.
    for percent in 95 90 90; do
        truncate -s $(($(wc -c <"$dump") * percent / 100 & ~4095 | percent % 2)) "$dump"
        # A cut exactly after a function's record cannot be seen.
        ubt-symbolize raw.ubt 2>&1 >out.ubt | grep 'cut short' || continue
        jit_frames | paste whole - | awk -F'\t' '$1 != $2 && $2 !~ /^\[perf-/ { print; exit 1 }'
        cuts_seen=$((cuts_seen + 1))
    done
    [ "$cuts_seen" -gt 0 ]
}

need_containers() {
    need unshare
    need_perf
    unshare -Urm mount -t tmpfs none /tmp || skip "user namespaces are forbidden"
}

@test "in a container that exits while the stream is held, node's reused addresses are named as outside" {
    need node
    need_containers
    for case in '--perf-basic-prof 0' '--perf-prof 0.5'; do
        ubt fold -qf samples --run unshare -Urm sh -c "mount -t tmpfs none /tmp && cd /tmp && cat >app.js &&
            exec node --expose-gc ${case% *} --interpreted-frames-native-stack app.js" \
            <"$ROOT/tests/workloads/reused-code.js" >folded
        has_right_callees "${case#* }"
    done
    awk '{ all += $NF } /\[perf-/ { nameless += $NF } END { print nameless + 0, "of", all; exit nameless * 10 > all }' folded
}

# in_containers SCRIPT: `folded` gets its stacks. The directory `root` has tests/workloads/jit.c as
# /first and /second. A run of it outside comes before, so the stream is held from the start.
in_containers() {
    need cc
    need_containers
    [ "$(uname -m)" = x86_64 ] || skip "the workload makes x86-64 code"
    mkdir -p root/tmp
    cc -O0 -static -o root/first "$ROOT/tests/workloads/jit.c"
    cp root/first root/second
    cp root/first outside
    ubt-record -q -- sh -c "timeout 0.5 ./outside; $1; true" | ubt-symbolize 2>messages | ubt-fold -qf samples >folded
}

# names_both PROGRAM: its ELF file and its map were used.
names_both() {
    has_line -E "^$1;(.*;)?compiled [0-9]" folded
    has_line -E "^$1;(.*;)?work [0-9]" folded
}

@test "containers that start and exit while the stream is held are named from their own files" {
    # shellcheck disable=SC2016 # for the inner shell
    in_containers 'for name in first second; do
        unshare -Urm sh -c "mount -t tmpfs none /tmp && cat >/tmp/$name && chmod +x /tmp/$name &&
            exec timeout 1 /tmp/$name" <root/first; done'
    names_both first
    names_both second
}

@test "so is one that changes its root after its first samples" {
    # shellcheck disable=SC2016 # for the inner shell
    echo 'mount -t tmpfs none root/tmp; i=0; while [ $i -lt 200000 ]; do i=$((i + 1)); done
        (sleep 1; kill $$) & exec unshare -R root /first' >setup
    in_containers 'unshare -Urm sh setup'
    names_both first
}

@test "a container's root can be unmounted while the stream is held" {
    echo 'mount --rbind root root && timeout 1 unshare -R root /first; umount root && touch unmounted' >setup
    in_containers 'unshare -Urm sh setup'
    ls unmounted
    names_both first
}

@test "a container that restarts with the same pids does not give the earlier run its names" {
    # shellcheck disable=SC2016 # for the inner shell
    in_containers 'for name in first second; do
        timeout -s KILL 1 unshare -Urmp --kill-child -R root /$name; done'
    names_both second
    has_line -E '^first;(.*;)?\[perf-1.map\] [0-9]' folded
    run -1 grep '^first;.*compiled' folded
    contains "$(cat messages)" 'a later process overwrote'
}

@test "the recipe for Java" {
    need java javac
    javac -d . "$ROOT/tests/workloads/recipes/App.java"
    follows_recipe Java 'App\.(checksum|render|main)'
    has_line -E ';JavaMain;.*;int App.checksum\(int\) [0-9]' folded
}

@test "by default, 95% of a stock program's stacks are complete, and no record is lost" {
    need /usr/bin/clang++ /usr/bin/g++ git /usr/bin/python3 node
    need_perf
    for program in clang g++ git python3 node; do
        "$ROOT/tests/workloads/stock.sh" "$program" 0
        ubt-record -q --call-graph dwarf -o raw.ubt -- "$ROOT/tests/workloads/stock.sh" "$program" 3
        ubt-unwind -q raw.ubt | { ubt-check -q --tsv || true; } | awk -v program="$program" '{ n[$1] = $2 } END {
            print program, n["complete_stacks"], "of", n["samples"], "lost", n["lost_records"] + 0
            exit !(n["samples"] >= 50 && n["complete_stacks"] >= 0.95 * n["samples"] && !n["lost_records"]) }'
    done
}

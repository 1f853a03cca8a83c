#!/usr/bin/env bats
# The tour's recipes for GNU parallel, as they stand, give what one process gives.
load ../lib/common

setup() {
    set -o pipefail
    cd "$BATS_TEST_TMPDIR" || return
    need parallel
    export HOME=$PWD
    mkdir logs
    for n in 1 2 3 4 5 6 7; do
        sed "s/ 606000 usecs/ 60${n}000 usecs/; s/fec_driver_init/driver${n}_init/" \
            "$ROOT/tests/demo/console.log" >"logs/board $n.log"
    done
    ubt-read logs/*.log >one.ubt
}

# recipe N: runs the first command of the section's Nth display.
recipe() {
    bash -c "$(sed -n '/^.Ss Many boots/,/^.Ss A/p' "$ROOT/man/ubt.7" |
        awk -v n="$1" '/^\$ find/ && ++seen == n { print substr($0, 3); getline; print }')"
}

same_as_one_process() {
    for sink in ubt-dump ubt-report; do
        $sink fleet.ubt | cmp - <($sink one.ubt)
    done
    ubt-report one.ubt | has_line driver7_init
}

@test "on one machine" {
    PARALLEL=-j3 recipe 1
    same_as_one_process
}

@test "on two machines, each a directory behind a stand-in for ssh" {
    need rsync
    mkdir bin lab1 lab2
    cat >bin/ssh <<'END'
#!/bin/sh
cd "$HOME/$1" && : >"../$1.used" && shift || exit 255
[ "$1" != -- ] || shift
SHELL=/bin/sh exec sh -c "$*"
END
    chmod +x bin/ssh
    PATH=$PWD/bin:$PATH PARALLEL=-j1 recipe 2
    same_as_one_process
    echo ./*.used | gives './lab1.used ./lab2.used'
    find lab1 lab2 -type f | gives
}

@test "a log that cannot be read fails the report" {
    echo 'not a log' >'logs/board 3.log'
    PARALLEL=-j3 run recipe 1
    contains "$output" 'board 3.log'
    run -2 ubt-report fleet.ubt
}

#!/usr/bin/env bats
# ubt-record --wall with and without root, and what ubt-wall and ubt-path make of it. An emulator
# on a busy host lengthens any step, so a planted time is only a least value.
load guest
load ../lib/wall

setup_file() {
    build_planted "$BATS_FILE_TMPDIR/planted" -static
    # make is linked dynamically.
    local library
    for library in $(ldd "$(command -v make)" | grep -o '/[^ ]*'); do
        install -D "$library" "$BATS_FILE_TMPDIR/root$library"
    done
    boot_guest "$BATS_FILE_TMPDIR/planted" make
}

# fold_wall STREAM: into the file `folded`.
fold_wall() {
    ubt-wall --strict "$1" >wall.ubt
    adds_up "$1" wall.ubt
    ubt-fold -q wall.ubt >folded
    weighs 'unknown. [0-9]+$' 0 0
}

@test "root: each wait of a program has its stack and its waker" {
    scenario root
    gives '' <waits.err
    fold_wall waits.ubt
    cut -d ';' -f 1 folded | sort -u | gives bystander owner planted sleep solver
    weighs '^planted;.*main;take_nap;.*schedule;.woken by an interrupt.;.sleep' 190
    weighs '^planted;.*main;take_lock;.*;.woken by owner.;.blocked' 250
    weighs '^planted;.*main;take_answer;.*;.woken by solver.;.blocked' 200
    weighs '^planted;.*main;take_child;.*;.woken by sleep.;.blocked' 300
    weighs '^solver;.*running' 240
    weighs '^solver;.*solver;burn.*running' 20
    weighs '^bystander;.*bystander;.*(sleep|blocked)' 1000
}

@test "root: other processes have neither stacks, samples nor command lines in the recording" {
    scenario root
    ubt-dump -q waits.ubt >events
    has_line 'next_comm=ubt-record' events
    # Until late in its exec the command has the recorder's name.
    awk -F '\t' '/\t(stack|cmdline)=/ { name[$4] = $5 } END { for (tid in name) print name[tid] }' events |
        sort | gives bystander owner planted sleep solver
    grep -o 'cmdline=.*' events | gives 'cmdline=planted waits' 'cmdline=sleep 0.35'
}

@test "root: a waker outside the command is seen, and --sched adds its events" {
    scenario outside
    fold_wall outside.ubt
    weighs '^sh;.*woken by dd.;.blocked' 200
    ubt-dump -q outside.ubt | cut -f 7 | grep -v migrate | grep ^sched: | sort -u | gives \
        sched:sched_process_{exec,exit,fork} sched:sched_switch sched:sched_wakeup{,_new} sched:sched_waking
}

@test "a user who may see the kernel: stacks of blocking, and a warning of the wakers" {
    scenario user
    same "$(grep -vc ':   ' waits.err)" 1
    contains "$(cat waits.err)" 'wakers through a lock, a pipe, a timer or a device are not seen'
    fold_wall waits.ubt
    weighs '^planted;.*main;take_nap;.*blocked' 190
    weighs '^planted;.*main;take_lock;.*blocked' 250
    weighs '^planted;.*main;take_answer;.*blocked' 200
    weighs '^planted;.*main;take_child;.*blocked' 300
    weighs 'woken' 0 0
    ubt-sched -q -f offcpu --unit ns waits.ubt >folded
    weighs '^planted;.*main;take_lock;' 250
}

@test "any user: the same times without stacks, and a warning of that too" {
    scenario strict_user
    contains "$(cat waits.err)" 'without the stacks of blocked threads'
    fold_wall waits.ubt
    weighs '^planted;.blocked' 950
    weighs '^solver;.*running' 240
}

@test "make -j: every job's time is there, with root and without" {
    for who in root user strict_user; do
        scenario $who
        fold_wall make.ubt
        weighs '^sleep;.*(sleep|blocked)] ' 780
        weighs '^planted;.*running' 800
        weighs '^make;.*blocked' 1300
    done
}

# fold_path STREAM: into the file `folded`. Warnings go to err.
fold_path() {
    ubt-path "$1" 2>err | ubt-fold -q --unit ns >folded
    weighs 'unknown|ubt-record|bystander' 0 30
}

@test "root: a program's path leads through each thread and process that it waited for" {
    scenario root
    fold_path waits.ubt
    weighs '^path;planted;.sleep' 190
    weighs '^path;planted;owner;.sleep' 250
    weighs '^path;planted;solver;.running' 200
    weighs '^path;planted;sleep;.sleep' 300
    weighs '^path;planted;.running' 140
    ubt-path -q waits.ubt | ubt-dump -q | has_line 'cmdline=sleep 0.35'
}

@test "without root: the path leads through a child, and says that it is uncertain" {
    for who in user strict_user; do
        scenario $who
        fold_path waits.ubt
        weighs '^path;planted;sleep;.(sleep|blocked)' 300
        weighs '^path;planted;.running' 140
        ubt-path -q waits.ubt | ubt-dump -q | has_line uncertain=
    done
}

@test "make -j: the path has the longest chain of jobs, and no other, with root and without" {
    for who in root user strict_user; do
        scenario $who
        fold_path make.ubt
        weighs '^path;make;(sh;)?sleep;.(sleep|blocked)' 680
        weighs '^path;make;(sh;)?planted;.running' 750
        ubt-path -q make.ubt | ubt-dump -q >calls
        has_line 'cmdline=planted burn 800' calls
        run ! has_line 'cmdline=\(planted burn 50\|sleep 0.1\)' calls
    done
}

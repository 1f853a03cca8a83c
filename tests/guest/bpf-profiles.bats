#!/usr/bin/env bats
# ubt-bpf: maps as samples and as histograms. The scenarios are in bpf-profiles.sh.
load guest
load ../bpf/build

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    build_bpf profiles.o profiles
    cp profiles.o newer.o
    add_newer_type newer.o 40
    build_caller first
    build_caller second -Dleaf=twig
    boot_guest ./first ./second ./profiles.o ./newer.o
}

# The stacks of trace.ubt, without the kernel, and from main on:
# the C library has no frame pointers. A run of unknown frames becomes one.
user_stacks() {
    ubt-fold -q --kernel trace.ubt |
        sed -E 's/;[^;]*_\[k\]//g; s/;.*;(main|in_thread);/;\1;/; s/(;\[unknown\]){2,}/;[unknown]/' |
        awk '{ count = $NF; sub(/ [0-9]+$/, ""); sums[$0] += count }
            END { for (stack in sums) print stack, sums[stack] }' | sort
}

@test "a map whose key has stack ids gives each stack its count, after the processes have gone" {
    scenario counts
    user_stacks | gives 'first;in_thread;outer;leaf 1' 'first;main;outer;leaf 4' 'second;main;outer;twig 2'
    gives <stderr
}

@test "the kernel's frames are named, and go on from the user's" {
    scenario counts
    ubt-fold --kernel trace.ubt |
        grep -E ';(leaf|twig);entry_SYSCALL_64[a-z_]*_\[k\];do_syscall_64_\[k\];.*_count_call_\[k\] ' |
        total | gives 7
}

@test "the samples go through a filter, and into each kind of sink" {
    scenario counts
    ubt-filter --comm '^second$' trace.ubt | ubt-fold | total | gives 2
    ubt-report --tsv trace.ubt | has_line -w twig
    ubt-flame trace.ubt >flame.svg
    has_line twig flame.svg
    ubt-pprof trace.ubt | ubt-read | ubt-fold | total | gives 7
    ubt-check trace.ubt
}

@test "with a unit the weight is time, and a tgid makes the pid a thread's" {
    scenario times
    user_stacks | gives 'first;in_thread;outer;leaf 1000' 'first;main;outer;leaf 700000'
    ubt-fold --tid trace.ubt | sed -E 's|^first-([0-9]+)/([0-9]+);.*|\1 \2|' |
        awk '{ print $1 == $2 ? "main" : "other" }' | sort | gives main other
}

@test "settings name the members of a per-CPU map, whose task is a thread without a name" {
    scenario unusual
    user_stacks | gives 'first;in_thread;outer;leaf 1000000' 'first;main;outer;leaf 12000000'
    ubt-filter --cpu 2 trace.ubt | ubt-fold | total | gives 7000000
}

@test "a process that ran before the recording is named" {
    scenario running
    user_stacks | gives 'first;main;outer;leaf 1'
}

@test "stacks from before and after an exec are named by their own programs" {
    scenario exec
    user_stacks | gives 'first;main;outer;leaf 1' 'second;main;outer;twig 2'
}

@test "two programs of one pid, name and address give no names" {
    scenario exec_alike
    user_stacks | gives 'first;[unknown] 3'
    contains "$(cat stderr)" 'user stacks with an address that held several files'
}

@test "an address gives no name if it held two files, but does if it held one twice" {
    scenario mapped
    user_stacks | gives 'first;main;call_mapped;twig 2' 'second;main;call_mapped;[unknown] 2'
}

@test "a stack that found no room keeps its weight, and a full map is damage" {
    scenario no_room
    ubt-fold -q lost.ubt | sed -E 's/^first;.*;//' | gives '[lost kernel stack] 2'
    contains "$(cat stderr)" 'stacks that found no room in their map: 1'
    contains "$(cat stderr)" 'maps of samples that were full: 1'
    run -1 ubt-check lost.ubt
    run -1 ubt-check full.ubt
}

@test "in a pid namespace, whose pids are not the program's, only the kernel is named" {
    scenario own_pids
    user_stacks | gives 'first;[unknown] 1'
    ubt-fold -q trace.ubt | has_line ';do_syscall_64;'
    contains "$(cat stderr)" 'run ubt-bpf outside this pid namespace'
}

@test "empty maps give an empty trace, and no histogram" {
    scenario nothing 2
    ubt-fold -q trace.ubt | gives
    contains "$(cat stderr)" 'global has counted nothing'
}

@test "an array in a value is a histogram for each key, whose last slot has no end" {
    scenario histograms
    sed -E 's/^[0-9]+ //' by_process | tr '\t' ' ' | grep -v ' 0$' |
        gives 'key from_ns below_ns count' 'comm=first 0 2000 2' 'comm=first 2000 4000 1' \
            'comm=first 8000 16000 2' 'comm=second 8000 16000 1' 'comm=second 2048000 - 1'
}

@test "the slot may be a member of a key, or the index of a per-CPU map or of a variable" {
    scenario histograms
    tr '\t' ' ' <by_parity | grep -v ' 0$' |
        gives 'key from below count' 'is_odd=1 0 2 1' 'is_odd=1 2 4 1' 'is_odd=1 8 16 2' \
            'is_odd=0 0 2 1' 'is_odd=0 8 16 1' 'is_odd=0 2048 4096 1'
    jq -r '.[] | select(.count > 0) | "\(.from) \(.below) \(.count)"' by_cpu |
        gives '0 2 2' '2 4 1' '8 16 3' '2048 null 1'
    head -n 5 global | tr -s ' ' | gives ' from below count' ' 0 ns 2.000 ms 2 ###########################' \
        '2.000 ms 4.000 ms 1 #############' '4.000 ms 8.000 ms 0' \
        '8.000 ms 16.00 ms 3 ########################################'
}

@test "an object whose BTF has a newer kind of type is loaded" {
    scenario newer_btf
    tail -n 1 stdout | gives $'\t2\t4\t1'
}

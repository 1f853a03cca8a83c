#!/usr/bin/env bats
# ubt-bpf on tracepoints, on kprobes, and on every process. The scenarios are in bpf.sh.
load guest
load ../bpf/build

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    build_bpf sched.o sched
    build_bpf lines.o lines
    build_bpf kernel.o lines -DENTRY='"kprobe"' -DRETURN='"kretprobe"'
    echo 'SECTION("tp") int reach(const int *fields) { return fields[100]; }' | build_bpf reach.o -
    boot_guest bpf-target ./*.o
}

# of_target COLUMN: from the table of ubt-sched in the file stdout.
of_target() {
    awk -F '\t' -v name="$1" 'NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i }
        $column["comm"] == "bpf-target" { print $column[name] }' stdout
}

# The entries and returns of the process whose pid is in the file stderr.
hits() {
    grep -F " $(cat stderr)" stdout | cut -c 1 | sort | uniq -c | awk '{ print $1, $2 }'
}

# refused SCENARIO PART
refused() {
    scenario "$1" 2
    contains "$(cat stderr)" "$2"
    gives '# ubt-bpf: failed' <stdout
    [ ! -e ran ]
}

@test "200 sleeps give the wake-ups and switches that the kernel counted" {
    scenario sleeps
    gives <stderr
    local wakeups switches
    wakeups=$(grep -c 'sched_wakeup: comm=bpf-target' ftrace)
    switches=$(grep -c 'next_comm=bpf-target' ftrace)
    [ "$wakeups" -ge 200 ]
    ubt-dump trace.ubt >events
    grep sched:sched_wakeup events | grep -c $'\tcomm=bpf-target' | gives "$wakeups"
    grep -c next_comm=bpf-target events | gives "$switches"
    # The task also ran before its exec, under another name.
    grep -c $'\tnext_pid='"$(of_target tid)"$'\t' events | gives "$(of_target switches)"
    [ "$(of_target waits)" -ge "$switches" ]
}

@test "tracefs need not be mounted" {
    scenario unmounted
    gives <stderr
    [ "$(of_target switches)" -ge 10 ]
}

@test "a kprobe and a kretprobe see each of 200 system calls" {
    scenario kprobes
    hits | gives '200 +' '200 -'
}

@test "probes work while a CPU is offline" {
    scenario offline_cpu
    hits | gives '20 +' '20 -'
}

@test "without a command a uprobe sees every process, and with one only that" {
    scenario every_process
    grep + stdout | uniq -c | awk '{ print $1 }' | gives 600 400
    scenario own_process
    grep + stdout | uniq -c | awk '{ print $1 }' | gives 1000
}

@test "SIGKILL leaves neither a probe nor the command" {
    scenario killed
    grep -c vfs_read during | gives 2
    gives <stdout
}

@test "Ctrl-C ends the recording and not the pipeline, and a second one ends the tool" {
    scenario interrupted
    gives <stderr
    [ "$(of_target switches)" -ge 40 ]
    scenario interrupted_twice 130
    [ ! -e records ]
}

@test "a reader that stalls ends the recording and the command" {
    scenario stalled 2
    contains "$(cat stderr)" 'the reader has stalled for 1.000 s'
    gives <stdout
}

@test "without privilege there is a plan, and the capabilities are named" {
    refused unprivileged 'CAP_BPF and CAP_PERFMON'
    cut -f 1,2 plan | tr '\t' ' ' |
        gives 'on_switch tracepoint/sched/sched_switch' 'on_wakeup tracepoint/sched/sched_wakeup'
}

@test "what this kernel lacks is named, and the command never starts" {
    refused no_function 'on kprobe/no_such_function: this kernel has no such function'
    refused no_tracepoint 'on tracepoint/sched/no_such_event: this kernel has no such tracepoint'
    refused past_the_fields "reads past the tracepoint's fields"
    refused no_kprobes 'this kernel has no kprobes; they take CONFIG_KPROBE_EVENTS'
}

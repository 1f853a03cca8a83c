# shellcheck shell=sh
# The scenarios of bpf-features.bats.

scenario_core() {
    ubt-bpf --strict /bin/core.o --btf /bin/kernel.o --type answers -- \
        sh -c 'exec bpf-target calls=1' >trace.ubt
}

scenario_matches() {
    ubt-bpf --strict /bin/matches.o --btf /bin/matched.o --map matches -- \
        bpf-target calls=1 >trace.ubt
}

scenario_judged() {
    libbpf-loader /bin/core.o /bin/kernel.o inspect.sh core.libbpf &&
        ubt-bpf -q /bin/core.o --btf /bin/kernel.o -- inspect.sh core.ubt &&
        libbpf-loader /bin/matches.o /bin/matched.o inspect.sh matches.libbpf &&
        ubt-bpf -q /bin/matches.o --btf /bin/matched.o -- inspect.sh matches.ubt &&
        libbpf-loader /bin/records.o - inspect.sh records.libbpf &&
        ubt-bpf -q /bin/records.o -- inspect.sh records.ubt
}

scenario_missing_field() {
    ubt-bpf /bin/unguarded.o --btf /bin/kernel.o -- touch ran
}

scenario_hooks() {
    ubt-bpf --strict /bin/hooks.o --attach entry=fentry/hrtimer_nanosleep --attach optional \
        --attach sample=perf_event/cpu-clock:200 --map counts --map samples -- \
        bpf-target sleeps=30 >trace.ubt
}

scenario_missing_hook() {
    ubt-bpf -q /bin/hooks.o -- touch ran
}

scenario_missing_raw_tracepoint() {
    ubt-bpf /bin/hooks.o --skip 'typed|entry|exit|call|sample' --attach raw=raw_tp/absent -- touch ran
}

scenario_places() {
    ubt-bpf --strict /bin/places.o --attach "later=uprobe/bpf-target:probed+$(cat /bin/distance)" \
        --map places -- bpf-target calls=1 >trace.ubt
}

scenario_inside_instruction() {
    ubt-bpf /bin/kprobe.o --attach watch=kprobe/vfs_read+1 -- touch ran
}

scenario_ambiguous_symbol() {
    ubt-bpf /bin/ambiguous.o -- touch ran
}

scenario_records() {
    echo 0 >/sys/devices/system/cpu/cpu1/online
    ubt-bpf --strict /bin/records.o --type record --type listed=local --map parities \
        --set settings.negative=-300 --set settings.flag=1 --set settings.bits=-16 \
        --set settings.state=AWAKE --set settings.yes=true --set settings.inner.a=0xff \
        --set 'settings.inner.b[1]=65535' --set settings.pointer=0x1234 \
        --set 'settings.bytes[1]=171' --set settings.text=hello --set serial=100 -- \
        taskset -c 2 bpf-target pid calls=10 >trace.ubt
    code=$?
    echo 1 >/sys/devices/system/cpu/cpu1/online
    return $code
}

# More than goes into a CPU's ring at once.
scenario_wrapped() {
    # shellcheck disable=SC2046 # many words
    ubt-bpf --strict /bin/records.o --type record -- \
        taskset -c 1 bpf-target $(yes calls=500 sleeps=5 | head -n 16) >trace.ubt
}

scenario_many_keys() {
    ubt-bpf --strict /bin/records.o --type record --set rings.max_entries=100 --set keys=100 -- \
        bpf-target calls=200 >trace.ubt
}

scenario_too_many_keys() {
    ubt-bpf /bin/records.o --set rings.max_entries=8193 -- touch ran
}

scenario_refused_entry() {
    ubt-bpf /bin/records.o --set list.max_entries=1 -- touch ran
}

# The command stops ubt-bpf twice, for more calls than a CPU's ring holds. No record follows the
# second loss.
scenario_lost() {
    ubt-bpf /bin/records.o --type record -- taskset -c 1 \
        bpf-target kill=19 calls=8000 kill=18 sleeps=500 kill=19 calls=8000 kill=18 >trace.ubt
}

scenario_short_record() {
    ubt-bpf /bin/records.o --type longer -- bpf-target calls=1 sleeps=1000 >trace.ubt
}

scenario_typed() {
    uname -v >version
    grep -w schedule /proc/kallsyms >address
    ubt-bpf --strict /bin/typed.o --set CONFIG_HZ=123 --set replaced_function=-7 --map results -- \
        bpf-target sleeps=20 >trace.ubt
}

scenario_missing_function() {
    ubt-bpf /bin/typed.o --set CONFIG_HZ=123 -- touch ran
}

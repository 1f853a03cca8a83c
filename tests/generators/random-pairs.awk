# Lines for mkstream: nested initcalls, system calls and interrupts of five tasks that move between
# three CPUs. With -v losses=1, stretches of a CPU's events are replaced by gaps.
# With -v renames=1, some events come under another name.
# The file `truth` gets the tid, start, end (in ns) and kind (1 to 4) of every call.
# usage: awk -v seed=N -v count=N -v truth=FILE [-v losses=1] [-v renames=1] -f random-pairs.awk
function emit(text) {
    if (!hidden[cpu])
        print time, "cpu", cpu, "thread", tid, tid, renames && rand() < 0.2 ? "other" : "task", "event", text
}

function enter(kind) {
    kinds[tid, ++depth[tid]] = kind
    starts[tid, depth[tid]] = time
    emit(START[kind])
}

function leave() {
    emit(END_OF[kinds[tid, depth[tid]]])
    print tid, starts[tid, depth[tid]] * 1000, time * 1000, kinds[tid, depth[tid]] >truth
    depth[tid]--
}

function step(top) {
    top = depth[tid] ? kinds[tid, depth[tid]] : 0
    cpu = cpus[tid] = top >= 3 ? cpus[tid] : int(rand() * 3)
    if (top == 4 || (top && rand() < 0.55))
        leave()
    else
        enter(top + 1 + int(rand() * (4 - top)))
}

BEGIN {
    srand(seed)
    split("sys_enter - id=1;initcall_start - func=f;softirq_entry - vec=1;irq_handler_entry - irq=5", START, ";")
    split("sys_exit - id=1;initcall_finish - func=f;softirq_exit - vec=1;irq_handler_exit - irq=5", END_OF, ";")
    for (time = 1; time <= count; time++) {
        cpu = int(rand() * 3)
        if (losses && rand() < (hidden[cpu] ? 0.3 : 0.02))
            print "cpu", cpu, "gap", (hidden[cpu] = !hidden[cpu]) ? "begins" : "ends", "lost"
        tid = 1 + int(rand() * 5)
        step()
    }
    for (tid = 1; tid <= 5; tid++)
        for (cpu = cpus[tid]; depth[tid]; time++)
            leave()
}

# A schedule whose critical path is known, in the language of mkstream.c, one event to a line and
# not yet in time order. The path goes to the file `answer`, as lines of START END STACK. Each task
# has a CPU of its own, with the number of its tid. The command is /bin/t100.
function pick(most) { return 1 + int(rand() * most) }

function event(time, task, context, text) {
    printf "%dns cpu %d thread %d %d t%d context %s event %s\n", time, task, task, task, task, context, text
}

function switch_on(cpu, time, from, state, to) {
    printf "%dns cpu %d thread %d %d t%d context task event sched:sched_switch - " \
        "prev_comm=t%d,prev_pid=%d,prev_state=%d,next_comm=t%d,next_pid=%d\n",
        time, cpu, from, from, from, from, from, state, to, to
}

function waking(task) { return "sched:sched_waking - comm=t" task ",pid=" task }

# The path stays in this state for a while.
function spend(stack, state,    end) {
    end = now + US * (1 + pick(50))
    stack = stack ";[" state "]"
    if (stack != stacks[stretches]) {
        stacks[++stretches] = stack
        starts[stretches] = now
    }
    ends[stretches] = end
    now = end
}

function resume(task, stack) {
    spend(stack, "runnable")
    switch_on(task, now, 0, RUNNABLE, task)
}

function fork_task(parent,    child) {
    child = ++last_tid
    event(now, parent, "task", "sched:sched_process_fork - child_comm=t" child ",child_pid=" child)
    return child
}

function end_task(task, time) { event(time, task, "task", "sched:sched_process_exit - pid=" task) }

function wait_for_interrupt(task, stack, is_disk) {
    switch_on(task, now, task, is_disk ? UNINTERRUPTIBLE : SLEEPING, 0)
    spend(stack, is_disk ? "io" : "sleep")
    printf "%dns cpu %d thread 0 0 idle context hard event %s\n", now, task, waking(task)
    resume(task, stack)
}

function be_preempted(task, stack,    hog) {
    hog = ++last_server
    switch_on(task, now, task, RUNNABLE, hog)
    spend(stack, "runnable")
    switch_on(task, now, hog, SLEEPING, task)
}

# The server was busy before it was asked, which is not on the path.
function ask_server(task, stack, depth,    server) {
    server = ++last_server
    switch_on(server, now - US * pick(50) - 1, 0, RUNNABLE, server)
    switch_on(task, now, task, SLEEPING, 0)
    live(server, stack ";t" server, depth + 1)
    event(now, server, "task", waking(task))
    switch_on(server, now + 1, server, SLEEPING, 0)
    resume(task, stack)
}

# The parent works on beside its child for a while, which is not on the path.
function wait_for_child(task, stack, depth,    child, forked) {
    forked = now
    child = fork_task(task)
    resume(child, stack ";t" child)
    live(child, stack ";t" child, depth + 1)
    switch_on(task, forked + pick(now - forked - 3), task, SLEEPING, 0)
    end_task(child, now - 1)
    event(now, child, "task", waking(task))
    switch_on(child, now + 1, child, ZOMBIE, 0)
    resume(task, stack)
}

function start_decoy(task,    child, end) {
    child = fork_task(task)
    end = now + US * pick(300) + 7
    switch_on(child, now + 5, 0, RUNNABLE, child)
    end_task(child, end)
    switch_on(child, end + 1, child, ZOMBIE, 0)
}

function live(task, stack, depth,    left, choice) {
    for (left = depth == 0 ? 12 : pick(3); left > 0; left--) {
        spend(stack, "running")
        choice = pick(depth < 3 && last_server < 80 ? 8 : 3)
        if (choice <= 2)
            wait_for_interrupt(task, stack, choice == 2)
        else if (choice == 3)
            be_preempted(task, stack)
        else if (choice == 4)
            start_decoy(task)
        else if (choice <= 6)
            ask_server(task, stack, depth)
        else
            wait_for_child(task, stack, depth)
    }
    spend(stack, "running")
}

BEGIN {
    srand(seed)
    US = 1000; RUNNABLE = 0; SLEEPING = 1; UNINTERRUPTIBLE = 2; ZOMBIE = 32
    last_server = 2
    last_tid = 100
    now = 100 * US
    switch_on(100, 0, 0, RUNNABLE, 100)
    event(now, 100, "task", "sched:sched_process_exec - filename=/bin/t100,pid=100")
    live(100, "path;t100", 0)
    end_task(100, now)
    for (i = 1; i <= stretches; i++)
        print starts[i], ends[i], stacks[i] >answer
}

/* What each kind of event does to the history. */
#include "tools/ubt-path/history.h"

static void take_name(struct history *history, uint32_t task, const struct event *event,
                      uint32_t field)
{
    if (task != NONE && field != NONE)
        tasks_rename(&history->tasks, history->trace, task,
                     event_text(history->trace, event, field));
}

static void take_switch(struct history *history, const struct schedule_type *type,
                        const struct event *event, uint32_t cpu)
{
    const struct thread *thread = trace_thread(history->trace, event->thread);
    const uint32_t tid = schedule_id(event, type->prev_tid);
    const uint32_t next = history_task(history, schedule_id(event, type->tid));

    history->has_switches = true;
    if (tid != NONE) {
        const uint32_t previous = history_task(history, tid);

        take_name(history, previous, event, type->prev_comm);
        if (previous != NONE && thread->tid == tid && thread->pid != NONE)
            history->tasks.list.items[previous].pid = thread->pid;
        history_switch_out(history, previous, cpu, type, event);
    }
    if (next != NONE && (type->prev_comm == NONE || !history->now.items[next].has_run))
        take_name(history, next, event, type->comm);
    history_switch_in(history, next, cpu);
}

/* Beside sched_switch, these matter only where it misses a switch in: in a recording of one
 * command. */
static void take_half_switch(struct history *history, const struct schedule_type *type,
                             const struct event *event, uint32_t cpu)
{
    const struct thread *thread = trace_thread(history->trace, event->thread);
    const bool leaves = event->values[type->out].number != 0;

    history->has_half_switches = true;
    if (thread->tid == NONE || (leaves && history->has_switches))
        return;

    const uint32_t task = history_task(history, thread->tid);

    if (task != NONE && !history->has_switches) {
        history->tasks.list.items[task].pid = thread->pid;
        if (thread->comm != NONE)
            tasks_rename(&history->tasks, history->trace, task,
                         trace_label(history->trace, thread->comm));
    }
    if (leaves) {
        history_switch_out(history, task, cpu, type, event);
    } else if (cpu == NONE || history->cpus.items[cpu].task != task) {
        history->is_partial |=
            history->has_switches && (cpu == NONE || history->cpus.items[cpu].is_known);
        history_switch_in(history, task, cpu);
    }
}

/*
 * Who or what made a wake-up, as an entry for the wait that it ends. The kind is STATE_UNKNOWN
 * unless the wake-up itself says what the wait was for.
 */
static struct spool_entry cause_of_wakeup(struct history *history, const struct path_type *type,
                                          const struct event *event, uint32_t cpu)
{
    const struct interrupt *interrupt =
        cpu == NONE ? NULL
                    : interrupts_current(&history->cpus.items[cpu].interrupts, event->context);
    const uint32_t tid = trace_thread(history->trace, event->thread)->tid;
    struct spool_entry entry = {.other = NONE, .detail = NONE};

    if (interrupt) {
        entry.kind = interrupt->state;
        entry.detail = interrupt->name;
    } else if (event->context >= CONTEXT_SOFTIRQ || tid == 0) {
        entry.kind = (uint8_t)wait_of_stack(&history->frames, history->trace, event->stack);
    } else if (tid == schedule_id(event, type->tid)) {
        /* scxtop records the woken task in place of the waker. */
        entry.flags = DOUBT_NO_WAKER;
    } else {
        entry.other = history_current(history, event, cpu);
        entry.flags = event->context == CONTEXT_UNKNOWN ? DOUBT_NO_CONTEXT : DOUBT_NONE;
    }
    /* It runs on the target's CPU if the waker, on another, has handed the wake-up over. */
    if (type->kind == KIND_WAKEUP && history->cpus.count > 1 && entry.kind == STATE_UNKNOWN &&
        event->context != CONTEXT_SOFTIRQ && (entry.other == NONE || entry.flags != DOUBT_NONE))
        entry.flags = DOUBT_NO_WAKING;
    return entry;
}

static void end_wait(struct history *history, uint32_t task, struct spool_entry entry)
{
    const struct task_now *now = &history->now.items[task];
    const bool is_known = now->state != STATE_UNKNOWN && history_is_unbroken(history, task);

    if (is_known) {
        if (entry.kind == STATE_UNKNOWN)
            entry.kind = now->stack_state != STATE_UNKNOWN ? now->stack_state : now->state;
    } else if (history->trace->part.gaps.all.open > 0 || history->is_partial) {
        entry = (struct spool_entry){.other = NONE, .detail = NONE, .kind = STATE_UNKNOWN};
    } else {
        entry.kind = entry.other == NONE ? entry.kind : STATE_BLOCKED;
        entry.flags |= STRETCH_SINCE_GAP;
    }
    if (now->state != STATE_IO)
        history->tasks.list.items[task].sleep_position = history->entries.count;
    history_end_stretch(history, task, entry, STATE_RUNNABLE);
}

static void take_wakeup(struct history *history, const struct path_type *type,
                        const struct event *event, uint32_t cpu)
{
    const bool is_waking = type->kind == KIND_WAKING;
    const uint32_t task = history_task(history, schedule_id(event, type->tid));

    history->has_wakings |= is_waking;
    history->has_wakeups = true;
    if (task == NONE)
        return;

    const struct spool_entry entry = cause_of_wakeup(history, type, event, cpu);
    const uint32_t queue =
        is_waking ? NONE : history_cpu(history, schedule_id(event, type->schedule.target_cpu));
    struct task_now *now = &history->now.items[task];

    if (entry.other != NONE && is_waking == history->has_wakings) {
        struct task_now *waker = &history->now.items[entry.other];

        /* A join is never an uninterruptible wait. */
        waker->wake_position = now->state == STATE_IO ? 0 : history->entries.count + 1;
        waker->run_time = 0;
        waker->run_start = history->time;
    }
    if (!now->has_run)
        take_name(history, task, event, type->schedule.comm);
    if (now->state == STATE_RUNNING) {
        now->woken_early = is_waking;
        return;
    }
    if (!is_waking && now->woken_early && path_state_is_wait(now->state))
        now->state = STATE_RUNNABLE;
    if (now->state != STATE_RUNNABLE || (is_waking && !history_is_unbroken(history, task))) {
        end_wait(history, task, entry);
        now->cpu = NONE;
    }
    if (now->cpu == NONE)
        now->cpu = queue;
}

/* Up to three events announce a new task. */
static void take_fork(struct history *history, const struct path_type *type,
                      const struct event *event, uint32_t cpu)
{
    const uint32_t tid = schedule_id(event, type->tid);
    const uint32_t old = map_get(&history->tasks.by_tid, tid);

    if (tid == 0 || tid == NONE || tid == trace_thread(history->trace, event->thread)->tid)
        return;
    if (old != NONE && history->tasks.list.items[old].has_fork && !history->now.items[old].has_run)
        return;

    const uint32_t parent = history_current(history, event, cpu);

    if (old != NONE)
        history->now.items[old].is_dead = true;

    const uint32_t child = history_task(history, tid);
    struct task *task = &history->tasks.list.items[child];

    task->has_fork = true;
    task->has_lost_fork = false;
    task->fork_time = history->time;
    task->fork_position = history->entries.count;
    if (parent != NONE)
        tasks_set_parent(&history->tasks, child, parent);
    take_name(history, child, event, type->schedule.comm);
    history_end_stretch(history, child,
                        (struct spool_entry){.other = NONE, .detail = NONE, .kind = ENTRY_FORK},
                        STATE_RUNNABLE);
}

static void take_exec(struct history *history, const struct path_type *type,
                      const struct event *event, uint32_t cpu)
{
    const uint32_t tid = trace_thread(history->trace, event->thread)->tid;
    const uint32_t before = map_get(&history->tasks.by_tid, schedule_id(event, type->tid));

    /* A thread that execs takes over the tid of its process's main thread. */
    if (before != NONE && tid != NONE && history->tasks.list.items[before].tid != tid &&
        history->now.items[before].state == STATE_RUNNING) {
        history->tasks.list.items[before].tid = tid;
        map_put(&history->tasks.by_tid, tid, before);
    }

    const uint32_t task = history_current(history, event, cpu);

    if (task == NONE)
        return;
    history_change(history, task, history->now.items[task].state, 0);
    tasks_exec(&history->tasks, history->trace, task, history->time,
               event_text(history->trace, event, type->text));
}

static void take_exit(struct history *history, const struct path_type *type,
                      const struct event *event, uint32_t cpu)
{
    const uint32_t task = history_current(history, event, cpu);

    history->has_exits = true;
    take_name(history, task, event, type->text);
    if (task != NONE && !history->tasks.list.items[task].has_exited)
        history_note_exit(history, task);
}

/* For the events that say something of a task, but nothing of its state. */
static void describe_task(struct history *history, const struct path_type *type,
                          const struct event *event)
{
    struct trace *trace = history->trace;
    const uint32_t tid = type->kind == KIND_CGROUP ? schedule_id(event, type->tid)
                                                   : trace_thread(trace, event->thread)->tid;
    const uint32_t task = map_get(&history->tasks.by_tid, tid);
    const struct span text = event_text(trace, event, type->text);

    if (task == NONE)
        return;
    if (type->kind == KIND_CGROUP)
        tasks_attach(&history->tasks, trace, task, text);
    else if (type->kind == KIND_SWITCH_STACK)
        history->now.items[task].stack_state =
            (uint8_t)wait_of_stack(&history->frames, trace, event->stack);
    else if (text.length > 0)
        tasks_program(&history->tasks, task)->command_line = names_intern(&trace->labels, text);
}

void history_take_event(struct history *history, const struct path_type *type,
                        const struct event *event)
{
    const bool is_used = type->kind > KIND_SAMPLE && type->kind < KIND_INITCALL_START;

    /* The lines of a log, which have no CPU, may go on after the trace. */
    if (is_used || event->cpu != NONE)
        history->time = event->time;
    if (!is_used)
        return;

    const uint32_t cpu = history_cpu(history, event->cpu);

    if (UNLIKELY(history->entries.count == 0))
        history->first_time = event->time;
    if (UNLIKELY(history->is_after_gap))
        history_resume(history);
    switch (type->kind) {
    case KIND_SWITCH:
        take_switch(history, &type->schedule, event, cpu);
        break;
    case KIND_HALF_SWITCH:
        take_half_switch(history, &type->schedule, event, cpu);
        break;
    case KIND_WAKING:
    case KIND_WAKEUP:
        take_wakeup(history, type, event, cpu);
        break;
    case KIND_WAKEUP_NEW:
    case KIND_FORK:
        take_fork(history, type, event, cpu);
        break;
    case KIND_EXEC:
        take_exec(history, type, event, cpu);
        break;
    case KIND_EXIT:
        take_exit(history, type, event, cpu);
        break;
    case KIND_SWITCH_STACK:
    case KIND_COMMAND_LINE:
    case KIND_CGROUP:
        describe_task(history, type, event);
        break;
    default:
        if (cpu != NONE)
            interrupts_take(&history->cpus.items[cpu].interrupts, history->trace, type, event);
    }
}

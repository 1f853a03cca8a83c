/* What a task's own events say of it: its exec, its exit, and the stack of its switch out. */
#include "common/schedule/schedule.h"
#include "common/stream/command_facts.h"

void schedule_report_leave(struct schedule *schedule, uint32_t index, const struct event *event)
{
    schedule->tasks.items[index].has_leave_stack = schedule_has_call_chain(schedule->trace, event);
    schedule->handlers->leave(schedule->context, index, event);
}

/* The task of the event's thread, which is added if it is new; NONE for the idle task. */
static uint32_t task_of(struct schedule *schedule, const struct event *event)
{
    const uint32_t tid = trace_thread(schedule->trace, event->thread)->tid;

    if (tid == NONE || tid == 0)
        return NONE;

    const uint32_t known = map_get(&schedule->by_tid, tid);

    return known != NONE ? known : schedule_add_task(schedule, tid);
}

void schedule_see_running(struct schedule *schedule, const struct event *event)
{
    const uint32_t index = task_of(schedule, event);

    if (index == NONE || schedule->trace->part.gaps.all.open > 0)
        return;

    struct schedule_task *task = &schedule->tasks.items[index];
    uint32_t cpu = map_get(&schedule->by_number, event->cpu);

    if (task->has_exited || schedule_is_running(schedule, task) ||
        schedule_is_off_cpu(schedule, task) ||
        (cpu != NONE && schedule->cpus.items[cpu].task != NONE))
        return;
    if (cpu == NONE && event->cpu != NONE)
        cpu = schedule_add_cpu(schedule, event->cpu);
    schedule->now = (struct schedule_mark){event->time, schedule->now.serial + 1};
    task->state = TASK_RUNNING;
    task->thread = event->thread;
    task->cause = WAIT_NONE;
    task->has_leave_stack = false;
    task->since = schedule->now;
    task->cpu = cpu;
    if (cpu != NONE) {
        schedule->cpus.items[cpu].task = index;
        schedule->cpus.items[cpu].since = schedule->now;
    }
}

static void take_exec(struct schedule *schedule, uint32_t index, const struct event *event)
{
    struct schedule_task *task = &schedule->tasks.items[index];

    /* An exec in another thread ends the main one, and takes over its tid. */
    task->has_exited = false;
    /* Switch records start at a command's exec, so its first run has no switch in. */
    if (task->state == TASK_UNSEEN && !schedule->has_whole_switches &&
        task->tid == trace_pid_fact(schedule->trace, FACT_COMMAND_PID))
        schedule_see_running(schedule, event);
}

/* A task's own events, switch records among them, stop at its exit. */
static void take_exit(struct schedule *schedule, uint32_t index, uint32_t thread)
{
    struct schedule_task *task = &schedule->tasks.items[index];
    const bool is_last =
        schedule->has_whole_switches ? schedule->is_partial : schedule->has_task_records;

    task->has_exited = true;
    if (!is_last || !schedule_is_running(schedule, task))
        return;
    if (trace_thread(schedule->trace, thread)->comm != NONE)
        task->comm = trace_thread(schedule->trace, thread)->comm;
    schedule_end_run(schedule, index);
}

void schedule_take_own_event(struct schedule *schedule, enum schedule_role role,
                             const struct event *event)
{
    const uint32_t index = task_of(schedule, event);

    if (index == NONE)
        return;
    if (role == ROLE_EXEC)
        take_exec(schedule, index, event);
    else if (role == ROLE_EXIT)
        take_exit(schedule, index, event->thread);
    else if (schedule->handlers->leave && !schedule->tasks.items[index].has_leave_stack)
        schedule_report_leave(schedule, index, event);
}

/* What a task's own events say of it: its exec, its exit, and the stack of its switch out. */
#include "common/schedule/schedule.h"
#include "common/stream/command_facts.h"

void schedule_report_leave(struct schedule *schedule, uint32_t index, const struct event *event)
{
    if (!schedule->handlers->leave)
        return;
    schedule->tasks.items[index].has_leave_stack = schedule_has_call_chain(schedule->trace, event);
    schedule->handlers->leave(schedule->context, index, event);
}

/* Switch records start at a command's exec, so its first run has no switch in. */
static void take_exec(struct schedule *schedule, uint32_t index, uint32_t thread, uint32_t cpu)
{
    struct schedule_task *task = &schedule->tasks.items[index];

    /* An exec in another thread ends the main one, and takes over its tid. */
    task->has_exited = false;
    if (task->state != TASK_UNSEEN || schedule->has_whole_switches ||
        task->tid != trace_pid_fact(schedule->trace, FACT_COMMAND_PID) ||
        (cpu != NONE && schedule->cpus.items[cpu].task != NONE))
        return;
    task->state = TASK_RUNNING;
    task->thread = thread;
    task->cause = WAIT_NONE;
    task->since = schedule->now;
    task->cpu = cpu;
    if (cpu != NONE) {
        schedule->cpus.items[cpu].task = index;
        schedule->cpus.items[cpu].since = schedule->now;
    }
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
                             const struct event *event, uint32_t cpu)
{
    const uint32_t tid = trace_thread(schedule->trace, event->thread)->tid;

    if (tid == NONE || tid == 0)
        return;

    const uint32_t known = map_get(&schedule->by_tid, tid);
    const uint32_t index = known != NONE ? known : schedule_add_task(schedule, tid);

    if (role == ROLE_EXEC)
        take_exec(schedule, index, event->thread, cpu);
    else if (role == ROLE_EXIT)
        take_exit(schedule, index, event->thread);
    else if (!schedule->tasks.items[index].has_leave_stack)
        schedule_report_leave(schedule, index, event);
}

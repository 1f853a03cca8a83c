/* Who or what woke a task. */
#include "common/schedule/schedule.h"

static uint8_t context_of(const struct schedule *schedule, const struct event *event)
{
    const uint32_t index = map_get(&schedule->by_number, event->cpu);
    const struct schedule_cpu *cpu = index == NONE ? NULL : &schedule->cpus.items[index];

    return event->context == CONTEXT_UNKNOWN && cpu && cpu->in_softirq &&
                   cpu->softirq.serial > schedule->gap_everywhere
               ? CONTEXT_SOFTIRQ
               : event->context;
}

/*
 * There is no waker thread in an interrupt or in the idle task. scxtop records the woken task in
 * place of the waker.
 */
static struct schedule_waker waker_of(const struct schedule *schedule,
                                      const struct schedule_task *task, const struct event *event)
{
    const uint32_t tid = trace_thread(schedule->trace, event->thread)->tid;
    const uint8_t context = context_of(schedule, event);
    const bool is_task = context < CONTEXT_SOFTIRQ && tid != 0 && tid != task->tid;

    return (struct schedule_waker){is_task ? event->thread : NONE, context};
}

/*
 * The sched_wakeup may be emitted on the target's CPU, in an inter-processor interrupt or in its
 * idle task, and then does not identify the waker.
 */
static bool may_be_remote(const struct schedule *schedule, const struct schedule_type *type,
                          const struct event *event, struct schedule_waker waker)
{
    return event->cpu != NONE && schedule_id(event, type->target_cpu) == event->cpu &&
           waker.context != CONTEXT_SOFTIRQ &&
           (waker.thread == NONE || (waker.context == CONTEXT_UNKNOWN && schedule->cpus.count > 1));
}

struct schedule_waker schedule_find_waker(const struct schedule *schedule,
                                          struct schedule_task *task,
                                          const struct schedule_type *type,
                                          const struct event *event)
{
    const bool follows_waking = task->waking_serial > schedule->gap;

    task->waking_serial = 0;
    if (type->role == ROLE_WAKEUP && follows_waking)
        return task->waking;

    const struct schedule_waker waker = waker_of(schedule, task, event);

    if (type->role == ROLE_WAKING) {
        task->waking = waker;
        task->waking_serial = schedule->now.serial;
    }
    return type->role == ROLE_WAKEUP && may_be_remote(schedule, type, event, waker) ? NO_WAKER
                                                                                    : waker;
}

uint32_t schedule_waker_name(const struct schedule *schedule, uint32_t thread)
{
    const struct thread *waker = trace_thread(schedule->trace, thread);
    const uint32_t task = map_get(&schedule->by_tid, waker->tid);
    const uint32_t comm = task == NONE ? NONE : schedule->tasks.items[task].comm;

    return comm != NONE ? comm : waker->comm;
}

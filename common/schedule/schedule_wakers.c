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

/* An interrupt has no task, the idle task wakes none, and scxtop names the woken task instead. */
static struct schedule_waker waker_of(const struct schedule *schedule,
                                      const struct schedule_task *task, const struct event *event)
{
    const uint32_t tid = trace_thread(schedule->trace, event->thread)->tid;
    const uint8_t context = context_of(schedule, event);
    const bool is_task = context < CONTEXT_SOFTIRQ && tid != 0 && tid != task->tid;

    return (struct schedule_waker){is_task ? event->thread : NONE, context};
}

/*
 * A waker can leave the sched_wakeup to the target's CPU, which runs it in an inter-processor
 * interrupt or in its idle task.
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

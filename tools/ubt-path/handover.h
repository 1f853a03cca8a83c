/*
 * Why systemd forked a unit's process. PID 1 is an event loop, so the task that woke it last does
 * not say; the ordering of the units does.
 */
#ifndef UBT_PATH_HANDOVER_H
#define UBT_PATH_HANDOVER_H

#include "tools/ubt-path/history.h"

/* Going back from `time`, the path leaves PID 1 for the first of these tasks that is running. */
struct handover {
    uint64_t time;
    uint32_t unit;        /* a label: any task of that unit; or NONE */
    uint32_t process;     /* a leader: any task of that process; or NONE */
    uint32_t task;        /* only this task; or NONE */
    uint32_t likely;      /* the task to prefer, and to take if a gap hides the answer; or NONE */
    bool is_unexplained;  /* the units do not say what PID 1 waited for before `time` */
    bool waits_for_timer; /* after `time`, so the tasks that wake PID 1 meanwhile are no cause */
};

/* For a child of PID 1 that is in a unit. */
struct handover handover_of_fork(const struct history *history, const struct units *units,
                                 uint32_t child);
/* For the moment when a unit was ready. `init` is PID 1. */
struct handover handover_of_unit(const struct history *history, const struct units *units,
                                 uint32_t init, uint32_t unit);

static inline bool handover_admits(const struct handover *handover, const struct task *tasks,
                                   uint32_t task)
{
    if (handover->task != NONE)
        return task == handover->task;
    return handover->process != NONE ? tasks[task].leader == handover->process
                                     : handover->unit != NONE && tasks[task].unit == handover->unit;
}

#endif

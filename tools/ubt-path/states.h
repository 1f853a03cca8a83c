/* Which states are waits, and why a step of the path may be wrong. */
#ifndef UBT_PATH_STATES_H
#define UBT_PATH_STATES_H

#include "common/stream/step_names.h"

enum doubt {
    DOUBT_NONE,
    DOUBT_NO_WAKER,    /* the recording lacks the wake-up */
    DOUBT_NO_WAKING,   /* it has only sched_wakeup, which may run in another task than the waker */
    DOUBT_NO_CONTEXT,  /* it does not say whether the wake-up was in an interrupt */
    DOUBT_NO_UNITS,    /* systemd's reason to act is not known */
    DOUBT_NO_ORDERING, /* the units' ordering is not systemd's reason to act */
    DOUBT_NO_TASK,     /* the path ends at a moment that belongs to no task */
    DOUBT_THREAD_POOL, /* the thread that waited may have been idle, while another had the work */
    DOUBT_COUNT,
};

static inline bool path_state_is_wait(unsigned state)
{
    return state >= STATE_SLEEP && state <= STATE_BLOCKED;
}

#endif

/* What a switch's prev_state means, which depends on the kernel and on who recorded it. */
#ifndef UBT_SCHEDULE_TASK_STATE_H
#define UBT_SCHEDULE_TASK_STATE_H

#include "common/base/basics.h"

enum {
    /* The same in every kernel. */
    STATE_SLEEPING = 0x1,        /* S */
    STATE_UNINTERRUPTIBLE = 0x2, /* D */
    STATE_STOPPED_BITS = 0xc,    /* T and t */
    STATE_DEAD = 0x10,
    STATE_EXITED_BITS = 0x30, /* X and Z */
    STATE_ASLEEP_BITS = 0xff, /* no kernel marks a preemption with one of these */

    /* As the tracepoint reports them since Linux 4.14. */
    STATE_PARKED = 0x40,
    STATE_IDLE = 0x80,
    STATE_PREEMPTED = 0x100,

    /* In a task's own state, which the tracepoint gave before that. */
    STATE_OLD_DEAD = 0x40,
    STATE_RAW_DEAD = 0x80,
    STATE_OLD_PARKED = 0x200,
    STATE_NO_LOAD = 0x400, /* makes D an idle kernel thread's sleep */
};

enum state_encoding {
    STATES_UNKNOWN,     /* the tracepoint's, of a kernel that the file does not name */
    STATES_BEFORE_3_9,  /* the task's own state, or one higher bit for a preemption */
    STATES_BEFORE_4_14, /* the same, with a bit for parked */
    STATES_REPORTED,    /* one bit for each letter that ps shows, and 0x100 for a preemption */
    STATES_RAW,         /* the task's own state in a recent kernel, as scxtop writes it */
};

static inline bool task_state_is_runnable(enum state_encoding encoding, uint64_t state)
{
    /* No raw task state is that bit alone, so it is the tracepoint's preemption flag. */
    if (encoding == STATES_RAW)
        return state == 0 || state == STATE_PREEMPTED;
    if (encoding == STATES_UNKNOWN || encoding == STATES_BEFORE_4_14)
        return (state & (STATE_ASLEEP_BITS | STATE_OLD_PARKED)) == 0;
    return (state & STATE_ASLEEP_BITS) == 0;
}

static inline bool task_state_has_exited(enum state_encoding encoding, uint64_t state)
{
    if (encoding == STATES_RAW)
        return (state & (STATE_EXITED_BITS | STATE_RAW_DEAD)) != 0;
    if (encoding == STATES_BEFORE_3_9 || encoding == STATES_BEFORE_4_14)
        return (state & (STATE_EXITED_BITS | STATE_OLD_DEAD)) != 0;
    return (state & STATE_EXITED_BITS) != 0;
}

#endif

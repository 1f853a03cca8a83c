/* What a switch's prev_state means, which depends on the kernel and on who recorded it. */
#ifndef UBT_PERFETTO_READ_TASK_STATE_H
#define UBT_PERFETTO_READ_TASK_STATE_H

#include "common/base/span.h"

enum state_encoding {
    STATES_UNKNOWN,     /* the tracepoint's, of a kernel that the file does not name */
    STATES_BEFORE_3_9,  /* the task's own state, or one higher bit for a preemption */
    STATES_BEFORE_4_14, /* the same, with a bit for parked */
    STATES_REPORTED,    /* one bit for each letter that ps shows, and 0x100 for a preemption */
    STATES_RAW,         /* the task's own state in a recent kernel, as scxtop writes it */
};

/* Takes a SystemInfo, and sets `encoding` if that names a release of Linux. False if malformed. */
bool task_state_take_system(enum state_encoding *encoding, struct span message);
bool task_state_is_runnable(enum state_encoding encoding, uint64_t state);
bool task_state_has_exited(enum state_encoding encoding, uint64_t state);

#endif

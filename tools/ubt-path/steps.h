/*
 * The path, as the walk finds it: a list whose last entry is the earliest. Read from the last, its
 * entries keep a stack of tasks, each of which waits for the next, and say what the top one does.
 *
 *   kind               time      subject   other, detail                  flags
 *   STEP_PUSH                    a task                                   a doubt, STEP_IS_AWAITED
 *   STEP_POP
 *   STEP_RAN                     a task    high and low halves of the time that it had the CPU
 *                                          during the next step; the longest comes first
 *   an enum time_state its end   the top   detail: an interrupt or NONE   a doubt
 */
#ifndef UBT_PATH_STEPS_H
#define UBT_PATH_STEPS_H

#include "tools/ubt-path/spool.h"
#include "tools/ubt-path/states.h"

enum {
    STEP_PUSH = STATE_COUNT,
    STEP_POP,
    STEP_RAN,
};

enum {
    STEP_DOUBT = 0xf,
    STEP_IS_AWAITED = 0x10, /* the task beneath is blocked for all of this one's time */
};

struct path {
    uint64_t start, end;
    uint8_t bound; /* enum bound_cause */
    struct entry_spool steps;
};

#endif

/* The kernel's softirqs. */
#ifndef UBT_SCHEDULE_SOFTIRQS_H
#define UBT_SCHEDULE_SOFTIRQS_H

#include "common/base/basics.h"

/* NULL for a number that is none. */
static inline const char *softirq_name(uint64_t vector)
{
    static const char *const NAMES[] = {"HI",       "TIMER",   "NET_TX", "NET_RX",  "BLOCK",
                                        "IRQ_POLL", "TASKLET", "SCHED",  "HRTIMER", "RCU"};

    return vector < COUNT_OF(NAMES) ? NAMES[vector] : NULL;
}

#endif

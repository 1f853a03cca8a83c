/* The one thing to do after reading a summary. */
#ifndef UBT_PROFILE_SUMMARY_NEXT_H
#define UBT_PROFILE_SUMMARY_NEXT_H

#include "common/profile/summary/summary.h"

struct next_step {
    struct span advice;
    const char *command; /* follows it; may be NULL */
};

struct next_step summary_next(const struct summary *summary);
/* Of "cause; remedy", as findings and lower bounds have it, the cause. */
struct span reason_cause(struct span reason);

#endif

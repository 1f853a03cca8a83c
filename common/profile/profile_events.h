/* Private to common/profile. */
#ifndef UBT_PROFILE_PROFILE_EVENTS_H
#define UBT_PROFILE_PROFILE_EVENTS_H

#include "common/profile/profile.h"

/* The measures that every profile starts with. */
enum {
    CALLS_INDEX,
    LIST_INDEX,
};

void profile_forget_leaves(struct profile *profile);

#endif

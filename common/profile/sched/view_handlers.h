/* How a view of a schedule gets its input. */
#ifndef UBT_PROFILE_SCHED_VIEW_HANDLERS_H
#define UBT_PROFILE_SCHED_VIEW_HANDLERS_H

#include "common/schedule/schedule.h"

/* The context of all these is the view. Any may be NULL. Each is called after the schedule has
 * taken the same step. */
struct view_handlers {
    struct schedule_handlers intervals;
    void (*record)(void *context, const struct record *record);
    void (*begin_part)(void *context);
    void (*end_part)(void *context);
};

#endif

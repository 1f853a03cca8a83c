/* Makes calls of the power events: each cycle of suspend and resume, its phases, and callbacks. */
#ifndef UBT_PAIR_POWER_H
#define UBT_PAIR_POWER_H

#include "tools/ubt-pair/matching.h"
#include "tools/ubt-pair/sites.h"

enum power_half {
    POWER_AWAKE,
    POWER_SUSPENDING,
    POWER_RESUMING,
};

/* Set `matching` and `sites` in a zeroed struct. */
struct power_cycle {
    struct matching *matching;
    struct pair_sites *sites;
    enum power_half half;
    bool awaits_marker; /* pm-graph began it, and will mark its end */
};

/* For an event whose type has a `power` role. Returns whether calls have replaced it. */
bool power_take_event(struct power_cycle *cycle, struct pair_thread *thread,
                      const struct event *event, enum power_role role);
/* For a marker that is not atrace's. */
void power_take_marker(struct power_cycle *cycle, struct pair_thread *thread,
                       const struct event *event, struct span text);

#endif

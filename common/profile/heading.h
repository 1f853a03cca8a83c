/* The figures that describe a whole measure, besides measure_total() and measure_marks(). */
#ifndef UBT_PROFILE_HEADING_H
#define UBT_PROFILE_HEADING_H

#include "common/profile/profile.h"

struct heading {
    uint64_t count; /* of calls or samples, without those beside a main call */
    uint64_t beside_count;
    struct marks beside_marks;
    enum bound_cause bound; /* of the total, or else of some row; BOUND_NONE if all is exact */
    enum bound_cause unshown_bound; /* of the total, if no node is a lower bound */
};

/* The profile must be finished. */
struct heading heading_of(const struct measure *measure);

#endif

/* Weights as the whole numbers that folded stacks hold, and a warning if that loses much. */
#ifndef UBT_FOLDED_READ_ROUNDING_H
#define UBT_FOLDED_READ_ROUNDING_H

#include "common/profile/profile.h"

/* Set the unit and zero the rest. */
struct folded_rounding {
    uint64_t unit;    /* in nanoseconds; 1 for weights that are not times */
    uint64_t printed; /* the sum of the rounded weights, in that unit */
    uint64_t dropped; /* the sum of those that were rounded to nothing */
};

/* The unit for a measure's weights. `asked` is that of --unit, or 0. */
uint64_t folded_unit(const struct measure *measure, uint64_t asked);
uint64_t folded_round(struct folded_rounding *rounding, uint64_t weight);
/* Warns if over 1% of `total` was lost. `subject` names the input, or is NULL. */
void folded_warn_of_rounding(const struct folded_rounding *rounding, uint64_t total,
                             const char *subject);

#endif

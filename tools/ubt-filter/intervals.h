/* A set of numbers, such as times or pids, as a union of intervals. A zeroed struct is empty. */
#ifndef UBT_FILTER_INTERVALS_H
#define UBT_FILTER_INTERVALS_H

#include "common/base/array.h"

/* From `from` up to, but without, `to`. */
struct interval {
    uint64_t from;
    uint64_t to;
};

/* Later than any time in a stream. */
#define NEVER UINT64_MAX

struct intervals {
    ARRAY(struct interval) list;
};

/* Sorts the list and joins what overlaps or touches. */
void intervals_merge(struct intervals *set);
/* The set must be merged. */
bool intervals_hold(const struct intervals *set, uint64_t number);

#endif

/* A set of numbers, such as times or pids, as a union of intervals. A zeroed struct is empty. */
#ifndef UBT_BASE_INTERVALS_H
#define UBT_BASE_INTERVALS_H

#include "common/base/array.h"
#include "common/base/span.h"

/* `from` is included and `to` is not. */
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
/* Adds a list of ids such as "1,3-5", and merges. False if the text is no such list. */
bool intervals_add_list(struct intervals *set, struct span text);
/* The index of the interval that holds the number, or NONE. The set must be merged. */
uint32_t intervals_find(const struct intervals *set, uint64_t number);

static inline bool intervals_hold(const struct intervals *set, uint64_t number)
{
    return intervals_find(set, number) != NONE;
}

/* Whether the set has the number or is empty, as when the option that fills it is absent. */
static inline bool intervals_admit(const struct intervals *set, uint64_t number)
{
    return set->list.count == 0 || intervals_hold(set, number);
}

#endif

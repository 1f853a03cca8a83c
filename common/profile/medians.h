/* The median run: of plain numbers, and of a profile whose parts are runs. */
#ifndef UBT_PROFILE_MEDIANS_H
#define UBT_PROFILE_MEDIANS_H

#include "common/profile/flat.h"
#include "common/profile/part_log.h"

/* There must be at least one value. Of an even number, it is the mean of the middle two. */
static inline uint64_t median_of_sorted(const uint64_t *values, size_t count)
{
    return values[(count - 1) / 2] + (values[count / 2] - values[(count - 1) / 2]) / 2;
}

/* Leaves the values as they are. */
uint64_t median_of(const uint64_t *values, size_t count);
/* The median distance of a value from the median. */
uint64_t median_absolute_deviation(const uint64_t *values, size_t count);

/* Of the time that ran beside each run's main call. The log must have a run. */
uint64_t median_beside(const struct part_log *log);

/* Fails if a figure for each run of each row would take too much memory. */
void medians_require_room(size_t runs, size_t rows);

struct run_summary {
    uint64_t median, least, most;
    bool is_in_every_run;
};

struct run_medians {
    struct run_summary total; /* without what ran beside a main call */
    /* Their totals, by row of flat_from_tree(). A run that lacks a function counts as 0. */
    struct run_summary *functions;
};

/* The profile must be finished, and the log must have a run. */
struct run_medians medians_of_runs(const struct part_log *log, const struct profile *profile,
                                   const struct measure *measure);
void medians_free(struct run_medians *medians);

/* Whether a part ends inside calls that may have gone on, so that later calls may be missing. */
static inline bool profile_may_stop_early(const struct profile *profile,
                                          const struct measure *measure)
{
    return measure->kind == MEASURE_CALLS &&
           (profile->open_calls > 0 || bound_is_open_ended(measure_marks(measure).bound));
}

#endif

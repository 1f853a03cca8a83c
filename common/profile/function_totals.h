/* The total of each function of a measure, looked up by label. */
#ifndef UBT_PROFILE_FUNCTION_TOTALS_H
#define UBT_PROFILE_FUNCTION_TOTALS_H

#include "common/profile/medians.h"

struct function_total {
    uint64_t total;
    struct marks marks;
    const struct run_summary *runs; /* NULL without medians, or if all its calls were omitted */
};

struct function_totals;

/* The profile must be finished. `medians` are the measure's, or NULL. Both must outlive it. */
struct function_totals *function_totals_new(const struct measure *measure,
                                            const struct run_medians *medians);
/*
 * False if the label is no function of the measure. One with a mark is found, with a total of 0,
 * even if a filter has dropped all its calls.
 */
bool function_totals_find(const struct function_totals *totals, uint32_t label,
                          struct function_total *found);
/* Accepts NULL. */
void function_totals_free(struct function_totals *totals);

#endif

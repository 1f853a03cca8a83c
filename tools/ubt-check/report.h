/* The two forms of ubt-check's answer. */
#ifndef UBT_CHECK_REPORT_H
#define UBT_CHECK_REPORT_H

#include "tools/ubt-check/gate.h"

static inline bool check_passes(const struct census *census, const struct gate *gate)
{
    return !trace_is_empty(&census->profile.trace) && !census_shows_damage(census) &&
           gate->exceeded == 0;
}

void report_for_people(struct output *out, const struct census *census, const struct gate *gate,
                       bool coloured);
void report_as_tsv(struct output *out, const struct census *census, const struct gate *gate);

#endif

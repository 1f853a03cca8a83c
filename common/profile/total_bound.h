/*
 * Whether a part's total is a lower bound, for a sink that builds no tree. The answer is that of
 * measure_marks(). A zeroed struct has seen nothing.
 */
#ifndef UBT_PROFILE_TOTAL_BOUND_H
#define UBT_PROFILE_TOTAL_BOUND_H

#include "common/stream/bounds.h"
#include "common/stream/reader.h"

struct total_bound {
    bool has_main;
    /* Causes. The first three are of outermost calls. */
    uint8_t of_main;
    uint8_t of_others;
    uint8_t of_omitted;
    uint8_t of_samples;
};

void total_bound_add_calls(struct total_bound *total, const struct trace *trace,
                           const struct call_run *run);
void total_bound_add_record(struct total_bound *total, const struct record *record);

/* The cause for the total of the calls, or BOUND_NONE. */
enum bound_cause total_bound_of_calls(const struct total_bound *total);
/* The cause that no call in the stream shows: of a call or of samples that it lacks. */
enum bound_cause total_bound_unshown(const struct total_bound *total);

#endif

/* Why a step of a critical path took its time. */
#ifndef UBT_PROFILE_SUMMARY_CAUSES_H
#define UBT_PROFILE_SUMMARY_CAUSES_H

#include "common/profile/summary/summary.h"

/* A text that is not known is empty. */
struct step_cause {
    struct call_details wait; /* of the longest stretch in the step's main state */
    struct span hot_function; /* of a step that computes: where its program has most samples */
    uint64_t hot_weight, sampled_weight;
    struct span command_line; /* of the longest run of its process, or else of the parent */
    bool is_only_run;
};

/* A command line that is longer than `width` gives way to the parent's, as cc1's does to cc's. */
struct step_cause summary_step_cause(const struct summary *summary, const struct summary_row *step,
                                     size_t width);

#endif

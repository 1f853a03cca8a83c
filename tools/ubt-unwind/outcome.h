/* How the unwinding of each stack ended, added up into findings. A zeroed struct has seen none. */
#ifndef UBT_UNWIND_OUTCOME_H
#define UBT_UNWIND_OUTCOME_H

#include "common/stream/trace.h"

enum unwind_outcome {
    UNWIND_CONTINUES,
    UNWIND_COMPLETE,
    UNWIND_CUT,
    UNWIND_UNREAD,
    UNWIND_NO_RULE,
    UNWIND_NO_FILE,
    UNWIND_OTHER_BUILD,
    UNWIND_DAMAGED,
    UNWIND_STRAY,
    UNWIND_SWITCHED,
    UNWIND_OTHER_MACHINE,
    UNWIND_OUTCOME_COUNT,
};

struct outcome_counts {
    uint64_t stacks;
    ARRAY(uint64_t) by_module; /* in which the stacks end */
};

struct outcomes {
    struct outcome_counts counts[UNWIND_OUTCOME_COUNT];
    size_t largest_cut; /* the bytes of a copy that was too short */
    /* link registers of samples in code for which no rule is available */
    uint64_t unchecked_leaves;
};

/* `module` may be NONE. */
void outcomes_add(struct outcomes *outcomes, enum unwind_outcome outcome, uint32_t module,
                  const struct stack_copy *copy);
/* At the end of a part. Leaves none. */
void outcomes_report(struct outcomes *outcomes, const struct trace *trace,
                     struct findings *findings);

#endif

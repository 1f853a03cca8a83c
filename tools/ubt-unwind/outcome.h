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
    UNWIND_GROWING,
    UNWIND_GAPPED, /* it reaches its root, but lacks frames on the way */
    UNWIND_OTHER_MACHINE,
    UNWIND_OUTCOME_COUNT,
};

/* Why the recorded chain of frame pointers did not make a stack complete. */
enum chain_obstacle {
    OBSTACLE_NO_POINTER,  /* there is no chain, or some code keeps no frame pointer */
    OBSTACLE_DEPTH,       /* the kernel's limit */
    OBSTACLE_FRAMELESS,   /* a Go function without a frame hides its caller */
    OBSTACLE_GO_ASSEMBLY, /* Go code has used the register for something else */
    OBSTACLE_COUNT,
};

struct stack_ending {
    enum unwind_outcome outcome;
    enum chain_obstacle obstacle;
    uint32_t module; /* of the code that is the cause, or NONE */
};

struct outcome_counts {
    uint64_t stacks;
    uint64_t by_obstacle[OBSTACLE_COUNT];
    ARRAY(uint64_t) by_module; /* in which the stacks end */
};

struct outcomes {
    struct outcome_counts counts[UNWIND_OUTCOME_COUNT];
    size_t largest_cut; /* the bytes of a copy that was too short */
    /* link registers of samples in code for which no rule is available */
    uint64_t unchecked_leaves;
};

/* Whether ubt-record made the part, which unlike perf records frame pointers with each copy. */
bool is_from_ubt_record(const struct trace *trace);
void outcomes_add(struct outcomes *outcomes, struct stack_ending ending,
                  const struct stack_copy *copy);
/* At the end of a part. Leaves none. */
void outcomes_report(struct outcomes *outcomes, const struct trace *trace,
                     struct findings *findings);

#endif

/*
 * Adds to an unwound stack from the chain of frame pointers that the kernel recorded with the copy.
 * The chain goes on past the end of the copy, and onto the other stacks that Go's runtime uses.
 * It is believed only if it agrees with the unwound frames, and only from one function that is
 * known to keep a frame pointer to the next.
 */
#ifndef UBT_UNWIND_CHAIN_H
#define UBT_UNWIND_CHAIN_H

#include "tools/ubt-unwind/walk.h"

struct recorded_chain {
    const struct stack_copy *copy;
    const uint32_t *frames; /* of the input, root first */
    size_t user_count;      /* of those, the ones before the kernel's */
    size_t count;
};

/* A stack that reaches a goroutine's root may have passed over C code on another stack. */
static inline bool chain_may_add(const struct walked_stack *walked, enum unwind_outcome outcome)
{
    return walked->count > 0 && (outcome != UNWIND_COMPLETE ||
                                 walked->frames[walked->count - 1]->go_kind != GO_FRAME_UNKNOWN);
}

/*
 * Updates `ending`, which says how the walk ended. If it returns true, `merged` replaces `walked`,
 * and has `gap` wherever frames are missing between others.
 */
bool chain_merge(struct locations *locations, const struct recorded_chain *chain,
                 const struct walked_stack *walked, struct location *gap,
                 struct walked_stack *merged, struct stack_ending *ending);

#endif

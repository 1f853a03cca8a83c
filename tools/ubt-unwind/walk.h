/* Walks up one stack copy, from caller to caller. */
#ifndef UBT_UNWIND_WALK_H
#define UBT_UNWIND_WALK_H

#include "formats/perf/session/registers.h"
#include "tools/ubt-unwind/location.h"

enum {
    WALK_DEPTH_MAX = 8192 /* the frames that the largest copy can hold */
};

struct thread_code {
    ARRAY(struct code_mapping) mappings; /* sorted */
    uint64_t version;                    /* equal versions mean equal mappings, in one part */
};

struct walked_stack {
    struct location *frames[WALK_DEPTH_MAX]; /* the innermost first */
    size_t count;
    uint64_t sp, fp; /* of the outermost frame; sure only if that is interrupted Go code */
};

/* There is at least one frame, unless the result is UNWIND_OTHER_MACHINE. */
enum unwind_outcome walk_stack(struct locations *locations, const struct thread_code *code,
                               const struct stack_copy *copy, struct walked_stack *stack);

/* Whether the copy is only a link register, of a sample whose stack is from frame pointers. */
bool is_link_register_only(const struct stack_copy *copy);
/*
 * For such a copy: `leaf` is the interrupted place. Returns its caller if the link register is
 * known to hold that; else NULL.
 */
struct location *walk_link_register(struct locations *locations, const struct thread_code *code,
                                    const struct stack_copy *copy, struct location **leaf);

#endif

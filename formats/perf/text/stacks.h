/*
 * Turns the frames of a sample of perf script's text into a stack. Most samples have the callers of
 * an earlier one, whose lines need not be looked up again. Set `table.writer` in a zeroed struct.
 */
#ifndef UBT_PERF_TEXT_STACKS_H
#define UBT_PERF_TEXT_STACKS_H

#include "common/source/stack_table.h"
#include "formats/perf/text/frames.h"

struct script_stacks {
    struct stack_table table;
    struct map by_callers; /* from the hash of a chain's lines but the first, to their stack */
};

/* The stack of the frames that have been taken, which it reverses. */
uint32_t script_stack_of_frames(struct script_stacks *stacks, struct script_frames *frames);
/* Brings what the lines will need into the cache, so that those misses overlap. */
void script_stacks_prefetch(const struct script_stacks *stacks, const struct script_frames *frames,
                            const struct hashed_lines *hashed);
/*
 * Takes the run at the line `first` as a whole call chain; `frames` has none yet. Returns the first
 * line that is no frame. If that is the run's end, it sets `stack`.
 */
size_t script_stack_of_chain(struct script_stacks *stacks, struct script_frames *frames,
                             const struct hashed_lines *hashed, size_t first, uint32_t *stack);
void script_stacks_free(struct script_stacks *stacks);

#endif

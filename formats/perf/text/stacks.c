#include "formats/perf/text/stacks.h"

static uint32_t *root_first(struct script_frames *frames)
{
    return frames_root_first(frames->stack.items, frames->stack.count);
}

/* Comes before stack_table_whole(), which would also trim, but not tell. */
static void trim(struct script_stacks *stacks)
{
    if (stack_table_trim(&stacks->table))
        map_free(&stacks->by_callers);
}

uint32_t script_stack_of_frames(struct script_stacks *stacks, struct script_frames *frames)
{
    trim(stacks);
    return stack_table_whole(&stacks->table, root_first(frames), frames->stack.count);
}

void script_stacks_prefetch(const struct script_stacks *stacks, const struct script_frames *frames,
                            const struct hashed_lines *hashed)
{
    for (size_t run = hashed->run_count; run-- > 0;) {
        const struct hashed_line *leaf = &hashed->lines[hashed->run_starts[run]];

        map_prefetch(&frames->by_line, script_line_key(leaf->hash, true));
        map_prefetch(&stacks->by_callers, leaf->rest_hash);
    }
}

size_t script_stack_of_chain(struct script_stacks *stacks, struct script_frames *frames,
                             const struct hashed_lines *hashed, size_t first, uint32_t *stack)
{
    const struct hashed_line *leaf = &hashed->lines[first];

    if (script_frames_take_lines(frames, hashed, first, first + 1) == first)
        return first;
    trim(stacks);

    const size_t leaves = frames->stack.count; /* a JIT's line may name inlined methods too */
    const uint32_t callers = map_get(&stacks->by_callers, leaf->rest_hash);

    if (callers != NONE || leaf->run_end == first + 1) {
        *stack = stack_table_extend(&stacks->table, callers, root_first(frames), leaves);
        return leaf->run_end;
    }

    const size_t end = script_frames_take_lines(frames, hashed, first + 1, leaf->run_end);

    if (end == leaf->run_end) {
        *stack = script_stack_of_frames(stacks, frames);
        map_put_densely(&stacks->by_callers, leaf->rest_hash,
                        stacks->table.last.items[frames->stack.count - leaves - 1].stack);
    }
    return end;
}

void script_stacks_free(struct script_stacks *stacks)
{
    stack_table_free(&stacks->table);
    map_free(&stacks->by_callers);
}

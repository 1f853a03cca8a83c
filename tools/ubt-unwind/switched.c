#include "tools/ubt-unwind/switched.h"

/* How many of the recorded frames, from the root, lie beyond those that were walked. */
static size_t count_unwalked(const struct trace *trace, const uint32_t *recorded, size_t count,
                             const struct walked_stack *stack)
{
    count -= count > 0; /* the interrupted function */
    for (size_t i = 1; i < stack->count && count > 0; i++) {
        const struct frame *frame = &trace->part.frames.items[recorded[count - 1]];

        count -=
            frame->module == stack->frames[i]->module && frame->address == stack->frames[i]->offset;
    }
    return count;
}

enum unwind_outcome continue_switched(struct locations *locations, uint32_t machine,
                                      const uint32_t *recorded, size_t count,
                                      struct walked_stack *stack)
{
    const size_t walked = stack->count;

    for (size_t left = count_unwalked(locations->trace, recorded, count, stack);
         left > 0 && stack->count < WALK_DEPTH_MAX; left--) {
        const struct frame *frame = &locations->trace->part.frames.items[recorded[left - 1]];
        struct location *caller =
            locations_find(locations, machine, frame->module, frame->address, true);

        /* C code may use the frame pointer's register for anything. */
        if (!caller->is_go) {
            stack->count = walked;
            break;
        }
        stack->frames[stack->count++] = caller;
        if (caller->outcome == UNWIND_COMPLETE)
            return UNWIND_COMPLETE;
    }
    return UNWIND_SWITCHED;
}

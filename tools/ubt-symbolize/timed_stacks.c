#include "tools/ubt-symbolize/timed_stacks.h"

static bool is_timed(const struct timed_stacks *timed, uint32_t frame)
{
    return frame < timed->is_timed.count && timed->is_timed.items[frame];
}

bool timed_stacks_take_frame(struct timed_stacks *timed, struct native *native,
                             const struct trace *trace, uint32_t frame)
{
    if (!native_names_by_time(native, trace, frame))
        return false;
    array_extend(&timed->is_timed, (size_t)frame + 1);
    timed->is_timed.items[frame] = true;
    return true;
}

void timed_stacks_define_plain(const struct timed_stacks *timed, struct native *native,
                               struct rewriter *rewriter, uint32_t frame)
{
    if (!is_timed(timed, frame) || id_table_get(&rewriter->frames, frame) != NONE)
        return;
    native_name_frame(native, rewriter->trace, frame, rewrite_frame(rewriter, frame),
                      rewriter->writer);
    native_end_batch(native, rewriter->writer);
}

void timed_stacks_reset(struct timed_stacks *timed)
{
    timed->has_timed.count = 0;
}

/* Whether a stack, which may be NONE, has a timed frame. A parent's id is below its child's. */
static bool has_timed(struct timed_stacks *timed, const struct trace_part *part, uint32_t id)
{
    if (id == NONE || timed->is_timed.count == 0)
        return false;
    while (timed->has_timed.count <= id) {
        const struct stack *stack = &part->stacks.items[timed->has_timed.count];
        const bool has = is_timed(timed, stack->frame) ||
                         (stack->parent != NONE && timed->has_timed.items[stack->parent]);

        array_push(&timed->has_timed, has);
    }
    return timed->has_timed.items[id];
}

/* The output frame that stands for an input frame at a time. */
static uint32_t frame_at(struct timed_stacks *timed, struct native *native,
                         struct rewriter *rewriter, uint32_t id, uint64_t time)
{
    const struct frame *frame = &rewriter->trace->part.frames.items[id];
    struct frame_name name;
    const uint32_t function =
        is_timed(timed, id) ? native_find_at(native, frame, time, &name) : NONE;

    if (function == NONE) {
        timed_stacks_define_plain(timed, native, rewriter, id);
        return rewrite_frame(rewriter, id);
    }

    uint32_t output = map_get(&timed->frames, pair_key(id, function));

    if (output == NONE) {
        output = writer_frame(rewriter->writer, (enum frame_kind)frame->kind,
                              rewrite_module(rewriter, frame->module), frame->address);
        native_write_name(native, output, &name, rewriter->writer);
        if (native->waiting.count > 0)
            native_end_batch(native, rewriter->writer);
        map_put(&timed->frames, pair_key(id, function), output);
    }
    return output;
}

static uint32_t stack_at(struct timed_stacks *timed, struct native *native,
                         struct rewriter *rewriter, const struct event *event,
                         struct stack_extender extender)
{
    const struct trace_part *part = &rewriter->trace->part;
    uint32_t stack = event->stack;

    if (timed->stack_resets != rewriter->writer->part.stack_resets)
        map_free(&timed->stacks);
    timed->stack_resets = rewriter->writer->part.stack_resets;
    for (; has_timed(timed, part, stack); stack = part->stacks.items[stack].parent)
        array_push(&timed->path, part->stacks.items[stack].frame);

    uint32_t parent = rewrite_stack(rewriter, stack);

    while (timed->path.count > 0) {
        const uint32_t frame = timed->path.items[--timed->path.count];
        const uint32_t output = frame_at(timed, native, rewriter, frame, event->time);
        const uint64_t key = pair_key(parent, output);

        if (map_get(&timed->stacks, key) == NONE)
            map_put(&timed->stacks, key, extender.extend(extender.context, parent, output, frame));
        parent = map_get(&timed->stacks, key);
    }
    return parent;
}

struct event timed_stacks_event(struct timed_stacks *timed, struct native *native,
                                struct rewriter *rewriter, const struct event *event,
                                struct stack_extender extender)
{
    if (!has_timed(timed, &rewriter->trace->part, event->stack))
        return rewrite_event(rewriter, event);

    struct event output = *event;

    /* This comes first, since it may reset the writer's stacks. */
    output.stack = NONE;
    output = rewrite_event(rewriter, &output);
    output.stack = stack_at(timed, native, rewriter, event, extender);
    return output;
}

void timed_stacks_free(struct timed_stacks *timed)
{
    array_free(&timed->is_timed);
    array_free(&timed->has_timed);
    map_free(&timed->frames);
    map_free(&timed->stacks);
    array_free(&timed->path);
}

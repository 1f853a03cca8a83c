/*
 * Rewrites the stacks that have a timed frame: one in JIT code that had several names in turn. Such
 * a frame becomes one output frame for each function that an event finds there. A zeroed struct has
 * no timed frames.
 */
#ifndef UBT_SYMBOLIZE_TIMED_STACKS_H
#define UBT_SYMBOLIZE_TIMED_STACKS_H

#include "common/stream/rewrite.h"
#include "tools/ubt-symbolize/native.h"

struct timed_stacks {
    ARRAY(bool) is_timed;  /* by input frame; may be short */
    ARRAY(bool) has_timed; /* by input stack; may be short */
    struct map frames;     /* by input frame and function: the output frame */
    struct map stacks;     /* by output parent and output frame: the output stack */
    uint64_t stack_resets; /* the writer's, as of `stacks` */
    ARRAY(uint32_t) path;  /* input frames, innermost first */
};

/* What puts an output frame, and those of its inlined calls, on top of an output stack. */
struct stack_extender {
    uint32_t (*extend)(void *context, uint32_t parent, uint32_t output, uint32_t frame);
    void *context;
};

/* Returns whether a new input frame is timed. If so, the caller neither defines nor names it. */
bool timed_stacks_take_frame(struct timed_stacks *timed, struct native *native,
                             const struct trace *trace, uint32_t frame);
/* Defines a timed frame for a use that has no time. Does nothing for another frame, or NONE. */
void timed_stacks_define_plain(const struct timed_stacks *timed, struct native *native,
                               struct rewriter *rewriter, uint32_t frame);
/* When the input's stacks are reset. */
void timed_stacks_reset(struct timed_stacks *timed);
/* As rewrite_event(). */
struct event timed_stacks_event(struct timed_stacks *timed, struct native *native,
                                struct rewriter *rewriter, const struct event *event,
                                struct stack_extender extender);
/* Leaves it ready for another part. */
void timed_stacks_free(struct timed_stacks *timed);

#endif

/* Writes the samples of type `wall`: a stack, then who woke the thread, then its state. */
#ifndef UBT_WALL_SAMPLES_H
#define UBT_WALL_SAMPLES_H

#include "common/schedule/schedule.h"
#include "common/stream/rewrite.h"
#include "common/stream/stacks.h"
#include "common/stream/step_names.h"

struct wall_sample {
    uint32_t thread; /* the output's */
    uint32_t cpu;    /* or NONE */
    enum time_state state;
    uint64_t weight;
    const struct frame_list *stack; /* the input's frames; may be NULL */
    struct schedule_waker waker;
};

struct wall_samples;

/* For one part. The caller keeps the rewriter. */
struct wall_samples *wall_samples_new(struct rewriter *rewriter);
/* Defines a thread of the output, or renames `thread` if that is not NONE. Returns its id. */
uint32_t wall_samples_thread(struct wall_samples *samples, uint32_t thread,
                             const struct thread *name);
/* At the time of the input's last event. */
void wall_samples_write(struct wall_samples *samples, const struct wall_sample *sample);
void wall_samples_free(struct wall_samples *samples);

#endif

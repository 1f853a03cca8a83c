/* Writes what the lines of perf script's text say: samples, switches and losses. */
#ifndef UBT_PERF_TEXT_SAMPLES_H
#define UBT_PERF_TEXT_SAMPLES_H

#include "common/source/stack_table.h"
#include "common/source/threads.h"
#include "formats/encoding/text/losses.h"
#include "formats/linux/tracepoint/printed_fields.h"
#include "formats/perf/text/frames.h"
#include "formats/perf/text/line.h"

struct script_samples {
    struct writer *writer;
    struct script_columns columns;
    struct text_losses losses;
    bool knows_gaps; /* `losses` has them all */
    struct threads threads;
    struct names comms;           /* of threads that have no id */
    ARRAY(uint32_t) comm_threads; /* by id in `comms` */
    struct stack_table stacks;
    struct text_frames kernel;
    struct script_frames frames;
    struct text_fields fields;
    uint32_t switch_types[2]; /* of one task, and of a CPU; each plus one */

    /* The sample whose frames may follow. */
    bool is_open;
    bool has_own_ip; /* its first line gave a frame, which a call chain replaces */
    struct event event;
    struct output text;   /* which its values point into */
    ARRAY(uint32_t) path; /* leaf first */
};

void script_samples_begin(struct script_samples *samples, struct writer *writer,
                          const struct script_columns *columns);
/* Writes the open sample, and opens the next, if the line is one. */
void script_samples_take_head(struct script_samples *samples, const struct script_head *head,
                              uint64_t line);
/* Writes the open sample, if there is one. */
void script_samples_close(struct script_samples *samples);
void script_samples_free(struct script_samples *samples);

/* For script_samples_take_frame(). */
_Noreturn void script_samples_refuse_depth(const struct script_samples *samples);

/* Adds to the open sample's stack. False if the line is no frame. */
static ALWAYS_INLINE bool script_samples_take_frame(struct script_samples *samples,
                                                    struct span line)
{
    const uint32_t first = script_frames_find(&samples->frames, line, samples->path.count == 0);

    if (UNLIKELY(first == NONE))
        return false;
    for (uint32_t i = script_frames_count(&samples->frames, first); i > 0; i--)
        array_push(&samples->path, first + i - 1);
    if (UNLIKELY(samples->path.count > DEPTH_MAX))
        script_samples_refuse_depth(samples);
    return true;
}

#endif

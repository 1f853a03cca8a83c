/* Writes what the lines of perf script's text say: samples, switches and losses. */
#ifndef UBT_PERF_TEXT_SAMPLES_H
#define UBT_PERF_TEXT_SAMPLES_H

#include "common/source/threads.h"
#include "formats/encoding/text/losses.h"
#include "formats/linux/tracepoint/printed_fields.h"
#include "formats/perf/text/line.h"
#include "formats/perf/text/stacks.h"

struct script_samples {
    struct writer *writer;
    struct script_columns columns;
    struct text_losses losses;
    bool knows_gaps; /* `losses` has them all */
    struct threads threads;
    struct names comms;           /* of threads that have no id */
    ARRAY(uint32_t) comm_threads; /* by id in `comms` */
    struct script_stacks stacks;
    struct text_frames kernel;
    struct script_frames frames;
    struct text_fields fields;
    uint32_t switch_types[2]; /* of one task, and of a CPU; each plus one */

    /* The sample whose frames may follow. */
    bool is_open;
    bool has_own_ip; /* its first line gave a frame, which a call chain replaces */
    struct event event;
    struct output text; /* which its values point into */
};

void script_samples_begin(struct script_samples *samples, struct writer *writer,
                          const struct script_columns *columns);
/* Writes the open sample, and opens the next, if the line is one. */
void script_samples_take_head(struct script_samples *samples, const struct script_head *head,
                              uint64_t line);
/*
 * Adds to the open sample the frames from the line `first` on that start with a tab. If they are
 * its whole call chain, it takes the empty line after them too, and writes the sample. Returns the
 * first line that it has not taken.
 */
size_t script_samples_take_frames(struct script_samples *samples, const struct hashed_lines *hashed,
                                  size_t first);
/* Writes the open sample, if there is one. */
void script_samples_close(struct script_samples *samples);
void script_samples_free(struct script_samples *samples);

#endif

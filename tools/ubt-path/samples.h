/*
 * Holds a part's samples and definitions until the path is known. They are kept as a stream in a
 * scratch file, since the input's stacks do not last.
 */
#ifndef UBT_PATH_SAMPLES_H
#define UBT_PATH_SAMPLES_H

#include "common/stream/rewrite.h"
#include "tools/ubt-path/steps.h"
#include "tools/ubt-path/tasks.h"

struct held_stream {
    struct output file;
    struct rewriter rewriter; /* from the input; gives the ids of the held stream */
    bool has_samples;
};

/* The caller keeps `trace`. */
struct held_stream *held_stream_new(const struct trace *trace);
/* For every record of the input; it keeps those that samples and sites need. */
void held_stream_take_record(struct held_stream *held, const struct record *record);
void held_stream_take_sample(struct held_stream *held, const struct event *event);

typedef void held_definitions_user(void *context, struct rewriter *rewriter);
/*
 * Writes the samples that are on the path. Then calls `use`, with a rewriter from the held stream's
 * ids to the writer's. Nothing more can be held after that.
 */
void held_stream_write(struct held_stream *held, const struct path *path, const struct tasks *tasks,
                       struct writer *writer, held_definitions_user *use, void *context);
void held_stream_free(struct held_stream *held);

#endif

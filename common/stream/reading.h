/* What the files of the reader share. */
#ifndef UBT_STREAM_READING_H
#define UBT_STREAM_READING_H

#include "common/io/output.h"
#include "common/stream/bounds.h"
#include "common/stream/reader.h"
#include "common/stream/upgrade.h"

enum {
    RUN_SIZE = 512
};

/* A stack copy that waits for the next block. */
struct pending_copy {
    bool is_pending;
    uint32_t thread;
    uint64_t time;
    struct stack_copy copy;
    struct output bytes; /* of the copy, unless they are still in the input's buffer */
};

struct outcome {
    size_t offset; /* of its exit in the block */
    struct span arguments;
    uint8_t bound;
    bool failed;
};

/* The outcomes or contexts that wait for the next block. */
struct block_extras {
    uint32_t type;
    uint64_t block_length;
    struct output bytes;
    ARRAY(struct outcome) outcomes; /* in the order of the block; they point into `bytes` */
};

struct stream_reader {
    struct input *in;
    struct trace *trace;
    const struct stream_handlers *handlers;
    void *context;
    uint64_t offset; /* of the current record */
    bool is_in_part;
    size_t stacks_measured;
    uint64_t latest; /* the last time of this part that trace_elapsed() can count */
    ARRAY(struct value) values;
    ARRAY(struct code_mapping) mappings;
    struct pending_copy pending;
    struct block_extras extras;
    ARRAY(uint32_t) stop_functions;
    struct upgrade upgrade;
    struct call calls[RUN_SIZE];
};

_Noreturn void stream_refuse(const struct stream_reader *reader, const char *problem);
/* Fails because a sum has overflowed. `what` is a plural noun. */
_Noreturn void stream_refuse_sum(const struct stream_reader *reader, const char *what);

static inline void stream_add_up(const struct stream_reader *reader, uint64_t *sum, uint64_t more,
                                 const char *what)
{
    *sum += more;
    if (UNLIKELY(*sum < more) && !reader->handlers->allows_large_sums)
        stream_refuse_sum(reader, what);
}

/* Makes the part last until `time` at least. */
static inline void stream_extend_part(const struct stream_reader *reader, uint64_t time)
{
    struct trace_part *part = &reader->trace->part;

    if (UNLIKELY(time > reader->latest))
        stream_refuse_sum(reader, "the lengths of the parts");
    part->end = max_u64(part->end, time);
}

/* If a log was stopped on purpose, the durations of its open calls are exact. */
static inline uint8_t bound_unless_stopped(const struct thread *thread, uint8_t cause)
{
    return thread->was_stopped && bound_is_open_ended(cause) ? BOUND_NONE : cause;
}

/* Reads a record that is not a block or the end, and hands it to the handlers. */
void stream_take_definition(struct stream_reader *reader, struct record *record);
/* Takes in any record but a block or the end, and fills in the rest of `record`. */
void read_definition(struct stream_reader *reader, struct record *record);
/* Gives the new stacks their depths, and validates those. */
void measure_stacks(struct stream_reader *reader);
/* INPUT_SLACK bytes after the block must be readable. */
void read_calls(struct stream_reader *reader, struct span block);
/* Whether the next record is a block of events that can be read without refilling the input. */
bool stream_has_block_ready(const struct stream_reader *reader);
/* Hands each event of the block to the handler. */
void read_events(struct stream_reader *reader, struct span block);

#endif

/* The fields of a record that is not a block, for the files of the reader that take one in. */
#ifndef UBT_STREAM_RECORD_BODY_H
#define UBT_STREAM_RECORD_BODY_H

#include "common/base/cursor.h"
#include "common/stream/reading.h"

struct record_body {
    struct cursor cursor;
    struct stream_reader *reader;
    struct trace *trace;
    struct trace_part *part;
};

static inline void require(const struct record_body *body, bool condition, const char *problem)
{
    if (body->cursor.overrun)
        stream_refuse(body->reader, "a record is shorter than its fields");
    if (!condition)
        stream_refuse(body->reader, problem);
}

static inline uint64_t take_number(struct record_body *body)
{
    return cursor_varint(&body->cursor);
}

static inline uint32_t take_below(struct record_body *body, uint64_t limit)
{
    const uint64_t number = take_number(body);

    require(body, number < limit, "an id that is not defined, or a number out of range");
    return (uint32_t)number;
}

/* An id below `count`, or NONE. */
static inline uint32_t take_optional(struct record_body *body, size_t count)
{
    return take_below(body, (uint64_t)count + 1) - 1;
}

/* In read_definitions.c. The texts point into the cursor's bytes. A kind too large is NONE. */
struct module take_module(struct cursor *cursor);

/* In read_marks.c. */
void read_outcomes(struct record_body *body, struct record *record);
void read_contexts(struct record_body *body, struct record *record);
void read_omitted(struct record_body *body, struct record *record);
void read_stop(struct record_body *body, struct record *record);

#endif

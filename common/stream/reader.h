/*
 * Reads and validates a stream, keeps its definitions in a struct trace, and hands the timed data
 * to a table of callbacks. What a callback gets is valid: ids are defined, calls nest, times are in
 * order. A stream that is invalid, cut or failed calls fail(). So does one in which any of these
 * adds up to more than 64 bits hold: the durations of outermost calls, the weights of samples of
 * one name, the counts of function lists, the lengths of parts. A stream of an earlier version
 * reaches the callbacks as one of the present version.
 */
#ifndef UBT_STREAM_READER_H
#define UBT_STREAM_READER_H

#include "common/io/input.h"
#include "common/stream/trace.h"

struct record {
    uint32_t type; /* enum record_type, or one from a later version */
    struct span body;
    uint32_t id;      /* what it defines or concerns; the module of a symbol */
    uint64_t number;  /* the calls of a count; the address of a symbol */
    struct span text; /* the name of a symbol; the key of a finding */
    /* Each of these is set only in a record of its type. */
    struct gap gap;
    struct omitted_call omitted;
    struct log_stop stop;
    const struct code_mapping *mappings; /* `number` of them, sorted, of the thread `id` */
};

/* What is left of a block of calls, not yet decoded or validated. */
struct call_bytes {
    const uint8_t *at;
    const uint8_t *end;
    uint64_t time; /* of the entry before */
    uint32_t thread;
    uint32_t cpu;
};

/* Any callback may be NULL. */
struct stream_handlers {
    void (*begin_part)(void *context);
    /*
     * Every record but the end, once it has taken effect; a block after its contents. A stack copy
     * comes with its event instead, if a handler gets the events; so do outcomes and contexts.
     */
    void (*record)(void *context, const struct record *record);
    /* The run is the callback's to change. */
    void (*calls)(void *context, struct call_run *run);
    /* For call_cursor.h: may take entries off the front, which `calls` then does not get. */
    void (*call_bytes)(void *context, struct call_bytes *bytes);
    void (*event)(void *context, const struct event *event);
    void (*end_part)(void *context);
    /* Sees an input that is no stream, and may fail with a better message than the reader's. */
    void (*other_file)(struct input *in);
    bool wants_orphans;
    bool allows_large_sums; /* of durations, weights and counts, for a tool that adds none up */
    /* blocks are passed on unchanged, so their side records go to the handler too */
    bool forwards_blocks;
    /* the same, and blocks are not decoded, and so not validated; a handler may clear it */
    bool skips_blocks;
};

static inline bool handlers_forward_blocks(const struct stream_handlers *handlers)
{
    return handlers->forwards_blocks || handlers->skips_blocks;
}

/* Whether the frames defined before a record of this type must have their names by then. */
static inline bool record_needs_names(uint32_t type)
{
    return type == RECORD_CALLS || type == RECORD_EVENTS || type == RECORD_COUNT ||
           type == RECORD_OMITTED || type == RECORD_STOP;
}

bool stream_recognise(struct input *in);

/* Reads every part, to the end of the input; zero bytes hold none. */
void stream_read(struct input *in, struct trace *trace, const struct stream_handlers *handlers,
                 void *context);

/* The same, one record at a time, for a tool that reads several streams side by side. */
struct stream_reader *stream_open(struct input *in, struct trace *trace,
                                  const struct stream_handlers *handlers, void *context);
/* Reads a header or a record, and calls its handlers. False at the end of the input. */
bool stream_next(struct stream_reader *reader);
/* The caller keeps the input. */
void stream_close(struct stream_reader *reader);

#endif

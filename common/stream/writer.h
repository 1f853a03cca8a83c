/*
 * Writes a stream. Definitions return their ids, which start again from 0 in each part; they go
 * out at once, ahead of the block being filled, and so always precede their first use.
 *
 * The caller keeps calls nested, and in time order on each thread: source/repair.h does both.
 */
#ifndef UBT_STREAM_WRITER_H
#define UBT_STREAM_WRITER_H

#include "common/base/array.h"
#include "common/io/output.h"
#include "common/stream/findings.h"
#include "common/stream/format.h"

enum {
    BLOCK_SIZE = 60 << 10
};

/* What the encoder must know of an event type. */
struct event_shape {
    bool weighted;
    size_t first_field;
    size_t field_count;
};

/* Starts afresh in each part. */
struct writer_part {
    uint32_t modules, frames, sites, threads, stacks; /* how many are defined */
    bool claimed;                                     /* by writer_next_part() */
    bool used;                                        /* something follows the header */
    uint64_t stack_resets; /* lets each user of the writer detect that its stack ids are invalid */
    bool started;          /* the start record is written */
    bool has_data;         /* calls, events or counts */
    uint64_t event_time;   /* of the last event */
};

struct writer {
    struct output *out;
    struct output record; /* the body being built */
    struct output block;
    struct output block_extras; /* the outcomes of its calls, or the contexts of its events */
    size_t block_events;
    size_t bytes_ahead; /* of the records that were written ahead of it */
    uint64_t passed_on; /* the offset as of the last time that writer_pass_on() flushed */
    enum record_type block_type;
    uint64_t block_time;
    uint32_t block_thread, block_cpu;
    struct writer_part part;
    ARRAY(struct event_shape) shapes;
    ARRAY(uint8_t) field_kinds;
    struct findings findings; /* reported, and written, when the part ends */
    struct findings notices;  /* for each kind, how many parts have had it */
};

/* Writes the header and flushes it. The caller keeps `out`. */
struct writer *writer_open(struct output *out);
/*
 * Begins a part, which counts even if it stays empty. The first call after writer_open() or
 * writer_next_file() takes the part that they began, if nothing has been written to it.
 */
void writer_next_part(struct writer *writer);
/* Begins a part for a file, whose reader may write to it at once or call writer_next_part(). */
void writer_next_file(struct writer *writer);
/*
 * Warns of the findings so far and writes them. Fails if --strict forbids one, and calls
 * diag_cut_input() if one is a cut file.
 */
void writer_report_findings(struct writer *writer);
/* Writes what is pending and the end record. */
void writer_finish(struct writer *writer);
/* Accepts NULL. */
void writer_free(struct writer *writer);

/* What a failed stage writes: the end record, after a header if it has written none. */
struct span stream_failure_bytes(bool with_header);

/* A record as it is, after the block being filled. Definitions copied this way get no ids here. */
void writer_copy(struct writer *writer, uint32_t type, struct span body);
/* Ends the block being filled. It still has to be flushed from the output. */
void writer_end_block(struct writer *writer);
/*
 * For a stage that writes far less than it reads, between events. Flushes well before the buffer
 * is full, so that the next stage has little left to do when this one ends.
 */
void writer_pass_on(struct writer *writer);

void writer_fact(struct writer *writer, const char *key, const char *format, ...) PRINTF_LIKE(3, 4);
uint32_t writer_module(struct writer *writer, const struct module *module);
/* For a module that was defined without its inode. */
void writer_inode(struct writer *writer, uint32_t id, const struct module *module);
/* `module` may be NONE. */
uint32_t writer_frame(struct writer *writer, enum frame_kind kind, uint32_t module,
                      uint64_t address);
/* Must come before the next block or count that follows the frame's definition. */
void writer_name(struct writer *writer, uint32_t frame, const struct frame_name *name);
/* Like a name, it must come before that block. Lines count from 1, and the file is not empty. */
void writer_line(struct writer *writer, uint32_t frame, struct span file, uint32_t line);
/* A symbol that no frame need use. */
void writer_symbol(struct writer *writer, uint32_t module, uint64_t address, struct span name);
/* Both are frames; `caller` may be NONE. */
uint32_t writer_site(struct writer *writer, uint32_t function, uint32_t caller);
/* A site whose calls, where they are outermost, take the part's elapsed time: that of `boot`. */
uint32_t writer_main_site(struct writer *writer, uint32_t function);
uint32_t writer_thread(struct writer *writer, uint32_t pid, uint32_t tid, struct span comm);
void writer_rename(struct writer *writer, uint32_t thread, uint32_t pid, struct span comm);
/* Defines `count` stacks, each one frame deeper than the last, on `parent` or NONE. Returns the
 * last. */
uint32_t writer_stack(struct writer *writer, uint32_t parent, const uint32_t *frames, size_t count);
void writer_reset_stacks(struct writer *writer);
uint32_t writer_event_type(struct writer *writer, const struct event_type *type);
/* Gives its id to a type whose record was copied, so that its events can be written. */
uint32_t writer_adopt_event_type(struct writer *writer, const struct event_type *type);
/* How often a function was called, by the target's own count. */
void writer_count(struct writer *writer, uint32_t frame, uint64_t calls);
/* Like a count, these two need the names of their frames to have been written. */
void writer_omitted(struct writer *writer, const struct omitted_call *call);
/* To come before the exits of the calls that it lists. */
void writer_stop(struct writer *writer, const struct log_stop *stop);
/* When the trace began. The first call or event does this if nothing else has. */
void writer_start(struct writer *writer, uint64_t time);
/*
 * Marks an edge of a gap here. source/gaps.h does it for a source that knows gaps by their times.
 */
void writer_gap(struct writer *writer, const struct gap *gap);
/* A whole gap: events were lost on `cpu` (NONE: anywhere) since the last event of any CPU. */
void writer_loss(struct writer *writer, uint32_t cpu);
/* Replaces the code that a thread has mapped. The mappings are sorted, and do not overlap. */
void writer_mappings(struct writer *writer, uint32_t thread, const struct code_mapping *mappings,
                     size_t count);

void writer_calls(struct writer *writer, const struct call_run *run);
/* An event earlier than the last is given the time of the last, and counted as a finding. */
void writer_event(struct writer *writer, const struct event *event);

/*
 * For a hot loop that encodes entries itself: makes the block one of calls on this thread and CPU,
 * at no later than `time`, with room for `count` entries. The loop then updates `block` and
 * `block_time`.
 */
uint8_t *writer_calls_room(struct writer *writer, uint32_t thread, uint32_t cpu, uint64_t time,
                           size_t count);

/* The bodies of two records, which the reader also makes when it upgrades a stream. */
void encode_omitted(struct output *body, const struct omitted_call *call);
void encode_stop(struct output *body, const struct log_stop *stop);

/* For the writer's own files: a record, ahead of the block being filled. */
void writer_put_record(struct writer *writer, uint32_t type, struct span body);
/* Likewise, for a body that is in two pieces. */
void writer_put_record_with_tail(struct writer *writer, uint32_t type, struct span body,
                                 struct span tail);
/* Likewise: ends the block, and writes the copy of an event that is about to start the next. */
void writer_put_stack_copy(struct writer *writer, const struct event *event, uint64_t time);

#endif

/*
 * Copies a stream that is being read to a writer, under the writer's own ids. Ids are dense and
 * implicit, so a filter needs this as soon as it defines anything itself, or joins two streams.
 * Several rewriters may share a writer.
 *
 * Modules and threads are defined as they are read. Frames, sites, stacks and event types are
 * defined when they are first asked for, which must be from a handler of calls, events or counts:
 * only then do frames have their names.
 *
 * Set `writer` and `trace` in a zeroed struct.
 */
#ifndef UBT_STREAM_REWRITE_H
#define UBT_STREAM_REWRITE_H

#include "common/stream/reader.h"
#include "common/stream/writer.h"

/* By input id: the output id plus one, or 0 until it is defined. */
struct id_table {
    ARRAY(uint32_t) list;
};

struct rewriter {
    struct writer *writer;
    const struct trace *trace;
    /*
     * Optional, for a filter that changes stacks. Returns the output stack that stands for an input
     * frame on top of `parent`, an output stack or NONE. It is called once for each input stack.
     */
    uint32_t (*extend_stack)(void *context, uint32_t parent, uint32_t frame);
    void *context;

    struct id_table modules, frames, sites, threads, stacks, types;
    uint64_t stack_resets;      /* the writer's, as of `stacks` */
    ARRAY(uint32_t) unwritten;  /* the stacks being defined, innermost first */
    ARRAY(struct value) values; /* of the last event */
};

/* When a part of the input begins. The caller decides whether one of the output does. */
void rewrite_begin_part(struct rewriter *rewriter);
/*
 * In place of that, for a filter that has copied all of the part so far: what is defined keeps its
 * id. The frames must have their names, and no call may be open.
 */
void rewrite_rest_of_part(struct rewriter *rewriter);
/*
 * To be given every record that the filter does not drop. A block only ends the one being written.
 */
void rewrite_record(struct rewriter *rewriter, const struct record *record);
/* Gives the run the output's ids. It is then ready for writer_calls(). */
void rewrite_calls(struct rewriter *rewriter, struct call_run *run);
/*
 * The event with the output's ids, ready for writer_event(); its values last until the next call.
 * This may reset the writer's stacks, which voids the output stacks that were given before.
 */
struct event rewrite_event(struct rewriter *rewriter, const struct event *event);

/* The output's id for one of the input's. NONE gives NONE. */
uint32_t rewrite_module(const struct rewriter *rewriter, uint32_t module);
uint32_t rewrite_thread(const struct rewriter *rewriter, uint32_t thread);
uint32_t rewrite_frame(struct rewriter *rewriter, uint32_t frame);
uint32_t rewrite_site(struct rewriter *rewriter, uint32_t site);
uint32_t rewrite_stack(struct rewriter *rewriter, uint32_t stack);
uint32_t rewrite_type(struct rewriter *rewriter, uint32_t type);

/* The output id that an input id has been given, or NONE. */
static inline uint32_t id_table_get(const struct id_table *table, uint32_t id)
{
    return id < table->list.count ? table->list.items[id] - 1 : NONE;
}

/*
 * Also for a filter that has defined something itself, in place of the input's. Returns `output`.
 */
uint32_t id_table_set(struct id_table *table, uint32_t id, uint32_t output);

void rewriter_free(struct rewriter *rewriter);

#endif

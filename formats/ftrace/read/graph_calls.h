/*
 * Writes the calls of function_graph, from a trace.dat or from text, for one part. An exit has its
 * call's duration, so a call whose entry was overwritten, or left out by tracing_thresh, can be
 * reconstructed. Its entry belongs before its callees, which were read first. So once a depth shows
 * that a caller is missing, calls are held in a scratch file until the end.
 */
#ifndef UBT_FTRACE_READ_GRAPH_CALLS_H
#define UBT_FTRACE_READ_GRAPH_CALLS_H

#include "common/source/repair.h"

/* An entry, an exit of the innermost open call, or an orphan. */
struct graph_call {
    struct moment moment;
    uint32_t site;
    uint8_t kind;   /* enum call_kind */
    uint8_t repair; /* these two as in struct call */
    uint8_t bound;
    uint8_t unused; /* so that no byte in the scratch file is padding */
};

/* Where a call stands in its thread. */
struct graph_place {
    uint32_t thread;
    size_t level;       /* how many calls are open */
    int64_t depth;      /* as the kernel counts */
    int64_t next_depth; /* that of a direct callee of the innermost open call, or of a root */
    uint64_t position;  /* how many of the thread's entries, exits and orphans come before it */
    uint64_t last_time; /* of the last of those */
    uint64_t gap_edges; /* the reader's count of gap edges */
};

struct graph_calls {
    struct writer *writer;
    struct repair *repair;
    ARRAY(struct graph_calls_thread) threads;
    bool is_spooling;
    struct output spool;
    uint64_t earliest; /* of the entries that wait */
};

struct graph_calls graph_calls_open(struct writer *writer);
/* Writes the calls that wait, ends the open ones, and releases everything. */
void graph_calls_finish(struct graph_calls *calls);

/* For graph_calls_note_entry(). */
void graph_calls_note_place(struct graph_calls *calls, const struct graph_place *place,
                            uint64_t time);

/* For every entry, in its thread's order, and before it is written. */
static ALWAYS_INLINE void graph_calls_note_entry(struct graph_calls *calls,
                                                 const struct graph_place *place, uint64_t time)
{
    if (UNLIKELY(calls->is_spooling || place->depth > place->next_depth))
        graph_calls_note_place(calls, place, time);
}

/*
 * Makes up the entry of a call that was only seen to exit, which the caller writes next. Returns
 * its time: `start`, unless its first callee began sooner or the call before it ended later.
 */
uint64_t graph_calls_insert_entry(struct graph_calls *calls, const struct graph_place *place,
                                  uint32_t site, uint64_t start);

/* Each thread's calls must come in the order of their positions. */
void graph_calls_write(struct graph_calls *calls, const struct graph_call *call);

#endif

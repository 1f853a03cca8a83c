/*
 * Turns function_graph's entries and exits into calls. Set `frames` and `calls` in a zeroed
 * struct; it serves one part.
 */
#ifndef UBT_FTRACE_READ_GRAPH_H
#define UBT_FTRACE_READ_GRAPH_H

#include "formats/ftrace/read/frames.h"
#include "formats/ftrace/read/graph_calls.h"

extern const struct finding_kind GRAPH_DOUBTFUL_CALLS;

struct graph_record {
    struct moment moment;
    uint64_t function;
    int64_t depth; /* as the kernel counts; an exit has one only with its duration */
    bool enters;
    uint64_t duration; /* of an exit, or 0 if it is unknown */
};

struct graph_frame {
    uint64_t function;
    int64_t depth;
    uint64_t gap_edges; /* the graph's `gap_edges` when the call was entered */
    uint32_t site;
    bool may_have_ended; /* a later entry was no deeper */
};

struct graph_thread {
    ARRAY(struct graph_frame) open;
    int64_t root_depth; /* of its last outermost call */
    uint64_t written;   /* entries, exits and orphans */
    uint64_t time;      /* these two are of its last record */
    uint32_t cpu_plus_one;
    uint32_t held; /* how many of its records are held */
};

struct graph {
    struct dat_frames *frames;
    struct graph_calls calls;
    uint64_t gap_edges;
    uint64_t open_gaps;
    uint64_t doubtful_calls;
    ARRAY(uint32_t) sites; /* by frame, plus one */
    ARRAY(struct graph_thread) threads;
    ARRAY(struct graph_record) held; /* of one time, whose order is not known yet */
};

/* From an exit's calltime and rettime; 0 if they do not give one. */
static inline uint64_t graph_duration(uint64_t start, uint64_t end)
{
    return start > 0 && start < end && end - start <= TIME_MAX / 2 ? end - start : 0;
}

/* `is_tied`: another CPU has a record of the same time, which has not been taken yet. */
void graph_take(struct graph *graph, const struct graph_record *record, bool is_tied);
void graph_note_gap(struct graph *graph, enum gap_edge edge);
void graph_release_held(struct graph *graph);

/* Call with the time of every record, of any kind, before taking it. */
static inline void graph_advance(struct graph *graph, uint64_t time)
{
    if (UNLIKELY(graph->held.count > 0) && graph->held.items[0].moment.time != time)
        graph_release_held(graph);
}

/* Ends the open calls, and releases everything. */
void graph_finish(struct graph *graph);

#endif

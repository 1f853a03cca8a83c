/*
 * Turns function_graph's entries and exits into calls. Set `frames` and `repair` in a zeroed
 * struct; it serves one part.
 */
#ifndef UBT_FTRACE_READ_GRAPH_H
#define UBT_FTRACE_READ_GRAPH_H

#include "common/model/repair.h"
#include "formats/ftrace/read_frames.h"

struct graph_frame {
    int64_t depth; /* as the kernel counts */
    uint64_t gaps; /* how many there had been at its entry */
};

struct graph_thread {
    ARRAY(struct graph_frame) open;
};

struct graph {
    struct dat_frames *frames;
    struct repair *repair;
    uint64_t gaps;         /* for the caller to count: the places where events are missing */
    ARRAY(uint32_t) sites; /* by frame, plus one */
    ARRAY(struct graph_thread) threads;
};

void graph_enter(struct graph *graph, struct moment moment, uint64_t function, int64_t depth);
void graph_exit(struct graph *graph, struct moment moment, uint64_t function);
/* Ends the open calls, and releases everything. */
void graph_finish(struct graph *graph);

#endif

/*
 * Builds calls from function_graph's lines. The text gives a call's duration more exactly than its
 * start, and may give no start at all, so each call keeps its printed duration and is placed as
 * near to its stamp as its caller allows. Set `out` in a zeroed struct, for one part.
 */
#ifndef UBT_FTRACE_TEXT_CALLS_H
#define UBT_FTRACE_TEXT_CALLS_H

#include "formats/ftrace/read/graph_calls.h"

struct printed_call {
    struct moment moment; /* its time may be NO_TIME */
    uint64_t duration;    /* of an exit, or NO_TIME */
    uint64_t line;
    uint32_t frame;        /* NONE for an exit that does not name its function */
    uint32_t depth;        /* 1 for an outermost call */
    bool is_leaf;          /* its entry and its exit are one line */
    uint64_t raw_duration; /* by an exit's own fields, or 0; used only if it has no entry */
};

struct text_calls {
    struct graph_calls out;
    ARRAY(struct text_thread) threads;
    ARRAY(uint32_t) sites;  /* by frame, plus one */
    ARRAY(uint64_t) starts; /* for fit_callees() */
    uint64_t gap_edges;     /* for the caller to count */
    bool lacks_times;       /* for the caller to set */
};

void text_calls_enter(struct text_calls *calls, const struct printed_call *call);
/* False, having ended only deeper calls, for an exit that has no entry and no name. */
bool text_calls_exit(struct text_calls *calls, const struct printed_call *call);
/* The one thread whose open calls lead to a line at this depth, or NONE. */
uint32_t text_calls_thread_at(const struct text_calls *calls, uint32_t depth);
/* The time that the thread's calls have reached. */
uint64_t text_calls_time(struct text_calls *calls, uint32_t thread);
/* Ends the open calls, and releases everything. */
void text_calls_finish(struct text_calls *calls);

#endif

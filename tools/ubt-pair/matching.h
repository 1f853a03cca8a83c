/*
 * Matches the starts and the ends on each thread of a part, and writes the calls. One whose start
 * or end is unknown covers the time in which it is known to have been open, as a lower bound.
 */
#ifndef UBT_PAIR_MATCHING_H
#define UBT_PAIR_MATCHING_H

#include "tools/ubt-pair/observed.h"
#include "tools/ubt-pair/recorded.h"
#include "tools/ubt-pair/tracks.h"

struct pair_thread {
    struct pair_tracks tracks;
    struct nesting nesting;
    struct last_seen last;
    uint64_t observed_since;
    uint64_t observed_until; /* if a gap has come since it was last seen */
    uint64_t begun_pairs;    /* a bit for each that has had an edge since `observed_since` */
    struct started_calls interrupted; /* by the last gap; their ends may yet come */
    struct span module;               /* just loaded, and not yet initialised; or empty */
    bool is_seen;
    bool is_recent;         /* it is in `recent` */
    bool has_own_gap;       /* a filter has dropped events of its own since it was last seen */
    bool is_writing_marker; /* so the system call that ends next has been left out */
};

/* Set `rewriter` in a zeroed struct. */
struct matching {
    struct rewriter *rewriter;
    struct switch_counts switches;
    struct recorded_edges recorded;
    struct map returned; /* the numbers of exit in some ABI that have been seen to return */
    ARRAY(struct pair_thread) threads; /* by input id */
    struct map by_task;                /* the latest of each tid, and each CPU's idle task */
    ARRAY(uint32_t) recent;            /* the threads seen since the last edge of a gap */
    uint64_t edges;                    /* of gaps, when a thread was last seen */
    uint64_t after_edge;               /* when a thread was first seen after the last gap edge */
};

enum end_outcome {
    END_MATCHED,
    END_UNMATCHED,
    END_OF_UNSEEN_CALL, /* unmatched; matching_add_unstarted() may write its call */
};

/* It moves when a later thread is asked for. */
struct pair_thread *matching_thread(struct matching *matching, uint32_t thread);
void matching_take_gap(struct matching *matching, const struct gap *gap);
/* For every event that has a thread, before the functions below. */
struct pair_thread *matching_see(struct matching *matching, const struct event *event);
void matching_start(struct matching *matching, struct pair_thread *thread, struct started_call call,
                    uint32_t site);
enum end_outcome matching_end(struct matching *matching, struct pair_thread *thread,
                              struct started_call call);
/* Writes a call that ends now, and whose start is not in the trace. */
void matching_add_unstarted(struct matching *matching, struct pair_thread *thread,
                            struct started_call call, uint32_t site);
/* Before the start or the end that a marker stands for. */
void matching_drop_marker_write(struct matching *matching, struct pair_thread *thread);
/* The thread exits. If `starts_syscall`, the event is the start of its last system call. */
void matching_end_thread(struct matching *matching, struct pair_thread *thread,
                         bool starts_syscall);
/* Closes what is open, and leaves a struct that can serve the next part. */
void matching_end_part(struct matching *matching);

#endif

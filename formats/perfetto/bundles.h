/*
 * The index of a trace's ftrace bundles, each of which holds events of one CPU: where they are,
 * when they start, and where events were lost between them.
 */
#ifndef UBT_PERFETTO_BUNDLES_H
#define UBT_PERFETTO_BUNDLES_H

#include "formats/perfetto/store.h"

enum {
    PERFETTO_CPU_LIMIT = 65536
};

struct bundle_reader;

struct bundle {
    struct extent fields;  /* those that are well formed */
    struct extent compact; /* its CompactSched */
    uint64_t start;        /* the time of its first event */
    uint32_t cpu;
    bool lost_before;
    bool lost_after;
    struct bundle_reader *reader; /* while it is being merged */
};

struct bundle_cpu {
    size_t last_plus_one; /* its latest bundle */
    uint64_t gaps;        /* the index's, as of that bundle */
    uint64_t overruns[2]; /* the kernel's count at the start of the trace, and at its end */
    bool losing;          /* events were lost since that bundle */
    bool has_placed_losses;
};

/* A zeroed struct is an empty index. */
struct bundles {
    ARRAY(struct bundle) list; /* in the file's order */
    ARRAY(struct bundle_cpu) cpus;
    uint64_t gaps; /* places so far where bundles of any CPU may be missing; the caller counts */
    bool has_compact;
    bool has_own_clock;
    uint64_t clock_offset; /* added to boot time, modulo 2^64, gives the time of ftrace's clock */
};

/* The fields that every FtraceEvent has, and the one that says what it is. */
struct event_envelope {
    uint64_t time;
    uint64_t pid;
    uint32_t kind;
    struct span body;
};

/* False if it is malformed, or lacks a time or a kind. */
bool perfetto_open_envelope(struct window *window, struct extent event,
                            struct event_envelope *envelope);

/* `cut` says that the file ends in the bundle; its whole events are kept. */
void bundles_add(struct bundles *bundles, struct window *window, struct extent message, bool cut);
/* Takes an FtraceStats. False if it is malformed. */
bool bundles_add_stats(struct bundles *bundles, struct span message);
/* How many events the kernel says that it lost on a CPU. */
uint64_t bundles_overruns(const struct bundles *bundles, uint32_t cpu);
void bundles_free(struct bundles *bundles);

#endif

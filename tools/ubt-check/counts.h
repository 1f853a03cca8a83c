/* What ubt-check counts in a stream, besides the findings that earlier stages have put in it. */
#ifndef UBT_CHECK_COUNTS_H
#define UBT_CHECK_COUNTS_H

#include "common/profile/boot_facts.h"
#include "common/profile/medians.h"
#include "tools/ubt-check/stack_quality.h"

enum {
    PARTS_DESCRIBED = 4
};

struct part_description {
    struct span source;
    struct span layout; /* the facts about its format, as a phrase */
};

/* A number for a label. */
struct label_count {
    uint32_t label;
    uint64_t count;
};

struct label_counts {
    /* After counts_finish(): those above 0, the greatest first. */
    ARRAY(struct label_count) by_label;
    uint64_t sum;
};

/* A zeroed struct has counted nothing. */
struct trace_counts {
    struct profile profile; /* first, for its handlers */
    struct part_description parts[PARTS_DESCRIBED];
    struct pool texts;
    bool has_runs;        /* each part is a run; for the caller to set */
    struct part_log runs; /* only kept then */

    uint64_t entries;
    uint64_t unnamed_entries;
    uint32_t depth;
    uint64_t samples;
    uint64_t unnamed_samples;
    struct stack_quality stacks;
    struct map threads;
    struct map cpus;
    struct label_counts events;
    uint64_t listed_calls;
    uint64_t compared_calls;    /* those of them in parts with an unfiltered log */
    struct label_counts hidden; /* and of those, the ones not in the log */
    struct boot_facts boot;

    /* Set by counts_finish(). */
    uint64_t span;
    bool lacks_times; /* some part does */
    bool has_summed_samples;
    uint64_t traced_time;
    enum bound_cause traced_bound;
    uint64_t beside_time;
    bool failed;                 /* the main call of some part did */
    const struct measure *times; /* what limits apply to; NULL if nothing took time */
    struct run_medians medians;  /* of `times`, with `has_runs` */
    size_t functions;
    size_t listed_functions;

    /* Of the current part. */
    ARRAY(uint64_t) site_entries;
    ARRAY(uint64_t) type_events;
    ARRAY(struct label_count) list;
    ARRAY(uint64_t) unlogged; /* by label; all 0 between parts */
};

/* Their context is a struct trace_counts. */
extern const struct stream_handlers COUNTS_HANDLERS;

void counts_finish(struct trace_counts *counts);
bool counts_shows_damage(const struct trace_counts *counts);
/* The greatest first; of equal ones, the first seen. For qsort. */
int label_count_compare(const void *a, const void *b);
void counts_free(struct trace_counts *counts);

#endif

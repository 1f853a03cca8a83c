/*
 * Two streams, read and merged into one call tree. For each side call comparison_read() and
 * comparison_choose_measure(), and then comparison_merge(). The members are for reading only.
 */
#ifndef UBT_PROFILE_DIFF_COMPARISON_H
#define UBT_PROFILE_DIFF_COMPARISON_H

#include "common/profile/diff/function_labels.h"
#include "common/profile/part_log.h"

enum side {
    OLD,
    NEW,
    SIDE_COUNT,
};

enum figure {
    FIGURE_SELF,
    FIGURE_TOTAL,
    FIGURE_CALLS,
    FIGURE_COUNT,
};

/* A function or a call path, on both sides. */
struct change {
    uint64_t figures[FIGURE_COUNT][SIDE_COUNT];
    bool present[SIDE_COUNT];
    struct marks marks[SIDE_COUNT];
    uint32_t id; /* a function's label, or a path's node */
};

struct changes {
    ARRAY(struct change) list;
    uint64_t *by_run; /* with --runs: every figure in each run; see runs.c */
};

struct diff_side {
    struct profile profile; /* first, for its handlers */
    uint64_t timed_parts;   /* those that had calls or events, if only before a filter */
    bool has_runs;
    struct part_log parts; /* only kept for --runs */
    uint32_t *places;      /* by node of the measure's tree: the comparison's node */

    const struct measure *measure;
    const char *name;
};

struct comparison {
    bool has_runs; /* each part is a run */
    struct diff_side sides[SIDE_COUNT];
    const struct measure *measure; /* for its kind and unit: that of a side with data, if any has */
    struct names labels;           /* without compiler suffixes */
    struct function_labels function_labels;
    struct tree tree;         /* the paths of both; its own weights mean nothing */
    struct changes paths;     /* by node; the root has the totals, less what ran beside */
    struct changes functions; /* by label; a label present on neither side is not a function */
};

struct comparison *comparison_new(const struct profile_options *options, bool has_runs);
/* Returns the side's trace. The input's name must outlive the comparison. */
struct trace *comparison_read(struct comparison *comparison, enum side side, struct input *in);
/* Warns and fails as profile_choose() does. */
void comparison_choose_measure(struct comparison *comparison, enum side side);
/* Fails if the sides measure unlike things. */
void comparison_merge(struct comparison *comparison);
/* The time that ran beside the side's main call; with runs, the median. */
uint64_t comparison_beside(const struct comparison *comparison, enum side side);
/*
 * Where this side's stacks start further out than the other's: the path whose callees are the other
 * side's roots, and hold most of this side's total. TREE_ROOT if there is none.
 */
uint32_t comparison_outer_path(const struct comparison *comparison, enum side side);
/* Accepts NULL. */
void comparison_free(struct comparison *comparison);

/* By side. */
static inline const uint64_t *comparison_totals(const struct comparison *comparison)
{
    return comparison->paths.list.items[TREE_ROOT].figures[FIGURE_TOTAL];
}

/* Whether the numbers of samples are unknown, as in folded stacks. */
static inline bool comparison_lacks_counts(const struct comparison *comparison)
{
    return comparison->sides[OLD].measure->lacks_counts ||
           comparison->sides[NEW].measure->lacks_counts;
}

static inline bool comparison_knows(const struct comparison *comparison, enum figure figure)
{
    return figure != FIGURE_CALLS || !comparison_lacks_counts(comparison);
}

/* Whether it ran beside the main call on each side that has it. */
static inline bool change_is_beside(const struct change *change)
{
    return (!change->present[OLD] || change->marks[OLD].is_beside) &&
           (!change->present[NEW] || change->marks[NEW].is_beside);
}

static inline uint64_t distance(const uint64_t values[SIDE_COUNT])
{
    return distance_u64(values[OLD], values[NEW]);
}

static inline uint64_t growth(const uint64_t values[SIDE_COUNT])
{
    return values[NEW] > values[OLD] ? distance(values) : 0;
}

#endif

/* Two streams, read and merged into one call tree. */
#ifndef UBT_DIFF_COMPARISON_H
#define UBT_DIFF_COMPARISON_H

#include "common/profile/part_log.h"
#include "common/tool/tool.h"
#include "tools/ubt-diff/function_labels.h"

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
    /* This is only kept for a budget. */
    uint64_t timed_parts; /* those that had calls or events, if only before a filter */
    bool has_runs;
    struct part_log parts; /* only kept for --runs */
    uint32_t *places;      /* by node of the measure's tree: the comparison's node */

    const struct measure *measure;
    const char *name;
};

struct comparison {
    bool has_runs; /* each part is a run; for the caller to set */
    struct diff_side sides[SIDE_COUNT];
    const struct measure *measure; /* for its kind and unit: that of a side with data, if any has */
    struct names labels;           /* without compiler suffixes */
    struct function_labels function_labels;
    struct tree tree;         /* the paths of both; its own weights mean nothing */
    struct changes paths;     /* by node; the root has the totals, less what ran beside */
    struct changes functions; /* by label; a label present on neither side is not a function */
};

/* Fills an otherwise zeroed struct from the tool's two operands. Fails if they measure unlike
 * things. */
void comparison_read(struct comparison *comparison, struct tool *tool,
                     const struct profile_options *options, bool for_budget);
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

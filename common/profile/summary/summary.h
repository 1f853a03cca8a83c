/* A stream in a few rows that add up: its phases, its longest steps, and what to do about them. */
#ifndef UBT_PROFILE_SUMMARY_SUMMARY_H
#define UBT_PROFILE_SUMMARY_SUMMARY_H

#include "common/profile/summary/input.h"
#include "common/stream/step_names.h"

enum {
    SUMMARY_PHASES = 6,
    SUMMARY_STEPS = 8,
    SUMMARY_NAMES = 3, /* of what ran beside the main call, and of what failed */
};

enum summary_kind {
    SUMMARY_BOOT,
    SUMMARY_PATH,
    SUMMARY_PROFILE, /* of other calls, or of samples */
    SUMMARY_EVENTS,
};

struct summary_row {
    uint64_t weight; /* the sum over all runs */
    struct marks marks;
    struct span name;
    uint32_t node;         /* in the measure's tree, or NONE; the first, if the row has several */
    uint32_t phase;        /* of a boot's step: a node, which is `node` for time in no step */
    enum time_state state; /* of a path's step: the longest, or STATE_COUNT if it has none */
};

/* The largest rows, and the others as one. */
struct summary_rows {
    ARRAY(struct summary_row) list;
    size_t other_count;
    struct summary_row others;
};

struct summary {
    const struct summary_input *input;
    const struct measure *measure;
    enum summary_kind kind;
    uint32_t root; /* the node of the main call, or that whose children are the phases */
    uint64_t runs; /* of a boot or a path, whose figures are shown as means; otherwise 1 */
    uint64_t total;
    /* Each of these two adds up to the total, unless it is empty. */
    struct summary_rows phases; /* of a path: its states; of events: their types */
    struct summary_rows steps;
    struct summary_rows beside;
    struct summary_rows failures;
    uint64_t unknown;      /* of a path: the time that is [unknown] */
    struct span uncertain; /* of a path: what to record for its longest uncertain step */
};

/* `measure` is one of the input's, and has data. */
struct summary summary_of(const struct summary_input *input, const struct measure *measure);
void summary_free(struct summary *summary);

static inline const struct tree_node *summary_node(const struct summary *summary, uint32_t node)
{
    return &summary->measure->tree.nodes.items[node];
}

static inline struct span summary_name(const struct summary *summary, uint32_t node)
{
    return trace_label(&summary->input->profile.trace, summary_node(summary, node)->label);
}

/* One that spans two phases is directly under the boot, and is still no phase. */
static inline bool summary_is_silence(const struct summary *summary, uint32_t node)
{
    return summary->kind == SUMMARY_BOOT &&
           span_starts_with(summary_name(summary, node), SILENCE_STEP);
}

#endif

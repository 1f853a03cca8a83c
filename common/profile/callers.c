#include "common/profile/callers.h"

#include "common/base/diag.h"
#include "common/profile/beside.h"

enum {
    /* Bounds the inverted tree, which can otherwise grow with the square of the depth. */
    INVERTED_NODES_MAX = 1 << 21,
    INVERTED_DEPTH_LEAST = 8,
};

struct match {
    uint32_t node;
    uint64_t count; /* its calls, or the samples in and below it */
};

struct matches {
    ARRAY(struct match) list;
};

/* The outermost frames of each matching function, so that recursion counts once. */
static struct matches find_matches(const struct trace *trace, const struct measure *measure,
                                   struct patterns *functions)
{
    struct label_state {
        uint32_t open;
        uint32_t match;
        bool tried, matches;
    };
    const struct tree *tree = &measure->tree;
    const bool of_calls = measure->kind == MEASURE_CALLS;
    struct label_state *states = allocate(names_count(&trace->labels), sizeof *states);
    struct matches found = {0};
    uint64_t counted = 0;

    for (struct tree_walk walk = {.tree = tree}; tree_step(&walk);) {
        const struct tree_node *node = &tree->nodes.items[walk.node];
        struct label_state *state = &states[node->label];

        if (!state->tried)
            state->matches = trace_label_matches(trace, node->label, functions);
        state->tried = true;
        if (state->matches && !walk.leaving && state->open++ == 0) {
            state->match = (uint32_t)found.list.count;
            array_push(&found.list, (struct match){walk.node, counted});
        } else if (state->matches && walk.leaving && --state->open == 0 && found.list.items) {
            struct match *match = &found.list.items[state->match];

            match->count = of_calls ? node->count : counted - match->count;
        }
        counted += walk.leaving ? 0 : node->count;
    }
    free(states);
    return found;
}

/* A row has the marks of the calls that it counts; only a root names the function that failed. */
static void mark_row(struct tree *inverted, uint32_t row, const struct tree *tree, uint32_t match)
{
    const bool is_root = inverted->nodes.items[row].parent == TREE_ROOT;
    const struct marks omitted = mark_list_get(&tree->omitted, tree->nodes.items[match].label);
    struct marks marks = mark_list_get(&tree->node_marks, match);

    if (is_root)
        marks_merge(&marks, omitted);
    if (marks_bound_or_failed(marks) || marks.is_beside) {
        struct marks *own = mark_list_at(&inverted->node_marks, row);

        marks_add(own, marks.bound, marks.failed && is_root);
        own->is_beside = marks.is_beside;
    }
}

struct tree callers_tree(const struct profile *profile, const struct measure *measure,
                         struct patterns *functions)
{
    const struct tree *tree = &measure->tree;
    const struct tree_node *nodes = tree->nodes.items;
    struct matches found = find_matches(&profile->trace, measure, functions);
    const uint64_t depth_limit =
        max_u64(INVERTED_NODES_MAX / (found.list.count + 1), INVERTED_DEPTH_LEAST);
    struct tree inverted = {.common_bound = tree->common_bound};
    struct map beside_roots = {0};
    bool cut = false;

    tree_init(&inverted);
    for (size_t i = 0; i < found.list.count; i++) {
        uint32_t from = found.list.items[i].node;
        uint32_t to = TREE_ROOT;

        for (uint64_t depth = 0; from != TREE_ROOT && depth < depth_limit; depth++) {
            to = depth > 0 ? tree_child(&inverted, to, nodes[from].label)
                           : tree_add_root(&inverted, &beside_roots, nodes[from].label,
                                           tree_marks(tree, from).is_beside);
            mark_row(&inverted, to, tree, found.list.items[i].node);
            inverted.nodes.items[to].count += found.list.items[i].count;
            from = nodes[from].parent;
        }
        inverted.nodes.items[to].self += nodes[found.list.items[i].node].total;
        cut |= from != TREE_ROOT;
    }
    tree_finish(&inverted);
    if (cut)
        diag_warn("so many stacks match that callers are shown only %" PRIu64
                  " levels deep; narrow the pattern",
                  depth_limit);
    map_free(&beside_roots);
    array_free(&found.list);
    return inverted;
}

#include "common/profile/summary/causes.h"

/* The outermost frame of a sample is its thread's name. */
static void find_hot_function(const struct profile *profile, uint32_t thread_name,
                              struct step_cause *cause)
{
    const uint32_t index = profile_find(profile, CHOOSE_EVENTS);

    if (index == NONE || measure_rank(&profile->measures.items[index]) != MEASURE_SAMPLES)
        return;

    const struct tree *tree = &profile->measures.items[index].tree;
    uint64_t *weights = allocate(names_count(&profile->trace.labels), sizeof *weights);

    for (struct tree_walk walk = {.tree = tree}; tree_step(&walk);) {
        const struct tree_node *node = &tree->nodes.items[walk.node];

        walk.skips_children = walk.depth == 1 && node->label != thread_name;
        if (walk.leaving || walk.skips_children)
            continue;
        cause->sampled_weight += node->self;
        weights[node->label] += walk.depth > 1 ? node->self : 0;
        if (weights[node->label] > cause->hot_weight) {
            cause->hot_weight = weights[node->label];
            cause->hot_function = trace_label(&profile->trace, node->label);
        }
    }
    free(weights);
}

struct step_cause summary_step_cause(const struct summary *summary, const struct summary_row *step,
                                     size_t width)
{
    const struct summary_input *input = summary->input;
    const struct tree_node *node = summary_node(summary, step->node);
    const struct span own = summary_details(input, step->node).command_line;
    const struct span parents = summary_details(input, node->parent).command_line;
    const bool takes_parents = own.length > width && parents.length > 0 && parents.length <= width;
    struct step_cause cause = {
        .command_line = takes_parents ? parents : own,
        .is_only_run =
            (takes_parents ? summary_node(summary, node->parent) : node)->count <= summary->runs};

    for (uint32_t child = node->first_child; child != NONE;
         child = summary_node(summary, child)->next_sibling)
        if (time_state_of(summary_name(summary, child)) == step->state)
            cause.wait = summary_details(input, child);
    if (step->state == STATE_RUNNING)
        find_hot_function(&input->profile, node->label, &cause);
    return cause;
}

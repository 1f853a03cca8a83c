#include "common/profile/heading.h"

static enum bound_cause first_bound(const struct mark_list *marks, size_t from)
{
    for (size_t i = from; i < marks->list.count; i++)
        if (marks->list.items[i].bound != BOUND_NONE)
            return marks->list.items[i].bound;
    return BOUND_NONE;
}

static enum bound_cause any_bound(const struct measure *measure)
{
    const struct tree *tree = &measure->tree;
    enum bound_cause cause = measure_marks(measure).bound;

    if (cause == BOUND_NONE)
        cause = first_bound(&tree->node_marks, TREE_ROOT + 1);
    for (size_t id = 1; cause == BOUND_NONE && id < tree->nodes.count; id++)
        cause = mark_list_get(&tree->omitted, tree->nodes.items[id].label).bound;
    return cause;
}

struct heading heading_of(const struct measure *measure)
{
    const struct tree *tree = &measure->tree;
    struct heading heading = {.bound = any_bound(measure), .unshown_bound = BOUND_NONE};

    for (uint32_t id = 0; id < tree->nodes.count; id++) {
        const struct marks marks = tree_marks(tree, id);

        *(marks.is_beside ? &heading.beside_count : &heading.count) += tree->nodes.items[id].count;
        if (marks.is_beside && tree->nodes.items[id].parent == TREE_ROOT)
            marks_add(&heading.beside_marks, marks.bound, false);
    }
    if (first_bound(&tree->node_marks, TREE_ROOT + 1) == BOUND_NONE)
        heading.unshown_bound = mark_list_get(&tree->node_marks, TREE_ROOT).bound;
    return heading;
}

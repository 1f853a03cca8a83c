#include "common/profile/tree.h"

#include "common/base/diag.h"

void tree_init(struct tree *tree)
{
    array_push(&tree->nodes,
               (struct tree_node){.parent = NONE, .label = NONE, .first_child = NONE});
}

void tree_free(struct tree *tree)
{
    array_free(&tree->nodes);
    map_free(&tree->children);
    array_free(&tree->node_marks.list);
    array_free(&tree->omitted.list);
}

void tree_refuse_size(void)
{
    fail("the call tree has more nodes than the limit of 8,388,608; take fewer threads, fewer "
         "levels or less time, as with ubt-filter");
}

/* Most nodes have one child, so the first is kept out of the table. */
uint32_t tree_child(struct tree *tree, uint32_t parent, uint32_t label)
{
    const uint32_t first = tree->nodes.items[parent].first_child;
    const uint32_t added = (uint32_t)tree->nodes.count;

    if (first == NONE) {
        tree->nodes.items[parent].first_child = added;
    } else if (tree->nodes.items[first].label == label) {
        return first;
    } else {
        const uint32_t child = map_find_or_add(&tree->children, pair_key(parent, label), added);

        if (child != added)
            return child;
    }
    if (UNLIKELY(added == tree->nodes.capacity) && added >= TREE_NODES_MAX)
        tree_refuse_size();
    array_push(&tree->nodes,
               (struct tree_node){.parent = parent, .label = label, .first_child = NONE});
    return added;
}

/* A child has a greater id than its parent. An outermost call's bound is the total's, whatever its
 * cause. */
static void spread_marks(struct tree *tree)
{
    const struct tree_node *nodes = tree->nodes.items;

    for (size_t id = tree->node_marks.list.count; id-- > 1;) {
        struct marks *marks = tree->node_marks.list.items;

        if (nodes[id].parent == TREE_ROOT ? !marks[id].is_beside
                                          : bound_affects_callers(marks[id].bound))
            marks_add(&marks[nodes[id].parent], marks[id].bound, false);
    }
    for (uint32_t id = 1; tree->node_marks.list.count > 0 && id < tree->nodes.count; id++)
        if (mark_list_get(&tree->node_marks, nodes[id].parent).is_beside)
            mark_list_at(&tree->node_marks, id)->is_beside = true;
}

void tree_finish(struct tree *tree)
{
    struct tree_node *nodes = tree->nodes.items;

    spread_marks(tree);
    for (size_t id = 0; id < tree->nodes.count; id++) {
        nodes[id].total = nodes[id].self;
        nodes[id].first_child = nodes[id].next_sibling = NONE;
    }
    for (size_t id = tree->nodes.count; id-- > 1;) {
        struct tree_node *parent = &nodes[nodes[id].parent];

        add_up(&parent->total, nodes[id].total);
        nodes[id].next_sibling = parent->first_child;
        parent->first_child = (uint32_t)id;
    }
}

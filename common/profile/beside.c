#include "common/profile/beside.h"

struct tree tree_take_beside(struct tree *tree)
{
    const size_t count = tree->node_marks.list.count;
    uint32_t *copies = allocate(count, sizeof *copies); /* by node; the root's is the new root */
    struct tree beside = {0};

    tree_init(&beside);
    for (uint32_t id = 1; id < count; id++) {
        const struct marks marks = tree_marks(tree, id);
        struct tree_node *node = &tree->nodes.items[id];

        if (!marks.is_beside)
            continue;
        copies[id] = tree_child(&beside, copies[node->parent], node->label);
        beside.nodes.items[copies[id]].self = node->self;
        beside.nodes.items[copies[id]].count = node->count;
        marks_merge(mark_list_at(&beside.node_marks, copies[id]), marks);
        node->self = node->count = 0;
    }
    free(copies);
    tree_finish(&beside);
    tree_finish(tree);
    return beside;
}

uint32_t tree_add_root(struct tree *tree, struct map *beside_roots, uint32_t label, bool is_beside)
{
    if (!is_beside)
        return tree_child(tree, TREE_ROOT, label);

    const uint32_t root = map_find_or_add(beside_roots, label, tree->nodes.count);

    if (root == tree->nodes.count)
        array_push(&tree->nodes,
                   (struct tree_node){.parent = TREE_ROOT, .label = label, .first_child = NONE});
    return root;
}

uint64_t tree_beside_total(const struct tree *tree)
{
    const struct tree_node *nodes = tree->nodes.items;
    uint64_t total = 0;

    for (uint32_t id = nodes[TREE_ROOT].first_child; id != NONE; id = nodes[id].next_sibling)
        total += tree_marks(tree, id).is_beside ? nodes[id].total : 0;
    return total;
}

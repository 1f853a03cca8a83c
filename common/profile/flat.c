#include "common/profile/flat.h"

/* The state of one function during the walk. */
struct visit {
    uint32_t depth;        /* how many times it is on the stack */
    uint64_t count_before; /* the calls or samples met before its outermost frame */
};

static uint32_t place_of(struct flat *flat, uint32_t label)
{
    array_extend(&flat->places, (size_t)label + 1);
    if (flat->places.items[label] == 0) {
        array_push(&flat->rows, (struct flat_row){label, .marks.is_beside = true});
        flat->places.items[label] = (uint32_t)flat->rows.count;
    }
    return flat->places.items[label] - 1;
}

/* Without `groups`, a node's group is its label. */
struct flat flat_from_groups(const struct tree *tree, const uint32_t *groups)
{
    struct flat flat = {0};
    struct visit *visits = allocate(tree->nodes.count, sizeof *visits); /* by row */
    uint64_t count = 0;

    for (struct tree_walk walk = {.tree = tree}; tree_step(&walk);) {
        const struct tree_node *node = &tree->nodes.items[walk.node];
        const uint32_t group = groups ? groups[walk.node] : node->label;

        count += walk.leaving ? 0 : node->count;
        if (group == NONE)
            continue;

        const uint32_t place = place_of(&flat, group);
        struct flat_row *row = &flat.rows.items[place];
        struct visit *visit = &visits[place];

        if (!walk.leaving) {
            const struct marks marks = tree_marks(tree, walk.node);

            marks_merge(&row->marks, marks);
            row->marks.is_beside &= marks.is_beside;
            if (visit->depth++ == 0)
                visit->count_before = count - node->count;
            add_up(&row->self, node->self);
            add_up(&row->count, node->count);
            row->self_beside += marks.is_beside ? node->self : 0;
        } else if (--visit->depth == 0) {
            add_up(&row->total, node->total);
            row->total_beside += tree_marks(tree, walk.node).is_beside ? node->total : 0;
            add_up(&row->total_count, count - visit->count_before);
        }
    }
    free(visits);
    return flat;
}

struct flat flat_from_tree(const struct tree *tree)
{
    struct flat flat = flat_from_groups(tree, NULL);

    for (size_t i = 0; i < flat.rows.count; i++) {
        struct flat_row *row = &flat.rows.items[i];
        struct marks marks = mark_list_get(&tree->omitted, row->label);

        marks_merge(&marks, row->marks);
        marks.is_beside = row->marks.is_beside;
        row->marks = marks;
    }
    return flat;
}

const struct flat_row *flat_find(const struct flat *flat, uint32_t label)
{
    const uint32_t place = label < flat->places.count ? flat->places.items[label] : 0;

    return place > 0 ? &flat->rows.items[place - 1] : NULL;
}

void flat_free(struct flat *flat)
{
    array_free(&flat->rows);
    array_free(&flat->places);
}

/*
 * The whole call tree as the page's data, which tree.js reads. It is never reversed here, since
 * that makes it many times larger.
 *
 * The numbers are the count of nodes, and then the nodes, depth first with siblings by name:
 *
 *     name; 2 * children + whether a weight follows; [self; count, if the graph has counts]
 *
 * Then come the count of marked nodes, and for each its distance from the one before and its marks.
 * The tree of what ran beside the main call, if there is one, follows in the same form.
 */
#include "formats/picture/flame/drawing.h"
#include "formats/picture/page/data.h"

/* tree.js has the same numbers. */
enum {
    NODE_LOWER_BOUND = 1,
    NODE_FAILED = 2,
};

struct used_tree {
    const struct tree *tree;
    bool *is_used; /* by node */
    size_t count;
};

struct marked_nodes {
    ARRAY(uint64_t) list; /* pairs of a place in the page's order and marks */
};

static int compare_backwards(const void *a, const void *b)
{
    return compare_u64(*(const uint64_t *)b, *(const uint64_t *)a);
}

/* Marks the nodes with a weight or a count in or below them, and returns how many there are. */
static size_t find_used(const struct tree *tree, bool *is_used)
{
    size_t count = 1;

    for (size_t id = tree->nodes.count; id-- > 1;) {
        is_used[id] |= tree->nodes.items[id].self > 0 || tree->nodes.items[id].count > 0;
        is_used[tree->nodes.items[id].parent] |= is_used[id];
        count += is_used[id];
    }
    return count;
}

static struct used_tree use_tree(struct picture_data *page_data, const struct drawing *drawing,
                                 const struct tree *tree)
{
    struct used_tree used = {tree, .is_used = allocate(tree->nodes.count, sizeof *used.is_used)};

    used.count = find_used(tree, used.is_used);
    for (size_t id = 1; id < tree->nodes.count; id++)
        if (used.is_used[id])
            picture_use_label(page_data, tree->nodes.items[id].label, drawing->style->palette);
    return used;
}

static void note_marks(struct marked_nodes *marked, uint32_t place, struct marks marks)
{
    const uint32_t bits =
        (marks.bound != BOUND_NONE ? NODE_LOWER_BOUND : 0U) | (marks.failed ? NODE_FAILED : 0U);

    if (bits != 0)
        array_push(&marked->list, pair_key(place, bits));
}

static void put_marks(struct picture_data *page_data, const struct marked_nodes *marked)
{
    uint64_t previous = 0;

    picture_put_number(page_data, marked->list.count);
    for (size_t i = 0; i < marked->list.count; i++) {
        picture_put_number(page_data, (marked->list.items[i] >> 32) - previous);
        picture_put_number(page_data, (uint32_t)marked->list.items[i]);
        previous = marked->list.items[i] >> 32;
    }
}

static void put_nodes(struct picture_data *page_data, const struct flame_data *data,
                      const struct used_tree *used)
{
    const struct tree_node *nodes = used->tree->nodes.items;
    struct marked_nodes marked = {0};
    const bool has_counts = data->counted || data->is_differential;
    ARRAY(uint64_t) waiting = {0}; /* a stack of pairs of a name and a node */

    picture_put_number(page_data, used->count);
    array_push(&waiting, pair_key(0, TREE_ROOT));
    for (uint32_t place = 0; waiting.count > 0; place++) {
        const uint64_t next = waiting.items[--waiting.count];
        const struct tree_node *node = &nodes[(uint32_t)next];
        const bool has_weight = node->self > 0 || (has_counts && node->count > 0);
        const size_t first = waiting.count;

        for (uint32_t id = node->first_child; id != NONE; id = nodes[id].next_sibling)
            if (used->is_used[id])
                array_push(&waiting, pair_key(page_data->name_of[nodes[id].label], id));
        if (waiting.count - first > 1)
            qsort(waiting.items + first, waiting.count - first, sizeof next, compare_backwards);
        picture_put_number(page_data, next >> 32);
        picture_put_number(page_data, 2 * (uint64_t)(waiting.count - first) + has_weight);
        if (has_weight)
            picture_put_number(page_data, node->self);
        if (has_weight && has_counts)
            picture_put_number(page_data, node->count);
        note_marks(&marked, place, mark_list_get(&used->tree->node_marks, (uint32_t)next));
    }
    put_marks(page_data, &marked);
    array_free(&marked.list);
    array_free(&waiting);
}

static void put_settings(struct picture_data *page_data, const struct drawing *drawing)
{
    const struct flame_data *data = drawing->data;
    const struct flame_style *style = drawing->style;

    picture_set_number(page_data, "whole", drawing->layout.whole);
    picture_set_number(page_data, "beside", data->beside != NULL);
    picture_set_number(page_data, "all-bounds", data->tree->common_bound != BOUND_NONE);
    picture_set_number(page_data, "nanoseconds", data->unit.nanoseconds);
    picture_set_number(page_data, "divisor", data->unit.divisor);
    picture_set_text(page_data, "unit", data->unit.name);
    picture_set_text(page_data, "counted", data->counted);
    picture_set_text(page_data, "name-type", style->name_type);
    picture_set_number(page_data, "differential", data->is_differential);
    picture_set_number(page_data, "largest-change", drawing->largest_change);
    picture_set_number(page_data, "reversed-levels", style->reversed ? FLAME_REVERSED_LEVELS : 0);
    picture_set_number(page_data, "inverted", style->inverted);
    picture_set_number(page_data, "negated", style->negated);
}

void flame_put_tree(const struct drawing *drawing)
{
    const struct flame_data *data = drawing->data;
    struct picture_data page_data = picture_begin_data(&drawing->page, data->labels);
    struct used_tree trees[2];
    const size_t count = data->beside ? 2 : 1;

    put_settings(&page_data, drawing);
    for (size_t i = 0; i < count; i++)
        trees[i] = use_tree(&page_data, drawing, i == 0 ? data->tree : data->beside);
    picture_put_names(&page_data);
    for (size_t i = 0; i < count; i++) {
        put_nodes(&page_data, data, &trees[i]);
        free(trees[i].is_used);
    }
    picture_end_data(&page_data);
}

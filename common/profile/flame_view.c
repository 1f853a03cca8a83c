#include "common/profile/flame_view.h"

#include "common/base/units.h"
#include "common/profile/beside.h"
#include "common/profile/row_order.h"

struct layout {
    const struct trace *trace;
    const struct tree *tree;
    uint64_t whole; /* the weight of the whole width */
    uint32_t width;
    struct flame_view view;
    ARRAY(uint64_t) offsets; /* by box: the weight to its left */
    ARRAY(struct ranked) siblings;
};

static uint32_t column_of(const struct layout *layout, uint64_t offset)
{
    return (uint32_t)scale_u64(offset, layout->width, layout->whole);
}

static void add_box(struct layout *layout, struct grid_box box, uint64_t offset)
{
    array_push(&layout->view.boxes, box);
    array_push(&layout->offsets, offset);
}

/* Children too narrow to show are left at the right, with the self weight. */
static void add_children(struct layout *layout, struct grid_box parent, uint64_t offset)
{
    const struct tree_node *nodes = layout->tree->nodes.items;

    layout->siblings.count = 0;
    for (uint32_t id = nodes[parent.node].first_child; id != NONE; id = nodes[id].next_sibling)
        if (column_of(layout, nodes[id].total) > 0)
            array_push(&layout->siblings,
                       (struct ranked){!tree_marks(layout->tree, id).is_beside,
                                       trace_label(layout->trace, nodes[id].label), .index = id});
    array_sort(&layout->siblings, compare_ranked);
    for (size_t i = 0; i < layout->siblings.count; i++) {
        const uint32_t id = layout->siblings.items[i].index;

        if (parent.node == TREE_ROOT && tree_marks(layout->tree, id).is_beside)
            offset = max_u64(offset, tree_total(layout->tree) - tree_beside_total(layout->tree));

        const uint32_t start = column_of(layout, offset);
        const uint32_t end = column_of(layout, offset + nodes[id].total);

        if (end > start)
            add_box(layout, (struct grid_box){id, parent.depth + 1, start, end - start}, offset);
        offset += nodes[id].total;
    }
}

struct flame_view flame_view_new(const struct trace *trace, const struct tree *tree, uint32_t zoom,
                                 uint32_t width)
{
    const struct tree_node *nodes = tree->nodes.items;
    struct layout layout = {trace, tree, nodes[zoom].total, .width = width};
    uint32_t depth = 0;

    for (uint32_t id = zoom; id != TREE_ROOT; id = nodes[id].parent)
        depth++;
    array_extend(&layout.view.boxes, (size_t)depth + 1);
    array_extend(&layout.offsets, (size_t)depth + 1);
    for (uint32_t id = zoom, level = depth; id != NONE; id = nodes[id].parent, level--)
        layout.view.boxes.items[level] = (struct grid_box){id, level, 0, width};
    if (zoom == TREE_ROOT && layout.whole > 0)
        layout.view.boxes.items[0].width =
            column_of(&layout, layout.whole - tree_beside_total(tree));
    for (size_t i = depth; layout.whole > 0 && i < layout.view.boxes.count; i++)
        add_children(&layout, layout.view.boxes.items[i], layout.offsets.items[i]);
    array_free(&layout.offsets);
    array_free(&layout.siblings);
    return layout.view;
}

void flame_view_free(struct flame_view *view)
{
    array_free(&view->boxes);
}

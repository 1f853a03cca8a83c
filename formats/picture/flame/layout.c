#include "formats/picture/flame/layout.h"

#include "common/base/diag.h"
#include "common/base/units.h"

/* A tree, and for each node the former weight of the call paths through it that have none now. */
struct weighed_tree {
    struct tree tree;
    ARRAY(uint64_t) vanished; /* empty unless the graph is differential */
    uint64_t *count_totals;
};

static uint64_t vanished_self(const struct tree_node *node)
{
    return node->total == 0 ? node->count : 0;
}

static uint64_t vanished_total(const struct weighed_tree *weighed, uint32_t node)
{
    return node < weighed->vanished.count ? weighed->vanished.items[node] : 0;
}

static void add_up_vanished(struct weighed_tree *weighed)
{
    const struct tree *tree = &weighed->tree;

    array_extend(&weighed->vanished, tree->nodes.count);
    for (size_t id = tree->nodes.count; id-- > 1;) {
        weighed->vanished.items[id] += vanished_self(&tree->nodes.items[id]);
        weighed->vanished.items[tree->nodes.items[id].parent] += weighed->vanished.items[id];
    }
}

/* A stack on its way into the reversed tree. */
struct reversed_stack {
    uint32_t stack;
    uint32_t next; /* the node whose frame is to be added */
    uint32_t reached;
};

static void add_caller(struct weighed_tree *reversed, const struct flame_data *data,
                       struct reversed_stack *item)
{
    const struct tree_node *nodes = data->tree->nodes.items;
    const struct marks marks = mark_list_get(&data->tree->node_marks, item->stack);
    /* It is the stack's innermost function that failed, and not its callers. */
    const bool failed = marks.failed && item->reached == TREE_ROOT;

    item->reached = tree_child(&reversed->tree, item->reached, nodes[item->next].label);
    item->next = nodes[item->next].parent;
    reversed->tree.nodes.items[item->reached].total += nodes[item->stack].self;
    if (marks.bound != BOUND_NONE || failed)
        marks_add(mark_list_at(&reversed->tree.node_marks, item->reached), marks.bound, failed);
    if (data->is_differential) {
        array_extend(&reversed->vanished, reversed->tree.nodes.count);
        reversed->vanished.items[item->reached] += vanished_self(&nodes[item->stack]);
    }
}

/*
 * Grows the reversed tree a level at a time, and stops where it is narrower than `least`: the full
 * reversed tree can be quadratic in the size of the original.
 */
static struct weighed_tree reverse(const struct flame_data *data, uint64_t least)
{
    const struct tree_node *nodes = data->tree->nodes.items;
    ARRAY(struct reversed_stack) pending = {0};
    struct weighed_tree reversed = {.tree.common_bound = data->tree->common_bound};
    bool is_cut = false;

    tree_init(&reversed.tree);
    for (uint32_t id = 1; id < data->tree->nodes.count; id++)
        if (nodes[id].self > 0 || nodes[id].count > 0)
            array_push(&pending, (struct reversed_stack){id, id, TREE_ROOT});
    for (unsigned level = 1; pending.count > 0; level++) {
        size_t kept = 0;

        for (size_t i = 0; i < pending.count; i++)
            add_caller(&reversed, data, &pending.items[i]);
        for (size_t i = 0; i < pending.count; i++) {
            const struct reversed_stack item = pending.items[i];
            struct tree_node *reached = &reversed.tree.nodes.items[item.reached];
            const bool continues =
                item.next != TREE_ROOT &&
                max_u64(reached->total, vanished_total(&reversed, item.reached)) >= least;

            if (continues && level < FLAME_REVERSED_LEVELS) {
                pending.items[kept++] = item;
                continue;
            }
            is_cut |= continues;
            reached->self += nodes[item.stack].self;
            reached->count += nodes[item.stack].count;
        }
        pending.count = kept;
    }
    if (is_cut)
        diag_warn("--reverse shows only the innermost %d frames of a stack", FLAME_REVERSED_LEVELS);
    reversed.tree.nodes.items[TREE_ROOT].self = nodes[TREE_ROOT].self;
    reversed.tree.nodes.items[TREE_ROOT].count = nodes[TREE_ROOT].count;
    tree_finish(&reversed.tree);
    *mark_list_at(&reversed.tree.node_marks, TREE_ROOT) = tree_marks(data->tree, TREE_ROOT);
    array_free(&pending);
    return reversed;
}

static uint64_t *add_up_counts(const struct tree *tree)
{
    uint64_t *totals = allocate(tree->nodes.count, sizeof *totals);

    totals[TREE_ROOT] = tree->nodes.items[TREE_ROOT].count;
    for (size_t id = tree->nodes.count; id-- > 1;) {
        totals[id] += tree->nodes.items[id].count;
        totals[tree->nodes.items[id].parent] += totals[id];
    }
    return totals;
}

struct waiting {
    struct span name;
    uint32_t node;
    uint32_t depth;
    uint64_t start;
};

/* From left to right. */
enum root {
    ROOT_ALL,
    ROOT_BESIDE,
    ROOT_VANISHED,
};

struct placing {
    struct flame_layout *layout;
    const struct names *labels;
    uint64_t least;                     /* the weight of the narrowest frame that is drawn */
    const struct weighed_tree *weighed; /* these two are of the root that is being placed */
    enum root root;
    ARRAY(struct waiting) waiting; /* a stack: the last item is placed next */
};

static int compare_names_backwards(const void *a, const void *b)
{
    return span_compare(((const struct waiting *)b)->name, ((const struct waiting *)a)->name);
}

static uint64_t width_of(const struct placing *placing, uint32_t node)
{
    return placing->root == ROOT_VANISHED ? vanished_total(placing->weighed, node)
                                          : placing->weighed->tree.nodes.items[node].total;
}

static void queue_children(struct placing *placing, const struct waiting *parent)
{
    const struct tree_node *nodes = placing->weighed->tree.nodes.items;
    const size_t first = placing->waiting.count;
    uint64_t start = parent->start;

    for (uint32_t id = nodes[parent->node].first_child; id != NONE; id = nodes[id].next_sibling)
        if (width_of(placing, id) >= placing->least)
            array_push(&placing->waiting,
                       (struct waiting){names_text(placing->labels, nodes[id].label), id,
                                        parent->depth + 1, 0});
    qsort(placing->waiting.items + first, placing->waiting.count - first, sizeof(struct waiting),
          compare_names_backwards);
    for (size_t i = placing->waiting.count; i-- > first;) {
        placing->waiting.items[i].start = start;
        start += width_of(placing, placing->waiting.items[i].node);
    }
}

static struct flame_box box_of(const struct placing *placing, const struct waiting *frame)
{
    const struct weighed_tree *weighed = placing->weighed;
    const struct tree_node *node = &weighed->tree.nodes.items[frame->node];
    const bool vanished = placing->root == ROOT_VANISHED;
    struct flame_box box = {.name = frame->name,
                            .depth = frame->depth,
                            .marks = tree_marks(&weighed->tree, frame->node),
                            .vanished = vanished,
                            .remains = vanished && frame->node != TREE_ROOT && node->total > 0,
                            .start = frame->start,
                            .total = width_of(placing, frame->node),
                            .self = node->self,
                            .count = node->count,
                            .count_total = weighed->count_totals[frame->node]};

    if (vanished && frame->node == TREE_ROOT)
        box.total = placing->layout->vanished;
    box.marks.is_beside = placing->root == ROOT_BESIDE;
    return box;
}

static void place_root(struct placing *placing, enum root root, const struct weighed_tree *weighed)
{
    static const char *const names[] = {"all", "beside", "vanished"};
    struct flame_layout *layout = placing->layout;

    placing->root = root;
    placing->weighed = weighed;
    if ((root == ROOT_VANISHED ? layout->vanished : width_of(placing, TREE_ROOT)) > 0)
        array_push(&placing->waiting, (struct waiting){span_of(names[root]), TREE_ROOT, 0,
                                                       root == ROOT_ALL ? 0 : layout->whole});
    while (placing->waiting.count > 0) {
        const struct waiting next = placing->waiting.items[--placing->waiting.count];

        queue_children(placing, &next);
        array_push(&layout->boxes, box_of(placing, &next));
        layout->rows = (uint32_t)max_u64(layout->rows, next.depth + 1);
    }
}

/* `beside` may be NULL. */
static void place_roots(struct placing *placing, const struct weighed_tree *all,
                        const struct weighed_tree *beside)
{
    placing->layout->boxes.count = 0;
    placing->layout->rows = 0;
    place_root(placing, ROOT_ALL, all);
    if (beside)
        place_root(placing, ROOT_BESIDE, beside);
    place_root(placing, ROOT_VANISHED, all);
}

static uint64_t least_weight(const struct flame_style *style, uint64_t extent)
{
    const uint64_t full =
        UINT64_C(1000000) * (style->least_is_share ? 100 : style->page.width - 2 * PICTURE_MARGIN);

    return max_u64(scale_u64(extent, style->least_width, full), 1);
}

/*
 * Reverses the tree of `data`, which `weighed` holds, if the style says so, and adds up its counts.
 */
static void weigh(struct weighed_tree *weighed, const struct flame_data *data,
                  const struct flame_style *style, uint64_t least)
{
    if (style->reversed) {
        array_free(&weighed->vanished);
        *weighed = reverse(data, least);
    }
    weighed->count_totals = add_up_counts(&weighed->tree);
}

static void weighed_free(struct weighed_tree *weighed, const struct flame_style *style)
{
    free(weighed->count_totals);
    array_free(&weighed->vanished);
    if (style->reversed)
        tree_free(&weighed->tree);
}

struct flame_layout flame_lay_out(const struct flame_data *data, const struct flame_style *style)
{
    struct flame_layout layout = {.whole = max_u64(data->whole, tree_total(data->tree))};
    struct weighed_tree all = {.tree = *data->tree};
    struct weighed_tree beside = {0};
    struct placing placing = {.layout = &layout, .labels = data->labels};

    if (data->is_differential)
        add_up_vanished(&all);
    layout.vanished = vanished_total(&all, TREE_ROOT);
    layout.extent = layout.whole;
    add_up(&layout.extent, data->beside ? tree_total(data->beside) : layout.vanished);
    placing.least = least_weight(style, layout.extent);
    weigh(&all, data, style, placing.least);
    layout.count_total = all.count_totals[TREE_ROOT];
    if (data->beside) {
        beside.tree = *data->beside;
        weigh(&beside, &(struct flame_data){.tree = data->beside}, style, placing.least);
    }

    const uint64_t pixel = layout.extent / style->page.width;

    place_roots(&placing, &all, data->beside ? &beside : NULL);
    while (!style->least_is_chosen && layout.boxes.count > FLAME_STATIC_FRAMES &&
           placing.least < pixel) {
        placing.least = min_u64(placing.least * 3, pixel);
        place_roots(&placing, &all, data->beside ? &beside : NULL);
    }
    array_free(&placing.waiting);
    weighed_free(&all, style);
    weighed_free(&beside, style);
    return layout;
}

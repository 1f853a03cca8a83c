#include "common/profile/tree_view.h"

#include "common/base/units.h"
#include "common/profile/callers.h"

struct tree_view {
    const struct trace *trace;
    const struct tree *tree;
    struct tree callers; /* empty unless `tree` is this */
    struct tree_view_options options;
    uint64_t least;                    /* a lighter branch is folded away */
    ARRAY(struct tree_view_row) stack; /* the rows to come, the next one last */
    ARRAY(struct ranked) siblings;
};

static uint64_t sort_figure(const struct tree_view *view, const struct tree_node *node)
{
    if (view->options.sort == SORT_SELF && view->tree != &view->callers)
        return node->self;
    if (view->options.sort == SORT_CALLS)
        return node->count;
    return view->options.sort == SORT_NAME ? 0 : node->total;
}

/* A call whose length is a lower bound is not known to be small. */
static bool is_small(const struct tree_view *view, uint32_t node)
{
    const struct marks marks = mark_list_get(&view->tree->node_marks, node);

    return view->tree->nodes.items[node].total < view->least && !marks_bound_or_failed(marks);
}

/* Pushes the children that ran beside a main call, or the others. */
static void push_group(struct tree_view *view, uint32_t parent, uint32_t depth, bool beside)
{
    const struct tree_node *nodes = view->tree->nodes.items;
    struct tree_view_row small = {
        .node = NONE, .depth = depth, .marks = {view->tree->common_bound, .is_beside = beside}};

    view->siblings.count = 0;
    for (uint32_t id = nodes[parent].first_child; id != NONE; id = nodes[id].next_sibling) {
        if (tree_marks(view->tree, id).is_beside != beside)
            continue;
        if (!is_small(view, id)) {
            array_push(&view->siblings,
                       (struct ranked){sort_figure(view, &nodes[id]),
                                       trace_label(view->trace, nodes[id].label), .index = id});
        } else {
            small.folded++;
            small.total += nodes[id].total;
            small.count += nodes[id].count;
        }
    }
    /* The small siblings get one row if their sum is not small. */
    if (small.folded > 0 && small.total >= view->least)
        array_push(&view->stack, small);
    array_sort(&view->siblings, compare_ranked);
    for (size_t i = view->siblings.count; i-- > 0;) {
        const uint32_t id = view->siblings.items[i].index;

        array_push(&view->stack, (struct tree_view_row){.depth = depth,
                                                        .total = nodes[id].total,
                                                        .count = nodes[id].count,
                                                        .marks = tree_marks(view->tree, id),
                                                        .node = id,
                                                        .name = view->siblings.items[i].name,
                                                        .self = nodes[id].self});
    }
}

/* What is pushed last comes first. */
static void push_children(struct tree_view *view, uint32_t parent, uint32_t depth)
{
    if (view->tree->node_marks.list.count > 0)
        push_group(view, parent, depth, true);
    push_group(view, parent, depth, false);
}

/* `whole` is the weight that the minimum share is a share of. */
static void push_roots(struct tree_view *view, uint64_t whole)
{
    view->least = scale_u64(whole, view->options.min_share, MILLION);
    push_children(view, TREE_ROOT, 1);
}

struct tree_view *tree_view_new(const struct profile *profile, const struct measure *measure,
                                struct tree_view_options options)
{
    struct tree_view *view = allocate(1, sizeof *view);

    *view = (struct tree_view){&profile->trace, &measure->tree, .options = options};
    push_roots(view, measure_total(measure));
    return view;
}

struct tree_view *tree_view_new_callers(const struct profile *profile,
                                        const struct measure *measure, struct patterns *functions,
                                        struct tree_view_options options)
{
    struct tree_view *view = allocate(1, sizeof *view);

    *view = (struct tree_view){&profile->trace, &view->callers,
                               callers_tree(profile, measure, functions), .options = options};
    push_roots(view, tree_total(&view->callers));
    return view;
}

struct tree_view *tree_view_of_tree(const struct trace *trace, const struct tree *tree,
                                    enum sort_key sort)
{
    struct tree_view *view = allocate(1, sizeof *view);

    *view = (struct tree_view){trace, tree, .options.sort = sort};
    push_roots(view, 0);
    return view;
}

bool tree_view_take(struct tree_view *view, struct tree_view_row *row)
{
    if (view->stack.count == 0)
        return false;
    *row = view->stack.items[--view->stack.count];
    return true;
}

void tree_view_open(struct tree_view *view, const struct tree_view_row *row)
{
    push_children(view, row->node, row->depth + 1);
}

bool tree_view_next(struct tree_view *view, struct tree_view_row *row)
{
    if (!tree_view_take(view, row))
        return false;
    if (row->folded == 0 && row->depth != view->options.depth)
        tree_view_open(view, row);
    return true;
}

void tree_view_free(struct tree_view *view)
{
    if (!view)
        return;
    tree_free(&view->callers);
    array_free(&view->stack);
    array_free(&view->siblings);
    free(view);
}

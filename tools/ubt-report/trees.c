/* The views that are trees: callees under their callers, and the other way up. */
#include "common/base/units.h"
#include "tools/ubt-report/report.h"

enum {
    INDENT_MAX = 60, /* deeper rows state their depth instead */
    /* Bounds the inverted tree, which can otherwise grow with the square of the depth. */
    INVERTED_NODES_MAX = 1 << 21,
    INVERTED_DEPTH_LEAST = 8,
};

/* A row that is yet to be printed: a node, or `folded` small siblings together. */
struct pending {
    uint32_t node;
    uint32_t depth;
    uint64_t folded;
    uint64_t total;
    uint64_t count;
    struct marks marks;
};

struct tree_view {
    struct report *report;
    const struct tree *tree;
    bool inverted;
    uint64_t least; /* a lighter branch is folded away */
    ARRAY(struct pending) stack;
    ARRAY(struct ranked) siblings;
    struct output name;
};

static uint64_t sort_figure(const struct tree_view *view, const struct tree_node *node)
{
    if (view->report->sort == SORT_SELF && !view->inverted)
        return node->self;
    if (view->report->sort == SORT_CALLS)
        return node->count;
    return view->report->sort == SORT_NAME ? 0 : node->total;
}

/* A call whose length is a lower bound is not known to be small. */
static bool is_small(const struct tree_view *view, uint32_t node)
{
    const struct marks marks = mark_list_get(&view->tree->node_marks, node);

    return view->tree->nodes.items[node].total < view->least && marks.bound == BOUND_NONE &&
           !marks.failed;
}

/* Pushes the children that ran beside a main call, or the others. */
static void push_group(struct tree_view *view, uint32_t parent, uint32_t depth, bool beside)
{
    const struct tree_node *nodes = view->tree->nodes.items;
    struct pending small = {NONE, .depth = depth,
                            .marks = {view->tree->common_bound, .is_beside = beside}};

    view->siblings.count = 0;
    for (uint32_t id = nodes[parent].first_child; id != NONE; id = nodes[id].next_sibling) {
        if (tree_marks(view->tree, id).is_beside != beside)
            continue;
        if (!is_small(view, id)) {
            array_push(&view->siblings,
                       (struct ranked){sort_figure(view, &nodes[id]),
                                       trace_label(&view->report->profile.trace, nodes[id].label),
                                       id});
        } else {
            small.folded++;
            small.total += nodes[id].total;
            small.count += nodes[id].count;
        }
    }
    /* Together they are worth a line if they weigh as much as a branch must. */
    if (small.folded > 0 && small.total >= view->least)
        array_push(&view->stack, small);
    array_sort(&view->siblings, compare_ranked);
    for (size_t i = view->siblings.count; i-- > 0;) {
        const uint32_t id = view->siblings.items[i].index;

        array_push(&view->stack, (struct pending){id, depth, 0, nodes[id].total, nodes[id].count,
                                                  tree_marks(view->tree, id)});
    }
}

/* What is pushed last is printed first. */
static void push_children(struct tree_view *view, uint32_t parent, uint32_t depth)
{
    if (view->tree->node_marks.list.count > 0)
        push_group(view, parent, depth, true);
    push_group(view, parent, depth, false);
}

static void put_row(struct tree_view *view, struct table *table, const struct pending *row)
{
    const struct tree_node *node = row->folded ? NULL : &view->tree->nodes.items[row->node];
    const uint64_t whole = measure_total(view->report->measure);
    struct output *name = &view->name;

    output_clear(name);
    output_repeat(name, ' ', 2 * (size_t)min_u64(row->depth - 1, INDENT_MAX));
    if (row->depth - 1 > INDENT_MAX)
        output_format(name, "[%" PRIu32 "] ", row->depth);
    if (view->inverted && row->depth > 1)
        output_text(name, "<- ");

    const size_t indent = name->used;

    if (node)
        output_span(name, trace_label(&view->report->profile.trace, node->label));
    else
        output_format(name, "(%s smaller)", format_count(row->folded).text);
    table_number(table, row->depth);
    table_text(table, span_after(output_contents(name), indent));
    put_figure(table, row->total, row->marks);
    table_share(table, row->marks.is_beside ? row->total : min_u64(row->total, whole), whole);
    if (node)
        put_figure(table, node->self, row->marks);
    else
        table_blank(table);
    put_count(view->report, table, row->count, row->marks);
    put_remarks(name, row->marks);
    table_text(table, output_contents(name));
    put_marks(table, row->marks);
}

static void print_view(struct report *report, const struct tree *tree, bool inverted)
{
    const char *counted = measure_counted(report->measure);
    const struct column columns[] = {
        {"depth", NULL, COLUMN_ID},
        {"function", NULL, COLUMN_TEXT},
        measure_column(report->measure, "total", &report->keys),
        {"total_ppm", "share", COLUMN_SHARE},
        inverted ? (struct column){0} : measure_column(report->measure, "self", &report->keys),
        {counted, counted, COLUMN_COUNT},
        {NULL, inverted ? "function <- caller" : "function", COLUMN_TEXT},
        MARK_COLUMNS,
    };
    const uint64_t whole = inverted ? tree_total(tree) : measure_total(report->measure);
    struct tree_view view = {report, tree, inverted,
                             .least = scale_u64(whole, report->min_share, MILLION)};

    print_heading(report);

    struct table table = tool_table(report->tool, &report->table, columns, COUNT_OF(columns));

    push_children(&view, TREE_ROOT, 1);
    while (view.stack.count > 0 && table.rows < table_row_limit(&report->table, UINT64_MAX)) {
        const struct pending row = view.stack.items[--view.stack.count];

        put_row(&view, &table, &row);
        if (row.folded == 0 && row.depth != report->depth)
            push_children(&view, row.node, row.depth + 1);
    }
    table_end(&table);
    array_free(&view.stack);
    array_free(&view.siblings);
    output_free(&view.name);
}

void print_tree(struct report *report)
{
    print_view(report, &report->measure->tree, false);
}

struct match {
    uint32_t node;
    uint64_t count; /* its calls, or the samples in and below it */
};

struct matches {
    ARRAY(struct match) list;
};

/* The outermost frames of each matching function, so that recursion counts once. */
static struct matches find_matches(struct report *report)
{
    struct label_state {
        uint32_t open;
        uint32_t match;
        bool tried, matches;
    };
    const struct trace *trace = &report->profile.trace;
    const struct tree *tree = &report->measure->tree;
    const bool of_calls = report->measure->kind == MEASURE_CALLS;
    struct label_state *states = allocate(names_count(&trace->labels), sizeof *states);
    struct matches found = {0};
    uint64_t counted = 0;

    for (struct tree_walk walk = {.tree = tree}; tree_step(&walk);) {
        const struct tree_node *node = &tree->nodes.items[walk.node];
        struct label_state *state = &states[node->label];

        if (!state->tried)
            state->matches = trace_label_matches(trace, node->label, &report->pattern);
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

/* Calls beside a main call get a root of their own, so that no row has time of both kinds. */
static uint32_t add_root(struct tree *inverted, struct map *beside_roots, uint32_t label,
                         bool is_beside)
{
    if (!is_beside)
        return tree_child(inverted, TREE_ROOT, label);

    const uint32_t root = map_find_or_add(beside_roots, label, inverted->nodes.count);

    if (root == inverted->nodes.count)
        array_push(&inverted->nodes,
                   (struct tree_node){.parent = TREE_ROOT, .label = label, .first_child = NONE});
    return root;
}

/* A row has the marks of the calls that it counts; only a root names the function that failed. */
static void mark_row(struct tree *inverted, uint32_t row, const struct tree *tree, uint32_t match)
{
    const bool is_root = inverted->nodes.items[row].parent == TREE_ROOT;
    const struct marks omitted = mark_list_get(&tree->omitted, tree->nodes.items[match].label);
    struct marks marks = mark_list_get(&tree->node_marks, match);

    if (is_root)
        marks_add(&marks, omitted.bound, omitted.failed);
    if (marks.bound != BOUND_NONE || marks.failed || marks.is_beside) {
        struct marks *own = mark_list_at(&inverted->node_marks, row);

        marks_add(own, marks.bound, marks.failed && is_root);
        own->is_beside = marks.is_beside;
    }
}

void print_callers(struct report *report)
{
    const struct tree *tree = &report->measure->tree;
    const struct tree_node *nodes = tree->nodes.items;
    struct matches found = find_matches(report);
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
                           : add_root(&inverted, &beside_roots, nodes[from].label,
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
    print_view(report, &inverted, true);
    tree_free(&inverted);
    map_free(&beside_roots);
    array_free(&found.list);
}

/* Turns the views of common/profile into the rows of pages. */
#include "common/profile/beside.h"
#include "common/profile/flat_view.h"
#include "common/profile/source_view.h"
#include "common/profile/tree_view.h"
#include "common/profile/view_text.h"
#include "tools/ubt-view/browser.h"

enum {
    OPEN_SHARE_DIVISOR = 20, /* a branch starts open if it has a twentieth of the tree */
};

/* Rows of one page that share a label differ by this in their keys. */
enum row_group {
    GROUP_MAIN,
    GROUP_CALLERS,
    GROUP_CALLEES,
    GROUP_BY_PLACE,
};

static struct row *add_text(struct browser *browser, struct span text)
{
    array_push(&browser->rows, (struct row){pool_copy(&browser->texts, text),
                                            pair_key(GROUP_BY_PLACE, (uint32_t)browser->rows.count),
                                            .label = NONE});
    return array_last(&browser->rows);
}

/* Frees `flat`. With `only` other than NONE, it adds just that label's row. */
static void add_flat(struct browser *browser, struct flat flat, enum row_group group, uint32_t only)
{
    const bool of_table = browser_page(browser)->kind == PAGE_FUNCTIONS;
    struct flat_view *view = flat_view_of_rows(browser->profile, &browser->measure, flat,
                                               of_table ? browser->sort : browser->tree_sort);

    for (size_t i = 0; i < flat_view_count(view); i++) {
        const struct flat_view_row row = flat_view_row(view, i);

        if ((only != NONE && row.sums.label != only) ||
            (of_table && browser->search.used > 0 && !browser_matches(browser, row.name)))
            continue;
        array_push(&browser->rows,
                   (struct row){row.name, pair_key(group, row.sums.label), row.sums.label,
                                .has_figures = true, .sums = row.sums});
    }
    flat_view_free(view);
}

static void make_callers(struct browser *browser, uint32_t function)
{
    const struct selection selection = browser_selection(browser);

    add_flat(browser, selection_functions(selection), GROUP_MAIN, function);
    add_text(browser, span_of("is called by"))->is_title = true;
    add_flat(browser, selection_callers(selection, function), GROUP_CALLERS, NONE);
    add_text(browser, span_of("calls"))->is_title = true;
    add_flat(browser, selection_callees(selection, function), GROUP_CALLEES, NONE);
}

static void add_source_row(struct browser *browser, const struct source_row *source,
                           struct output *text)
{
    const bool has_line = source->line.number > 0;

    output_clear(text);
    if (source->starts_file)
        put_source_title(text, &browser->profile->trace, source->function, source->line);
    if (source->starts_file && has_line) {
        add_text(browser, output_contents(text))->is_title = true;
        output_clear(text);
    }
    if (source->follows_gap)
        add_text(browser, span_of("..."))->is_title = true;
    source_put_text(text, source);

    struct row *row = add_text(browser, output_contents(text));

    row->line = source->line.number;
    row->has_figures = source->has_cost;
    row->sums = source->sums;
}

static void make_source(struct browser *browser, uint32_t function)
{
    bool *is_wanted = allocate(names_count(&browser->profile->trace.labels), sizeof *is_wanted);
    struct output text = {0};

    is_wanted[function] = true;

    struct source_view view = source_view_new(browser_selection(browser), is_wanted);

    for (size_t i = 0; i < view.rows.count; i++)
        add_source_row(browser, &view.rows.items[i], &text);
    if (!view.has_lines)
        browser->notice = "no lines; " SOURCE_LINES_REMEDY;
    else if (view.unread_file != NONE)
        browser->notice = "cannot read the source, so only line numbers are shown";
    source_view_free(&view);
    output_free(&text);
    free(is_wanted);
}

bool rows_node_is_open(const struct browser *browser, uint32_t node)
{
    const enum fold fold = node < browser->folds.count ? browser->folds.items[node] : FOLD_BY_SHARE;

    if (fold != FOLD_BY_SHARE)
        return fold == FOLD_OPEN;
    return browser->tree.nodes.items[node].total >= tree_total(&browser->tree) / OPEN_SHARE_DIVISOR;
}

static void make_tree(struct browser *browser)
{
    struct tree_view *view =
        tree_view_of_tree(&browser->profile->trace, &browser->tree, browser->tree_sort);

    for (struct tree_view_row row; tree_view_take(view, &row);) {
        array_push(&browser->tree_rows, (struct tree_row){row.node, row.depth});
        if (rows_node_is_open(browser, row.node))
            tree_view_open(view, &row);
    }
    tree_view_free(view);
}

void rows_make(struct browser *browser)
{
    struct browser_page *page = browser_page(browser);

    if ((page->kind == PAGE_TREE || page->kind == PAGE_FLAME) && browser->tree.nodes.count == 0)
        browser->tree = selection_tree(browser_selection(browser));
    switch (page->kind) {
    case PAGE_FUNCTIONS:
        add_flat(browser, selection_functions(browser_selection(browser)), GROUP_MAIN, NONE);
        break;
    case PAGE_TREE:
        make_tree(browser);
        break;
    case PAGE_FLAME:
        if (page->subject >= browser->tree.nodes.count)
            page->subject = TREE_ROOT;
        browser->flame = flame_view_new(&browser->profile->trace, &browser->tree, page->subject,
                                        (uint32_t)browser->screen.size.columns);
        break;
    case PAGE_CALLERS:
        make_callers(browser, page->subject);
        break;
    case PAGE_SOURCE:
        make_source(browser, page->subject);
        break;
    case PAGE_THREADS:
        add_text(browser, span_of("all threads"));
        add_flat(browser, selection_threads(browser_selection(browser)), GROUP_MAIN, NONE);
        break;
    case PAGE_FACTS:
        rows_make_facts(browser);
        break;
    case PAGE_HELP:
        rows_make_help(browser);
    }
}

size_t rows_count(const struct browser *browser)
{
    return browser->rows.count + browser->tree_rows.count + browser->flame.boxes.count;
}

static struct row row_of_node(const struct browser *browser, uint32_t id, uint32_t depth)
{
    const struct tree_node *node = &browser->tree.nodes.items[id];
    struct row row = {span_of("all"),
                      id,
                      node->label,
                      .depth = depth,
                      .has_figures = true,
                      .sums = {node->label, tree_marks(&browser->tree, id), node->self, node->total,
                               .count = node->count}};

    if (id != TREE_ROOT) {
        row.text = trace_label(&browser->profile->trace, node->label);
        return row;
    }
    row.sums.total -= tree_beside_total(&browser->tree);
    if (browser->thread == NONE)
        row.sums.marks = measure_marks(&browser->measure);
    return row;
}

struct row rows_at(const struct browser *browser, size_t index)
{
    const enum page_kind kind = browser_page(browser)->kind;

    if (kind == PAGE_TREE)
        return row_of_node(browser, browser->tree_rows.items[index].node,
                           browser->tree_rows.items[index].depth);
    if (kind == PAGE_FLAME)
        return row_of_node(browser, browser->flame.boxes.items[index].node,
                           browser->flame.boxes.items[index].depth);
    return browser->rows.items[index];
}

/* Prints the views that are trees: callees under their callers, and the other way up. */
#include "common/base/units.h"
#include "common/profile/tree_view.h"
#include "tools/ubt-report/report.h"

enum {
    INDENT_MAX = 60, /* deeper rows state their depth instead */
};

/* `name` is a buffer that all rows use. */
static void put_row(const struct report *report, struct table *table,
                    const struct tree_view_row *row, bool inverted, struct output *name)
{
    output_clear(name);
    output_repeat(name, ' ', 2 * (size_t)min_u64(row->depth - 1, INDENT_MAX));
    if (row->depth - 1 > INDENT_MAX)
        output_format(name, "[%" PRIu32 "] ", row->depth);
    if (inverted && row->depth > 1)
        output_text(name, "<- ");

    const size_t indent = name->used;

    if (row->folded == 0)
        output_span(name, row->name);
    else
        output_format(name, "(%s smaller)", format_count(row->folded).text);
    table_number(table, row->depth);
    table_text(table, span_after(output_contents(name), indent));
    put_weight(report, table, row->total, 0, row->marks);
    if (row->folded == 0)
        put_figure(table, row->self, row->marks);
    else
        table_blank(table);
    put_count(report, table, row->count, row->marks);
    put_remarks(name, row->marks);
    table_text(table, output_contents(name));
    put_marks(table, row->marks);
}

/* Frees the view. */
static void print_view(struct report *report, struct tree_view *view, bool inverted)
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
    struct output name = {0};
    struct tree_view_row row;

    print_heading(report);

    struct table table = tool_table(report->tool, &report->table, columns, COUNT_OF(columns));

    while (table.rows < table_row_limit(&report->table, UINT64_MAX) && tree_view_next(view, &row))
        put_row(report, &table, &row, inverted, &name);
    table_end(&table);
    output_free(&name);
    tree_view_free(view);
}

static struct tree_view_options options_of(const struct report *report)
{
    return (struct tree_view_options){report->sort, report->min_share, report->depth};
}

void print_tree(struct report *report)
{
    print_view(report, tree_view_new(&report->profile, report->measure, options_of(report)), false);
}

void print_callers(struct report *report)
{
    print_view(report,
               tree_view_new_callers(&report->profile, report->measure, &report->pattern,
                                     options_of(report)),
               true);
}

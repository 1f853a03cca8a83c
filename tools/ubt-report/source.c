/* Prints the source of the matching functions. */
#include "common/profile/source_view.h"
#include "tools/ubt-report/report.h"

enum {
    FIGURE_COLUMNS = 5,
    CELLS_BEFORE_SOURCE =
        4 + FIGURE_COLUMNS, /* with the function, file, line and text for scripts */
};

static struct source_view new_view(struct report *report)
{
    const struct selection all = {&report->profile, report->measure, NONE};
    const struct trace *trace = &report->profile.trace;
    bool *is_wanted = allocate(names_count(&trace->labels), sizeof *is_wanted);
    struct flat functions = selection_functions(all);

    for (size_t i = 0; i < functions.rows.count; i++) {
        const uint32_t label = functions.rows.items[i].label;

        is_wanted[label] = trace_label_matches(trace, label, &report->pattern);
    }

    const struct source_view view = source_view_new(all, is_wanted);

    flat_free(&functions);
    free(is_wanted);
    return view;
}

/* For people, a column of dashes would hide the figures. */
static void put_nothing(struct table *table, size_t count)
{
    while (count-- > 0) {
        if (table->style == TABLE_TEXT)
            table_text(table, span_of(""));
        else
            table_blank(table);
    }
}

/* A row that only people get. */
static void put_note(struct table *table, struct span text)
{
    put_nothing(table, CELLS_BEFORE_SOURCE);
    table_text(table, text);
    put_marks(table, (struct marks){0});
}

static void put_row(const struct report *report, struct table *table, const struct source_row *row,
                    struct output *text)
{
    const struct trace *trace = &report->profile.trace;
    const struct flat_row *sums = &row->sums;

    table_text(table, trace_label(trace, row->function));
    if (row->has_cost) {
        put_weight(report, table, sums->self, sums->self_beside, sums->marks);
        put_weight(report, table, sums->total, sums->total_beside, sums->marks);
        put_count(report, table, sums->count, sums->marks);
    } else {
        put_nothing(table, FIGURE_COLUMNS);
    }
    if (row->line.number > 0) {
        table_text(table, trace_label(trace, row->line.file));
        table_number(table, row->line.number);
    } else {
        put_nothing(table, 2);
    }
    if (row->text.data)
        table_text(table, row->text);
    else
        table_blank(table);
    output_clear(text);
    if (row->line.number == 0)
        put_source_title(text, trace, row->function, row->line);
    source_put_text(text, row);
    put_flat_remarks(text, sums);
    table_text(table, output_contents(text));
    put_marks(table, sums->marks);
}

static void put_rows(const struct report *report, struct table *table,
                     const struct source_view *view)
{
    struct output text = {0};

    for (size_t i = 0; i < rows_to_print(report, view->rows.count); i++) {
        const struct source_row *row = &view->rows.items[i];

        if (table->style == TABLE_TEXT && row->starts_file && row->line.number > 0) {
            output_clear(&text);
            put_source_title(&text, &report->profile.trace, row->function, row->line);
            put_note(table, output_contents(&text));
        }
        if (table->style == TABLE_TEXT && row->follows_gap)
            put_note(table, span_of("..."));
        put_row(report, table, row, &text);
    }
    output_free(&text);
}

void print_source(struct report *report)
{
    const char *counted = measure_counted(report->measure);
    const struct column columns[] = {
        {"function", NULL, COLUMN_TEXT},
        measure_column(report->measure, "self", &report->keys),
        {"self_ppm", "share", COLUMN_SHARE},
        measure_column(report->measure, "total", &report->keys),
        {"total_ppm", "share", COLUMN_SHARE},
        {counted, counted, COLUMN_COUNT},
        {"file", NULL, COLUMN_TEXT},
        {"line", "line", COLUMN_ID},
        {"source", NULL, COLUMN_TEXT},
        {NULL, "source", COLUMN_TEXT},
        MARK_COLUMNS,
    };
    struct source_view view = new_view(report);

    if (view.rows.count > 0 && !view.has_lines)
        diag_warn("those functions have no source lines; %s", SOURCE_LINES_REMEDY);
    if (view.unread_file != NONE)
        diag_warn("%s: cannot read the source, so only line numbers are shown",
                  trace_label(&report->profile.trace, view.unread_file).data);
    print_heading(report);

    struct table table = tool_table(report->tool, &report->table, columns, COUNT_OF(columns));

    table.keeps_texts = true;
    put_rows(report, &table, &view);
    table_end(&table);
    source_view_free(&view);
}

/* Prints the flat view. */
#include "common/profile/flat_view.h"
#include "common/profile/selection.h"
#include "tools/ubt-report/report.h"

enum {
    COLUMNS_MAX = 24,
};

static bool is_by_line(const struct report *report)
{
    return report->profile.options.by_line;
}

static bool has_figures_per_call(const struct report *report)
{
    return measure_counts_calls(report->measure) && !report->profile.options.by_thread;
}

static const char *subject_of(const struct report *report)
{
    if (report->profile.options.by_thread)
        return "thread";
    return report->profile.options.by_file ? "file" : "function";
}

static size_t choose_columns(struct report *report, bool shows_listed, struct column *columns)
{
    static const struct column per_call[] = {
        {"mean_ns", "mean", COLUMN_DURATION},     {"min_ns", "min", COLUMN_DURATION},
        {"median_ns", "median", COLUMN_DURATION}, {"p99_ns", "p99", COLUMN_DURATION},
        {"max_ns", "max", COLUMN_DURATION},
    };
    const struct column marks[] = {MARK_COLUMNS};
    const char *counted = measure_counted(report->measure);
    size_t count = 0;

    columns[count++] = (struct column){subject_of(report), NULL, COLUMN_TEXT};
    columns[count++] = measure_column(report->measure, "self", &report->keys);
    columns[count++] = (struct column){"self_ppm", "share", COLUMN_SHARE};
    columns[count++] = measure_column(report->measure, "total", &report->keys);
    columns[count++] = (struct column){"total_ppm", "share", COLUMN_SHARE};
    columns[count++] = (struct column){counted, counted, COLUMN_COUNT};
    if (has_figures_per_call(report)) {
        columns[count++] =
            (struct column){"listed_calls", shows_listed ? "listed" : NULL, COLUMN_COUNT};
        for (size_t i = 0; i < COUNT_OF(per_call); i++)
            columns[count++] = per_call[i];
    }
    if (is_by_line(report)) {
        columns[count++] = (struct column){"file", NULL, COLUMN_TEXT};
        columns[count++] = (struct column){"line", NULL, COLUMN_ID};
        columns[count++] = (struct column){
            NULL, measure_counts_calls(report->measure) ? "called at" : "line", COLUMN_TEXT};
    }
    columns[count++] = (struct column){NULL, subject_of(report), COLUMN_TEXT};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        columns[count++] = marks[i];
    return count;
}

/* People get the file's base name, which with the function beside it is enough to find it. */
static void put_line(const struct report *report, struct table *table, struct source_line line)
{
    struct output text = {0};

    if (line.number == 0) {
        table_blank(table);
        table_blank(table);
        table_blank(table);
        return;
    }

    const struct span file = trace_label(&report->profile.trace, line.file);

    output_span(&text, span_basename(file));
    output_format(&text, ":%" PRIu32, line.number);
    table_text(table, file);
    table_number(table, line.number);
    table_text(table, output_contents(&text));
    output_free(&text);
}

static void put_name(struct table *table, const struct flat_view_row *row)
{
    struct output text = {0};

    output_span(&text, row->name);
    put_flat_remarks(&text, &row->sums);
    table_text(table, output_contents(&text));
    output_free(&text);
}

static void put_per_call(struct table *table, const struct flat_view_row *row)
{
    const uint64_t figures[] = {row->mean, row->min, row->median, row->p99, row->max};

    if (row->listed_calls > (table->style == TABLE_TEXT ? row->sums.count : 0))
        table_number(table, row->listed_calls);
    else
        table_blank(table);
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        if (row->has_durations)
            put_figure(table, figures[i], row->sums.marks);
        else
            table_blank(table);
    }
}

static void put_row(const struct report *report, struct table *table, struct flat_view_row row)
{
    table_text(table, row.name);
    put_weight(report, table, row.sums.self, row.sums.self_beside, row.sums.marks);
    put_weight(report, table, row.sums.total, row.sums.total_beside, row.sums.marks);
    put_count(report, table, row.sums.count, row.sums.marks);
    if (has_figures_per_call(report))
        put_per_call(table, &row);
    if (is_by_line(report))
        put_line(report, table, row.line);
    put_name(table, &row);
    put_marks(table, row.sums.marks);
}

static struct flat_view *new_view(const struct report *report)
{
    const struct selection all = {&report->profile, report->measure, NONE};

    if (report->profile.options.by_thread)
        return flat_view_of_rows(all.profile, all.measure, selection_threads(all), report->sort);
    return flat_view_new(all.profile, all.measure, report->durations, report->sort);
}

void print_flat(struct report *report)
{
    struct flat_view *view = new_view(report);
    struct column columns[COLUMNS_MAX];
    const size_t column_count = choose_columns(report, flat_view_lists_more_calls(view), columns);

    if (is_by_line(report) && report->profile.lines.count == 0 && measure_has_data(report->measure))
        diag_warn("the stream has no source lines; %s", SOURCE_LINES_REMEDY);
    print_heading(report);

    struct table table = tool_table(report->tool, &report->table, columns, column_count);

    for (size_t i = 0; i < rows_to_print(report, flat_view_count(view)); i++)
        put_row(report, &table, flat_view_row(view, i));
    table_end(&table);
    flat_view_free(view);
}

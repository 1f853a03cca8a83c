/* The flat views: a row for each function, or for each function and line. */
#include "common/profile/flat.h"

#include "common/base/units.h"
#include "common/profile/profile_lines.h"
#include "common/profile/profile_scan.h"
#include "tools/ubt-report/report.h"

enum {
    COLUMNS_MAX = 24,
};

static bool is_by_line(const struct report *report)
{
    return report->profile.options.by_line;
}

/* Makes room for every label that the calls to come can have. */
static struct histogram *durations_by_label(struct report *report)
{
    struct profile *profile = &report->profile;

    for (; is_by_line(report) && report->labelled_sites < profile->trace.part.sites.count;
         report->labelled_sites++)
        profile_site_label(profile, report->labelled_sites);
    array_extend(&report->durations, names_count(&profile->trace.labels));
    return report->durations.items;
}

static ALWAYS_INLINE void add_duration(void *durations, uint32_t label, uint64_t duration)
{
    histogram_add((struct histogram *)durations + label, duration);
}

void flat_take_calls(void *context, struct call_run *run)
{
    struct report *report = context;
    struct histogram *durations = durations_by_label(report);

    profile_calls(&report->profile, run);
    for (const struct call *call = run->calls; call < run->calls + run->count; call++)
        if (call->kind == CALL_EXIT)
            add_duration(durations, profile_site_label(&report->profile, call->site),
                         call->duration);
}

void flat_take_call_bytes(void *context, struct call_bytes *bytes)
{
    struct report *report = context;

    profile_scan(&report->profile, bytes, add_duration, durations_by_label(report));
}

static bool has_durations(const struct report *report)
{
    return report->measure->kind == MEASURE_CALLS || report->measure->kind == MEASURE_LIST;
}

static uint64_t listed_calls(const struct report *report, uint32_t label)
{
    return report->filtered || (is_by_line(report) && report->measure->kind == MEASURE_CALLS) ||
                   !has_durations(report)
               ? 0
               : trace_listed(&report->profile.trace, label);
}

static uint64_t figure(const struct report *report, const struct flat_row *row,
                       enum report_sort_key key)
{
    static const struct histogram none;
    const struct histogram *durations =
        row->label < report->durations.count ? &report->durations.items[row->label] : &none;

    switch (key) {
    case SORT_SELF:
        return row->self;
    case SORT_TOTAL:
        return row->total;
    case SORT_CALLS:
        return row->count;
    case SORT_MEAN:
        return row->count > 0 ? scale_u64(histogram_sum(durations), 1, row->count) : 0;
    case SORT_MIN:
        return durations->least;
    case SORT_MEDIAN:
        return histogram_percentile(durations, 50);
    case SORT_P99:
        return histogram_percentile(durations, 99);
    case SORT_MAX:
        return durations->greatest;
    case SORT_LISTED:
        return listed_calls(report, row->label);
    default:
        return 0;
    }
}

/* Gives a row to each listed function that was never traced. Returns whether a list shows more. */
static bool add_listed(const struct report *report, struct flat *flat)
{
    bool shows_more = false;

    for (uint32_t label = 0; label < report->profile.trace.listed.count; label++) {
        const struct flat_row *row = flat_find(flat, label);
        const uint64_t listed = listed_calls(report, label);

        shows_more |= listed > (row ? row->count : 0);
        if (!row && listed > 0)
            array_push(&flat->rows, (struct flat_row){.label = label});
    }
    return shows_more;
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

    columns[count++] = (struct column){"function", NULL, COLUMN_TEXT};
    columns[count++] = measure_column(report->measure, "self", &report->keys);
    columns[count++] = (struct column){"self_ppm", "share", COLUMN_SHARE};
    columns[count++] = measure_column(report->measure, "total", &report->keys);
    columns[count++] = (struct column){"total_ppm", "share", COLUMN_SHARE};
    columns[count++] = (struct column){counted, counted, COLUMN_COUNT};
    if (has_durations(report)) {
        columns[count++] =
            (struct column){"listed_calls", shows_listed ? "listed" : NULL, COLUMN_COUNT};
        for (size_t i = 0; i < COUNT_OF(per_call); i++)
            columns[count++] = per_call[i];
    }
    if (is_by_line(report)) {
        columns[count++] = (struct column){"file", NULL, COLUMN_TEXT};
        columns[count++] = (struct column){"line", NULL, COLUMN_ID};
        columns[count++] =
            (struct column){NULL, has_durations(report) ? "called at" : "line", COLUMN_TEXT};
    }
    columns[count++] = (struct column){NULL, "function", COLUMN_TEXT};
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

/* Of a function that ran both within a main call and beside it, only the first has a share. */
static void put_share(const struct report *report, struct table *table, uint64_t weight,
                      uint64_t beside, struct marks marks)
{
    const uint64_t whole = measure_total(report->measure);

    table_share(table, marks.is_beside ? weight : min_u64(weight - beside, whole), whole);
}

static void put_name(struct table *table, struct span name, const struct flat_row *row,
                     struct marks marks)
{
    struct output text = {0};

    output_span(&text, name);
    if (!marks.is_beside && row->total_beside > 0)
        output_format(&text, "  (%s of it beside)", format_duration(row->total_beside).text);
    put_remarks(&text, marks);
    table_text(table, output_contents(&text));
    output_free(&text);
}

static void put_row(const struct report *report, struct table *table, const struct flat_row *row)
{
    const struct labelled_line place = profile_line_of(&report->profile, row->label);
    const struct span name = trace_label(&report->profile.trace, place.function);
    const uint64_t listed = listed_calls(report, row->label);
    /* A row of a source line, or of a function that is only listed, does not have these yet. */
    const struct marks omitted = mark_list_get(&report->measure->tree.omitted, place.function);
    struct marks marks = row->marks;

    marks_add(&marks, omitted.bound, omitted.failed);
    table_text(table, name);
    put_figure(table, row->self, marks);
    put_share(report, table, row->self, row->self_beside, marks);
    put_figure(table, row->total, marks);
    put_share(report, table, row->total, row->total_beside, marks);
    put_count(report, table, row->count, marks);
    if (has_durations(report) && listed > (table->style == TABLE_TEXT ? row->count : 0))
        table_number(table, listed);
    else if (has_durations(report))
        table_blank(table);
    for (enum report_sort_key key = SORT_MEAN; has_durations(report) && key <= SORT_MAX; key++) {
        if (row->count > 0 && report->measure->kind == MEASURE_CALLS)
            put_figure(table, figure(report, row, key), marks);
        else
            table_blank(table);
    }
    if (is_by_line(report))
        put_line(report, table, place.line);
    put_name(table, name, row, marks);
    put_marks(table, marks);
}

void print_flat(struct report *report)
{
    struct flat flat = flat_from_tree(&report->measure->tree);
    struct column columns[COLUMNS_MAX];
    const size_t column_count = choose_columns(report, add_listed(report, &flat), columns);
    const bool timeless = report->measure->kind == MEASURE_LIST && report->sort <= SORT_TOTAL;
    ARRAY(struct ranked) order = {0};

    if (report->sort >= SORT_MEAN && !has_durations(report))
        fail("--sort: events have no figures per call; use self, total, calls or name");
    if (is_by_line(report) && report->profile.lines.count == 0 && measure_has_data(report->measure))
        diag_warn("the stream has no source lines; add --lines to ubt-symbolize, and give it files "
                  "with debug information");
    for (uint32_t i = 0; i < flat.rows.count; i++) {
        const struct flat_row *row = &flat.rows.items[i];

        array_push(&order,
                   (struct ranked){figure(report, row, timeless ? SORT_CALLS : report->sort),
                                   trace_label(&report->profile.trace, row->label), i});
    }
    array_sort(&order, compare_ranked);
    print_heading(report);

    struct table table = tool_table(report->tool, &report->table, columns, column_count);

    for (size_t i = 0; i < min_u64(order.count, table_row_limit(&report->table, UINT64_MAX)); i++)
        put_row(report, &table, &flat.rows.items[order.items[i].index]);
    table_end(&table);
    array_free(&order);
    flat_free(&flat);
}

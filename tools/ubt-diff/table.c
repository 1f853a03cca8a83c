/* The table of changes. */
#include "common/base/units.h"
#include "common/profile/diff/change_view.h"
#include "common/profile/measure_columns.h"
#include "tools/ubt-diff/cells.h"
#include "tools/ubt-diff/print.h"

enum {
    ROWS_FOR_PEOPLE = 30,
    NOISE_COLUMNS = 5,
    COLUMNS_MAX = 2 + 3 * FIGURE_COUNT + NOISE_COLUMNS + 3,
};

static const char *verdict_text(enum change_verdict verdict)
{
    return verdict == CHANGE_REAL ? "real" : verdict == CHANGE_NOISE ? "noise" : "unknown";
}

static void print_runs(struct output *out, const struct comparison *comparison, struct noise noise)
{
    static const char *const verdicts[] = {[CHANGE_REAL] = "is real",
                                           [CHANGE_NOISE] = "may be noise",
                                           [CHANGE_TOO_FEW_RUNS] = "cannot be told from noise"};

    output_format(out, "medians of %zu old and %zu new runs, spread ", runs_count(comparison, OLD),
                  runs_count(comparison, NEW));
    measure_put_weight(out, comparison->measure, noise.spread[OLD]);
    output_text(out, " and ");
    measure_put_weight(out, comparison->measure, noise.spread[NEW]);
    output_format(out, "; that change %s (%s)\n", verdicts[noise.verdict],
                  format_p_value(noise.p).text);
}

static void print_beside(struct output *out, const struct comparison *comparison)
{
    const uint64_t times[SIDE_COUNT] = {comparison_beside(comparison, OLD),
                                        comparison_beside(comparison, NEW)};

    if (times[OLD] > 0 || times[NEW] > 0)
        output_format(out, "beside that, on other threads: old %s, new %s\n",
                      format_duration(times[OLD]).text, format_duration(times[NEW]).text);
}

static const char *describe_change(const struct marks marks[SIDE_COUNT])
{
    if (marks[OLD].bound == BOUND_NONE)
        return marks[NEW].bound == BOUND_NONE ? "change" : "change at least";
    return marks[NEW].bound == BOUND_NONE ? "change at most" : "change in the known part";
}

static void print_heading(struct output *out, const struct comparison *comparison,
                          struct noise noise)
{
    const struct marks *marks = comparison->paths.list.items[TREE_ROOT].marks;
    const struct measure *measure = comparison->measure;
    const uint64_t *totals = comparison_totals(comparison);
    const char *sign = totals[NEW] < totals[OLD] ? "-" : "+";

    if (measure->kind == MEASURE_LIST) {
        output_text(out, "function lists: calls, but no times\n");
        return;
    }
    output_escaped(out, measure->kind == MEASURE_CALLS ? span_of("traced time") : measure->name,
                   ESCAPE_TERMINAL);
    for (enum side side = OLD; side < SIDE_COUNT; side++) {
        output_format(out, "%s %s", side == OLD ? ": old" : ", new", marks_prefix(marks[side]));
        measure_put_weight(out, measure, totals[side]);
        output_text(out, marks[side].failed ? " (failed)" : "");
    }
    output_format(out, ", %s %s", describe_change(marks), distance(totals) > 0 ? sign : "");
    measure_put_weight(out, measure, distance(totals));
    if (totals[OLD] > 0 && distance(totals) > 0)
        output_format(out, " (%s%s)", sign, format_share(distance(totals), totals[OLD]).text);
    output_char(out, '\n');
    if (comparison->has_runs)
        print_runs(out, comparison, noise);
    print_beside(out, comparison);
}

static const char *joined(struct pool *pool, const char *first, const char *second)
{
    char *text = format_string("%s%s", first, second);
    const struct span kept = pool_copy(pool, span_of(text));

    free(text);
    return kept.data;
}

/* People see every change, but the old and new values only of the figure that sorts. */
static size_t choose_columns(const struct comparison *comparison, const struct diff_view *view,
                             struct pool *pool, struct column columns[COLUMNS_MAX])
{
    const struct measure *measure = comparison->measure;
    struct column *column = columns;
    const char *counted = measure_counted(measure);
    const struct column figures[FIGURE_COUNT] = {measure_column(measure, "self", pool),
                                                 measure_column(measure, "total", pool),
                                                 {counted, counted, COLUMN_COUNT}};

    *column++ = (struct column){view->by_path ? "path" : "function", NULL, COLUMN_TEXT};
    *column++ = (struct column){"status", NULL, COLUMN_TEXT};
    for (enum figure figure = FIGURE_SELF; figure < FIGURE_COUNT; figure++) {
        const struct column base = figures[figure];
        const bool sorts = figure == view->sort;

        *column++ = (struct column){joined(pool, "old_", base.key),
                                    sorts ? joined(pool, "old ", base.title) : NULL, base.kind};
        *column++ = (struct column){joined(pool, "new_", base.key),
                                    sorts ? joined(pool, "new ", base.title) : NULL, base.kind};
        *column++ = (struct column){joined(pool, "change_", base.key),
                                    joined(pool, base.title, " +/-"), base.kind};
    }
    if (comparison->has_runs) {
        const struct column base = figures[view->sort];

        *column++ = (struct column){joined(pool, "old_spread_", base.key), "old spread", base.kind};
        *column++ = (struct column){joined(pool, "new_spread_", base.key), "new spread", base.kind};
        *column++ = (struct column){"p_ppm", NULL, COLUMN_SHARE};
        *column++ = (struct column){NULL, "chance", COLUMN_TEXT};
        *column++ = (struct column){"verdict", "verdict", COLUMN_TEXT};
    }
    *column++ = (struct column){NULL, "", COLUMN_TEXT};
    *column++ =
        (struct column){NULL, view->by_path ? "function < callers" : "function", COLUMN_TEXT};
    *column++ = LOWER_BOUND_COLUMN;
    return (size_t)(column - columns);
}

static void put_noise(struct table *table, const struct noise *noise)
{
    const struct numeral p = format_p_value(noise->p);

    table_number(table, noise->spread[OLD]);
    table_number(table, noise->spread[NEW]);
    table_number(table, noise->p);
    table_text(table, span_of(p.text));
    table_text(table, span_of(verdict_text(noise->verdict)));
}

static void put_row(struct table *table, const struct comparison *comparison,
                    const struct change_view_row *row, struct span name)
{
    const struct change *change = row->change;
    const char *status = presence_text(change);

    if (change->present[OLD] && change->present[NEW])
        status = row->is_unchanged ? "unchanged" : "changed";
    table_text(table, name);
    table_text(table, span_of(status));
    for (enum figure figure = FIGURE_SELF; figure < FIGURE_COUNT; figure++) {
        if (comparison_knows(comparison, figure))
            put_figure(table, change, figure);
        else
            for (size_t cell = 0; cell < SIDE_COUNT + 1; cell++)
                table_blank(table);
    }
    if (comparison->has_runs)
        put_noise(table, &row->noise);
    put_notes(table, change);
    table_text(table, name);
    table_lower_bound(table);
}

static void print_rows(const struct tool *tool, const struct comparison *comparison,
                       const struct diff_view *view, const struct change_view *rows, size_t count)
{
    struct column columns[COLUMNS_MAX];
    struct output path = {0};
    struct pool pool = {0};
    const size_t column_count = choose_columns(comparison, view, &pool, columns);
    struct table table = tool_table(tool, &view->table, columns, column_count);

    table.more_rows = change_view_count(rows) - count;
    for (size_t i = 0; i < count; i++) {
        const struct change_view_row *row = change_view_row(rows, i);

        output_clear(&path);
        if (view->by_path)
            put_path(&path, comparison, row->change->id, table.style == TABLE_TEXT);
        put_row(&table, comparison, row, view->by_path ? output_contents(&path) : row->name);
    }
    table_end(&table);
    output_free(&path);
    pool_free(&pool);
}

void print_table(const struct tool *tool, const struct comparison *comparison,
                 const struct diff_view *view)
{
    const bool for_people = view->table.style == TABLE_TEXT;
    struct change_view *rows =
        change_view_new(comparison, (struct change_view_options){view->sort, view->by_path,
                                                                 .omits_unchanged = for_people});
    const size_t shown =
        (size_t)min_u64(change_view_count(rows), table_row_limit(&view->table, ROWS_FOR_PEOPLE));

    if (for_people) {
        print_heading(tool->out, comparison, change_view_total_noise(rows));
        output_text(tool->out, shown > 0 ? "\n" : "nothing changed\n");
    }
    if (!for_people || shown > 0)
        print_rows(tool, comparison, view, rows, shown);
    change_view_free(rows);
}

#include "tools/ubt-report/report.h"

#include "common/base/units.h"
#include "common/profile/heading.h"

static void put_counted(struct output *out, const struct measure *measure, uint64_t count)
{
    const char *counted = measure_counted(measure);

    output_format(out, "%s %.*s", format_count(count).text, (int)strlen(counted) - (count == 1),
                  counted);
}

static void put_totals(struct output *out, const struct measure *measure,
                       const struct heading *heading)
{
    if (measure->kind == MEASURE_CALLS || measure->kind == MEASURE_SAMPLES) {
        output_text(out, marks_prefix(measure_marks(measure)));
        measure_put_weight(out, measure, measure_total(measure));
        output_text(out, measure->lacks_counts ? "" : " in ");
    }
    if (!measure->lacks_counts)
        put_counted(out, measure, heading->count);
    if (measure_marks(measure).failed)
        output_text(out, ", failed");
    if (heading->beside_count > 0) {
        output_format(out, "; beside that, %s", marks_prefix(heading->beside_marks));
        measure_put_weight(out, measure, measure->beside);
        output_text(out, " in ");
        put_counted(out, measure, heading->beside_count);
    }
}

void print_heading(const struct report *report)
{
    const struct measure *measure = report->measure;
    const struct heading heading = heading_of(measure);
    struct output *out = report->tool->out;

    if (report->table.style != TABLE_TEXT || !measure_has_data(measure)) {
        if (heading.unshown_bound != BOUND_NONE)
            diag_warn("the total is a lower bound: %s", bound_reason(heading.unshown_bound));
        return;
    }
    put_totals(out, measure, &heading);
    if (measure->kind == MEASURE_LIST) {
        output_text(out, " in a function list, which has no times");
    } else if (measure->kind != MEASURE_CALLS &&
               !(measure->lacks_counts && span_equal(measure->name, measure->unit))) {
        output_text(out, " of ");
        output_escaped(out, measure->name, ESCAPE_TERMINAL);
    }
    /* The stream may have been stored, and its warnings seen by someone else. */
    if (findings_damage(&report->profile.trace.findings))
        output_text(out, "; the trace is damaged, and ubt-check says how");
    if (heading.bound != BOUND_NONE)
        output_format(out, "\nlower bound (>=): %s", bound_reason(heading.bound));
    output_text(out, "\n\n");
}

uint64_t rows_to_print(const struct report *report, uint64_t count)
{
    return min_u64(count, table_row_limit(&report->table, UINT64_MAX));
}

void put_figure(struct table *table, uint64_t value, struct marks marks)
{
    table_mark_bound(table, marks.bound != BOUND_NONE);
    table_number(table, value);
}

void put_weight(const struct report *report, struct table *table, uint64_t weight, uint64_t beside,
                struct marks marks)
{
    put_figure(table, weight, marks);
    table_share(table, measure_share_weight(report->measure, weight, beside, marks),
                measure_total(report->measure));
}

void put_count(const struct report *report, struct table *table, uint64_t count, struct marks marks)
{
    if (report->measure->lacks_counts)
        table_blank(table);
    else
        put_figure(table, count,
                   report->measure->kind == MEASURE_SAMPLES ? marks : (struct marks){0});
}

void put_remarks(struct output *name, struct marks marks)
{
    if (marks.is_beside)
        output_text(name, "  (beside)");
    if (marks.failed)
        output_text(name, "  (failed)");
}

void put_marks(struct table *table, struct marks marks)
{
    table_number(table, marks.is_beside);
    table_number(table, marks.failed);
    table_lower_bound(table);
}

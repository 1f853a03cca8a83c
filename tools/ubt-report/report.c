#include "tools/ubt-report/report.h"

#include "common/profile/heading.h"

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
    put_headline(out, &report->profile, measure, &heading);
    if (heading.bound != BOUND_NONE) {
        output_char(out, '\n');
        put_bound_line(out, heading.bound);
    }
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

void put_marks(struct table *table, struct marks marks)
{
    table_number(table, marks.is_beside);
    table_number(table, marks.failed);
    table_lower_bound(table);
}

/* Prints the histograms of --histogram. */
#include "common/profile/heading.h"
#include "common/profile/histogram_table.h"
#include "tools/ubt-report/report.h"

void print_histograms(struct report *report)
{
    const struct column columns[] = {
        {"function", "function", COLUMN_TEXT}, HISTOGRAM_COLUMNS("calls"), HISTOGRAM_MARK_COLUMNS};

    if (heading_of(report->measure).bound != BOUND_NONE)
        print_heading(report);

    struct table table = tool_table(report->tool, &report->table, columns, COUNT_OF(columns));
    const uint64_t count = rows_to_print(report, histogram_view_finish(report->histograms));

    for (size_t i = 0; i < count; i++) {
        const struct histogram_view_row row = histogram_view_row(report->histograms, i);

        histogram_put_marked_rows(row.durations, row.bucket_marks, &table, &row.name);
    }
    table_end(&table);
}

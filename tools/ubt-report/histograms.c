/* --histogram: the buckets of the durations of each matching function. */
#include "tools/ubt-report/report.h"

static void mark_bucket(struct report *report, uint32_t label, const struct call *exit)
{
    array_extend(&report->bucket_marks, (size_t)label + 1);
    marks_add(
        mark_list_at(&report->bucket_marks.items[label], histogram_decimal_index(exit->duration)),
        exit->bound, exit->failed);
}

void histograms_take_calls(void *context, struct call_run *run)
{
    struct report *report = context;
    const struct trace *trace = &report->profile.trace;

    profile_calls(&report->profile, run);
    while (report->matching.count < names_count(&trace->labels)) {
        const uint32_t label = (uint32_t)report->matching.count;

        array_push(&report->matching, trace_label_matches(trace, label, &report->pattern));
    }
    array_extend(&report->durations, report->matching.count);

    struct histogram *const durations = report->durations.items;
    const bool *const matching = report->matching.items;
    const struct call *const end = run->calls + run->count;

    for (const struct call *call = run->calls; call < end; call++) {
        const uint32_t label = trace_site_label(trace, call->site);

        if (!matching[label] || call->kind != CALL_EXIT)
            continue;
        histogram_add_decimal(&durations[label], call->duration);
        if (UNLIKELY(call->bound | call->failed))
            mark_bucket(report, label, call);
    }
}

void print_histograms(struct report *report)
{
    const struct column columns[] = {
        {"function", "function", COLUMN_TEXT}, HISTOGRAM_COLUMNS("calls"), HISTOGRAM_MARK_COLUMNS};

    if (report_bound(report) != BOUND_NONE)
        print_heading(report);
    array_extend(&report->bucket_marks, report->durations.count);

    struct table table = tool_table(report->tool, &report->table, columns, COUNT_OF(columns));
    ARRAY(struct ranked) order = {0};

    for (uint32_t label = 0; label < report->durations.count; label++) {
        const struct histogram *durations = &report->durations.items[label];

        if (histogram_count(durations) > 0)
            array_push(&order, (struct ranked){histogram_sum(durations),
                                               trace_label(&report->profile.trace, label), label});
    }
    array_sort(&order, compare_ranked);
    for (size_t i = 0; i < min_u64(order.count, table_row_limit(&report->table, UINT64_MAX)); i++)
        histogram_put_marked_rows(&report->durations.items[order.items[i].index],
                                  &report->bucket_marks.items[order.items[i].index], &table,
                                  &order.items[i].name);
    table_end(&table);
    array_free(&order);
}

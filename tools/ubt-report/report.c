#include "tools/ubt-report/report.h"

#include "common/base/units.h"

int compare_ranked(const void *left, const void *right)
{
    const struct ranked *a = left;
    const struct ranked *b = right;

    return a->key != b->key ? compare_u64(b->key, a->key) : span_compare(a->name, b->name);
}

void print_heading(const struct report *report)
{
    const struct measure *measure = report->measure;
    const char *counted = measure_counted(measure);
    struct output *out = report->tool->out;
    uint64_t count = 0;

    if (report->table.style != TABLE_TEXT || !measure_has_data(measure))
        return;
    for (size_t i = 0; i < measure->tree.nodes.count; i++)
        count += measure->tree.nodes.items[i].count;
    if (measure->kind == MEASURE_CALLS || measure->kind == MEASURE_SAMPLES) {
        measure_put_weight(out, measure, tree_total(&measure->tree));
        output_text(out, " in ");
    }
    output_format(out, "%s %.*s", format_count(count).text, (int)strlen(counted) - (count == 1),
                  counted);
    if (measure->kind == MEASURE_LIST) {
        output_text(out, " in a function list, which has no times");
    } else if (measure->kind != MEASURE_CALLS) {
        output_text(out, " of ");
        output_escaped(out, measure->name, ESCAPE_TERMINAL);
    }
    /* The stream may have been stored, and its warnings seen by someone else. */
    if (findings_damage(&report->profile.trace.findings))
        output_text(out, "; the trace is damaged, and ubt-check says how");
    output_text(out, "\n\n");
}

#include "tools/ubt-report/report.h"

#include "common/base/units.h"

int compare_ranked(const void *left, const void *right)
{
    const struct ranked *a = left;
    const struct ranked *b = right;

    return a->key != b->key ? compare_u64(b->key, a->key) : span_compare(a->name, b->name);
}

static enum bound_cause first_bound(const struct mark_list *marks, size_t from)
{
    for (size_t i = from; i < marks->list.count; i++)
        if (marks->list.items[i].bound != BOUND_NONE)
            return marks->list.items[i].bound;
    return BOUND_NONE;
}

enum bound_cause report_bound(const struct report *report)
{
    const struct tree *tree = &report->measure->tree;
    enum bound_cause cause = measure_marks(report->measure).bound;

    if (cause == BOUND_NONE)
        cause = first_bound(&tree->node_marks, TREE_ROOT + 1);
    for (size_t id = 1; cause == BOUND_NONE && id < tree->nodes.count; id++)
        cause = mark_list_get(&tree->omitted, tree->nodes.items[id].label).bound;
    return cause;
}

static void put_counted(struct output *out, const struct measure *measure, uint64_t count)
{
    const char *counted = measure_counted(measure);

    output_format(out, "%s %.*s", format_count(count).text, (int)strlen(counted) - (count == 1),
                  counted);
}

static void put_totals(struct output *out, const struct measure *measure)
{
    const struct tree *tree = &measure->tree;
    struct marks beside_marks = {0};
    uint64_t count = 0;
    uint64_t beside_count = 0;

    for (uint32_t id = 0; id < tree->nodes.count; id++) {
        const struct marks marks = tree_marks(tree, id);

        *(marks.is_beside ? &beside_count : &count) += tree->nodes.items[id].count;
        if (marks.is_beside && tree->nodes.items[id].parent == TREE_ROOT)
            marks_add(&beside_marks, marks.bound, false);
    }
    if (measure->kind == MEASURE_CALLS || measure->kind == MEASURE_SAMPLES) {
        output_text(out, marks_prefix(measure_marks(measure)));
        measure_put_weight(out, measure, measure_total(measure));
        output_text(out, measure->lacks_counts ? "" : " in ");
    }
    if (!measure->lacks_counts)
        put_counted(out, measure, count);
    if (measure_marks(measure).failed)
        output_text(out, ", failed");
    if (beside_count > 0) {
        output_format(out, "; beside that, %s", marks_prefix(beside_marks));
        measure_put_weight(out, measure, measure->beside);
        output_text(out, " in ");
        put_counted(out, measure, beside_count);
    }
}

static void warn_of_unshown_bound(const struct report *report)
{
    const struct tree *tree = &report->measure->tree;
    const enum bound_cause cause = mark_list_get(&tree->node_marks, TREE_ROOT).bound;

    if (cause != BOUND_NONE && first_bound(&tree->node_marks, TREE_ROOT + 1) == BOUND_NONE)
        diag_warn("the total is a lower bound: %s", bound_reason(cause));
}

void print_heading(const struct report *report)
{
    const struct measure *measure = report->measure;
    struct output *out = report->tool->out;

    if (report->table.style != TABLE_TEXT || !measure_has_data(measure)) {
        warn_of_unshown_bound(report);
        return;
    }
    put_totals(out, measure);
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

    const enum bound_cause cause = report_bound(report);

    if (cause != BOUND_NONE)
        output_format(out, "\nlower bound (>=): %s", bound_reason(cause));
    output_text(out, "\n\n");
}

void put_figure(struct table *table, uint64_t value, struct marks marks)
{
    table_mark_bound(table, marks.bound != BOUND_NONE);
    table_number(table, value);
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

#include "common/profile/view_text.h"

#include "common/base/units.h"
#include "common/profile/measure_columns.h"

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

void put_headline(struct output *out, const struct profile *profile, const struct measure *measure,
                  const struct heading *heading)
{
    put_totals(out, measure, heading);
    if (measure->kind == MEASURE_LIST) {
        output_text(out, " in a function list, which has no times");
    } else if (measure->kind != MEASURE_CALLS &&
               !(measure->lacks_counts && span_equal(measure->name, measure->unit))) {
        output_text(out, " of ");
        output_escaped(out, measure->name, ESCAPE_TERMINAL);
    }
    /* The stream may have been stored, and its warnings seen by someone else. */
    if (findings_damage(&profile->trace.findings))
        output_text(out, "; the trace is damaged, and ubt-check says how");
}

void put_bound_line(struct output *out, enum bound_cause cause)
{
    output_format(out, "lower bound (>=): %s", bound_reason(cause));
}

void put_remarks(struct output *name, struct marks marks)
{
    if (marks.is_beside)
        output_text(name, "  (beside)");
    if (marks.failed)
        output_text(name, "  (failed)");
}

void put_flat_remarks(struct output *name, const struct flat_row *row)
{
    if (!row->marks.is_beside && row->total_beside > 0)
        output_format(name, "  (%s of it beside)", format_duration(row->total_beside).text);
    put_remarks(name, row->marks);
}

void put_source_title(struct output *out, const struct trace *trace, uint32_t function,
                      struct source_line line)
{
    output_span(out, trace_label(trace, function));
    output_text(out, line.number > 0 ? ", in " : ", at no known line");
    if (line.number > 0)
        output_span(out, trace_label(trace, line.file));
}

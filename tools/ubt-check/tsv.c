/* The report for scripts. */
#include "common/base/units.h"
#include "tools/ubt-check/report.h"

#define EVENT_PREFIX "events:"
#define FINDING_PREFIX "finding:"

/* Printed even when they are 0. */
static const char *const USUAL_FINDINGS[] = {"lost_exits", "orphan_exits", "open_at_end",
                                             "clock_steps", "zero_records"};

struct own_row {
    const char *key;
    uint64_t value;
};

static void put_row(struct output *out, const char *prefix, struct span key, uint64_t value)
{
    output_text(out, prefix);
    if (prefix[0] == '\0')
        output_tsv_cell(out, key);
    else
        output_escaped(out, key, ESCAPE_TSV);
    output_char(out, '\t');
    output_decimal(out, value);
    output_char(out, '\n');
}

static bool is_unknown(const struct trace_counts *counts, const struct own_row *row)
{
    const struct span key = span_of(row->key);

    return counts->lacks_times && (span_is(key, "span_ns") ||
                                   (span_starts_with(key, "self_") && counts->traced_time == 0));
}

static void put_own_rows(struct output *out, const struct trace_counts *counts,
                         const struct limit_check *check, struct names *taken)
{
    const struct trace *trace = &counts->profile.trace;
    const struct own_row rows[] = {
        {"status", check_status(counts, check)},
        {"damaged", counts_shows_damage(counts)},
        {"empty", trace_is_empty(trace)},
        {"limits_exceeded", check->exceeded},
        {"symbolized", trace->has_names},
        {"filtered", counts->profile.is_filtered},
        {"parts", trace->part_count},
        {"threads", counts->threads.count},
        {"cpus", counts->cpus.count},
        {"span_ns", counts->span},
        {"self_ns", counts->traced_time},
        {"self_us", scale_u64(counts->traced_time, 1, 1000)},
        {"entries", counts->entries},
        {"unnamed_entries", counts->unnamed_entries},
        {"functions", counts->functions},
        {"max_depth", counts->depth},
        {"listed_calls", counts->listed_calls},
        {"listed_functions", counts->listed_functions},
        {"hidden_calls", counts->hidden.sum},
        {"events", counts->events.sum},
        {"samples", counts->samples},
        {"unnamed_samples", counts->unnamed_samples},
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        names_intern(taken, span_of(rows[i].key));
        if (!is_unknown(counts, &rows[i]))
            put_row(out, "", span_of(rows[i].key), rows[i].value);
    }
}

/* A finding's key comes from the stream, so it must not be able to pass for another row. */
static void put_findings(struct output *out, const struct findings *findings,
                         const struct names *taken)
{
    for (size_t i = 0; i < COUNT_OF(USUAL_FINDINGS); i++)
        if (names_find(&findings->keys, span_of(USUAL_FINDINGS[i])) == NONE)
            put_row(out, "", span_of(USUAL_FINDINGS[i]), 0);
    for (size_t i = 0; i < findings->list.count; i++) {
        const struct finding *finding = &findings->list.items[i];
        const bool clashes = names_find(taken, finding->key) != NONE ||
                             span_find(finding->key, ":") < finding->key.length;

        put_row(out, clashes ? FINDING_PREFIX : "", finding->key, finding->count);
    }
}

void report_as_tsv(struct output *out, const struct trace_counts *counts,
                   const struct limit_check *check)
{
    const struct trace *trace = &counts->profile.trace;
    const bool has_printing = counts->boot.printing_boots > 0;
    const bool has_runs = counts->has_runs && counts->times;
    const struct {
        struct own_row row;
        bool applies;
    } last_rows[] = {
        {{"lower_bound", counts->traced_bound != BOUND_NONE}, true},
        {{"lower_bound_calls", counts->profile.open_calls}, true},
        {{"limits_unknown", check->unknown}, true},
        {{"printing_ns", counts->boot.printing_estimated}, has_printing},
        {{"printing_measured_ns", counts->boot.printing_measured}, has_printing},
        {{"until_init_ns", counts->boot.until_init}, has_printing},
        {{"beside_ns", counts->beside_time}, counts->beside_time > 0},
        {{"failed", counts->failed}, counts->failed},
        {{"limits_failed", check->failed}, check->failed > 0},
        {{"runs", counts->runs.runs.count}, has_runs},
        {{"median_ns", counts->medians.total.median}, has_runs},
    };
    struct names taken = {0};

    for (size_t i = 0; i < COUNT_OF(last_rows); i++)
        names_intern(&taken, span_of(last_rows[i].row.key));
    put_own_rows(out, counts, check, &taken);
    put_findings(out, &trace->findings, &taken);
    for (size_t i = 0; i < counts->events.by_label.count; i++) {
        const struct label_count *type = &counts->events.by_label.items[i];

        put_row(out, EVENT_PREFIX, trace_label(trace, type->label), type->count);
    }
    for (size_t i = 0; i < COUNT_OF(last_rows); i++)
        if (last_rows[i].applies)
            put_row(out, "", span_of(last_rows[i].row.key), last_rows[i].row.value);
    names_free(&taken);
}

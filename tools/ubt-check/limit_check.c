#include "tools/ubt-check/limit_check.h"

#include "common/base/diag.h"
#include "common/base/units.h"

void limit_check_add(struct limit_check *check, const struct given_option *option)
{
    struct limit limit = {.text = option->value};
    const char *amount = option_after_pattern(option, &limit.functions);

    if (!amount || !parse_duration(span_of(amount), &limit.time))
        option_refuse(option, "a duration such as 800ms, or RE=DURATION such as initr_dm=50ms");
    array_push(&check->limits, limit);
}

/* Calls come first among the measures; without them, samples of a clock will do. */
static const struct measure *find_times(const struct profile *profile, const char *limit)
{
    if (trace_is_empty(&profile->trace))
        fail("--max %s: an empty trace cannot be held to a limit; capture it again", limit);
    for (size_t i = 0; i < profile->measures.count; i++) {
        const struct measure *measure = &profile->measures.items[i];

        if (measure_is_time(measure) && tree_total(&measure->tree) > 0)
            return measure;
    }
    fail("--max %s: the trace has no times to limit; it needs calls that take time, or samples of "
         "a clock such as cpu-clock",
         limit);
}

static void add_outcome(struct limit_check *check, const char *subject, uint64_t time,
                        uint64_t limit, enum bound_cause cause)
{
    const char *least = cause != BOUND_NONE ? "at least " : "";
    struct limit_outcome outcome;

    if (time > limit)
        outcome = (struct limit_outcome){format_string("%s: %s%s, %s over the limit of %s", subject,
                                                       least, format_duration(time).text,
                                                       format_duration(time - limit).text,
                                                       format_duration(limit).text),
                                         OUTCOME_OVER};
    else if (cause != BOUND_NONE)
        outcome = (struct limit_outcome){
            format_string("%s: at least %s, a lower bound, so it may be over the limit of %s: %s",
                          subject, format_duration(time).text, format_duration(limit).text,
                          bound_reason(cause)),
            OUTCOME_UNKNOWN};
    else
        outcome = (struct limit_outcome){format_string("%s: %s, within the limit of %s", subject,
                                                       format_duration(time).text,
                                                       format_duration(limit).text),
                                         OUTCOME_WITHIN};
    array_push(&check->outcomes, outcome);
}

static enum bound_cause bound_of(const struct flat *flat, const struct tree *tree, uint32_t label)
{
    const struct flat_row *row = flat_find(flat, label);

    return row ? row->marks.bound : mark_list_get(&tree->omitted, label).bound;
}

static void add_function_outcome(struct limit_check *check, const struct limit *limit,
                                 const struct trace *trace, enum bound_cause bound,
                                 struct label_count total)
{
    add_outcome(check, trace_label(trace, total.label).data, total.count, limit->time, bound);
}

/* A function with a lower bound counts even if a filter has dropped all its calls. */
static void check_functions(struct limit_check *check, struct limit *limit,
                            const struct trace *trace, const struct flat *flat,
                            const struct tree *tree)
{
    ARRAY(struct label_count) totals = {0};
    size_t shown = 0;

    for (uint32_t label = 0; label < names_count(&trace->labels); label++) {
        const struct flat_row *row = flat_find(flat, label);

        if ((row || bound_of(flat, tree, label) != BOUND_NONE) &&
            patterns_match(&limit->functions, trace_label(trace, label).data))
            array_push(&totals, (struct label_count){label, row ? row->total : 0});
    }
    if (totals.count == 0)
        fail("--max %s matches no timed function; check the name, and that it is not below the "
             "depth limit or filtered out",
             limit->text);
    array_sort(&totals, label_count_compare);
    for (; shown < totals.count && totals.items[shown].count > limit->time; shown++)
        add_function_outcome(check, limit, trace, bound_of(flat, tree, totals.items[shown].label),
                             totals.items[shown]);
    if (shown == 0) {
        while (shown < totals.count &&
               bound_of(flat, tree, totals.items[shown].label) == BOUND_NONE)
            shown++;
        shown = shown < totals.count ? shown : 0;
        add_function_outcome(check, limit, trace, bound_of(flat, tree, totals.items[shown].label),
                             totals.items[shown]);
    }
    array_free(&totals);
}

void limit_check_run(struct limit_check *check, const struct trace_counts *counts)
{
    const struct profile *profile = &counts->profile;

    if (check->limits.count == 0)
        return;

    const struct measure *measure = find_times(profile, check->limits.items[0].text);
    const bool of_calls = measure->kind == MEASURE_CALLS;
    struct flat flat = flat_from_tree(&measure->tree);

    for (size_t i = 0; i < check->limits.count; i++) {
        struct limit *limit = &check->limits.items[i];

        if (patterns_given(&limit->functions))
            check_functions(check, limit, &profile->trace, &flat, &measure->tree);
        else
            add_outcome(check, of_calls ? "traced time" : measure->name.data,
                        measure_total(measure), limit->time, measure_marks(measure).bound);
        check->exceeded += array_last(&check->outcomes)->kind == OUTCOME_OVER;
        check->unknown += array_last(&check->outcomes)->kind == OUTCOME_UNKNOWN;
    }
    flat_free(&flat);
}

void limit_check_free(struct limit_check *check)
{
    for (size_t i = 0; i < check->limits.count; i++)
        patterns_free(&check->limits.items[i].functions);
    for (size_t i = 0; i < check->outcomes.count; i++)
        free(check->outcomes.items[i].sentence);
    array_free(&check->limits);
    array_free(&check->outcomes);
}

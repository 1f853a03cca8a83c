#include "tools/ubt-check/gate.h"

#include "common/base/diag.h"
#include "common/base/units.h"

void gate_add_limit(struct gate *gate, const struct given_option *option)
{
    const char *equals = strrchr(option->value, '=');
    uint64_t time;

    if (equals == option->value ||
        !parse_duration(span_of(equals ? equals + 1 : option->value), &time))
        option_refuse(option, "a duration such as 800ms, or RE=DURATION such as initr_dm=50ms");
    array_push(&gate->limits, (struct limit){.text = option->value, .time = time});
    if (equals) {
        char *expression =
            copy_span((struct span){option->value, (size_t)(equals - option->value)});

        patterns_add(&array_last(&gate->limits)->functions, expression, PATTERN_EXTENDED, "--max");
        free(expression);
    }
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

static void add_outcome(struct gate *gate, const char *subject, uint64_t time, uint64_t limit)
{
    const bool exceeded = time > limit;

    array_push(
        &gate->outcomes,
        (struct outcome){format_string("%s: %s, %s%s the limit of %s", subject,
                                       format_duration(time).text,
                                       exceeded ? format_duration(time - limit).text : "",
                                       exceeded ? " over" : "within", format_duration(limit).text),
                         exceeded});
}

static void judge_functions(struct gate *gate, struct limit *limit, const struct trace *trace,
                            const struct flat *flat)
{
    ARRAY(struct tally) totals = {0};

    for (size_t i = 0; i < flat->rows.count; i++) {
        const struct flat_row *row = &flat->rows.items[i];

        if (patterns_match(&limit->functions, trace_label(trace, row->label).data))
            array_push(&totals, (struct tally){row->label, row->total});
    }
    if (totals.count == 0)
        fail("--max %s matches no timed function; check the name, and that it is not below the "
             "depth limit or filtered out",
             limit->text);
    array_sort(&totals, tally_compare);
    for (size_t i = 0; i < totals.count && (i == 0 || totals.items[i].count > limit->time); i++)
        add_outcome(gate, trace_label(trace, totals.items[i].label).data, totals.items[i].count,
                    limit->time);
    array_free(&totals);
}

void gate_judge(struct gate *gate, const struct profile *profile)
{
    if (gate->limits.count == 0)
        return;

    const struct measure *measure = find_times(profile, gate->limits.items[0].text);
    struct flat flat = flat_from_tree(&measure->tree);

    for (size_t i = 0; i < gate->limits.count; i++) {
        struct limit *limit = &gate->limits.items[i];

        if (patterns_given(&limit->functions))
            judge_functions(gate, limit, &profile->trace, &flat);
        else
            add_outcome(gate, measure->kind == MEASURE_CALLS ? "traced time" : measure->name.data,
                        tree_total(&measure->tree), limit->time);
        gate->exceeded += array_last(&gate->outcomes)->exceeded;
    }
    flat_free(&flat);
}

void gate_free(struct gate *gate)
{
    for (size_t i = 0; i < gate->limits.count; i++)
        patterns_free(&gate->limits.items[i].functions);
    for (size_t i = 0; i < gate->outcomes.count; i++)
        free(gate->outcomes.items[i].sentence);
    array_free(&gate->limits);
    array_free(&gate->outcomes);
}

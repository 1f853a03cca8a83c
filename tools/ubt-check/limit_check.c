#include "tools/ubt-check/limit_check.h"

#include "common/base/diag.h"
#include "common/base/units.h"
#include "common/profile/function_totals.h"

void limit_check_add(struct limit_check *check, const struct given_option *option)
{
    struct limit limit = {.text = option->value};
    const char *amount = option_after_pattern(option, &limit.functions);

    if (!amount || !parse_duration(span_of(amount), &limit.time))
        option_refuse(option, "a duration such as 800ms, or RE=DURATION such as initr_dm=50ms");
    array_push(&check->limits, limit);
}

/* The whole trace, or one function. */
struct subject {
    const char *name;
    uint64_t time;
    const char *doubt; /* why the time is a lower bound, or NULL */
    bool failed;
    enum outcome_kind kind;
    uint32_t label;
};

static void require_times(const struct trace_counts *counts, const char *limit)
{
    if (trace_is_empty(&counts->profile.trace))
        fail("--max %s: an empty trace cannot be held to a limit; capture it again", limit);
    if (!counts->times)
        fail("--max %s: the trace has no times to limit; it needs calls that take time, or samples "
             "of a clock such as cpu-clock",
             limit);
}

/* `runs` is NULL without --runs; with it, its median replaces `sum`. */
static struct subject judge(const struct trace_counts *counts, const struct limit *limit,
                            const char *name, uint64_t sum, struct marks marks,
                            const struct run_summary *runs)
{
    struct subject subject = {name, runs ? runs->median : sum, .failed = marks.failed};

    if (marks.bound != BOUND_NONE)
        subject.doubt = bound_reason(marks.bound);
    else if (runs && !runs->is_in_every_run &&
             profile_may_stop_early(&counts->profile, counts->times))
        subject.doubt = "some runs lack it, and may stop before it; capture each to its end";
    else if (runs && part_log_has_stopped_clock(&counts->runs))
        subject.doubt = "in some run no call took any time; check that the clock runs";
    subject.kind = subject.time > limit->time ? OUTCOME_OVER
                   : subject.failed           ? OUTCOME_CALL_FAILED
                   : subject.doubt            ? OUTCOME_UNKNOWN
                                              : OUTCOME_WITHIN;
    return subject;
}

static void add_outcome(struct limit_check *check, const struct trace_counts *counts,
                        const struct limit *limit, const struct subject *subject)
{
    const struct numeral most = format_duration(limit->time);
    struct output text = {0};

    output_format(&text, "%s%s: %s%s, ", counts->has_runs ? "the median of " : "", subject->name,
                  subject->doubt ? "at least " : "", format_duration(subject->time).text);
    if (subject->kind == OUTCOME_OVER)
        output_format(&text, "%s over the limit of %s%s",
                      format_duration(subject->time - limit->time).text, most.text,
                      subject->failed ? ", and it failed" : "");
    else if (subject->kind == OUTCOME_CALL_FAILED)
        output_format(&text, "but it failed, so it does not meet the limit of %s", most.text);
    else if (subject->kind == OUTCOME_UNKNOWN)
        output_format(&text, "a lower bound, so it may be over the limit of %s: %s", most.text,
                      subject->doubt);
    else
        output_format(&text, "within the limit of %s", most.text);
    output_char(&text, '\0');
    array_push(
        &check->outcomes,
        (struct limit_outcome){format_string("%s", (const char *)text.buffer), subject->kind});
    output_free(&text);
}

static enum outcome_kind check_whole(struct limit_check *check, const struct trace_counts *counts,
                                     const struct limit *limit)
{
    const struct measure *times = counts->times;
    const struct subject whole =
        judge(counts, limit, times->kind == MEASURE_CALLS ? "traced time" : times->name.data,
              measure_total(times), measure_marks(times),
              counts->has_runs ? &counts->medians.total : NULL);

    add_outcome(check, counts, limit, &whole);
    return whole.kind;
}

static int compare_worst_first(const void *left, const void *right)
{
    const struct subject *a = left;
    const struct subject *b = right;

    if (a->kind != b->kind)
        return compare_u64(b->kind, a->kind);
    return a->time != b->time ? compare_u64(b->time, a->time) : compare_u64(a->label, b->label);
}

static enum outcome_kind check_functions(struct limit_check *check,
                                         const struct trace_counts *counts, struct limit *limit,
                                         const struct function_totals *totals)
{
    const struct trace *trace = &counts->profile.trace;
    ARRAY(struct subject) subjects = {0};

    for (uint32_t label = 0; label < names_count(&trace->labels); label++) {
        struct function_total function;

        if (!function_totals_find(totals, label, &function) ||
            !trace_label_matches(trace, label, &limit->functions))
            continue;
        array_push(&subjects, judge(counts, limit, trace_label(trace, label).data, function.total,
                                    function.marks, function.runs));
        array_last(&subjects)->label = label;
    }
    if (subjects.count == 0)
        fail("--max %s matches no timed function; check the name, and that it is not below the "
             "depth limit or filtered out",
             limit->text);
    array_sort(&subjects, compare_worst_first);

    const enum outcome_kind worst = subjects.items[0].kind;

    for (size_t i = 0;
         i < subjects.count && (i == 0 || subjects.items[i].kind >= OUTCOME_CALL_FAILED); i++)
        add_outcome(check, counts, limit, &subjects.items[i]);
    array_free(&subjects);
    return worst;
}

void limit_check_run(struct limit_check *check, const struct trace_counts *counts)
{
    if (check->limits.count == 0)
        return;
    require_times(counts, check->limits.items[0].text);

    struct function_totals *totals =
        function_totals_new(counts->times, counts->has_runs ? &counts->medians : NULL);

    for (size_t i = 0; i < check->limits.count; i++) {
        struct limit *limit = &check->limits.items[i];
        const enum outcome_kind worst = patterns_given(&limit->functions)
                                            ? check_functions(check, counts, limit, totals)
                                            : check_whole(check, counts, limit);

        check->exceeded += worst == OUTCOME_OVER;
        check->failed += worst == OUTCOME_CALL_FAILED;
        check->unknown += worst == OUTCOME_UNKNOWN;
    }
    function_totals_free(totals);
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

#include "tools/ubt-diff/budget_answer.h"

#include "common/profile/medians.h"
#include "common/tool/gate.h"

/* A damaged trace or a stopped clock understates the time, so the outcome is unknown. */
static void doubt_sides(struct budget_answer *answer, const struct comparison *comparison)
{
    for (enum side side = OLD; side < SIDE_COUNT; side++) {
        const struct diff_side *input = &comparison->sides[side];
        const struct finding *damage = gate_find_damage(&input->profile.trace);

        if (damage)
            array_push(&answer->doubts,
                       format_string("%s: the budget is applied to a damaged trace (%.*s); capture "
                                     "it again",
                                     input->name, SPAN_ARGS(damage->what)));
        if (input->measure->kind == MEASURE_CALLS &&
            (tree_total(&input->measure->tree) == 0 || part_log_has_stopped_clock(&input->parts)))
            array_push(&answer->doubts,
                       format_string("%s: %sno call took any time; check that the clock runs",
                                     input->name, comparison->has_runs ? "in some run " : ""));
    }
}

/* Whether the sides are sums of unlike numbers of runs, so that growth means nothing either. */
static bool doubt_parts(struct budget_answer *answer, const struct comparison *comparison)
{
    const struct diff_side *sides = comparison->sides;

    if (comparison->has_runs || sides[OLD].timed_parts == sides[NEW].timed_parts)
        return false;
    array_push(&answer->doubts,
               format_string("the sides have unlike numbers of parts, %" PRIu64 " old and %" PRIu64
                             " new, and the budget compares their sums; give as many runs on each "
                             "side, or use --runs",
                             sides[OLD].timed_parts, sides[NEW].timed_parts));
    return true;
}

static void doubt_runs(struct budget_answer *answer, const struct budgets *budgets,
                       const struct comparison *comparison)
{
    const size_t count = budgets->results.count;
    const struct budget_result *suspect = NULL;

    for (size_t i = 0; i < count; i++) {
        const struct budget_result *result = &budgets->results.items[i];

        if (result->is_over && result->verdict == CHANGE_TOO_FEW_RUNS &&
            (!suspect || result->p < suspect->p))
            suspect = result;
    }
    if (!runs_can_tell(comparison)) {
        array_push(&answer->doubts, runs_describe_too_few(comparison, count));
    } else if (suspect) {
        char *too_few = runs_describe_too_few(comparison, count);

        array_push(&answer->doubts,
                   format_string("%s may be over the budget of %s, but for %zu functions %s, or a "
                                 "narrower pattern",
                                 suspect->function ? suspect->function : "the total",
                                 suspect->budget->limit, count, too_few));
        free(too_few);
    }
}

/* Whether the new trace may stop before the function, in one of its runs if it has several. */
static bool may_be_cut_off(const struct change *function, const struct comparison *comparison)
{
    const struct diff_side *input = &comparison->sides[NEW];

    if (!profile_may_stop_early(&input->profile, input->measure))
        return false;
    if (!comparison->has_runs)
        return !function->present[NEW];

    const uint64_t *calls =
        runs_values(comparison, &comparison->functions, function, FIGURE_CALLS) +
        runs_count(comparison, OLD);

    for (size_t run = 0; run < runs_count(comparison, NEW); run++)
        if (calls[run] == 0)
            return true;
    return false;
}

/* Of the results of one budget, from `first` up to `end`. Each reason is given once. */
static void doubt_results(struct budget_answer *answer, const struct budget_result *first,
                          const struct budget_result *end, const struct comparison *comparison)
{
    const char *new_name = comparison->sides[NEW].name;
    bool has_bound[SIDE_COUNT] = {false, false};
    bool is_in_new = false;
    const char *cut_off = NULL;

    for (const struct budget_result *result = first; result < end; result++)
        if (budget_is_exceeded(result))
            return;
    for (const struct budget_result *result = first; result < end; result++) {
        is_in_new |= !result->function || result->change->present[NEW] ||
                     result->change->marks[NEW].bound != BOUND_NONE;
        if (!cut_off && result->function && may_be_cut_off(result->change, comparison))
            cut_off = result->function;
        for (enum side side = OLD; side < SIDE_COUNT; side++) {
            const enum bound_cause cause = (enum bound_cause)result->change->marks[side].bound;

            if (cause == BOUND_NONE || has_bound[side])
                continue;
            has_bound[side] = true;
            array_push(&answer->doubts,
                       format_string("%s: %s%sthe budget is applied to a lower bound: %s",
                                     comparison->sides[side].name,
                                     result->function ? result->function : "",
                                     result->function ? ": " : "", bound_reason(cause)));
        }
    }
    if (!is_in_new)
        array_push(&answer->doubts,
                   format_string("%s: --budget %s matches only functions of the old trace; capture "
                                 "this one until they run, or drop the budget if they are gone",
                                 new_name, first->budget->text));
    else if (cut_off && !has_bound[NEW])
        array_push(
            &answer->doubts,
            format_string("%s: a run lacks %s, and may stop before it; capture it to its end",
                          new_name, cut_off));
}

/* A definite failure takes precedence over an unknown outcome. */
struct budget_answer budget_answer_find(const struct budgets *budgets,
                                        const struct comparison *comparison)
{
    struct budget_answer answer = {.status = STATUS_DONE};

    if (budgets->list.count == 0)
        return answer;

    const struct budget_result *const end = budgets->results.items + budgets->results.count;
    const bool are_unlike = doubt_parts(&answer, comparison);
    const bool are_broken = budgets_are_broken(budgets, comparison);

    doubt_sides(&answer, comparison);
    for (const struct budget_result *first = budgets->results.items, *next; first < end;
         first = next) {
        for (next = first; next < end && next->budget == first->budget;)
            next++;
        doubt_results(&answer, first, next, comparison);
    }
    if (comparison->has_runs && !are_broken)
        doubt_runs(&answer, budgets, comparison);
    if (answer.doubts.count > 0 && (are_unlike || !are_broken))
        diag_flaw(answer.doubts.items[0]);
    diag_enforce_strict();
    if (budgets->allows_unknown || answer.doubts.count == 0)
        answer.status = are_broken ? STATUS_NO : STATUS_DONE;
    else if ((are_broken && !are_unlike) || gate_find_damage(&comparison->sides[NEW].profile.trace))
        answer.status = STATUS_NO;
    else
        answer.status = STATUS_TROUBLE;
    return answer;
}

void budget_answer_report(const struct budget_answer *answer, const struct budgets *budgets,
                          const struct comparison *comparison)
{
    if (answer->status == STATUS_TROUBLE) {
        gate_report_unknown(answer->doubts.items[0]);
        return;
    }
    if (budgets->list.count > 0 && span_is(comparison->measure->unit, "events"))
        diag_warn("the budget counts events (%s), not time: a run that is slower with as many "
                  "events keeps it",
                  comparison->measure->name.data);
    for (size_t i = 0; i < answer->doubts.count; i++)
        diag_warn("%s", answer->doubts.items[i]);
    for (size_t i = 0; i < budgets->results.count; i++) {
        const struct budget_result *result = &budgets->results.items[i];

        if (budget_is_exceeded(result) && result->change->marks[OLD].bound != BOUND_NONE)
            diag_warn("%s: %s is a lower bound, so the growth may be less than is shown",
                      comparison->sides[OLD].name,
                      result->function ? result->function : "its total");
    }
    budgets_report(budgets, comparison);
}

void budget_answer_free(struct budget_answer *answer)
{
    for (size_t i = 0; i < answer->doubts.count; i++)
        free(answer->doubts.items[i]);
    array_free(&answer->doubts);
}

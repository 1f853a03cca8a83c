#include "tools/ubt-diff/budget_warnings.h"

typedef void message_handler(const char *message);

static void handle_and_free(message_handler *handle, char *message)
{
    handle(message);
    free(message);
}

/* Of the results of one budget, from `first` up to `end`. Each reason is given once. */
static void find_unknown_results(const struct budget_result *first, const struct budget_result *end,
                                 const struct comparison *comparison, message_handler *handle)
{
    bool has_bound[SIDE_COUNT] = {false, false};
    bool is_in_new = false;

    for (const struct budget_result *result = first; result < end; result++) {
        if (budget_is_exceeded(result))
            return;
        is_in_new |= !result->function || result->change->present[NEW];
    }
    for (const struct budget_result *result = first; result < end; result++) {
        for (enum side side = OLD; side < SIDE_COUNT; side++) {
            const enum bound_cause cause = (enum bound_cause)result->change->bound[side];

            if (cause == BOUND_NONE || has_bound[side])
                continue;
            has_bound[side] = true;
            handle_and_free(handle,
                            format_string("%s: %s%sthe budget is applied to a lower bound: %s",
                                          comparison->sides[side].name,
                                          result->function ? result->function : "",
                                          result->function ? ": " : "", bound_reason(cause)));
        }
    }
    if (!is_in_new)
        handle_and_free(handle, format_string("%s: --budget %s matches only functions of the old "
                                              "trace; this one may stop before them",
                                              comparison->sides[NEW].name, first->budget->text));
}

/* Each reason why an answer cannot be known. */
static void find_unknowns(const struct budgets *budgets, const struct comparison *comparison,
                          message_handler *handle)
{
    const struct diff_side *sides = comparison->sides;
    const struct budget_result *const end = budgets->results.items + budgets->results.count;

    if (comparison->has_runs && !runs_can_tell(comparison))
        handle_and_free(handle, runs_describe_too_few(comparison, ", so no budget can fail"));
    if (!comparison->has_runs && sides[OLD].timed_parts != sides[NEW].timed_parts)
        handle_and_free(handle,
                        format_string("the sides have unlike numbers of parts, %" PRIu64
                                      " old and %" PRIu64 " new, and the budget compares their "
                                      "sums; give as many runs on each side, or use --runs",
                                      sides[OLD].timed_parts, sides[NEW].timed_parts));
    for (const struct budget_result *first = budgets->results.items, *next; first < end;
         first = next) {
        for (next = first; next < end && next->budget == first->budget;)
            next++;
        find_unknown_results(first, next, comparison, handle);
    }
    if (comparison->measure->kind == MEASURE_CALLS && comparison_totals(comparison)[NEW] == 0)
        handle_and_free(handle,
                        format_string("%s: no call took any time, which keeps any budget; check "
                                      "that the clock runs",
                                      sides[NEW].name));
}

void budget_refuse_unknown_if_strict(const struct budgets *budgets,
                                     const struct comparison *comparison)
{
    if (budgets->list.count == 0)
        return;
    find_unknowns(budgets, comparison, diag_flaw);
    diag_enforce_strict();
}

static void warn(const char *message)
{
    diag_warn("%s", message);
}

/* A truncated capture looks fast, so it proves nothing by being within the budget. */
static void warn_of_damage(const struct diff_side *input)
{
    const struct finding *damage = findings_damage(&input->profile.trace.findings);

    if (damage)
        diag_warn("%s: the budget is applied to a damaged trace (%.*s); --strict refuses one",
                  input->name, SPAN_ARGS(damage->what));
}

void budget_warn(const struct budgets *budgets, const struct comparison *comparison)
{
    const struct measure *measure = comparison->measure;

    if (budgets->list.count == 0)
        return;
    for (enum side side = OLD; side < SIDE_COUNT; side++)
        warn_of_damage(&comparison->sides[side]);
    if (span_is(measure->unit, "events"))
        diag_warn("the budget counts events (%s), not time: a run that is slower with as many "
                  "events keeps it",
                  measure->name.data);
    find_unknowns(budgets, comparison, warn);
    for (size_t i = 0; i < budgets->results.count; i++) {
        const struct budget_result *result = &budgets->results.items[i];

        if (budget_is_exceeded(result) && result->change->bound[OLD] != BOUND_NONE)
            diag_warn("%s: %s is a lower bound, so the growth may be less than is shown",
                      comparison->sides[OLD].name,
                      result->function ? result->function : "its total");
    }
}

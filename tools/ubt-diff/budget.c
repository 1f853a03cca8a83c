#include "tools/ubt-diff/budget.h"

#include "common/base/heap.h"
#include "common/base/percent.h"
#include "common/base/units.h"
#include "common/profile/measure_columns.h"

enum {
    FUNCTIONS_SHOWN = 5,
};

void budgets_add(struct budgets *budgets, const struct given_option *option)
{
    struct budget budget = {.text = option->value};

    budget.limit = option_after_pattern(option, &budget.functions);
    budget.is_share =
        budget.limit && parse_percentage(span_of(budget.limit), PPM_IN_PERCENT, &budget.amount);
    if (!budget.limit || (budget.is_share ? budget.amount > UINT64_MAX / MILLION
                                          : !parse_duration(span_of(budget.limit), &budget.amount)))
        option_refuse(option, "a duration or a percentage, such as 5ms or 2.5%, or RE=LIMIT");
    array_push(&budgets->list, budget);
}

static void require_usable(const struct budget *budget, const struct comparison *comparison)
{
    for (enum side side = OLD; side < SIDE_COUNT; side++) {
        const struct diff_side *input = &comparison->sides[side];

        if (!measure_has_data(input->measure) || input->measure->kind == MEASURE_LIST)
            fail("%s: --budget cannot judge %s; give a trace of calls or samples", input->name,
                 measure_has_data(input->measure) ? "a function list, which has no times"
                                                  : "an empty trace");
    }
    if (!budget->is_share && !measure_is_time(comparison->measure))
        fail("--budget %s is a duration, but these traces count %.*s; give a percentage",
             budget->text, SPAN_ARGS(comparison->measure->unit));
}

/* Rounded down, so that a whole number exceeds this only if it exceeds the exact share. */
static uint64_t allowance(const struct budget *budget, uint64_t old_total)
{
    if (!budget->is_share)
        return budget->amount;

    const uint64_t most = scale_u64(old_total / MILLION, budget->amount, 1);

    return add_saturating(most, old_total % MILLION * budget->amount / MILLION);
}

static void add_result(struct budgets *budgets, const struct budget *budget,
                       const struct comparison *comparison, const struct change *change,
                       const char *function)
{
    const uint64_t *totals = change->figures[FIGURE_TOTAL];
    struct budget_result result = {budget,
                                   change,
                                   function,
                                   growth(totals) > allowance(budget, totals[OLD]),
                                   {.verdict = CHANGE_REAL}};

    if (comparison->has_runs && result.is_over)
        result.noise =
            runs_noise(comparison, function ? &comparison->functions : &comparison->paths, change,
                       FIGURE_TOTAL);
    array_push(&budgets->results, result);
}

static void apply_to_functions(struct budgets *budgets, struct budget *budget,
                               const struct comparison *comparison)
{
    const size_t first = budgets->results.count;

    for (uint32_t label = 0; label < comparison->functions.list.count; label++) {
        const struct change *function = &comparison->functions.list.items[label];
        const char *name = names_text(&comparison->labels, label).data;

        if ((function->present[OLD] || function->present[NEW]) &&
            patterns_match(&budget->functions, name))
            add_result(budgets, budget, comparison, function, name);
    }
    if (budgets->results.count == first)
        fail("--budget %s: no function of either trace matches; ubt-diff -n 0 without it lists "
             "those that changed, and ubt-report -n 0 all",
             budget->text);
}

void budgets_apply(struct budgets *budgets, const struct comparison *comparison)
{
    for (size_t i = 0; i < budgets->list.count; i++) {
        struct budget *budget = &budgets->list.items[i];

        require_usable(budget, comparison);
        if (patterns_given(&budget->functions))
            apply_to_functions(budgets, budget, comparison);
        else
            add_result(budgets, budget, comparison, &comparison->paths.list.items[TREE_ROOT], NULL);
    }
}

/* Good until `text` is next used. */
static const char *weight_text(struct output *text, const struct comparison *comparison,
                               uint64_t weight)
{
    output_clear(text);
    measure_put_weight(text, comparison->measure, weight);
    output_char(text, '\0');
    return (const char *)text->buffer;
}

static void print_largest_growth(const struct comparison *comparison, struct output *text)
{
    const struct change *functions = comparison->functions.list.items;
    struct heap grown = {0};

    for (size_t label = 0; label < comparison->functions.list.count; label++)
        if (growth(functions[label].figures[FIGURE_SELF]) > 0)
            heap_push(&grown, UINT64_MAX - growth(functions[label].figures[FIGURE_SELF]), label);
    for (size_t i = 0; i < FUNCTIONS_SHOWN && !heap_is_empty(&grown); i++, heap_pop(&grown)) {
        const struct change *function = &functions[heap_top(&grown).value];

        diag_warn("  +%s in %.*s%s",
                  weight_text(text, comparison, growth(function->figures[FIGURE_SELF])),
                  SPAN_ARGS(names_text(&comparison->labels, function->id)),
                  function->present[OLD] ? "" : ", which appeared");
    }
    heap_free(&grown);
}

static void report_growth(const struct budget_result *result, const struct comparison *comparison)
{
    const char *limit = result->budget->limit;
    const char *subject = result->function ? result->function : "the total";
    const struct numeral p = format_p_value(result->noise.p);
    struct output text = {0};
    const char *grown =
        weight_text(&text, comparison, growth(result->change->figures[FIGURE_TOTAL]));
    const char *end = result->function ? "" : ", most of all:";

    if (!budget_is_exceeded(result))
        diag_warn("the median of %s grew by %s, more than the budget of %s, but that may be noise "
                  "(%s); more runs would tell",
                  subject, grown, limit, p.text);
    else if (comparison->has_runs)
        diag_warn("over the budget of %s: the median of %s grew by %s (%s)%s", limit, subject,
                  grown, p.text, end);
    else
        diag_warn("over the budget of %s: %s grew by %s%s", limit, subject, grown, end);
    if (budget_is_exceeded(result) && !result->function)
        print_largest_growth(comparison, &text);
    output_free(&text);
}

enum status budgets_report(const struct budgets *budgets, const struct comparison *comparison)
{
    enum status status = STATUS_DONE;

    for (size_t i = 0; i < budgets->results.count; i++) {
        const struct budget_result *result = &budgets->results.items[i];

        if (result->is_over)
            report_growth(result, comparison);
        if (budget_is_exceeded(result))
            status = STATUS_NO;
    }
    return status;
}

void budgets_free(struct budgets *budgets)
{
    for (size_t i = 0; i < budgets->list.count; i++)
        patterns_free(&budgets->list.items[i].functions);
    array_free(&budgets->list);
    array_free(&budgets->results);
}

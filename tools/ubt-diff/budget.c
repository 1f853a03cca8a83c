#include "tools/ubt-diff/budget.h"

#include "common/base/heap.h"
#include "common/base/percent.h"
#include "common/base/units.h"
#include "common/profile/diff/rank_test.h"
#include "common/profile/measure_columns.h"

enum {
    FUNCTIONS_SHOWN = 5,
    NEARLY_SIGNIFICANT_PPM = 4 * SIGNIFICANCE_PPM,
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

static bool is_over(const void *budget, uint64_t old_total, uint64_t new_total)
{
    return new_total > old_total && new_total - old_total > allowance(budget, old_total);
}

static void add_result(struct budgets *budgets, const struct budget *budget,
                       const struct change *change, const char *function)
{
    const uint64_t *totals = change->figures[FIGURE_TOTAL];

    array_push(&budgets->results, (struct budget_result){budget, change, function,
                                                         is_over(budget, totals[OLD], totals[NEW]),
                                                         .verdict = CHANGE_REAL});
}

/* A filter may have left only the mark of a function's calls. */
static bool is_function(const struct change *change)
{
    for (enum side side = OLD; side < SIDE_COUNT; side++)
        if (change->present[side] || marks_bound_or_failed(change->marks[side]))
            return true;
    return false;
}

static void apply_to_functions(struct budgets *budgets, struct budget *budget,
                               const struct comparison *comparison)
{
    const size_t first = budgets->results.count;

    for (uint32_t label = 0; label < comparison->functions.list.count; label++) {
        const struct change *function = &comparison->functions.list.items[label];
        const char *name = names_text(&comparison->labels, label).data;

        if (is_function(function) &&
            function_labels_match(&comparison->function_labels, &comparison->labels, label,
                                  &budget->functions))
            add_result(budgets, budget, function, name);
    }
    if (budgets->results.count == first)
        fail("--budget %s: no function of either trace matches; ubt-diff -n 0 without it lists "
             "those that changed, and ubt-report -n 0 all",
             budget->text);
}

/* Whether even the quickest new run is over the budget, against the slowest old one. */
static bool is_over_in_every_run(const struct series *series, const struct comparison *comparison)
{
    const size_t old_runs = runs_count(comparison, OLD);
    uint64_t slowest_old = 0, quickest_new = UINT64_MAX;

    for (size_t run = 0; run < old_runs; run++)
        slowest_old = max_u64(slowest_old, series->values[run]);
    for (size_t run = 0; run < runs_count(comparison, NEW); run++)
        quickest_new = min_u64(quickest_new, series->values[old_runs + run]);
    return is_over(series->limit, slowest_old, quickest_new);
}

/*
 * The results of all budgets are one test, since any of them fails the gate. Among hundreds of
 * functions, some would always be significant alone. So that does not make the gate's outcome
 * unknown, unless the whole test nearly finds it too, or every run agrees.
 */
static void test_against_noise(struct budgets *budgets, const struct comparison *comparison)
{
    struct budget_result *results = budgets->results.items;
    struct series *series = allocate(budgets->results.count, sizeof *series);

    for (size_t i = 0; i < budgets->results.count; i++) {
        series[i].values = runs_values(
            comparison, results[i].function ? &comparison->functions : &comparison->paths,
            results[i].change, FIGURE_TOTAL);
        series[i].limit = results[i].budget;
    }
    permutation_test(series, budgets->results.count, runs_count(comparison, OLD),
                     runs_count(comparison, NEW), is_over);
    for (size_t i = 0; i < budgets->results.count; i++) {
        results[i].p = series[i].p;
        results[i].verdict = runs_noise(comparison, &series[i]).verdict;
        if (results[i].verdict == CHANGE_TOO_FEW_RUNS && series[i].p >= NEARLY_SIGNIFICANT_PPM &&
            !is_over_in_every_run(&series[i], comparison))
            results[i].verdict = CHANGE_NOISE;
    }
    free(series);
}

void budgets_apply(struct budgets *budgets, const struct comparison *comparison)
{
    for (size_t i = 0; i < budgets->list.count; i++) {
        struct budget *budget = &budgets->list.items[i];

        require_usable(budget, comparison);
        if (patterns_given(&budget->functions))
            apply_to_functions(budgets, budget, comparison);
        else
            add_result(budgets, budget, &comparison->paths.list.items[TREE_ROOT], NULL);
    }
    if (comparison->has_runs && budgets->results.count > 0)
        test_against_noise(budgets, comparison);
}

static bool main_call_failed(const struct comparison *comparison)
{
    return comparison->paths.list.items[TREE_ROOT].marks[NEW].failed;
}

bool budgets_are_broken(const struct budgets *budgets, const struct comparison *comparison)
{
    for (size_t i = 0; i < budgets->results.count; i++) {
        const struct budget_result *result = &budgets->results.items[i];

        if (budget_is_exceeded(result) || result->change->marks[NEW].failed ||
            main_call_failed(comparison))
            return true;
    }
    return false;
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
        if (growth(functions[label].figures[FIGURE_SELF]) > 0 &&
            !change_is_beside(&functions[label]))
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
    const struct numeral p = format_p_value(result->p);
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

/* Of the growth that may be noise, only the least likely is named: a wide pattern has much. */
void budgets_report(const struct budgets *budgets, const struct comparison *comparison)
{
    const char *name = comparison->sides[NEW].name;
    const struct budget_result *doubtful = NULL;

    if (budgets->list.count > 0 && main_call_failed(comparison))
        diag_warn("%s: the trace shows that its main call failed, so it keeps no budget", name);
    for (size_t i = 0; i < budgets->results.count; i++) {
        const struct budget_result *result = &budgets->results.items[i];

        if (result->function && result->change->marks[NEW].failed)
            diag_warn("%s: %s failed, so it does not keep the budget of %s", name, result->function,
                      result->budget->limit);
        if (budget_is_exceeded(result))
            report_growth(result, comparison);
        else if (result->is_over && (!doubtful || result->p < doubtful->p))
            doubtful = result;
    }
    if (doubtful)
        report_growth(doubtful, comparison);
}

void budgets_free(struct budgets *budgets)
{
    for (size_t i = 0; i < budgets->list.count; i++)
        patterns_free(&budgets->list.items[i].functions);
    array_free(&budgets->list);
    array_free(&budgets->results);
}

/* ubt-diff: two runs compared, and a budget for the growth from one to the other. */
#include "common/tool/gate.h"
#include "common/tool/profile_options.h"
#include "formats/folded/write/write.h"
#include "tools/ubt-diff/budget_answer.h"
#include "tools/ubt-diff/print.h"
#include "tools/ubt-diff/roots.h"

enum {
    OPTION_SORT = OPTION_LONG_ONLY,
    OPTION_BUDGET,
    OPTION_RUNS,
    OPTION_FOLDED,
    OPTION_UNIT,
};

static const char *const FORMATS[] = {"flat", "paths", NULL};
static const char *const SORT_KEYS[] = {"self", "total", "calls", NULL};

static const struct option_spec OPTIONS[] = {
    {'f', "format", "VIEW", "flat (default): by function; paths: by call path"},
    {OPTION_SORT, "sort", "KEY", "by the change in self (default), total or calls"},
    {OPTION_RUNS, "runs", NULL, "each part is a run: compare medians, and tell changes from noise"},
    {OPTION_BUDGET, "budget", "[RE=]LIMIT",
     "exit with 1 if the total, or a function's, grew by more, such as 5ms or 2%"},
    ALLOW_UNKNOWN_OPTION,
    {OPTION_FOLDED, "folded", NULL, "print 'stack old new' lines, for a differential flame graph"},
    {OPTION_UNIT, "unit", "UNIT", "of time with --folded: us (default for calls) or ns"},
    TABLE_OPTIONS,
    MARKDOWN_OPTION,
    PROFILE_OPTIONS,
    {0},
};

static bool folds(const struct command_line *line)
{
    for (size_t i = 0; i < line->options.count; i++)
        if (line->options.items[i].spec->key == OPTION_FOLDED)
            return true;
    return false;
}

static const struct tool_spec SPEC = {
    .name = "ubt-diff",
    .operands = "OLD NEW",
    .summary = "Compare two streams by function or by call path, the largest change first.",
    .example = "ubt-diff --budget 2% old.ubt new.ubt",
    .options = OPTIONS,
    .failure_text = FOLDED_FAILURE_LINE "\n",
    .has_next_stage = folds,
};

struct request {
    struct diff_view view;
    struct budgets budgets;
    struct profile_options events;
    bool has_runs;
    bool folded;
    uint64_t unit; /* in nanoseconds; 0 if none was given */
};

static void take_options(struct tool *tool, struct request *request)
{
    struct diff_view *view = &request->view;
    struct profile_options *events = &request->events;
    bool sorted = false;

    for (const struct given_option *option; (option = tool_next_option(tool));) {
        const int key = option->spec->key;

        if (key == 'f')
            view->by_path = option_choice(option, FORMATS) == 1;
        else if (key == OPTION_SORT)
            view->sort = (enum figure)option_choice(option, SORT_KEYS);
        else if (key == OPTION_BUDGET)
            budgets_add(&request->budgets, option);
        else if (key == OPTION_ALLOW_UNKNOWN)
            request->budgets.allows_unknown = true;
        else if (key == OPTION_RUNS)
            request->has_runs = true;
        else if (key == OPTION_FOLDED)
            request->folded = true;
        else if (key == OPTION_UNIT)
            request->unit = option_time_unit(option);
        else if (!table_take_option(&view->table, option))
            profile_take_option(events, option);
        sorted |= key == OPTION_SORT;
    }
    if (request->folded && (sorted || view->table.style != TABLE_TEXT || view->table.rows > 0))
        tool_refuse_usage(
            "--folded is not a table; leave out --sort, -n, --tsv, --json and --markdown");
    if (!request->folded && request->unit > 0)
        tool_refuse_usage("--unit is for --folded");
    /* A row for each function: a thread is not one, unless it was asked for by its id. */
    if (!view->by_path && !request->folded && !events->with_pid && !events->with_tid)
        events->no_thread_root = true;
}

static void check_operands(const struct tool *tool)
{
    if (tool_input_count(tool) != SIDE_COUNT)
        tool_refuse_usage("give two streams, OLD and NEW; - is standard input");
    if (strcmp(tool_input_path(tool, OLD), "-") == 0 &&
        strcmp(tool_input_path(tool, NEW), "-") == 0)
        tool_refuse_usage("standard input cannot be both OLD and NEW");
}

static struct comparison *read_comparison(struct tool *tool, const struct request *request)
{
    struct comparison *comparison = comparison_new(&request->events, request->has_runs);

    for (enum side side = OLD; side < SIDE_COUNT; side++) {
        struct input *in = tool_open_input(tool, tool_input_path(tool, side));
        struct trace *trace = comparison_read(comparison, side, in);

        input_close(in);
        tool_judge_input(tool, trace, comparison->sides[side].name);
        tool_suggest_symbolize(trace);
        comparison_choose_measure(comparison, side);
    }
    comparison_merge(comparison);
    if (request->has_runs)
        runs_take_medians(comparison);
    return comparison;
}

int main(int argc, char *argv[])
{
    struct tool *tool = tool_start(&SPEC, argc, argv);
    struct request request = {0};

    take_options(tool, &request);
    check_operands(tool);

    struct comparison *comparison = read_comparison(tool, &request);

    budgets_apply(&request.budgets, comparison);
    for (enum side side = OLD; side < SIDE_COUNT && request.view.sort == FIGURE_CALLS; side++)
        measure_require_counts(comparison->sides[side].measure);

    struct budget_answer answer = budget_answer_find(&request.budgets, comparison);
    const enum status status = answer.status;

    if (comparison->measure->kind == MEASURE_LIST)
        request.view.sort = FIGURE_CALLS;
    if (request.folded)
        print_folded(tool->out, comparison, request.unit);
    else if (request.view.table.style == TABLE_MARKDOWN)
        print_markdown(tool->out, comparison, &request.view);
    else
        print_table(tool, comparison, &request.view);
    /* Where both outputs go to one log, the budget's result comes last. */
    output_flush(tool->out);
    warn_of_other_roots(comparison);
    if (request.has_runs && !runs_can_tell(comparison) && request.budgets.list.count == 0) {
        char *warning = runs_describe_too_few(comparison, 1);

        diag_warn("%s", warning);
        free(warning);
    }
    budget_answer_report(&answer, &request.budgets, comparison);
    budget_answer_free(&answer);
    budgets_free(&request.budgets);
    comparison_free(comparison);
    return tool_finish(tool, status);
}

/* ubt-fold: a stream to folded stacks. */
#include "common/tool/profile_options.h"
#include "common/tool/tool.h"
#include "formats/folded/read/rounding.h"
#include "formats/folded/write/write.h"

enum {
    OPTION_UNIT = OPTION_LONG_ONLY,
    OPTION_PROFTOOL,
};

static const struct option_spec OPTIONS[] = {
    PROFILE_FORMAT_OPTION,
    {OPTION_UNIT, "unit", "UNIT", "of time: us (default for calls) or ns"},
    {OPTION_PROFTOOL, "proftool", NULL, "print 1 for a stack of no time, as proftool does"},
    PROFILE_OPTIONS,
    {0},
};

static const struct tool_spec SPEC = {
    .name = "ubt-fold",
    .summary = "Print each distinct stack with its self time, its calls or its weight.",
    .example = "ubt-read trace.bin | ubt-symbolize -m System.map | ubt-fold > boot.folded",
    .options = OPTIONS,
    .failure_text = FOLDED_FAILURE_LINE "\n",
};

struct fold {
    struct profile profile;
    enum profile_format format;
    uint64_t unit; /* in nanoseconds; 0 if none was given */
    bool like_proftool;
    const struct tree *tree;
    struct folded_rounding rounding;
};

static void take_options(struct tool *tool, struct fold *fold)
{
    for (const struct given_option *option; (option = tool_next_option(tool));) {
        if (option->spec->key == 'f')
            fold->format = profile_format_of(option);
        else if (option->spec->key == OPTION_UNIT)
            fold->unit = option_time_unit(option);
        else if (!profile_take_option(&fold->profile.options, option))
            fold->like_proftool = true;
    }
}

static void put_count(void *context, uint32_t node, struct output *numbers)
{
    const struct fold *fold = context;

    if (fold->tree->nodes.items[node].count > 0)
        output_decimal(numbers, fold->tree->nodes.items[node].count);
}

static void put_weight(void *context, uint32_t node, struct output *numbers)
{
    struct fold *fold = context;
    const uint64_t self = fold->tree->nodes.items[node].self;
    const uint64_t rounded = self > 0 ? folded_round(&fold->rounding, self) : 0;

    if (rounded > 0 || (fold->like_proftool && fold->tree->nodes.items[node].count > 0))
        output_decimal(numbers, max_u64(rounded, 1));
}

static void fold_weights(struct output *out, struct fold *fold, const struct measure *measure)
{
    if (measure->kind == MEASURE_LIST) {
        diag_warn("the trace is only a function list, which has no times; use -f calls");
        return;
    }
    fold->rounding.unit = folded_unit(measure, fold->unit);
    folded_write(out, fold->tree, &fold->profile.trace.labels, put_weight, fold);
    folded_warn_of_rounding(&fold->rounding, tree_total(fold->tree), NULL);
}

int main(int argc, char *argv[])
{
    struct tool *tool = tool_start(&SPEC, argc, argv);
    struct fold fold = {.format = PROFILE_DEFAULT};

    take_options(tool, &fold);

    const enum measure_choice choice = profile_format_choice(fold.format, &fold.profile.options);

    tool_read(tool, &fold.profile.trace, &PROFILE_HANDLERS, &fold.profile);
    if (!profile_finds_named_calls(&fold.profile, choice))
        tool_suggest_symbolize(&fold.profile.trace);

    struct measure *measure = profile_choose(&fold.profile, choice);

    profile_drop_modules(&fold.profile, &measure->tree);
    fold.tree = &measure->tree;
    if (profile_format_counts(fold.format)) {
        measure_require_counts(measure);
        folded_write(tool->out, fold.tree, &fold.profile.trace.labels, put_count, &fold);
    } else {
        fold_weights(tool->out, &fold, measure);
    }
    /* Calls are counted exactly, whatever their lengths. */
    if (measure_marks(measure).bound != BOUND_NONE &&
        !(profile_format_counts(fold.format) && measure->kind == MEASURE_CALLS))
        diag_warn(
            "the total is a lower bound; ubt-report and ubt-flame show why, given the stream");

    const int status = tool_finish(tool, STATUS_DONE);

    profile_free(&fold.profile);
    return status;
}

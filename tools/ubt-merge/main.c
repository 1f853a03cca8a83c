/* ubt-merge: puts two streams on one clock, in one part. */
#include "common/base/units.h"
#include "tools/ubt-merge/align.h"
#include "tools/ubt-merge/duplicates.h"
#include "tools/ubt-merge/offset.h"

enum {
    OPTION_SHIFT = OPTION_LONG_ONLY,
    OPTION_ALIGN,
    OPTION_AUTO,
};

static const struct option_spec OPTIONS[] = {
    {OPTION_AUTO, "auto", NULL, "align by what both show, and keep one of each shared step"},
    {OPTION_SHIFT, "shift", "DUR", "add this to OTHER's times, such as 1.2s or -40ms"},
    {OPTION_ALIGN, "align", "RE=RE", "move OTHER's first match of the second RE to BASE's first"},
    {0},
};

static const struct tool_spec SPEC = {
    .name = "ubt-merge",
    .operands = "BASE OTHER",
    .summary = "Put two streams on one clock, in one part.\n"
               "RE matches a function, the type of an event, or the text in its fields.",
    .example = "ubt-merge --auto log.ubt kernel.ubt | ubt-chrome",
    .options = OPTIONS,
    .product = PRODUCT_STREAM,
};

static int64_t parse_shift(const struct given_option *option)
{
    struct span text = span_trim(span_of(option->value));
    const bool is_negative = span_take_prefix(&text, "-");
    uint64_t size;

    if (!is_negative)
        span_take_prefix(&text, "+");
    if (!parse_duration(text, &size) || size > TIME_MAX)
        option_refuse(option, "a duration with a unit, such as 1.2s or -40ms");
    return is_negative ? -(int64_t)size : (int64_t)size;
}

/* The caller frees both expressions. */
static void parse_align(const struct given_option *option, char *expressions[SIDES],
                        struct patterns patterns[SIDES])
{
    const char *equals = strchr(option->value, '=');

    if (!equals || equals == option->value || equals[1] == '\0')
        option_refuse(option, "two regular expressions, as RE=RE");
    expressions[BASE] = format_string("%.*s", (int)(equals - option->value), option->value);
    expressions[OTHER] = format_string("%s", equals + 1);
    for (size_t side = 0; side < SIDES; side++)
        patterns_add(&patterns[side], expressions[side], PATTERN_EXTENDED, "--align");
}

static int64_t align(struct input *const inputs[SIDES], char *expressions[SIDES],
                     struct patterns patterns[SIDES])
{
    uint64_t times[SIDES];

    for (size_t side = 0; side < SIDES; side++) {
        if (!find_first_match(inputs[side], &patterns[side], &times[side]))
            fail("%s: --align: no function or event matches '%s'; ubt-dump shows what there is",
                 inputs[side]->name, expressions[side]);
        patterns_free(&patterns[side]);
        free(expressions[side]);
    }

    const int64_t shift = (int64_t)times[BASE] - (int64_t)times[OTHER];

    diag_info("--align comes to --shift %" PRId64 "ns", shift);
    return shift;
}

static void merge_by_what_both_show(struct tool *tool, struct input *const inputs[SIDES])
{
    struct survey surveys[SIDES];

    for (size_t side = 0; side < SIDES; side++)
        surveys[side] = survey_stream(inputs[side]);

    const int64_t shift = find_offset(inputs, surveys);

    drop_duplicates(surveys, shift);
    merge_streams(tool, inputs, shift, surveys);
    for (size_t side = 0; side < SIDES; side++)
        survey_free(&surveys[side]);
}

int main(int argc, char *argv[])
{
    struct tool *tool = tool_start(&SPEC, argc, argv);
    const struct given_option *option = tool_next_option(tool);
    struct patterns patterns[SIDES] = {0};
    char *expressions[SIDES] = {0};
    struct input *inputs[SIDES];
    int64_t shift = 0;

    if (option && tool_next_option(tool))
        tool_refuse_usage("give only one --auto, --shift or --align");
    if (option && option->spec->key == OPTION_SHIFT)
        shift = parse_shift(option);
    else if (option && option->spec->key == OPTION_ALIGN)
        parse_align(option, expressions, patterns);
    if (tool_input_count(tool) != SIDES)
        tool_refuse_usage("expected two streams, BASE and OTHER; one of them may be -");
    if (strcmp(tool_input_path(tool, BASE), "-") == 0 &&
        strcmp(tool_input_path(tool, OTHER), "-") == 0)
        tool_refuse_usage("standard input cannot be both BASE and OTHER");
    for (size_t side = 0; side < SIDES; side++)
        inputs[side] = tool_open_input(tool, tool_input_path(tool, side));
    if (expressions[BASE])
        shift = align(inputs, expressions, patterns);
    if (option && option->spec->key == OPTION_AUTO)
        merge_by_what_both_show(tool, inputs);
    else
        merge_streams(tool, inputs, shift, NULL);
    for (size_t side = 0; side < SIDES; side++)
        input_close(inputs[side]);
    return tool_finish(tool, STATUS_DONE);
}

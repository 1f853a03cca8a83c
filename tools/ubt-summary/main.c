/* ubt-summary: any stream on one page. */
#include "common/tool/profile_options.h"
#include "common/tool/table_options.h"
#include "tools/ubt-summary/print.h"

static const struct option_spec OPTIONS[] = {
    MARKDOWN_OPTION,
    {OPTION_EVENT, "event", "NAME", "events: show this type, of several"},
    {0},
};

static const struct tool_spec SPEC = {
    .name = "ubt-summary",
    .summary = "Say on one page how long it took, what took the time, and what to do next.",
    .example = "ubt-read console.log | ubt-summary",
    .options = OPTIONS,
};

/* profile_choose() would warn of the events that it leaves out, which a summary may show. */
static const struct measure *choose_measure(struct profile *profile)
{
    profile_finish(profile);

    const uint32_t index = profile_find(profile, CHOOSE_ANY);

    if (index == NONE || measure_rank(&profile->measures.items[index]) == MEASURE_SAMPLES)
        return profile_choose(profile, CHOOSE_ANY);
    return &profile->measures.items[index];
}

int main(int argc, char *argv[])
{
    struct tool *tool = tool_start(&SPEC, argc, argv);
    struct summary_input input = {0};
    struct page page = {.out = tool->out, .coloured = tool_wants_colour(tool)};

    for (const struct given_option *option; (option = tool_next_option(tool));)
        if (!profile_take_option(&input.profile.options, option))
            page.is_markdown = true;
    tool_read(tool, &input.profile.trace, &SUMMARY_HANDLERS, &input);
    if (!profile_finds_named_calls(&input.profile, CHOOSE_ANY))
        tool_suggest_symbolize(&input.profile.trace);

    const struct measure *measure = choose_measure(&input.profile);

    if (measure_has_data(measure)) {
        struct summary summary = summary_of(&input, measure);

        print_tables(&page, &summary);
        print_paragraphs(&page, &summary);
        summary_free(&summary);
    }
    output_free(&page.paragraph);
    summary_input_free(&input);
    return tool_finish(tool, STATUS_DONE);
}

/* ubt-timeline: a stream to a picture of its calls and runs in time order. */
#include "common/tool/timed.h"
#include "formats/picture/timeline/timeline.h"

enum {
    OPTION_TITLE = OPTION_LONG_ONLY,
    OPTION_SUBTITLE,
    OPTION_WIDTH,
    OPTION_STACK,
};

static const struct option_spec OPTIONS[] = {
    {'f', "format", "VIEW", "calls (default) or tasks"},
    {OPTION_STACK, "stack", NULL, "draw the parts one under another, from a common start"},
    {OPTION_TITLE, "title", "TEXT", "the heading"},
    {OPTION_SUBTITLE, "subtitle", "TEXT", "a line under it"},
    {OPTION_WIDTH, "width", "PIXELS", "of the image (default: the window's, or 1200)"},
    {0},
};

static const struct tool_spec SPEC = {
    .name = "ubt-timeline",
    .summary = "Draw calls, runs and waits in time order: one SVG with zoom and search.",
    .example = "ubt-read console.log | ubt-timeline -o boot.svg",
    .product = PRODUCT_BINARY,
    .options = OPTIONS,
};

static struct picture_style take_options(struct tool *tool, struct timeline_options *options)
{
    static const char *const views[] = {"calls", "tasks", NULL};
    struct picture_style style = PICTURE_DEFAULT_STYLE;

    for (const struct given_option *option; (option = tool_next_option(tool));) {
        if (option->spec->key == 'f')
            options->shows_tasks = option_choice(option, views) == 1;
        else if (option->spec->key == OPTION_STACK)
            options->stacks_parts = true;
        else if (option->spec->key == OPTION_TITLE)
            style.title = option->value;
        else if (option->spec->key == OPTION_SUBTITLE)
            style.subtitle = option->value;
        else
            style.width = (unsigned)option_number(option, 100, 1000000);
    }
    picture_complete_style(&style);
    return style;
}

int main(int argc, char *argv[])
{
    struct tool *tool = tool_start(&SPEC, argc, argv);
    struct timeline_options options = {0};
    const struct picture_style style = take_options(tool, &options);
    struct trace trace = {0};
    struct timeline timeline;

    timeline_init(&timeline, &trace, options);
    tool_read_timed(tool, &trace, &TIMELINE_HANDLERS, &timeline, "a timeline");
    schedule_announce(&timeline.schedule);
    if (options.shows_tasks && !trace_is_empty(&trace) && !timeline.schedule.has_switches)
        diag_warn("the trace has no context switches, so no task is drawn; record with "
                  "ubt-record --wall, or leave out -f tasks");
    else if (trace.has_calls)
        tool_suggest_symbolize(&trace);
    else if (!trace_is_empty(&trace) && !timeline.schedule.has_switches)
        diag_warn("the trace has no calls and no context switches; ubt-flame draws samples and "
                  "function lists");
    timeline_arrange(&timeline, &style);
    timeline_write(tool->out, &timeline, &style);
    timeline_free(&timeline);
    trace_free(&trace);
    return tool_finish(tool, STATUS_DONE);
}

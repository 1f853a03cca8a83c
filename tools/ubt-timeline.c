/* ubt-timeline: a stream to a picture of its calls and runs in time order. */
#include "common/tool/timed.h"
#include "formats/picture/timeline/timeline.h"

enum {
    OPTION_TITLE = OPTION_LONG_ONLY,
    OPTION_SUBTITLE,
    OPTION_WIDTH,
};

static const struct option_spec OPTIONS[] = {
    {OPTION_TITLE, "title", "TEXT", "the heading"},
    {OPTION_SUBTITLE, "subtitle", "TEXT", "a line under it"},
    {OPTION_WIDTH, "width", "PIXELS", "of the image (default: the window's, or 1200)"},
    {0},
};

static const struct tool_spec SPEC = {
    .name = "ubt-timeline",
    .summary = "Draw calls, and runs on CPUs, in time order: one SVG with zoom and search.",
    .example = "ubt-read console.log | ubt-timeline -o boot.svg",
    .product = PRODUCT_BINARY,
    .options = OPTIONS,
};

static struct picture_style take_style(struct tool *tool)
{
    struct picture_style style = PICTURE_DEFAULT_STYLE;

    for (const struct given_option *option; (option = tool_next_option(tool));) {
        if (option->spec->key == OPTION_TITLE)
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
    const struct picture_style style = take_style(tool);
    struct trace trace = {0};
    struct timeline timeline;

    timeline_init(&timeline, &trace);
    tool_read_timed(tool, &trace, &TIMELINE_HANDLERS, &timeline, "a timeline");
    schedule_announce(&timeline.schedule);
    if (trace.has_calls)
        tool_suggest_symbolize(&trace);
    else if (!trace_is_empty(&trace) && !timeline.schedule.has_switches)
        diag_warn("the trace has no calls and no context switches; ubt-flame draws samples and "
                  "function lists");
    timeline_arrange_boots(&timeline, &style);
    timeline_write(tool->out, &timeline, &style);
    timeline_free(&timeline);
    trace_free(&trace);
    return tool_finish(tool, STATUS_DONE);
}

/* ubt-chrome: a stream to Trace Event JSON, for timeline viewers. */
#include "common/tool/timed.h"
#include "formats/chrome/write/write.h"

static const struct option_spec OPTIONS[] = {
    {OPTION_LONG_ONLY, "switches", NULL, "also draw each context switch as an event of its thread"},
    {0},
};

static const struct tool_spec SPEC = {
    .name = "ubt-chrome",
    .summary = "Write a timeline as Trace Event JSON, for Chrome DevTools and speedscope.\n"
               "For Perfetto, use ubt-perfetto.",
    .example = "ubt-read trace.bin | ubt-symbolize -m System.map | ubt-chrome -o boot.json",
    .options = OPTIONS,
};

int main(int argc, char *argv[])
{
    struct tool *tool = tool_start(&SPEC, argc, argv);
    struct trace trace = {0};
    bool shows_switches = false;

    while (tool_next_option(tool))
        shows_switches = true;

    struct chrome_writer *writer = chrome_writer_new(tool->out, &trace, shows_switches);

    tool_read_timeline(tool, &trace, &CHROME_HANDLERS, writer);
    chrome_writer_finish(writer);
    trace_free(&trace);
    return tool_finish(tool, STATUS_DONE);
}

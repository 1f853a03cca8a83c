/* ubt-path: writes what one moment waited for, as nested calls. */
#include "common/stream/rewrite.h"
#include "common/tool/timed.h"
#include "tools/ubt-path/chain.h"

enum {
    OPTION_TO = OPTION_LONG_ONLY,
    OPTION_PROCESS,
    OPTION_WITHOUT,
};

static const struct option_spec OPTIONS[] = {
    {OPTION_TO, "to", "RE", "end the path at this exec, milestone or call"},
    {OPTION_PROCESS, "process", "RE", "take this program from its exec to its exit"},
    {OPTION_WITHOUT, "without", "RE", "estimate the chain of units if these took no time"},
    {0},
};

static const struct tool_spec SPEC = {
    .name = "ubt-path",
    .summary = "Write the critical path of a boot or a command, as nested calls.",
    .example = "ubt-read trace.dat | ubt-path --to '/app-ready$' | ubt-report -f tree",
    .options = OPTIONS,
    .product = PRODUCT_STREAM,
};

struct finder {
    struct path_request request;
    struct trace trace;
    struct rewriter rewriter;
    struct chain chain;
};

static void begin_part(void *context)
{
    struct finder *finder = context;

    writer_next_part(finder->rewriter.writer);
    rewrite_begin_part(&finder->rewriter);
}

static void take_record(void *context, const struct record *record)
{
    struct finder *finder = context;

    if (record->type == RECORD_FACT || record->type == RECORD_FINDING)
        rewrite_record(&finder->rewriter, record);
}

static void take_calls(void *context, struct call_run *run)
{
    struct finder *finder = context;

    chain_take_calls(&finder->chain, &finder->trace, run);
}

static void end_part(void *context)
{
    struct finder *finder = context;

    if (finder->chain.units.list.count > 0)
        chain_write(&finder->chain, &finder->request, finder->rewriter.writer);
    chain_free(&finder->chain);
}

static void take_options(struct tool *tool, struct path_request *request)
{
    for (const struct given_option *option; (option = tool_next_option(tool));) {
        if (option->spec->key == OPTION_TO)
            patterns_add(&request->to, option->value, PATTERN_EXTENDED, "--to");
        else if (option->spec->key == OPTION_PROCESS)
            patterns_add(&request->process, option->value, PATTERN_EXTENDED, "--process");
        else
            patterns_add(&request->without, option->value, PATTERN_EXTENDED, "--without");
    }
    if (patterns_given(&request->to) && patterns_given(&request->process))
        tool_refuse_usage("--to and --process each say where the path ends; give one of them");
}

int main(int argc, char *argv[])
{
    static const struct stream_handlers handlers = {
        .begin_part = begin_part, .record = take_record, .calls = take_calls, .end_part = end_part};
    struct tool *tool = tool_start(&SPEC, argc, argv);
    struct finder finder = {.rewriter = {.writer = tool->writer, .trace = &finder.trace}};

    take_options(tool, &finder.request);
    tool_read_timed(tool, &finder.trace, &handlers, &finder, "a critical path");
    patterns_warn_unmatched(&finder.request.without, "unit that the goal waits for");
    patterns_free(&finder.request.to);
    patterns_free(&finder.request.process);
    patterns_free(&finder.request.without);
    rewriter_free(&finder.rewriter);
    trace_free(&finder.trace);
    return tool_finish(tool, STATUS_DONE);
}

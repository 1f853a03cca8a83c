/* ubt-path: writes what one moment waited for, as nested calls. */
#include "common/tool/timed.h"
#include "tools/ubt-path/chain.h"
#include "tools/ubt-path/traced.h"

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
    struct writer *writer;
    bool has_path;
    /* Of the current part. */
    struct chain chain;
    struct traced_path *traced;
};

static void begin_part(void *context)
{
    struct finder *finder = context;

    writer_next_part(finder->writer);
    finder->traced = traced_path_new(&finder->trace, &finder->request);
}

static void take_record(void *context, const struct record *record)
{
    struct finder *finder = context;

    if (record->type == RECORD_FACT || record->type == RECORD_FINDING ||
        record->type >= RECORD_LATER)
        writer_copy(finder->writer, record->type, record->body);
    else
        traced_path_take_record(finder->traced, record);
}

static void take_calls(void *context, struct call_run *run)
{
    struct finder *finder = context;

    if (!chain_take_calls(&finder->chain, &finder->trace, run))
        traced_path_take_calls(finder->traced, run);
}

static void take_event(void *context, const struct event *event)
{
    const struct finder *finder = context;

    traced_path_take_event(finder->traced, event);
}

static void end_part(void *context)
{
    struct finder *finder = context;
    const bool has_switches = traced_path_has_switches(finder->traced);

    if (has_switches && !patterns_given(&finder->request.without)) {
        traced_path_write(finder->traced, &finder->chain.units, finder->writer);
    } else if (finder->chain.units.list.count > 0) {
        if (has_switches)
            diag_warn("--without estimates from the units alone, so the trace is not used");
        chain_write(&finder->chain, &finder->request, finder->writer);
    } else if (has_switches) {
        fail("--without needs units, and the stream has none; read what systemctl show prints");
    }
    finder->has_path |= has_switches || finder->chain.units.list.count > 0;
    traced_path_free(finder->traced);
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
    static const struct stream_handlers handlers = {.begin_part = begin_part,
                                                    .record = take_record,
                                                    .calls = take_calls,
                                                    .event = take_event,
                                                    .end_part = end_part};
    struct tool *tool = tool_start(&SPEC, argc, argv);
    struct finder finder = {.writer = tool->writer};

    take_options(tool, &finder.request);
    tool_read_timed(tool, &finder.trace, &handlers, &finder, "a critical path");
    if (!finder.has_path && !trace_is_empty(&finder.trace))
        fail("the stream has neither switches nor units; record sched:sched_switch and "
             "sched:sched_waking, as ubt-record --wall does, or read what systemctl show prints");
    patterns_warn_unmatched(&finder.request.without, "unit that the goal waits for");
    patterns_free(&finder.request.to);
    patterns_free(&finder.request.process);
    patterns_free(&finder.request.without);
    trace_free(&finder.trace);
    return tool_finish(tool, STATUS_DONE);
}

/* ubt-ftrace: a trace.dat for trace-cmd and KernelShark. */
#include "common/base/units.h"
#include "common/io/failure.h"
#include "common/profile/total_bound.h"
#include "common/tool/timed.h"
#include "formats/ftrace/write/write.h"

enum {
    OPTION_PROFTOOL = OPTION_LONG_ONLY
};

static const struct option_spec OPTIONS[] = {
    {'f', "format", "FORMAT", "funcgraph (the default) or function"},
    {OPTION_PROFTOOL, "proftool", NULL, "keep the quirks of U-Boot's proftool"},
    {0},
};

static const char *const FORMATS[] = {
    [DAT_FUNCGRAPH] = "funcgraph", [DAT_FUNCTION] = "function", NULL};

static const struct tool_spec SPEC = {
    .name = "ubt-ftrace",
    .summary = "Write the calls as a trace.dat, for trace-cmd and KernelShark.",
    .example = "ubt-read trace.bin | ubt-symbolize -m System.map | ubt-ftrace -o trace.dat",
    .options = OPTIONS,
    .product = PRODUCT_BINARY,
    .failure_text = DAT_FAILURE_TEXT,
};

struct ftrace_export {
    struct dat_writer *writer;
    const struct trace *trace;
    uint64_t events;
    struct total_bound total; /* of the current part */
    bool is_lower_bound;
};

static void take_record(void *context, const struct record *record)
{
    struct ftrace_export *conversion = context;

    total_bound_add_record(&conversion->total, conversion->trace, record);
    if (record->type == RECORD_SYMBOL)
        dat_writer_add_symbol(conversion->writer, record->number, record->text);
}

static void take_calls(void *context, struct call_run *run)
{
    struct ftrace_export *conversion = context;

    total_bound_add_calls(&conversion->total, conversion->trace, run);
    dat_writer_add_calls(conversion->writer, run);
}

static void count_event(void *context, const struct event *event)
{
    struct ftrace_export *conversion = context;

    (void)event;
    conversion->events++;
}

static void end_part(void *context)
{
    struct ftrace_export *conversion = context;

    conversion->is_lower_bound |= total_bound_marks(&conversion->total).bound != BOUND_NONE;
    total_bound_clear(&conversion->total);
    dat_writer_end_part(conversion->writer);
}

int main(int argc, char *argv[])
{
    struct tool *tool = tool_start(&SPEC, argc, argv);
    struct dat_style style = {.tracer = DAT_FUNCGRAPH};
    struct trace trace = {0};

    for (const struct given_option *option; (option = tool_next_option(tool));) {
        if (option->spec->key == 'f')
            style.tracer = (enum dat_tracer)option_choice(option, FORMATS);
        else
            style.proftool = true;
    }

    const struct stream_handlers handlers = {.record = take_record,
                                             .calls = take_calls,
                                             .event = count_event,
                                             .end_part = end_part,
                                             .wants_orphans = style.proftool};
    struct ftrace_export conversion = {.writer = dat_writer_new(&trace, style), .trace = &trace};

    tool_read_timed(tool, &trace, &handlers, &conversion, "a trace.dat");
    tool_suggest_symbolize(&trace);
    if (conversion.events > 0)
        diag_warn("%s %s left out, as only calls are written; ubt-dump shows events",
                  format_count(conversion.events).text,
                  conversion.events == 1 ? "event is" : "events are");
    else if (trace.has_counts && !trace.has_calls)
        diag_warn("the trace has only counts of calls, which have no times, so the file is empty; "
                  "ubt-fold -f calls shows them");
    /* The function tracer's records have no durations. */
    if (conversion.is_lower_bound && style.tracer == DAT_FUNCGRAPH)
        diag_warn("the total is a lower bound, which a trace.dat cannot show; ubt-report says why");
    dat_writer_finish(conversion.writer, tool->out);
    trace_free(&trace);
    return tool_finish(tool, STATUS_DONE);
}

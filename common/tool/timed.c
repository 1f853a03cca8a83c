#include "common/tool/timed.h"

#include "common/stream/no_times.h"

/* Static, so that the tool's other handlers get their own context without wrappers. */
static struct {
    const struct tool *tool;
    const struct trace *trace;
    const struct stream_handlers *handlers;
    const char *user;
} reading;

static void take_record(void *context, const struct record *record)
{
    if (record->type == RECORD_FACT && trace_lacks_times(reading.trace))
        fail("%s: the trace has no times, which %s needs; ubt-report and ubt-flame show its stacks",
             reading.tool->in->name, reading.user);
    if (reading.handlers->record)
        reading.handlers->record(context, record);
}

void tool_read_timed(struct tool *tool, struct trace *trace, const struct stream_handlers *handlers,
                     void *context, const char *user)
{
    struct stream_handlers checked = *handlers;

    reading.tool = tool;
    reading.trace = trace;
    reading.handlers = handlers;
    reading.user = user;
    if (user)
        checked.record = take_record;
    tool_read(tool, trace, &checked, context);
}

void tool_read_timeline(struct tool *tool, struct trace *trace,
                        const struct stream_handlers *handlers, void *context)
{
    tool_read_timed(tool, trace, handlers, context, "a timeline");
    tool_suggest_symbolize(trace);
    if (trace->has_counts && !trace->has_calls && !trace->has_events)
        diag_warn("the trace is only a function list, which has no times; use ubt-fold -f calls");
}

/* ubt-dump: one tab-separated line for each call or event. */
#include "common/stream/arguments.h"
#include "common/stream/bounds.h"
#include "common/stream/no_times.h"
#include "common/stream/stacks.h"
#include "common/stream/values.h"
#include "common/tool/tool.h"

enum {
    OPTION_ORPHANS = OPTION_LONG_ONLY
};

static const struct option_spec OPTIONS[] = {
    {OPTION_ORPHANS, "orphans", NULL, "also print exits whose entry is not in the trace"},
    {0},
};

static const struct tool_spec SPEC = {
    .name = "ubt-dump",
    .summary = "Print a line for each call or event: time_ns, cpu, pid, tid, comm, kind, name,\n"
               "and then key=value columns, separated by tabs.",
    .example = "ubt-read trace.bin | ubt-symbolize -m System.map | ubt-dump | grep udelay",
    .options = OPTIONS,
};

struct dump {
    struct output *out;
    struct trace trace;
    struct frame_list frames;
};

static void put_id(struct output *out, uint32_t id)
{
    output_char(out, '\t');
    if (id == NONE)
        output_char(out, '-');
    else
        output_decimal(out, id);
}

static void begin_line(struct dump *dump, uint64_t time, uint32_t cpu, uint32_t thread_id,
                       const char *kind, struct span name)
{
    const struct thread *thread = trace_thread(&dump->trace, thread_id);
    struct output *out = dump->out;

    if (time == 0 && trace_lacks_times(&dump->trace))
        output_char(out, '-');
    else
        output_decimal(out, time);
    put_id(out, cpu);
    put_id(out, thread->pid);
    put_id(out, thread->tid);
    output_char(out, '\t');
    if (thread->comm == NONE)
        output_char(out, '-');
    else
        output_tsv_cell(out, trace_label(&dump->trace, thread->comm));
    output_text(out, kind);
    output_tsv_cell(out, name);
}

static void put_number(struct dump *dump, const char *key, uint64_t value)
{
    output_text(dump->out, key);
    output_decimal(dump->out, value);
}

static void put_marks(struct dump *dump, bool repaired)
{
    if (repaired)
        output_text(dump->out, "\trepaired=1");
    if (dump->trace.part_count > 1)
        put_number(dump, "\tpart=", dump->trace.part_count);
}

static bool has_line(const struct dump *dump, uint32_t frame)
{
    return trace_frame_line(&dump->trace, frame).number > 0;
}

static void put_source_line(struct dump *dump, const char *before, uint32_t frame,
                            enum escape_style style)
{
    const struct source_line line = trace_frame_line(&dump->trace, frame);

    output_text(dump->out, before);
    if (line.number == 0) {
        output_char(dump->out, '-');
        return;
    }
    output_escaped(dump->out, trace_label(&dump->trace, line.file), style);
    put_number(dump, ":", line.number);
}

static void put_outcome(struct dump *dump, const struct call *exit)
{
    struct output *out = dump->out;
    struct span arguments = call_arguments(exit);

    if (exit->bound != BOUND_NONE)
        output_format(out, "\tlower_bound=%s", bound_key(exit->bound));
    if (exit->failed)
        output_text(out, "\tfailed=1");
    for (struct argument argument; arguments_next(&arguments, &argument);) {
        output_text(out, "\targ_");
        output_escaped(out, argument.field.name, ESCAPE_TSV);
        output_char(out, '=');
        output_value(out, &dump->trace, argument.field.kind, argument.value, ESCAPE_TSV);
    }
}

static void dump_calls(void *context, struct call_run *run)
{
    struct dump *dump = context;

    for (const struct call *call = run->calls; call < run->calls + run->count; call++) {
        const struct site *site = &dump->trace.part.sites.items[call->site];

        begin_line(dump, call->time, run->cpu, run->thread,
                   call->kind == CALL_ENTER ? "\tenter\t" : "\texit\t",
                   trace_label(&dump->trace, site->label));
        put_number(dump, "\tdepth=", (uint64_t)call->level + (call->kind != CALL_ORPHAN));
        if (site->caller != NONE) {
            output_text(dump->out, "\tcaller=");
            output_escaped(dump->out, trace_frame_label(&dump->trace, site->caller), ESCAPE_TSV);
        }
        if (call->kind == CALL_EXIT)
            put_number(dump, "\tduration_ns=", call->duration);
        else if (call->kind == CALL_ORPHAN)
            output_text(dump->out, "\torphan=1");
        put_marks(dump, call->repair != REPAIR_NONE);
        if (has_line(dump, site->function))
            put_source_line(dump, "\tline=", site->function, ESCAPE_TSV);
        if (has_line(dump, site->caller))
            put_source_line(dump, "\tcaller_line=", site->caller, ESCAPE_TSV);
        if (call_has_outcome(call))
            put_outcome(dump, call);
        output_char(dump->out, '\n');
    }
}

/*
 * A field's key must not clash with a column that this tool adds nor, if it is empty, look like a
 * spreadsheet formula.
 */
static void put_key(struct output *out, struct span key, bool has_lines)
{
    output_char(out, '\t');
    if (key.length == 0 || span_is(key, "weight") || span_is(key, "stack") ||
        span_is(key, "repaired") || span_is(key, "part") || span_is(key, "interrupt") ||
        (has_lines && span_is(key, "stack_lines")))
        output_text(out, "field_");
    output_tsv_cell(out, key);
    output_char(out, '=');
}

static void dump_event(void *context, const struct event *event)
{
    struct dump *dump = context;
    const struct event_type *type = &dump->trace.part.types.items[event->type];
    struct output *out = dump->out;
    bool has_lines = false;

    begin_line(dump, event->time, event->cpu, event->thread, "\tevent\t", type->name);
    if (type->class == EVENT_SAMPLE)
        put_number(dump, "\tweight=", event->weight);
    stack_frames(&dump->trace, event->stack, &dump->frames);
    for (size_t i = 0; i < dump->frames.ids.count; i++) {
        output_text(out, i == 0 ? "\tstack=" : ";");
        output_escaped(out, trace_frame_label(&dump->trace, dump->frames.ids.items[i]),
                       ESCAPE_TSV_FRAME);
        has_lines |= has_line(dump, dump->frames.ids.items[i]);
    }
    for (size_t i = 0; i < type->field_count; i++) {
        put_key(out, type->fields[i].name, has_lines);
        output_value(out, &dump->trace, type->fields[i].kind, event->values[i], ESCAPE_TSV);
    }
    put_marks(dump, event->repaired);
    for (size_t i = 0; has_lines && i < dump->frames.ids.count; i++)
        put_source_line(dump, i == 0 ? "\tstack_lines=" : ";", dump->frames.ids.items[i],
                        ESCAPE_TSV_FRAME);
    if (event->context >= CONTEXT_SOFTIRQ)
        output_text(out,
                    event->context == CONTEXT_SOFTIRQ ? "\tinterrupt=soft" : "\tinterrupt=hard");
    output_char(out, '\n');
}

int main(int argc, char *argv[])
{
    struct tool *tool = tool_start(&SPEC, argc, argv);
    struct stream_handlers handlers = {.calls = dump_calls, .event = dump_event};
    struct dump dump = {.out = tool->out};

    while (tool_next_option(tool))
        handlers.wants_orphans = true;
    tool_read(tool, &dump.trace, &handlers, &dump);
    tool_suggest_symbolize(&dump.trace);
    array_free(&dump.frames.ids);
    trace_free(&dump.trace);
    return tool_finish(tool, STATUS_DONE);
}

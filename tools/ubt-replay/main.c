/* ubt-replay: the calls and events in order, indented, with their starts and durations. */
#include "common/base/units.h"
#include "common/profile/total_bound.h"
#include "common/stream/arguments.h"
#include "common/stream/values.h"
#include "common/tool/timed.h"
#include "formats/linux/syscalls.h"
#include "tools/ubt-replay/line_queue.h"

enum {
    OPTION_NO_COLLAPSE = OPTION_LONG_ONLY
};

enum {
    FRAMES_SHOWN = 4
};

static const struct option_spec OPTIONS[] = {
    {OPTION_NO_COLLAPSE, "no-collapse", NULL,
     "show every repeat of a call, and every line of a log"},
    {0},
};

static const struct tool_spec SPEC = {
    .name = "ubt-replay",
    .summary = "Print the calls and events in order, indented, with their starts and durations.",
    .example = "ubt-filter -D 2 -t 1ms boot.ubt | ubt-replay",
    .options = OPTIONS,
};

struct open_lines {
    ARRAY(uint64_t) serials; /* outermost first */
};

struct replay {
    struct trace trace;
    struct line_queue queue;
    ARRAY(struct open_lines) threads;
    bool collapses;

    /* Of the current part. */
    bool is_filtered;
    uint64_t log_lines_left_out;
    struct syscall_names syscalls;
    struct total_bound total;
};

static struct line new_line(struct replay *replay, enum line_kind kind, uint64_t time,
                            uint32_t thread)
{
    struct line line = {.time = trace_elapsed(&replay->trace, time),
                        .calls = 1,
                        .thread = thread,
                        .tid = NONE,
                        .comm = NONE,
                        .kind = (uint8_t)kind};

    if (thread != NONE) {
        array_extend(&replay->threads, (size_t)thread + 1);
        line.tid = replay->trace.part.threads.items[thread].tid;
        line.comm = replay->trace.part.threads.items[thread].comm;
        line.level = (uint32_t)replay->threads.items[thread].serials.count;
    }
    return line;
}

static uint64_t add_call(struct replay *replay, enum line_kind kind, uint32_t thread,
                         const struct call *call)
{
    struct line line = new_line(replay, kind, call->time, thread);

    line.label = trace_site_label(&replay->trace, call->site);
    line.marks = kind == LINE_OPEN && call->repair != REPAIR_NONE ? MARK_ENTRY_LOST : 0;
    return line_queue_add(&replay->queue, line);
}

static void put_field(struct output *text, const struct trace *trace, struct field field,
                      struct value value)
{
    output_char(text, ' ');
    output_escaped(text, field.name, ESCAPE_TERMINAL);
    output_char(text, '=');
    output_value(text, trace, field.kind, value, ESCAPE_TERMINAL);
}

static void add_arguments(struct replay *replay, struct line *line, struct span arguments)
{
    struct output text = {0};

    for (struct argument argument; arguments_next(&arguments, &argument);)
        put_field(&text, &replay->trace, argument.field, argument.value);
    line_queue_set_text(&replay->queue, line, output_contents(&text));
    output_free(&text);
}

static void end_call(struct replay *replay, uint32_t thread, const struct call *call)
{
    struct open_lines *open = &replay->threads.items[thread];
    const uint64_t serial = open->serials.items[--open->serials.count];
    struct line *line = line_queue_find(&replay->queue, serial);

    if (line)
        line->kind = LINE_CALL;
    else
        line = line_queue_find(&replay->queue, add_call(replay, LINE_CLOSE, thread, call));
    line->duration = call->duration;
    if (call->repair != REPAIR_NONE)
        line->marks |= call->repair == REPAIR_OPEN ? MARK_NEVER_RETURNED : MARK_EXIT_LOST;
    if (call->bound != BOUND_NONE)
        line->marks |= MARK_LOWER_BOUND;
    if (call->failed)
        line->marks |= MARK_FAILED;
    if (call->arguments)
        add_arguments(replay, line, *call->arguments);
    if (replay->collapses && line->kind == LINE_CALL)
        line_queue_collapse(&replay->queue, serial);
}

static void take_calls(void *context, struct call_run *run)
{
    struct replay *replay = context;

    total_bound_add_calls(&replay->total, &replay->trace, run);
    for (const struct call *call = run->calls; call < run->calls + run->count; call++) {
        if (call->kind == CALL_ENTER) {
            const uint64_t serial = add_call(replay, LINE_OPEN, run->thread, call);

            array_push(&replay->threads.items[run->thread].serials, serial);
        } else if (call->kind == CALL_EXIT) {
            end_call(replay, run->thread, call);
        } else {
            add_call(replay, LINE_ORPHAN, run->thread, call);
        }
    }
}

/* Takes over `text`. */
static void add_text(struct replay *replay, struct line line, struct output *text)
{
    line.text = copy_span(output_contents(text));
    output_free(text);
    line_queue_add(&replay->queue, line);
}

static void put_stack(struct output *text, const struct trace *trace, uint32_t stack)
{
    for (size_t i = 0; stack != NONE && i < FRAMES_SHOWN; i++) {
        output_text(text, i == 0 ? "  in " : " < ");
        output_escaped(text, trace_frame_label(trace, trace->part.stacks.items[stack].frame),
                       ESCAPE_TERMINAL);
        stack = trace->part.stacks.items[stack].parent;
    }
    if (stack != NONE)
        output_text(text, " < ...");
}

static void take_event(void *context, const struct event *event)
{
    struct replay *replay = context;
    const struct event_type *type = &replay->trace.part.types.items[event->type];

    /* A filter that drops calls keeps every log line, and the log would then swamp the calls. */
    if (replay->collapses && replay->is_filtered && replay->trace.has_calls &&
        span_is(type->name, "log")) {
        replay->log_lines_left_out++;
        return;
    }

    const struct span syscall = syscall_name(&replay->syscalls, &replay->trace, event);
    struct line line = new_line(replay, LINE_EVENT, event->time, event->thread);
    struct output text = {0};

    output_text(&text, "* ");
    output_escaped(&text, type->name, ESCAPE_TERMINAL);
    if (syscall.length > 0)
        output_format(&text, " %.*s", SPAN_ARGS(syscall));
    if (type->class == EVENT_SAMPLE)
        output_format(&text, " weight=%" PRIu64, event->weight);
    for (size_t i = 0; i < type->field_count; i++)
        put_field(&text, &replay->trace, type->fields[i], event->values[i]);
    put_stack(&text, &replay->trace, event->stack);
    line.marks = event->repaired ? MARK_MADE_UP : 0;
    add_text(replay, line, &text);
}

static void add_loss(struct replay *replay, uint32_t cpu)
{
    struct output text = {0};

    output_text(&text, "* events were lost");
    if (cpu != NONE)
        output_format(&text, " on CPU %" PRIu32, cpu);
    add_text(replay, new_line(replay, LINE_EVENT, replay->trace.part.end, NONE), &text);
}

static void take_record(void *context, const struct record *record)
{
    struct replay *replay = context;
    struct printer *printer = &replay->queue.printer;

    total_bound_add_record(&replay->total, &replay->trace, record);
    if (record->type == RECORD_THREAD && record->id > 0 && !printer->shows_threads) {
        printer->shows_threads = true;
        printer->has_titles = false;
    } else if (record->type == RECORD_FACT) {
        replay->is_filtered |= span_is(array_last(&replay->trace.part.facts)->key, "filtered");
    } else if (record->type == RECORD_GAP && record->gap.cause == GAP_LOST &&
               record->gap.edge == GAP_WHOLE) {
        add_loss(replay, record->gap.cpu);
    } else if (record->type == RECORD_EVENTS && !replay->trace.has_calls) {
        /* Events alone have nothing to wait for, and their source may be live. */
        line_queue_print_all(&replay->queue);
    }
}

static void add_bound(struct replay *replay, enum bound_cause cause)
{
    struct output text = {0};

    output_format(&text, "* the total is at least what is shown: %s", bound_reason(cause));
    add_text(replay, new_line(replay, LINE_EVENT, replay->trace.part.end, NONE), &text);
}

static void add_log_count(struct replay *replay)
{
    struct output text = {0};

    output_format(&text, "* %s log line%s left out; --no-collapse shows all",
                  format_count(replay->log_lines_left_out).text,
                  replay->log_lines_left_out == 1 ? "" : "s");
    add_text(replay, new_line(replay, LINE_EVENT, replay->trace.part.end, NONE), &text);
}

static void end_part(void *context)
{
    struct replay *replay = context;
    const enum bound_cause unshown = total_bound_unshown(&replay->total);

    if (replay->log_lines_left_out > 0)
        add_log_count(replay);
    if (unshown != BOUND_NONE)
        add_bound(replay, unshown);
    total_bound_clear(&replay->total);
    line_queue_print_all(&replay->queue);
    replay->queue.printer.has_titles = false;
    replay->is_filtered = false;
    replay->log_lines_left_out = 0;
    syscall_names_clear(&replay->syscalls);
}

static void replay_free(struct replay *replay)
{
    for (size_t i = 0; i < replay->threads.count; i++)
        array_free(&replay->threads.items[i].serials);
    array_free(&replay->threads);
    line_queue_free(&replay->queue);
    trace_free(&replay->trace);
}

int main(int argc, char *argv[])
{
    static const struct stream_handlers handlers = {.record = take_record,
                                                    .calls = take_calls,
                                                    .event = take_event,
                                                    .end_part = end_part,
                                                    .wants_orphans = true};
    struct tool *tool = tool_start(&SPEC, argc, argv);
    struct replay replay = {.collapses = true};

    while (tool_next_option(tool))
        replay.collapses = false;
    replay.queue.printer = (struct printer){
        .out = tool->out, .labels = &replay.trace.labels, .bold_titles = tool_wants_colour(tool)};
    tool_read_timed(tool, &replay.trace, &handlers, &replay, "a replay");
    tool_suggest_symbolize(&replay.trace);
    if (replay.queue.printed == 0 && replay.trace.has_counts)
        diag_warn("the trace is only a function list, which has no order; use ubt-report");
    replay_free(&replay);
    return tool_finish(tool, STATUS_DONE);
}

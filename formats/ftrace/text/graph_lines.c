/* The lines of function_graph: which task each belongs to, and what call or comment it holds. */
#include "formats/encoding/text/findings.h"
#include "formats/encoding/text/scan.h"
#include "formats/ftrace/read/graph.h"
#include "formats/ftrace/text/records.h"

enum {
    GRAPH_COMM_LENGTH = 7 /* the kernel cuts a name to this */
};

static const struct finding_kind NO_STARTS = {
    "calls_without_starts", SEVERITY_NOTICE, "function_graph texts without absolute times",
    "lengths are right, but each call is placed straight after the one before; for a timeline, set "
    "the option funcgraph-abstime"};

static uint32_t thread_of_task(struct text_records *records, struct ftrace_line task)
{
    if (task.comm.length == GRAPH_COMM_LENGTH &&
        threads_comm(&records->threads, task.tid, task.cpu).length > GRAPH_COMM_LENGTH)
        task.comm.length = 0;
    return text_records_thread(records, &task);
}

/*
 * A CPU without task-switch banners runs one task throughout. Depths count from the start of
 * tracing, so if the CPU's first line is inside a call, its task has migrated from another CPU.
 */
static uint32_t first_thread(struct text_records *records, const struct ftrace_line *line,
                             uint32_t depth)
{
    const struct first_task *first =
        text_survey_first_task(records->survey, records->recording, line->cpu);

    if (first)
        return thread_of_task(
            records, (struct ftrace_line){
                         .cpu = line->cpu, .pid = NONE, .tid = first->tid, .comm = first->comm});

    const uint32_t moved =
        records->calls.gap_edges == 0 ? text_calls_thread_at(&records->calls, depth) : NONE;

    return moved != NONE ? moved : writer_thread(records->writer, NONE, NONE, span_of(""));
}

/* `depth` is that of a call which could begin here. */
static uint32_t thread_of(struct text_records *records, const struct ftrace_line *line,
                          uint32_t depth)
{
    if (line->tid != NONE)
        return thread_of_task(records, *line);
    if (map_get(&records->running, line->cpu) == NONE)
        map_put(&records->running, line->cpu, first_thread(records, line, depth));
    return map_get(&records->running, line->cpu);
}

static void write_exit(struct text_records *records, struct printed_call call)
{
    if (text_calls_exit(&records->calls, &call))
        return;
    call.frame = text_kernel_frame(&records->frames, FRAME_FUNCTION, span_of("[unknown]"));
    text_calls_exit(&records->calls, &call);
}

/* The text of a comment; empty if `text` does not start with one. */
static struct span inside_comment(struct span text)
{
    scan_blanks(&text);
    if (!span_take_prefix(&text, "/* "))
        return (struct span){text.data, 0};
    if (span_ends_with(text, " */"))
        text.length -= strlen(" */");
    return text;
}

/* An event prints its name before its fields. Other comments were written to trace_marker. */
static void write_comment(struct text_records *records, struct text_record *record,
                          struct span text, uint32_t thread)
{
    struct span rest = text;
    const struct span word = scan_word(&rest);
    const bool is_event =
        span_starts_with(word, "sys_") ||
        (span_ends_with(word, ":") && (event_system((struct span){word.data, word.length - 1}) ||
                                       span_find(rest, "=") < rest.length));

    output_clear(&records->text);
    if (!is_event)
        output_text(&records->text, "tracing_mark_write: ");
    output_span(&records->text, text);
    record->line.body = output_contents(&records->text);
    text_records_write_event(records, record, thread);
}

static void write_calls_column(struct text_records *records, struct text_record *record)
{
    const struct ftrace_line *line = &record->line;
    struct span text = line->body;
    const uint32_t depth = (uint32_t)(scan_blanks(&text) / 2);
    const bool closes = scan_char(&text, '}');
    struct printed_call call = {{line->time, thread_of(records, line, depth + closes), line->cpu},
                                line->duration,
                                record->number,
                                NONE,
                                .depth = depth};

    if (closes) {
        /* A return value may follow the name, or stand alone as "= 0x0" or "ret=0x0". */
        struct span comment = inside_comment(text);
        const struct span name = scan_word(&comment);

        if (name.length > 0 && span_find(name, "=") == name.length)
            call.frame = text_kernel_frame(&records->frames, FRAME_FUNCTION, name);
        write_exit(records, call);
    } else if (span_starts_with(text, "/*")) {
        write_comment(records, record, inside_comment(text), call.moment.thread);
    } else {
        struct span name = span_take_until(&text, '(');

        text.length = span_find(text, " /*");
        call.frame = text_kernel_frame(&records->frames, FRAME_FUNCTION, scan_word(&name));
        text_calls_enter(&records->calls, &call);
        call.is_leaf = span_ends_with(text, ";");
        if (call.is_leaf)
            write_exit(records, call);
    }
}

void text_records_write_graph(struct text_records *records, struct text_record *record)
{
    struct ftrace_line *line = &record->line;

    if (line->kind == LINE_BANNER) {
        if (ftrace_line_parse_task(line->body, line))
            map_put(&records->running, line->cpu, thread_of_task(records, *line));
        return;
    }
    if (line->time == NO_TIME && !records->calls.lacks_times) {
        findings_add(&records->writer->findings, &NO_STARTS, 1, NULL);
        /* Events among the calls have no true times either, so nothing is measured between them. */
        writer_gap(records->writer, &(struct gap){NONE, GAP_NOT_RECORDED, .edge = GAP_BEGINS});
        records->calls.lacks_times = true;
    }
    write_calls_column(records, record);
}

/* From the fields calltime and rettime, which are hexadecimal. 0 if they are not there. */
static uint64_t raw_duration(struct span fields)
{
    uint64_t start, end;

    fields = span_after(fields, span_find(fields, " calltime="));
    return span_take_prefix(&fields, " calltime=") && scan_hex(&fields, &start) &&
                   span_take_prefix(&fields, " rettime=") && scan_hex(&fields, &end)
               ? graph_duration(start, end)
               : 0;
}

/* trace-cmd report -R: "func=NAME depth=0", with other fields before or after the depth. */
static bool write_raw(struct text_records *records, const struct text_record *record,
                      struct span fields, bool enters)
{
    const struct ftrace_line *line = &record->line;
    const struct span name = scan_word(&fields);
    struct span depth = span_after(fields, span_find(fields, " depth="));
    struct printed_call call = {.duration = NO_TIME, .line = record->number};

    if (!span_take_prefix(&depth, " depth="))
        return false;
    /* An interrupt in the outermost call's exit can have the depth -1. */
    if (!scan_char(&depth, '-') && !scan_id(&depth, &call.depth))
        return false;
    call.depth++;
    call.raw_duration = enters ? 0 : raw_duration(fields);
    call.moment = (struct moment){line->time, text_records_thread(records, line), line->cpu};
    call.frame = text_kernel_frame(&records->frames, FRAME_FUNCTION, name);
    if (enters)
        text_calls_enter(&records->calls, &call);
    else
        write_exit(records, call);
    return true;
}

bool text_records_write_funcgraph(struct text_records *records, struct text_record *record,
                                  struct span fields, bool enters)
{
    if (span_take_prefix(&fields, "func="))
        return write_raw(records, record, fields, enters);
    if (!ftrace_line_parse_calls(without_last_blanks(fields), &record->line))
        return false;
    record->line.kind = LINE_GRAPH;
    write_calls_column(records, record);
    return true;
}

#include "formats/ftrace/text/records.h"

#include "formats/encoding/text/findings.h"
#include "formats/encoding/text/scan.h"
#include "formats/ftrace/read/repeats.h"

enum text_role {
    TEXT_ROLE_UNDECIDED,
    TEXT_ROLE_EVENT,
    TEXT_ROLE_SWITCH,
    TEXT_ROLE_RENAME,
    TEXT_ROLE_FUNCTION,
    TEXT_ROLE_REPEATS,
    TEXT_ROLE_MARKER,
    TEXT_ROLE_ENTRY,
    TEXT_ROLE_EXIT,
};

/* Old Android kernels print 0 in place of the function that wrote a marker. */
static const struct {
    const char *event;
    enum text_role role;
} ROLES[] = {
    {"sched_switch", TEXT_ROLE_SWITCH},        {"task_rename", TEXT_ROLE_RENAME},
    {"function", TEXT_ROLE_FUNCTION},          {"func_repeats", TEXT_ROLE_REPEATS},
    {"tracing_mark_write", TEXT_ROLE_MARKER},  {"0", TEXT_ROLE_MARKER},
    {"funcgraph_entry", TEXT_ROLE_ENTRY},      {"funcgraph_exit", TEXT_ROLE_EXIT},
    {"fgraph_retaddr_entry", TEXT_ROLE_ENTRY},
};

void text_records_begin(struct text_records *records, struct writer *writer,
                        struct text_survey *survey, uint32_t recording)
{
    *records = (struct text_records){.writer = writer,
                                     .survey = survey,
                                     .recording = recording,
                                     .threads = {.writer = writer},
                                     .stacks = {.writer = writer},
                                     .frames = {.writer = writer},
                                     .fields = {.frames = &records->frames},
                                     .calls = {.out = graph_calls_open(writer)}};
    writer_fact(writer, "source", "ftrace text");
    writer_fact(writer, "format", "ftrace-text");
}

/*
 * The task column has the name from when the text was printed; a name from a switch is preferred.
 */
uint32_t text_records_thread(struct text_records *records, const struct ftrace_line *line)
{
    return threads_named_id(&records->threads, line->pid, line->tid, line->cpu, line->comm,
                            !records->has_switches && line->tid != 0);
}

static ALWAYS_INLINE struct text_kind *kind_of(struct text_records *records, struct span name)
{
    struct text_kind *kind = text_fields_kind(&records->fields, name);

    if (UNLIKELY(kind->role == TEXT_ROLE_UNDECIDED)) {
        kind->role = TEXT_ROLE_EVENT;
        for (size_t i = 0; i < COUNT_OF(ROLES); i++)
            if (span_is(kind->event, ROLES[i].event))
                kind->role = (int)ROLES[i].role;
    }
    return kind;
}

static struct text_kind *system_call_kind(struct text_records *records, const char *prefix,
                                          struct span call)
{
    output_clear(&records->name);
    output_text(&records->name, prefix);
    output_span(&records->name, call);
    return kind_of(records, output_contents(&records->name));
}

/* "sys_read(fd: 3)", "sys_read -> 0x1", or "vfs_read <-ksys_read". NULL for anything else. */
static struct text_kind *take_unnamed_kind(struct text_records *records, struct span *body)
{
    const struct span whole = without_last_blanks(*body);
    struct span rest = whole;
    struct span word = scan_word(&rest);

    if (span_starts_with(whole, "<"))
        return NULL;
    if (span_starts_with(word, "sys_") && span_take_prefix(&rest, " -> ")) {
        *body = rest;
        return system_call_kind(records, "sys_exit_", span_after(word, strlen("sys_")));
    }
    if (span_starts_with(word, "sys_") && span_ends_with(whole, ")") &&
        span_find(word, "(") < word.length) {
        *body = (struct span){whole.data + strlen("sys_"), whole.length - strlen("sys_)")};
        return system_call_kind(records, "sys_enter_", span_take_until(body, '('));
    }
    if (span_find(word, "(") < word.length && !span_ends_with(word, ")")) {
        span_take_until(&rest, ')');
        if (rest.length == 0 && !span_ends_with(whole, ")"))
            return NULL;
    }
    if (word.length > 0 &&
        (rest.length == 0 || span_starts_with(rest, " <") || span_starts_with(rest, " [")))
        return kind_of(records, span_of("function"));
    return NULL;
}

/* Leaves the fields in `body`. */
static ALWAYS_INLINE struct text_kind *take_kind(struct text_records *records, struct span *body)
{
    const size_t length = find_near(*body, 0, ' ');

    if (length < 2 || body->data[length - 1] != ':' ||
        (span_starts_with(*body, "sys_") && memchr(body->data, '(', length)))
        return take_unnamed_kind(records, body);

    struct text_kind *kind = kind_of(records, (struct span){body->data, length - 1});

    if (UNLIKELY(kind->role == TEXT_ROLE_MARKER))
        return kind_of(records, span_of("print"));
    scan_skip(body, length);
    scan_blanks(body);
    return kind;
}

/* The option func-args prints "vfs_read(count=1) <-ksys_read". */
static struct span without_arguments(struct text_records *records, struct span fields)
{
    struct span rest = fields;
    const struct span function = span_take_until(&rest, '(');

    if (rest.length == 0 || span_ends_with(function, " ") || span_ends_with(function, "="))
        return fields;
    span_take_until(&rest, ')');
    output_clear(&records->name);
    output_span(&records->name, function);
    output_span(&records->name, rest);
    return output_contents(&records->name);
}

/*
 * Takes off what the option func-no-repeats adds to a function: "(repeats: 9, last_ts: 1.000002)"
 * in the kernel's text, and the same under other names in trace-cmd's. Returns 0 if it is not
 * there.
 */
static uint64_t take_repeats(struct span *fields, uint64_t *time)
{
    static const char *const OPENINGS[] = {"(repeats:", "(count:", " count="};
    struct span rest;
    uint64_t count, delta;

    for (size_t i = 0; i < COUNT_OF(OPENINGS); i++) {
        struct span function = *fields;

        if (!span_take_last(&function, OPENINGS[i], &rest))
            continue;
        scan_blanks(&rest);
        if (!scan_decimal(&rest, &count) || count > UINT16_MAX)
            return 0;
        *fields = function;

        struct span last;

        if (span_take_last(&rest, "last_ts:", &last) && scan_blanks(&last) > 0)
            scan_time(&last, SECOND_DIGITS, time);
        else if ((span_take_last(&rest, "delta: -", &last) ||
                  span_take_last(&rest, "top_delta_ts=0 bottom_delta_ts=", &last)) &&
                 scan_decimal(&last, &delta))
            *time -= min_u64(delta, *time);
        return count;
    }
    return 0;
}

static ALWAYS_INLINE void name_task(struct text_records *records, struct value tid,
                                    struct value comm)
{
    if (tid.number > 0 && tid.number < NONE)
        threads_describe(&records->threads, NONE, (uint32_t)tid.number, NONE, value_span(comm));
}

/* The places of the values are those of the patterns in layouts.c. */
static ALWAYS_INLINE void apply_role(struct text_records *records, struct text_record *record,
                                     int role, const struct value *values)
{
    if (role == TEXT_ROLE_SWITCH) {
        name_task(records, values[1], values[0]);
        name_task(records, values[5], values[4]);
        records->has_switches = true;
    } else if (role == TEXT_ROLE_RENAME) {
        name_task(records, values[0], values[2]);
    } else if (role == TEXT_ROLE_FUNCTION && record->kernel.frames.count == 0) {
        for (size_t i = 0; records->fields.matched->pattern.steps[i].kind != PATTERN_END; i++)
            array_push(&record->kernel.frames, (uint32_t)values[i].number);
    }
}

static uint32_t stack_of(struct text_records *records, const struct text_record *record)
{
    const struct text_callers *const sides[] = {&record->user, &record->kernel};

    records->path.count = 0;
    for (size_t side = 0; side < COUNT_OF(sides); side++)
        for (size_t i = sides[side]->frames.count; i > 0; i--)
            array_push(&records->path, sides[side]->frames.items[i - 1]);
    return stack_table_whole(&records->stacks, records->path.items, records->path.count);
}

static ALWAYS_INLINE uint64_t time_of(struct text_records *records,
                                      const struct text_record *record, uint32_t thread)
{
    const uint64_t last = records->writer->part.event_time;

    if (UNLIKELY(record->line.time == NO_TIME))
        return max_u64(last, text_calls_time(&records->calls, thread));
    if (UNLIKELY(record->line.time < last))
        findings_add_line(&records->writer->findings, &TEXT_LATE_LINES, 1, record->number);
    return max_u64(last, record->line.time);
}

void text_records_write_event(struct text_records *records, struct text_record *record,
                              uint32_t thread)
{
    struct span fields = record->line.body;
    struct text_kind *kind = take_kind(records, &fields);
    struct event event = {.cpu = record->line.cpu, .stack = NONE, .context = record->line.context};
    uint64_t repeats = 0;
    uint64_t last_time = record->line.time;

    if (UNLIKELY(kind && kind->role >= TEXT_ROLE_ENTRY) && record->line.kind == LINE_EVENT) {
        if (!text_records_write_funcgraph(records, record, fields, kind->role == TEXT_ROLE_ENTRY))
            findings_add_line(&records->writer->findings, &TEXT_FOREIGN_LINES, 1, record->number);
        return;
    }
    if (kind && (kind->role == TEXT_ROLE_FUNCTION || kind->role == TEXT_ROLE_REPEATS)) {
        fields = without_last_blanks(fields);
        if (UNLIKELY(
                kind->role == TEXT_ROLE_REPEATS ||
                (span_ends_with(fields, ")") && span_find(fields, " (repeats:") < fields.length)))
            repeats = take_repeats(&fields, &last_time);
        if (UNLIKELY(repeats > 0))
            kind = kind_of(records, span_of("function"));
        fields = without_arguments(records, fields);
    }
    if (UNLIKELY(!kind || !text_fields_parse(&records->fields, kind, fields, &event))) {
        findings_add_line(&records->writer->findings, &FINDING_GARBLED_RECORDS, 1, record->number);
        writer_loss(records->writer, record->line.cpu);
        return;
    }
    if (records->fields.matched)
        apply_role(records, record, kind->role, event.values);
    if (UNLIKELY(record->kernel.frames.count + record->user.frames.count > 0))
        event.stack = stack_of(records, record);
    event.thread = thread != NONE ? thread : text_records_thread(records, &record->line);
    event.time = time_of(records, record, event.thread);
    if (UNLIKELY(repeats > 0))
        write_function_repeats(records->writer, event, repeats, last_time);
    else
        writer_event(records->writer, &event);
}

void text_records_write(struct text_records *records, struct text_record *record)
{
    text_losses_advance(&records->survey->losses, record->number, records->writer);
    records->calls.gap_edges = records->survey->losses.written;
    if (LIKELY(record->line.kind == LINE_EVENT))
        text_records_write_event(records, record, NONE);
    else
        text_records_write_graph(records, record);
}

void text_records_finish(struct text_records *records)
{
    text_calls_finish(&records->calls);
    threads_free(&records->threads);
    stack_table_free(&records->stacks);
    text_fields_free(&records->fields);
    text_frames_free(&records->frames);
    map_free(&records->running);
    output_free(&records->name);
    output_free(&records->text);
    array_free(&records->path);
}

#include "formats/perf/text/samples.h"

#include "common/base/diag.h"
#include "common/stream/no_times.h"
#include "formats/encoding/text/findings.h"
#include "formats/encoding/text/scan.h"
#include "formats/perf/session/events.h"
#include "formats/perf/session/loss.h"

enum script_role {
    SCRIPT_ROLE_UNDECIDED,
    SCRIPT_ROLE_COUNTER,
    SCRIPT_ROLE_TRACEPOINT,
    SCRIPT_ROLE_TIMED_TRACEPOINT, /* whose period is the time in one of its fields */
};

void script_samples_begin(struct script_samples *samples, struct writer *writer,
                          const struct script_columns *columns)
{
    *samples = (struct script_samples){
        .writer = writer,
        .columns = *columns,
        .threads = {.writer = writer},
        .stacks = {.table = {.writer = writer}},
        .kernel = {.writer = writer},
        .frames = {.kernel = &samples->kernel, .has_modules = columns->has_modules},
        .fields = {.frames = &samples->kernel}};
    writer_fact(writer, "source", "perf script text");
    writer_fact(writer, "format", "perf-script");
    if (!columns->may_have_time)
        writer_no_times(writer);
}

/* perf calls a thread ":TID" if it does not know its name. */
static uint32_t thread_of(struct script_samples *samples, const struct script_head *head)
{
    struct span comm = head->comm;
    uint64_t number;

    if (span_starts_with(comm, ":") &&
        (span_is(comm, ":-1") || span_to_decimal(span_after(comm, 1), &number)))
        comm.length = 0;
    if (LIKELY(head->has_tid))
        return threads_named_id(&samples->threads, head->pid, head->tid, head->cpu, comm, true);
    if (comm.length == 0)
        return NONE;

    const uint32_t id = names_intern(&samples->comms, comm);

    if (id == samples->comm_threads.count)
        array_push(&samples->comm_threads, writer_thread(samples->writer, NONE, NONE, comm));
    return samples->comm_threads.items[id];
}

static uint64_t time_of(struct script_samples *samples, const struct script_head *head,
                        uint64_t line)
{
    const uint64_t last = samples->writer->part.event_time;

    if (UNLIKELY(head->time < last))
        findings_add_line(&samples->writer->findings, &TEXT_LATE_LINES, 1, line);
    return max_u64(head->time, last);
}

/* Without periods, samples can only be counted. */
static void describe_counter(struct script_samples *samples, struct text_kind *kind,
                             const struct script_head *head)
{
    struct output name = {0};

    perf_put_given_name(&name, head->event.length > 0 ? head->event : kind->name);
    kind->name = pool_copy(&samples->fields.pool, output_contents(&name));
    output_free(&name);

    struct span rest = kind->name;
    const struct span counter = span_take_until(&rest, ':');

    kind->role = SCRIPT_ROLE_COUNTER;
    if (!head->has_period)
        kind->unit = span_of("samples");
    else if (head->event.length == 0)
        kind->unit = span_of("events");
    else if (span_starts_with(counter, "cpu-clock") || span_starts_with(counter, "task-clock") ||
             span_starts_with(counter, "offcpu-time"))
        kind->unit = span_of("ns");
    else
        kind->unit = span_is(counter, "cpu-cycles") ? span_of("cycles") : counter;
}

static void describe_kind(struct script_samples *samples, struct text_kind *kind,
                          const struct script_head *head)
{
    const bool is_timed = span_starts_with(kind->name, "sched:sched_stat_") &&
                          (head->has_period || span_find(head->rest, "=") < head->rest.length);

    if (!script_is_tracepoint(head)) {
        describe_counter(samples, kind, head);
        return;
    }
    kind->role = is_timed ? SCRIPT_ROLE_TIMED_TRACEPOINT : SCRIPT_ROLE_TRACEPOINT;
    kind->unit = span_of(is_timed ? "ns" : "events");
}

static uint64_t weight_of(const struct script_samples *samples, const struct script_head *head,
                          int role)
{
    if (head->has_period)
        return head->period;
    if (role != SCRIPT_ROLE_TIMED_TRACEPOINT)
        return 1;

    const struct value *runtime = text_fields_value(&samples->fields, "runtime");
    const struct value *time = runtime ? runtime : text_fields_value(&samples->fields, "delay");

    return time ? time->number : 0;
}

static void open_sample(struct script_samples *samples, const struct script_head *head,
                        uint64_t line)
{
    struct text_kind *kind = text_fields_kind(
        &samples->fields, head->event.length > 0 ? head->event : span_of("samples"));
    struct span fields = head->rest;
    struct span ip = {0};

    if (UNLIKELY(kind->role == SCRIPT_ROLE_UNDECIDED))
        describe_kind(samples, kind, head);
    if (fields.length > 0 &&
        (kind->role == SCRIPT_ROLE_COUNTER || samples->columns.has_ip_after_fields))
        ip = script_take_ip(&fields);
    scan_blanks(&fields);
    /* Where the text was not padded as perf does it. */
    if (kind->role == SCRIPT_ROLE_COUNTER && ip.length == 0)
        ip = fields;
    output_clear(&samples->text);
    if (kind->role != SCRIPT_ROLE_COUNTER)
        output_span(&samples->text, fields);
    if (!text_fields_parse(&samples->fields, kind, output_contents(&samples->text),
                           &samples->event)) {
        findings_add_line(&samples->writer->findings, &FINDING_GARBLED_RECORDS, 1, line);
        writer_loss(samples->writer, head->cpu);
        return;
    }
    samples->is_open = true;
    samples->event.time = time_of(samples, head, line);
    samples->event.weight = weight_of(samples, head, kind->role);
    samples->event.thread = thread_of(samples, head);
    samples->event.cpu = head->cpu;
    samples->has_own_ip = ip.length > 0 && script_frames_take(&samples->frames, ip);
}

static void repeat_sample(struct script_samples *samples, const struct script_head *head,
                          uint64_t line)
{
    samples->is_open = true;
    samples->event.time = time_of(samples, head, line);
    if (head->has_period)
        samples->event.weight = head->period;
}

/* "OUT preempt  next pid/tid: 12/12", where only a record of a whole CPU has the other task. */
static void write_switch(struct script_samples *samples, const struct script_head *head,
                         uint64_t line)
{
    static const struct field fields[] = {{{"out", 3}, FIELD_UNSIGNED},
                                          {{"preempt", 7}, FIELD_UNSIGNED},
                                          {{"other_pid", 9}, FIELD_SIGNED},
                                          {{"other_tid", 9}, FIELD_SIGNED}};
    struct span text = head->record;
    struct value values[COUNT_OF(fields)] = {{.number = span_find(text, " OUT") < text.length},
                                             {.number = span_find(text, " preempt") < text.length}};

    span_take_until(&text, ':');

    const bool cpu_wide = text.length > 0;
    uint32_t *type = &samples->switch_types[cpu_wide];

    for (size_t i = 2; i < COUNT_OF(values); i++)
        if (!span_to_decimal(span_trim(span_take_until(&text, '/')), &values[i].number))
            values[i].number = UINT64_MAX;
    if (*type == 0)
        *type = 1 + writer_event_type(samples->writer,
                                      &(struct event_type){EVENT_PLAIN, span_of("perf:switch"),
                                                           .fields = fields,
                                                           .field_count = cpu_wide ? 4 : 2});

    const uint32_t thread = thread_of(samples, head);

    writer_event(samples->writer, &(struct event){time_of(samples, head, line), 0, *type - 1,
                                                  thread, head->cpu, NONE, .values = values});
}

static void take_record(struct script_samples *samples, const struct script_head *head,
                        uint64_t line)
{
    struct span text = head->record;
    uint64_t count;

    if (span_starts_with(text, "PERF_RECORD_SWITCH") && head->has_time && head->time > 0) {
        write_switch(samples, head, line);
    } else if (span_take_prefix(&text, "PERF_RECORD_LOST lost ") && scan_decimal(&text, &count)) {
        findings_add_line(&samples->writer->findings, &FINDING_LOST_RECORDS, count, line);
        if (!samples->knows_gaps)
            writer_loss(samples->writer, head->cpu);
    }
}

void script_samples_take_head(struct script_samples *samples, const struct script_head *head,
                              uint64_t line)
{
    script_samples_close(samples);
    text_losses_advance(&samples->losses, line, samples->writer);
    if (head->repeats_last)
        repeat_sample(samples, head, line);
    else if (UNLIKELY(head->record.length > 0))
        take_record(samples, head, line);
    else
        open_sample(samples, head, line);
}

static void write_sample(struct script_samples *samples, uint32_t stack)
{
    samples->event.stack = stack;
    writer_event(samples->writer, &samples->event);
    samples->is_open = false;
    samples->frames.stack.count = 0;
    writer_pass_on(samples->writer);
}

size_t script_samples_take_frames(struct script_samples *samples, const struct hashed_lines *hashed,
                                  size_t first)
{
    struct script_frames *frames = &samples->frames;
    const size_t run_end = hashed->lines[first].run_end;
    uint32_t stack = NONE;

    if (run_end == first || frames->stack.count > 0 || run_end == hashed->index.count ||
        indexed_line(&hashed->index, run_end).length > 0)
        return script_frames_take_lines(frames, hashed, first, run_end);

    const size_t end = script_stack_of_chain(&samples->stacks, frames, hashed, first, &stack);

    if (end < run_end)
        return end;
    write_sample(samples, stack);
    return end + 1;
}

void script_samples_close(struct script_samples *samples)
{
    if (samples->is_open)
        write_sample(samples, script_stack_of_frames(&samples->stacks, &samples->frames));
    samples->frames.stack.count = 0;
}

void script_samples_free(struct script_samples *samples)
{
    text_losses_free(&samples->losses);
    threads_free(&samples->threads);
    names_free(&samples->comms);
    array_free(&samples->comm_threads);
    script_stacks_free(&samples->stacks);
    text_frames_free(&samples->kernel);
    script_frames_free(&samples->frames);
    text_fields_free(&samples->fields);
    output_free(&samples->text);
}

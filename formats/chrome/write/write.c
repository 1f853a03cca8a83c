#include "formats/chrome/write/write.h"

#include "common/base/diag.h"
#include "common/profile/total_bound.h"
#include "common/stream/values.h"
#include "formats/chrome/write/cpus.h"

struct chrome_writer {
    struct chrome_file file;
    struct chrome_threads threads;
    struct schedule schedule;
    struct cpu_tracks cpus;
    bool shows_switches;
    struct frame_list frames; /* of the current event */
    struct output name;
    uint32_t no_stack;        /* a label */
    struct total_bound total; /* of the current part */
};

static void write_calls(void *context, struct call_run *run)
{
    struct chrome_writer *writer = context;
    const struct trace *trace = writer->file.trace;
    struct slices *slices =
        &chrome_threads_find(&writer->threads, run->thread, run->cpu, NONE)->slices;

    total_bound_add_calls(&writer->total, trace, run);
    for (const struct call *call = run->calls; call < run->calls + run->count; call++) {
        const uint64_t time = trace_elapsed(trace, call->time);

        if (call->kind == CALL_ENTER)
            slices_enter(slices, time, trace_site_label(trace, call->site), call->repair);
        else
            slices_exit(slices, time, call);
    }
}

static void put_fields(struct chrome_file *file, const struct event_type *type,
                       const struct event *event)
{
    if (event->cpu != NONE)
        chrome_put_number(file, "cpu", event->cpu);
    for (size_t i = 0; i < type->field_count; i++) {
        chrome_begin_argument(file, viewer_field_prefix(type->fields[i].name),
                              type->fields[i].name);
        chrome_put_value(file, type->fields[i].kind, event->values[i]);
    }
    if (event->repaired) {
        chrome_begin_argument(file, "", span_of("repaired"));
        chrome_put_string(file, span_of("event lost"));
    }
}

static void put_stack(struct chrome_file *file, const struct frame_list *frames)
{
    if (frames->ids.count == 0)
        return;
    chrome_begin_argument(file, "", span_of("stack"));
    for (size_t i = 0; i < frames->ids.count; i++) {
        output_char(file->out, i == 0 ? '[' : ',');
        chrome_put_string(file, trace_frame_label(file->trace, frames->ids.items[i]));
    }
    output_char(file->out, ']');
}

static void write_instant(struct chrome_writer *writer, const struct event_type *type,
                          const struct event *event, uint64_t time)
{
    const struct chrome_track *track =
        chrome_threads_find(&writer->threads, event->thread, event->cpu, NONE);

    chrome_begin_event(&writer->file,
                       &(struct chrome_head){CHROME_INSTANT, "event", type->name,
                                             track->slices.place, .time = {time, 0}});
    put_fields(&writer->file, type, event);
    put_stack(&writer->file, &writer->frames);
    chrome_end_event(&writer->file);
}

/* The stack goes into slices, and the rest into an instant inside the innermost of them. */
static void write_sample(struct chrome_writer *writer, const struct event_type *type,
                         const struct event *event, uint64_t time)
{
    struct chrome_track *track =
        chrome_threads_find(&writer->threads, event->thread, event->cpu, event->type);

    sampler_add(&track->sampler, &track->slices, time,
                span_is(type->unit, "ns") ? event->weight : 0, &writer->frames, writer->no_stack);
    chrome_begin_event(&writer->file, &(struct chrome_head){
                                          CHROME_INSTANT, "sample", type->name, track->slices.place,
                                          .time = slices_next_time(&track->slices, time)});
    chrome_put_number(&writer->file, "weight", event->weight);
    put_fields(&writer->file, type, event);
    chrome_end_event(&writer->file);
}

/*
 * Every argument of a counter is drawn as a series, so it has only its value, and never in quotes.
 */
static void write_counter(struct chrome_writer *writer, const struct event_type *type,
                          const struct event *event, uint64_t time)
{
    struct chrome_file *file = &writer->file;
    const uint32_t pid = trace_thread(file->trace, event->thread)->pid;
    const bool of_cpu = event->thread == NONE && event->cpu != NONE;
    const struct chrome_place place = {
        of_cpu ? cpu_tracks_process(&writer->cpus)
               : tracks_process(&writer->threads.tracks, pid, event->thread),
        0};

    output_clear(&writer->name);
    output_span(&writer->name, type->name);
    if (event->cpu != NONE)
        output_format(&writer->name, " (CPU %" PRIu32 ")", event->cpu);
    chrome_begin_event(file, &(struct chrome_head){CHROME_COUNTER, "counter",
                                                   output_contents(&writer->name), place,
                                                   .time = {time, 0}});
    chrome_begin_argument(file, "", type->unit.length > 0 ? type->unit : span_of("value"));
    output_value(file->out, file->trace, type->fields[0].kind, event->values[0], ESCAPE_JSON);
    chrome_end_event(file);
}

static void write_event(void *context, const struct event *event)
{
    struct chrome_writer *writer = context;
    const struct trace *trace = writer->file.trace;
    const struct event_type *type = &trace->part.types.items[event->type];
    const uint64_t time = trace_elapsed(trace, event->time);

    schedule_event(&writer->schedule, event);
    if (schedule_is_switch(&writer->schedule, event) && event->cpu != NONE &&
        !writer->shows_switches)
        return;
    stack_frames(trace, event->stack, &writer->frames);
    if (type->class == EVENT_SAMPLE)
        write_sample(writer, type, event, time);
    else if (type->class == EVENT_COUNTER && type->field_count > 0 &&
             viewer_is_number(type->fields[0].kind, event->values[0]))
        write_counter(writer, type, event, time);
    else
        write_instant(writer, type, event, time);
}

static void begin_part(void *context)
{
    schedule_begin_part(&((struct chrome_writer *)context)->schedule);
}

static void take_record(void *context, const struct record *record)
{
    struct chrome_writer *writer = context;

    schedule_record(&writer->schedule, record);
    total_bound_add_record(&writer->total, writer->file.trace, record);
}

/* An instant at the end of the part stands for the calls or samples that the stream lacks. */
static void write_omitted(struct chrome_writer *writer, enum bound_cause cause)
{
    const struct trace *trace = writer->file.trace;
    const struct chrome_track *track = chrome_threads_find(&writer->threads, NONE, NONE, NONE);

    chrome_begin_event(&writer->file,
                       &(struct chrome_head){CHROME_INSTANT, "event", span_of("omitted"),
                                             track->slices.place,
                                             .time = {trace_elapsed(trace, trace->part.end), 0}});
    chrome_put_bound(&writer->file, cause);
    chrome_end_event(&writer->file);
}

static void end_part(void *context)
{
    struct chrome_writer *writer = context;
    const enum bound_cause unshown = total_bound_unshown(&writer->total);

    if (unshown != BOUND_NONE)
        write_omitted(writer, unshown);
    total_bound_clear(&writer->total);
    schedule_end_part(&writer->schedule);
    cpu_tracks_end_part(&writer->cpus);
    chrome_threads_end_part(&writer->threads);
}

const struct stream_handlers CHROME_HANDLERS = {
    .begin_part = begin_part,
    .record = take_record,
    .calls = write_calls,
    .event = write_event,
    .end_part = end_part,
};

struct chrome_writer *chrome_writer_new(struct output *out, struct trace *trace,
                                        bool shows_switches)
{
    struct chrome_writer *writer = allocate(1, sizeof *writer);

    writer->file = (struct chrome_file){.out = out, .trace = trace};
    writer->threads = (struct chrome_threads){&writer->file, .tracks = {.trace = trace}};
    writer->schedule = (struct schedule){trace, &CPU_TRACK_HANDLERS, .context = &writer->cpus};
    writer->cpus = (struct cpu_tracks){&writer->threads, .schedule = &writer->schedule};
    writer->shows_switches = shows_switches;
    writer->no_stack = names_intern(&trace->labels, span_of("[no stack]"));
    return writer;
}

void chrome_writer_finish(struct chrome_writer *writer)
{
    schedule_announce(&writer->schedule);
    diag_enforce_strict();
    chrome_end_file(&writer->file);
    schedule_free(&writer->schedule);
    array_free(&writer->frames.ids);
    output_free(&writer->name);
    free(writer);
}

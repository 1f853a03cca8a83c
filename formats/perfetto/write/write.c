#include "formats/perfetto/write/write.h"

#include "common/profile/total_bound.h"
#include "formats/perfetto/write/cpus.h"
#include "formats/perfetto/write/threads.h"
#include "formats/picture/tracks/fields.h"

struct perfetto_writer {
    struct packet_writer packets;
    struct perfetto_threads threads;
    struct perfetto_cpus cpus;
    bool shows_switches;
    struct total_bound total; /* of the current part */
};

static void write_calls(void *context, struct call_run *run)
{
    struct perfetto_writer *writer = context;

    total_bound_add_calls(&writer->total, writer->packets.trace, run);
    perfetto_put_calls(&writer->threads, run);
}

static void write_event(void *context, const struct event *event)
{
    struct perfetto_writer *writer = context;
    const struct event_type *type = &writer->packets.trace->part.types.items[event->type];

    if (perfetto_cpus_event(&writer->cpus, event) && !writer->shows_switches)
        return;
    if (type->class == EVENT_SAMPLE)
        perfetto_put_sample(&writer->threads, event);
    /* A sample has no place for fields, so those that it has go to an instant. */
    if (type->class == EVENT_COUNTER && viewer_is_number(type->fields[0].kind, event->values[0]))
        perfetto_put_counter(&writer->threads, event);
    else if (type->class != EVENT_SAMPLE || type->field_count > 0)
        perfetto_put_instant(&writer->threads, event);
}

static void begin_part(void *context)
{
    perfetto_cpus_begin_part(&((struct perfetto_writer *)context)->cpus);
}

static void take_record(void *context, const struct record *record)
{
    struct perfetto_writer *writer = context;

    perfetto_cpus_record(&writer->cpus, record);
    total_bound_add_record(&writer->total, writer->packets.trace, record);
    if (record->type == RECORD_STACK_RESET)
        packet_forget_stacks(&writer->packets);
    else if (record->type == RECORD_GAP && !record->gap.of_one_task)
        perfetto_put_gap(&writer->threads, &record->gap);
}

static void end_part(void *context)
{
    struct perfetto_writer *writer = context;
    const enum bound_cause unshown = total_bound_unshown(&writer->total);

    if (unshown != BOUND_NONE)
        perfetto_put_omitted(&writer->threads, unshown);
    total_bound_clear(&writer->total);
    perfetto_cpus_end_part(&writer->cpus);
    perfetto_threads_end_part(&writer->threads);
    packet_end_part(&writer->packets);
}

const struct stream_handlers PERFETTO_HANDLERS = {
    .begin_part = begin_part,
    .record = take_record,
    .calls = write_calls,
    .event = write_event,
    .end_part = end_part,
};

struct perfetto_writer *perfetto_writer_new(struct output *out, struct trace *trace,
                                            bool shows_switches)
{
    struct perfetto_writer *writer = allocate(1, sizeof *writer);

    writer->packets = (struct packet_writer){out, .trace = trace};
    writer->threads = (struct perfetto_threads){&writer->packets, .tracks = {.trace = trace}};
    perfetto_cpus_init(&writer->cpus, &writer->packets, &writer->threads.tracks);
    writer->shows_switches = shows_switches;
    return writer;
}

void perfetto_writer_finish(struct perfetto_writer *writer)
{
    perfetto_cpus_finish(&writer->cpus);
    /* An empty file would not be recognised as a trace. */
    if (output_offset(writer->packets.out) == 0) {
        struct output defaults = {0};

        packet_begin_sequence(&writer->packets, &(struct packet_sequence){0}, &defaults);
        output_free(&defaults);
    }
    packet_end_part(&writer->packets);
    free(writer);
}

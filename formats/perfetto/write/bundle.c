#include "formats/perfetto/write/bundle.h"

#include "formats/linux/tracepoint/common_flags.h"
#include "formats/perfetto/kinds.h"

enum {
    EVENTS_PER_BUNDLE = 2048,
    FTRACE_EVENT_TIME = 1,
    FTRACE_EVENT_PID = 2,
};

static void flush(struct bundle_writer *writer)
{
    struct output *bundle = &writer->events;

    protobuf_put_present(bundle, BUNDLE_CPU, writer->cpu);
    protobuf_put_number(bundle, BUNDLE_LOST_EVENTS, writer->follows_loss);
    output_span(&writer->body, output_contents(&writer->columns[COMPACT_NAME]));
    output_clear(&writer->columns[COMPACT_NAME]);
    for (uint32_t field = 0; field < COMPACT_FIELDS; field++)
        if (writer->columns[field].used > 0)
            protobuf_put_message(&writer->body, field, &writer->columns[field]);
    if (writer->body.used > 0)
        protobuf_put_message(bundle, BUNDLE_COMPACT, &writer->body);
    packet_put_plain(writer->packets, 0, PACKET_FTRACE_EVENTS, bundle);
    map_free(&writer->name_places);
    writer->event_count = 0;
    writer->switch_time = writer->waking_time = 0;
    writer->follows_loss = false;
}

static void put_comm(struct bundle_writer *writer, struct output *message, uint32_t field,
                     uint32_t comm)
{
    packet_put_text(writer->packets, message, field,
                    comm == NONE ? span_of("") : trace_label(writer->packets->trace, comm));
}

static void add_name(struct bundle_writer *writer, enum compact_field column, uint32_t comm)
{
    const size_t next = writer->name_places.count;
    const uint32_t place = map_find_or_add(&writer->name_places, comm, next);

    if (place == next)
        put_comm(writer, &writer->columns[COMPACT_NAME], COMPACT_NAME, comm);
    output_varint(&writer->columns[column], place);
}

/* In every kind of event, the name is followed by the tid and the priority. */
static void put_task(struct bundle_writer *writer, uint32_t comm_field, struct bundle_task task)
{
    put_comm(writer, &writer->body, comm_field, task.comm);
    protobuf_put_present(&writer->body, comm_field + 1, task.tid);
    protobuf_put_present(&writer->body, comm_field + 2, (uint64_t)(int64_t)task.priority);
}

static void write_whole(struct bundle_writer *writer, const struct bundle_event *event)
{
    if (event->kind == KIND_SWITCH) {
        put_task(writer, SWITCH_PREV_COMM, event->current);
        protobuf_put_present(&writer->body, SWITCH_PREV_STATE, event->detail);
        put_task(writer, SWITCH_NEXT_COMM, event->other);
    } else {
        put_task(writer, WAKE_COMM, event->other);
        protobuf_put_present(&writer->body, WAKE_TARGET_CPU, event->detail);
    }
    protobuf_put_present(&writer->event, FTRACE_EVENT_TIME, event->time);
    /*
     * A plain event has no context flags, so in an interrupt it must not name the interrupted task.
     */
    protobuf_put_present(&writer->event, FTRACE_EVENT_PID,
                         event->context >= CONTEXT_SOFTIRQ ? 0 : event->current.tid);
    protobuf_put_message(&writer->event, event->kind, &writer->body);
    protobuf_put_message(&writer->events, BUNDLE_EVENT, &writer->event);
}

static void write_compact(struct bundle_writer *writer, const struct bundle_event *event)
{
    const bool switches = event->kind == KIND_SWITCH;
    uint64_t *before = switches ? &writer->switch_time : &writer->waking_time;
    struct output *columns = writer->columns;

    output_varint(&columns[switches ? COMPACT_SWITCH_TIME : COMPACT_WAKING_TIME],
                  event->time - *before);
    output_varint(&columns[switches ? COMPACT_SWITCH_PREV_STATE : COMPACT_WAKING_TARGET_CPU],
                  event->detail);
    output_varint(&columns[switches ? COMPACT_SWITCH_NEXT_PID : COMPACT_WAKING_PID],
                  event->other.tid);
    output_varint(&columns[switches ? COMPACT_SWITCH_NEXT_PRIO : COMPACT_WAKING_PRIO],
                  (uint64_t)(int64_t)event->other.priority);
    add_name(writer, switches ? COMPACT_SWITCH_NEXT_COMM : COMPACT_WAKING_COMM, event->other.comm);
    if (!switches && event->context != CONTEXT_UNKNOWN)
        output_varint(&columns[COMPACT_WAKING_FLAGS], common_flags_of_context(event->context));
    *before = event->time;
}

static void write_held(struct bundle_writer *writer)
{
    if (!writer->is_held)
        return;
    if (writer->is_compact)
        write_compact(writer, &writer->last);
    else
        write_whole(writer, &writer->last);
    writer->is_held = false;
    if (++writer->event_count == EVENTS_PER_BUNDLE)
        flush(writer);
}

static bool has_columns(const struct bundle_writer *writer, const struct bundle_event *event)
{
    if (!writer->is_running_known || writer->running.tid != event->current.tid)
        return false;
    return event->kind == KIND_WAKING ||
           (event->kind == KIND_SWITCH && writer->running.comm == event->current.comm);
}

/*
 * The columns keep no order between a switch and a sched_waking of one time, and have flags for all
 * of a bundle's wake-ups or for none.
 */
static bool needs_new_bundle(const struct bundle_writer *writer, const struct bundle_event *event)
{
    const bool has_wakings = writer->columns[COMPACT_WAKING_TIME].used > 0;
    const bool has_flags = writer->columns[COMPACT_WAKING_FLAGS].used > 0;

    if (event->kind == KIND_SWITCH)
        return has_wakings && event->time == writer->waking_time;
    return writer->is_compact && writer->event_count > 0 &&
           (event->time == writer->switched_at ||
            (has_wakings && has_flags != (event->context != CONTEXT_UNKNOWN)));
}

/*
 * Events of one time are written whole, which keeps their order. The exception is a sched_waking in
 * an interrupt, since only the columns have its flags.
 */
void bundle_put(struct bundle_writer *writer, const struct bundle_event *event)
{
    const bool is_later = event->time > writer->last.time;

    writer->is_compact &= is_later || writer->last.context >= CONTEXT_SOFTIRQ;
    write_held(writer);
    writer->is_compact =
        (is_later || event->context >= CONTEXT_SOFTIRQ) && has_columns(writer, event);
    if (needs_new_bundle(writer, event))
        flush(writer);
    writer->last = *event;
    writer->is_held = true;
    if (event->kind == KIND_SWITCH) {
        writer->has_switched = writer->is_running_known = true;
        writer->running = event->other;
        writer->switched_at = event->time;
    }
}

void bundle_put_loss(struct bundle_writer *writer)
{
    write_held(writer);
    if (writer->event_count > 0)
        flush(writer);
    writer->follows_loss = true;
    writer->is_running_known = false;
}

void bundle_finish(struct bundle_writer *writer)
{
    write_held(writer);
    if (writer->event_count > 0 || writer->follows_loss)
        flush(writer);
    for (size_t i = 0; i < COMPACT_FIELDS; i++)
        output_free(&writer->columns[i]);
    output_free(&writer->events);
    output_free(&writer->event);
    output_free(&writer->body);
}

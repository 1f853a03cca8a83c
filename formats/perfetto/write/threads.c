#include "formats/perfetto/write/threads.h"

#include "common/io/secrets.h"
#include "common/stream/arguments.h"
#include "common/stream/bounds.h"
#include "common/stream/values.h"
#include "formats/perfetto/write/fields.h"
#include "formats/picture/tracks/fields.h"

/* The low bits of a track's uuid, which keep the three kinds of id apart. */
enum uuid_kind {
    UUID_THREAD = 1,
    UUID_PROCESS,
    UUID_COUNTER,
};

static uint64_t uuid_of(enum uuid_kind kind, uint64_t id)
{
    return id << 2 | kind;
}

static void put_name(struct perfetto_threads *threads, struct output *message, uint32_t field)
{
    packet_put_text(threads->packets, message, field, output_contents(&threads->name));
    output_clear(&threads->name);
}

static void put_descriptor(struct perfetto_threads *threads, uint64_t uuid, uint32_t inner_field)
{
    protobuf_put_number(&threads->message, DESCRIPTOR_UUID, uuid);
    protobuf_put_message(&threads->message, inner_field, &threads->inner);
    packet_put_plain(threads->packets, packet_start_time(threads->packets), PACKET_TRACK_DESCRIPTOR,
                     &threads->message);
}

/* A track is described before its first use, and named when the part ends. */
static void describe_thread(struct perfetto_threads *threads, const struct viewer_track *track,
                            bool named)
{
    protobuf_put_number(&threads->inner, DESCRIPTOR_PID, track->pid);
    protobuf_put_number(&threads->inner, DESCRIPTOR_TID, track->tid);
    if (named) {
        tracks_describe(&threads->name, &threads->tracks, track);
        put_name(threads, &threads->inner, DESCRIPTOR_THREAD_NAME);
    }
    put_descriptor(threads, uuid_of(UUID_THREAD, track->tid), DESCRIPTOR_THREAD);
}

static void describe_process(struct perfetto_threads *threads, const struct track_group *group,
                             bool named)
{
    protobuf_put_number(&threads->inner, DESCRIPTOR_PID, group->id);
    if (named) {
        tracks_describe_process(&threads->name, &threads->tracks, group);
        put_name(threads, &threads->inner, DESCRIPTOR_PROCESS_NAME);
    }
    put_descriptor(threads, uuid_of(UUID_PROCESS, group->id), DESCRIPTOR_PROCESS);
}

static void describe_new_processes(struct perfetto_threads *threads)
{
    while (threads->described_processes < threads->tracks.groups.count)
        describe_process(threads, &threads->tracks.groups.items[threads->described_processes++],
                         false);
}

static uint32_t find_track(struct perfetto_threads *threads, uint32_t thread, uint32_t cpu)
{
    const uint32_t index = tracks_find(&threads->tracks, thread, cpu, NONE);

    if (index == threads->calls.count) {
        array_push(&threads->calls, (struct packet_sequence){0});
        describe_new_processes(threads);
        describe_thread(threads, &threads->tracks.list.items[index], false);
    }
    return index;
}

static uint64_t intern_text(struct perfetto_threads *threads,
                            const struct packet_sequence *sequence, enum interned_table table,
                            struct span text)
{
    return packet_intern(threads->packets, sequence, table,
                         names_intern(&threads->packets->trace->labels, text));
}

static void put_argument(struct perfetto_threads *threads, const struct packet_sequence *sequence,
                         struct span name, uint32_t kind, struct value value)
{
    static const uint32_t integers[] = {[FIELD_UNSIGNED] = ARGUMENT_UNSIGNED,
                                        [FIELD_SIGNED] = ARGUMENT_SIGNED,
                                        [FIELD_HEX] = ARGUMENT_POINTER};
    struct output *argument = &threads->inner;

    protobuf_put_number(argument, ARGUMENT_NAME_ID,
                        intern_text(threads, sequence, INTERNED_ARGUMENT_NAMES, name));
    if (kind == FIELD_HEX)
        secrets_note_pointer(value.number);
    if (kind < COUNT_OF(integers)) {
        protobuf_put_present(argument, integers[kind], value.number);
    } else if (kind == FIELD_REAL) {
        protobuf_put_fixed64(argument, ARGUMENT_REAL, value.number);
    } else {
        output_value(&threads->name, threads->packets->trace, kind, value, ESCAPE_TERMINAL);
        protobuf_put_message(argument, ARGUMENT_TEXT, &threads->name);
    }
    protobuf_put_message(&threads->message, TRACK_EVENT_ARGUMENT, argument);
}

static void put_remark(struct perfetto_threads *threads, const struct packet_sequence *sequence,
                       const char *name, const char *text)
{
    put_argument(threads, sequence, span_of(name), FIELD_TEXT, value_of_span(span_of(text)));
}

static void put_prefixed(struct perfetto_threads *threads, const struct packet_sequence *sequence,
                         const char *prefix, struct field field, struct value value)
{
    output_clear(&threads->key);
    output_text(&threads->key, prefix);
    output_span(&threads->key, field.name);
    put_argument(threads, sequence, output_contents(&threads->key), field.kind, value);
}

/* Perfetto adds the arguments of a slice's end to the slice. */
static void put_outcome(struct perfetto_threads *threads, const struct packet_sequence *sequence,
                        const struct call *exit)
{
    struct span arguments = call_arguments(exit);

    if (exit->bound != BOUND_NONE)
        put_remark(threads, sequence, "lower_bound", bound_key(exit->bound));
    if (exit->failed)
        put_argument(threads, sequence, span_of("failed"), FIELD_UNSIGNED,
                     (struct value){.number = 1});
    for (struct argument argument; arguments_next(&arguments, &argument);)
        put_prefixed(threads, sequence, viewer_argument_prefix(argument.field.name), argument.field,
                     argument.value);
}

void perfetto_put_calls(struct perfetto_threads *threads, const struct call_run *run)
{
    struct packet_writer *packets = threads->packets;
    struct output *message = &threads->message;
    const uint32_t track = find_track(threads, run->thread, run->cpu);
    struct packet_sequence *sequence = &threads->calls.items[track];

    if (sequence->id == 0) {
        protobuf_put_number(&threads->inner, TRACK_EVENT_TRACK,
                            uuid_of(UUID_THREAD, threads->tracks.list.items[track].tid));
        protobuf_put_message(message, DEFAULTS_TRACK_EVENT, &threads->inner);
        packet_begin_sequence(packets, sequence, message);
    }
    for (const struct call *call = run->calls; call < run->calls + run->count; call++) {
        const bool enters = call->kind == CALL_ENTER;

        protobuf_put_present(message, TRACK_EVENT_TYPE, enters ? SLICE_BEGIN : SLICE_END);
        if (enters)
            protobuf_put_present(message, TRACK_EVENT_NAME_ID,
                                 packet_intern(packets, sequence, INTERNED_EVENT_NAMES,
                                               trace_site_label(packets->trace, call->site)));
        if (UNLIKELY(call->repair != REPAIR_NONE))
            put_remark(threads, sequence, enters ? "entry" : "exit",
                       call->repair == REPAIR_LOST ? "lost" : "open at end");
        if (UNLIKELY(call_has_outcome(call)))
            put_outcome(threads, sequence, call);
        packet_put(packets, sequence, packet_time(packets, call->time), PACKET_TRACK_EVENT,
                   message);
    }
}

static void begin_event(struct perfetto_threads *threads, enum track_event_type type, uint64_t uuid)
{
    if (threads->events.id == 0)
        packet_begin_sequence(threads->packets, &threads->events, &threads->message);
    protobuf_put_number(&threads->message, TRACK_EVENT_TYPE, type);
    protobuf_put_number(&threads->message, TRACK_EVENT_TRACK, uuid);
}

static void end_event(struct perfetto_threads *threads, uint64_t time)
{
    packet_put(threads->packets, &threads->events, packet_time(threads->packets, time),
               PACKET_TRACK_EVENT, &threads->message);
}

static void begin_instant(struct perfetto_threads *threads, uint32_t thread, uint32_t cpu,
                          struct span name)
{
    const uint32_t track = find_track(threads, thread, cpu);

    begin_event(threads, TRACK_INSTANT,
                uuid_of(UUID_THREAD, threads->tracks.list.items[track].tid));
    protobuf_put_number(
        &threads->message, TRACK_EVENT_CATEGORY_ID,
        intern_text(threads, &threads->events, INTERNED_CATEGORIES, span_of("event")));
    protobuf_put_number(&threads->message, TRACK_EVENT_NAME_ID,
                        intern_text(threads, &threads->events, INTERNED_EVENT_NAMES, name));
}

void perfetto_put_instant(struct perfetto_threads *threads, const struct event *event)
{
    const struct event_type *type = &threads->packets->trace->part.types.items[event->type];
    struct packet_sequence *sequence = &threads->events;

    begin_instant(threads, event->thread, event->cpu, type->name);
    if (event->cpu != NONE)
        put_argument(threads, sequence, span_of("cpu"), FIELD_UNSIGNED,
                     (struct value){.number = event->cpu});
    for (size_t i = 0; i < type->field_count; i++)
        put_prefixed(threads, sequence, viewer_field_prefix(type->fields[i].name), type->fields[i],
                     event->values[i]);
    if (event->repaired)
        put_remark(threads, sequence, "repaired", "event lost");
    if (event->stack != NONE && type->class != EVENT_SAMPLE)
        protobuf_put_number(&threads->message, TRACK_EVENT_STACK_ID,
                            packet_intern_stack(threads->packets, sequence, event->stack));
    end_event(threads, event->time);
}

void perfetto_put_gap(struct perfetto_threads *threads, const struct gap *gap)
{
    static const char *const edges[] = {
        [GAP_WHOLE] = "gap", [GAP_BEGINS] = "gap begins", [GAP_ENDS] = "gap ends"};
    static const char *const causes[] = {[GAP_LOST] = "lost",
                                         [GAP_NOT_RECORDED] = "not recorded",
                                         [GAP_FILTERED] = "filtered",
                                         [GAP_CLIPPED] = "clipped"};

    begin_instant(threads, NONE, gap->cpu, span_of(edges[gap->edge]));
    if (gap->cause < COUNT_OF(causes))
        put_remark(threads, &threads->events, "cause", causes[gap->cause]);
    end_event(threads, threads->packets->trace->part.event_time);
}

void perfetto_put_omitted(struct perfetto_threads *threads, enum bound_cause cause)
{
    begin_instant(threads, NONE, NONE, span_of("omitted"));
    put_remark(threads, &threads->events, "lower_bound", bound_key(cause));
    end_event(threads, threads->packets->trace->part.end);
}

/* A counter of a thread is drawn under its process, and any other by itself. */
static uint64_t find_counter(struct perfetto_threads *threads, const struct event_type *type,
                             const struct event *event)
{
    const struct trace *trace = threads->packets->trace;
    const uint32_t pid = trace_thread(trace, event->thread)->pid;
    const uint32_t process =
        event->thread == NONE ? 0 : tracks_process(&threads->tracks, pid, event->thread);
    const uint32_t key[] = {event->type, event->cpu, process};
    const size_t count = names_count(&threads->counters);
    const uint32_t index = names_intern(&threads->counters, span_of_bytes(key, sizeof key));
    const uint64_t uuid = uuid_of(UUID_COUNTER, threads->earlier_counters + index);

    if (index < count)
        return uuid;
    describe_new_processes(threads);
    output_span(&threads->name, type->name);
    if (event->cpu != NONE)
        output_format(&threads->name, " (CPU %" PRIu32 ")", event->cpu);
    if (process == 0)
        tracks_add_part(&threads->name, trace);
    else
        protobuf_put_number(&threads->message, DESCRIPTOR_PARENT, uuid_of(UUID_PROCESS, process));
    put_name(threads, &threads->message, DESCRIPTOR_NAME);
    if (type->unit.length > 0)
        packet_put_text(threads->packets, &threads->inner, DESCRIPTOR_UNIT_NAME, type->unit);
    put_descriptor(threads, uuid, DESCRIPTOR_COUNTER);
    return uuid;
}

void perfetto_put_counter(struct perfetto_threads *threads, const struct event *event)
{
    const struct event_type *type = &threads->packets->trace->part.types.items[event->type];
    uint64_t value = event->values[0].number;
    /* The format's integers are signed. */
    const bool is_huge = type->fields[0].kind == FIELD_UNSIGNED && value > INT64_MAX;

    begin_event(threads, TRACK_COUNTER, find_counter(threads, type, event));
    if (is_huge)
        memcpy(&value, &(double){(double)value}, sizeof value);
    if (is_huge || type->fields[0].kind == FIELD_REAL)
        protobuf_put_fixed64(&threads->message, TRACK_EVENT_REAL_VALUE, value);
    else
        protobuf_put_present(&threads->message, TRACK_EVENT_VALUE, value);
    end_event(threads, event->time);
}

/* Perfetto takes each sequence of samples for a recording of one event. */
static struct packet_sequence *find_samples(struct perfetto_threads *threads, uint32_t type)
{
    array_extend(&threads->samples, (size_t)type + 1);

    struct packet_sequence *sequence = &threads->samples.items[type];

    if (sequence->id == 0) {
        packet_put_text(threads->packets, &threads->message, TIMEBASE_NAME,
                        threads->packets->trace->part.types.items[type].name);
        protobuf_put_message(&threads->inner, DEFAULTS_TIMEBASE, &threads->message);
        protobuf_put_message(&threads->message, DEFAULTS_PERF_SAMPLE, &threads->inner);
        packet_begin_sequence(threads->packets, sequence, &threads->message);
    }
    return sequence;
}

/*
 * A Perfetto sample has a per-CPU counter reading instead of a weight; an absent one counts as 0.
 */
static uint64_t add_weight(struct perfetto_threads *threads, const struct event *event)
{
    const uint64_t key = pair_key(event->type, event->cpu < PERFETTO_CPUS_MAX ? event->cpu : 0);
    const uint32_t place = map_find_or_add(&threads->weight_places, key, threads->weights.count);

    array_extend(&threads->weights, (size_t)place + 1);
    return threads->weights.items[place] += event->weight;
}

void perfetto_put_sample(struct perfetto_threads *threads, const struct event *event)
{
    const uint32_t index = find_track(threads, event->thread, event->cpu);
    const struct viewer_track *track = &threads->tracks.list.items[index];
    struct packet_sequence *sequence = find_samples(threads, event->type);
    struct output *message = &threads->message;

    if (event->cpu < PERFETTO_CPUS_MAX)
        protobuf_put_present(message, PERF_SAMPLE_FIELD_CPU, event->cpu);
    protobuf_put_number(message, PERF_SAMPLE_FIELD_PID, track->pid);
    protobuf_put_number(message, PERF_SAMPLE_FIELD_TID, track->tid);
    if (event->stack != NONE)
        protobuf_put_number(message, PERF_SAMPLE_FIELD_STACK_ID,
                            packet_intern_stack(threads->packets, sequence, event->stack));
    protobuf_put_present(message, PERF_SAMPLE_FIELD_COUNT, add_weight(threads, event));
    packet_put(threads->packets, sequence, packet_time(threads->packets, event->time),
               PACKET_PERF_SAMPLE, message);
}

void perfetto_threads_end_part(struct perfetto_threads *threads)
{
    struct tracks *tracks = &threads->tracks;

    for (size_t i = 0; i < tracks->groups.count; i++)
        describe_process(threads, &tracks->groups.items[i], true);
    for (size_t i = 0; i < tracks->list.count; i++)
        describe_thread(threads, &tracks->list.items[i], true);
    tracks_end_part(tracks);
    threads->events.id = 0;
    threads->described_processes = 0;
    threads->earlier_counters += names_count(&threads->counters);
    names_free(&threads->counters);
    array_free(&threads->calls);
    array_free(&threads->samples);
    array_free(&threads->weights);
    map_free(&threads->weight_places);
    output_free(&threads->message);
    output_free(&threads->inner);
    output_free(&threads->name);
    output_free(&threads->key);
}

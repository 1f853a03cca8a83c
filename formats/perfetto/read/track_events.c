#include "formats/perfetto/read/track_events.h"

#include "formats/tracks/marks.h"

enum {
    EVENT_TIME_DELTA = 1,
    EVENT_CATEGORY_ID = 3,
    EVENT_ANNOTATION = 4,
    EVENT_LEGACY = 6,
    EVENT_TYPE = 9,
    EVENT_NAME_ID,
    EVENT_TRACK,
    EVENT_EXTRA_INTEGER,
    EVENT_TIME = 16,
    EVENT_CATEGORY = 22,
    EVENT_NAME,
    EVENT_EXTRA_DOUBLE = 46,
    EVENT_STACK = 55,
    EVENT_STACK_ID,
    EVENT_FIELDS,

    /* A LegacyEvent is what one of Chrome's JSON events has beyond a track event. */
    LEGACY_NAME_ID = 1,
    LEGACY_PHASE,
    LEGACY_DURATION,
    LEGACY_ID = 6,
    LEGACY_SCOPE,
    LEGACY_LOCAL_ID = 10,
    LEGACY_GLOBAL_ID,
    LEGACY_FIELDS,

    MICROSECOND = 1000,
};

struct parsed_event {
    struct protobuf_field fields[EVENT_FIELDS];
    struct protobuf_field legacy[LEGACY_FIELDS];
};

/* The letter that Chrome's JSON has for it, or NUL. */
static char phase_of(const struct parsed_event *event)
{
    static const char BY_TYPE[] = {'\0', 'B', 'E', 'I'};
    const uint64_t type = event->fields[EVENT_TYPE].value;

    if (type == 0)
        return (char)(event->legacy[LEGACY_PHASE].value & INT8_MAX);
    return (char)(type < sizeof BY_TYPE ? BY_TYPE[type] : '\0');
}

static bool is_one_of(char phase, const char *phases)
{
    return phase != '\0' && strchr(phases, phase);
}

static bool time_of(const struct timeline_packet *packet, const struct parsed_event *event,
                    int64_t *time)
{
    const struct protobuf_field *delta = &event->fields[EVENT_TIME_DELTA];
    const struct protobuf_field *absolute = &event->fields[EVENT_TIME];
    uint64_t value = packet->setting.time;

    if (delta->number && packet->state->thread_track != NONE)
        value = packet->state->time += delta->value * MICROSECOND;
    else if (absolute->number && absolute->value < TRACK_TIME_LIMIT / MICROSECOND)
        value = absolute->value * MICROSECOND;
    else if (!packet->setting.timed)
        return false;
    *time = (int64_t)min_u64(value, TRACK_TIME_LIMIT);
    return value < TRACK_TIME_LIMIT;
}

static uint32_t name_of(const struct timeline_packet *packet, const struct parsed_event *event)
{
    struct interned *interned = &packet->state->interned;
    const uint64_t id = event->fields[EVENT_NAME_ID].value;

    if (event->fields[EVENT_NAME].bytes.length > 0)
        return track_log_name(interned->log, event->fields[EVENT_NAME].bytes);
    return interned_name(interned, INTERNED_EVENT_NAME,
                         id ? id : event->legacy[LEGACY_NAME_ID].value);
}

static struct span category_of(const struct timeline_packet *packet,
                               const struct parsed_event *event)
{
    const struct protobuf_field *id = &event->fields[EVENT_CATEGORY_ID];

    if (!id->number || id->wire != PROTOBUF_VARINT)
        return event->fields[EVENT_CATEGORY].bytes;
    return interned_bytes(&packet->state->interned, INTERNED_CATEGORY, id->value);
}

/* A hash of a legacy event's category and id, and of its process if the id is local. Never 0. */
static uint64_t operation_of(const struct timeline_packet *packet, const struct parsed_event *event)
{
    const struct protobuf_field *legacy = event->legacy;
    const struct counter_track *thread =
        counters_find(packet->counters, packet->setting.default_track);
    const uint64_t process = thread && legacy[LEGACY_LOCAL_ID].number ? thread->pid : 0;
    const uint64_t scope = hash_mix(hash_bytes(category_of(packet, event)) ^ process) ^
                           hash_bytes(legacy[LEGACY_SCOPE].bytes);
    const uint64_t id =
        legacy[LEGACY_ID].value | legacy[LEGACY_LOCAL_ID].value | legacy[LEGACY_GLOBAL_ID].value;

    return hash_mix(hash_mix(scope) ^ id) | UINT64_C(1) << 63;
}

/* The asynchronous slices of a process share the track of their thread's parent. */
static uint32_t track_of(struct perfetto_timeline *timeline, const struct timeline_packet *packet,
                         const struct parsed_event *event, bool is_async)
{
    const struct protobuf_field *own = &event->fields[EVENT_TRACK];
    const uint64_t uuid = own->number ? own->value : packet->setting.default_track;
    const struct counter_track *track = is_async ? counters_find(packet->counters, uuid) : NULL;

    if (is_async)
        return perfetto_timeline_track(timeline, track && track->parent ? track->parent : uuid,
                                       true);
    return own->number ? perfetto_timeline_track(timeline, uuid, false)
                       : perfetto_timeline_default_track(timeline, packet);
}

static bool read_annotations(struct annotations *annotations, const struct timeline_packet *packet)
{
    struct cursor cursor = cursor_over(packet->message, false);

    annotations->truncated = false;
    for (struct protobuf_field field; protobuf_next(&cursor, &field);)
        if (field.number == EVENT_ANNOTATION &&
            !annotations_add(annotations, &packet->state->interned, field.bytes))
            return false;
    findings_add(packet->state->interned.findings, &FINDING_LONG_ARGUMENTS, annotations->truncated,
                 NULL);
    return true;
}

/* Sets what depends on the phase. False for a phase that is not read. */
static bool set_kind(struct track_record *record, const struct timeline_packet *packet,
                     const struct parsed_event *event, char phase)
{
    const uint64_t duration = event->legacy[LEGACY_DURATION].value;

    if (is_one_of(phase, "IinpRT")) {
        *record = track_event_record(TRACK_RECORD_INSTANT, record->time, NONE, record->name);
        record->stack = interned_stack(&packet->state->interned, event->fields[EVENT_STACK].bytes,
                                       event->fields[EVENT_STACK_ID].value);
    } else if (phase == 'X') {
        record->kind = TRACK_RECORD_SLICE;
        record->end = duration < (uint64_t)(TRACK_TIME_LIMIT - record->time) / MICROSECOND
                          ? record->time + (int64_t)duration * MICROSECOND
                          : TRACK_NO_END;
    } else if (is_one_of(phase, "BbSEeF")) {
        record->kind = is_one_of(phase, "BbS") ? TRACK_RECORD_BEGIN : TRACK_RECORD_END;
        record->group = is_one_of(phase, "BE") ? 0 : operation_of(packet, event);
        record->name = phase == 'E' ? NONE : record->name;
    } else {
        return false;
    }
    return true;
}

enum track_event_result track_events_add(struct perfetto_timeline *timeline,
                                         const struct timeline_packet *packet)
{
    struct track_record record = {0};
    struct parsed_event event;

    output_clear(&timeline->annotations.list);
    if (!protobuf_gather(packet->message, event.fields, EVENT_FIELDS) ||
        !protobuf_gather(event.fields[EVENT_LEGACY].bytes, event.legacy, LEGACY_FIELDS))
        return TRACK_EVENT_MALFORMED;

    const bool timed = time_of(packet, &event, &record.time);
    const char phase = phase_of(&event);
    const struct track_event_setting own = {timed, (uint64_t)record.time,
                                            .counters = packet->setting.counters};

    if ((event.fields[EVENT_EXTRA_INTEGER].number || event.fields[EVENT_EXTRA_DOUBLE].number) &&
        !counters_add_extra_values(packet->counters, packet->message, &own))
        return TRACK_EVENT_MALFORMED;
    record.name = name_of(packet, &event);
    if (!set_kind(&record, packet, &event, phase))
        return TRACK_EVENT_OTHER;
    if (!timed)
        return TRACK_EVENT_UNTIMED;
    if (event.fields[EVENT_ANNOTATION].number && !read_annotations(&timeline->annotations, packet))
        return TRACK_EVENT_MALFORMED;
    record.track = track_of(timeline, packet, &event, is_one_of(phase, "bSeF"));

    struct span arguments = output_contents(&timeline->annotations.list);

    /* ubt-perfetto's instants have this category. */
    if (record.kind != TRACK_RECORD_INSTANT || span_is(category_of(packet, &event), "event"))
        arguments = track_take_marks(timeline->log, &record, arguments, &timeline->kept);
    track_log_add(timeline->log, &record, arguments);
    return TRACK_EVENT_COUNTED;
}

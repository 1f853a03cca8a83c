#include "formats/perfetto/read/counters.h"

enum track_field {
    TRACK_UUID = 1,
    TRACK_NAME = 2,
    TRACK_PROCESS = 3,
    TRACK_THREAD = 4,
    TRACK_PARENT = 5,
    TRACK_COUNTER = 8,
    TRACK_STATIC_NAME = 10,
    TRACK_ATRACE_NAME = 13,
    TRACK_FIELDS,
};

/* Of a ProcessDescriptor and a ThreadDescriptor. */
enum owner_field {
    OWNER_PID = 1,
    OWNER_TID,
    OWNER_THREAD_NAME = 5,
    OWNER_PROCESS_NAME,
    OWNER_FIELDS,
};

enum counter_field {
    COUNTER_BUILTIN = 1,
    COUNTER_UNIT = 3,
    COUNTER_MULTIPLIER,
    COUNTER_INCREMENTAL,
    COUNTER_UNIT_NAME,
    COUNTER_FIELDS,
};

enum track_event_field {
    TRACK_EVENT_TYPE = 9,
    TRACK_EVENT_TRACK = 11,
    TRACK_EVENT_EXTRA_INTEGER,
    TRACK_EVENT_MICROSECONDS = 16,
    TRACK_EVENT_INTEGER = 30,
    TRACK_EVENT_EXTRA_INTEGER_TRACK, /* a TrackEventDefaults has both lists of tracks too */
    TRACK_EVENT_DOUBLE = 44,
    TRACK_EVENT_EXTRA_DOUBLE_TRACK,
    TRACK_EVENT_EXTRA_DOUBLE,
    TRACK_EVENT_FIELDS,
};

enum {
    TYPE_COUNTER = 4,
    MICROSECOND = 1000,
};

static const char *const UNITS[] = {"", "ns", "count", "bytes"};
/* For a counter without a name, by its built-in type, which is also its index in UNITS. */
static const char *const BUILTIN_NAMES[] = {"counter", "thread_time", "thread_instruction_count"};

static const struct finding_kind UNUSABLE_VALUES = {
    "unusable_counter_values", SEVERITY_DAMAGE,
    "counter values that are too large, or whose track is not described",
    "they were dropped, so counters have gaps"};

static uint32_t place_of(struct counters *counters, uint64_t uuid)
{
    const uint32_t place = map_find_or_add(&counters->places, uuid, counters->tracks.count);

    if (place == counters->tracks.count) {
        store_count(counters->readings.store, LIMIT_DEFINITIONS, 1);
        array_push(&counters->tracks,
                   (struct counter_track){.pid = NONE, .tid = NONE, .types = {NONE, NONE}});
    }
    return place;
}

static struct span keep(struct counters *counters, struct span text)
{
    return names_text(&counters->texts, names_intern(&counters->texts, text));
}

/* scxtop's "DSQ N latency ns" holds microseconds. */
static bool is_dsq_latency(struct span name)
{
    uint64_t queue;

    return span_take_prefix(&name, "DSQ ") &&
           span_to_decimal(span_take_until(&name, ' '), &queue) && span_is(name, "latency ns");
}

static void describe_counter(struct counters *counters, struct counter_track *track,
                             struct span name, const struct protobuf_field *fields)
{
    const uint64_t type = fields[COUNTER_BUILTIN].value;
    const uint64_t builtin = type < COUNT_OF(BUILTIN_NAMES) ? type : 0;
    const uint64_t unit = builtin ? builtin : fields[COUNTER_UNIT].value;
    const uint64_t multiplier = fields[COUNTER_MULTIPLIER].value;

    track->is_counter = true;
    track->incremental = fields[COUNTER_INCREMENTAL].value != 0;
    track->multiplier = multiplier == 0 ? 1 : (int64_t)multiplier;
    track->unit = unit > 0 && unit < COUNT_OF(UNITS)
                      ? span_of(UNITS[unit])
                      : keep(counters, fields[COUNTER_UNIT_NAME].bytes);
    if (is_dsq_latency(name)) {
        name.length -= strlen(" ns");
        track->unit = span_of("ns");
        track->multiplier = MICROSECOND;
    }
    track->name = name.length > 0 ? keep(counters, name) : span_of(BUILTIN_NAMES[builtin]);
}

bool counters_describe(struct counters *counters, struct span message)
{
    struct protobuf_field fields[TRACK_FIELDS], counter[COUNTER_FIELDS], owner[OWNER_FIELDS];

    if (!protobuf_gather(message, fields, TRACK_FIELDS))
        return false;

    const bool of_thread = fields[TRACK_THREAD].number != 0;

    if (!protobuf_gather(fields[TRACK_COUNTER].bytes, counter, COUNTER_FIELDS) ||
        !protobuf_gather(fields[of_thread ? TRACK_THREAD : TRACK_PROCESS].bytes, owner,
                         OWNER_FIELDS))
        return false;

    const uint32_t place = place_of(counters, fields[TRACK_UUID].value);
    struct counter_track *track = &counters->tracks.items[place];
    struct span name = fields[TRACK_NAME].bytes;

    if (name.length == 0)
        name =
            fields[fields[TRACK_STATIC_NAME].number ? TRACK_STATIC_NAME : TRACK_ATRACE_NAME].bytes;
    track->parent = fields[TRACK_PARENT].value;
    if (owner[OWNER_PID].value > 0) {
        track->pid = perfetto_task_id(owner[OWNER_PID].value);
        track->tid = of_thread ? perfetto_task_id(owner[OWNER_TID].value) : track->pid;
        track->is_thread = of_thread;
    }

    const struct span task_name = owner[of_thread ? OWNER_THREAD_NAME : OWNER_PROCESS_NAME].bytes;

    if (task_name.length > 0)
        track->task_name = keep(counters, task_name);
    if (name.length > 0 && !track->is_counter)
        track->name = keep(counters, name);
    if (fields[TRACK_COUNTER].number)
        describe_counter(counters, track, name, counter);
    return true;
}

const struct counter_track *counters_find(const struct counters *counters, uint64_t uuid)
{
    const uint32_t place = uuid ? map_get(&counters->places, uuid) : NONE;

    return place == NONE ? NULL : &counters->tracks.items[place];
}

void counters_describe_tasks(const struct counters *counters, struct ftrace_events *events)
{
    for (size_t i = 0; i < counters->tracks.count; i++) {
        const struct counter_track *track = &counters->tracks.items[i];

        ftrace_events_describe_task(events, track->pid, track->tid, track->task_name);
    }
}

static double real_of(uint64_t bits)
{
    double real;

    memcpy(&real, &bits, sizeof real);
    return real;
}

static uint64_t bits_of(double real)
{
    uint64_t bits;

    memcpy(&bits, &real, sizeof bits);
    return bits;
}

static void accumulate(struct counter_sequence *sequence, struct counter_reading *reading)
{
    const uint32_t place = map_find_or_add(
        &sequence->places, pair_key(reading->track, reading->real), sequence->sums.count);

    array_extend(&sequence->sums, (size_t)place + 1);

    uint64_t *sum = &sequence->sums.items[place];

    *sum = reading->real ? bits_of(real_of(*sum) + real_of(reading->value)) : *sum + reading->value;
    reading->value = *sum;
}

/* A value without a time still counts towards an incremental counter's later ones. */
static void add_reading(struct counters *counters, struct counter_reading reading,
                        const struct track_event_setting *setting)
{
    if (counters->tracks.items[reading.track].incremental)
        accumulate(setting->counters, &reading);
    if (setting->timed)
        readings_add(&counters->readings, reading);
}

static bool append_tracks(struct protobuf_numbers tracks[2], const struct protobuf_field *field)
{
    const bool real = field->number == TRACK_EVENT_EXTRA_DOUBLE_TRACK;

    return (!real && field->number != TRACK_EVENT_EXTRA_INTEGER_TRACK) ||
           protobuf_append_numbers(&tracks[real], field);
}

static bool append_doubles(struct protobuf_numbers *values, const struct protobuf_field *field)
{
    struct cursor packed = cursor_over(field->bytes, false);

    if (field->wire == PROTOBUF_FIXED64)
        array_push(values, field->value);
    while (packed.left >= sizeof(double))
        array_push(values, cursor_u64(&packed));
    return field->wire == PROTOBUF_FIXED64 || (field->wire == PROTOBUF_COUNTED && packed.left == 0);
}

static bool gather_extras(struct extra_values *extras, struct span message)
{
    struct cursor cursor = cursor_over(message, false);
    bool valid = true;

    extras->tracks[0].count = extras->tracks[1].count = 0;
    extras->values[0].count = extras->values[1].count = 0;
    for (struct protobuf_field field; valid && protobuf_next(&cursor, &field);) {
        if (field.number == TRACK_EVENT_EXTRA_INTEGER)
            valid = protobuf_append_numbers(&extras->values[0], &field);
        else if (field.number == TRACK_EVENT_EXTRA_DOUBLE)
            valid = append_doubles(&extras->values[1], &field);
        else
            valid = append_tracks(extras->tracks, &field);
    }
    return valid;
}

bool counters_add_extra_values(struct counters *counters, struct span message,
                               const struct track_event_setting *setting)
{
    struct extra_values *extras = &counters->extras;

    if (!gather_extras(extras, message))
        return false;
    for (size_t real = 0; real < 2; real++) {
        const struct protobuf_numbers *values = &extras->values[real];
        const struct protobuf_numbers *tracks = extras->tracks[real].count > 0
                                                    ? &extras->tracks[real]
                                                    : &setting->counters->extra_tracks[real];

        /* A value beyond the list of tracks goes to one that is no counter, and is counted there.
         */
        for (size_t i = 0; i < values->count; i++)
            add_reading(counters,
                        (struct counter_reading){
                            setting->time, values->items[i],
                            place_of(counters, i < tracks->count ? tracks->items[i] : 0),
                            .real = real},
                        setting);
    }
    return true;
}

bool counter_sequence_take_defaults(struct counter_sequence *sequence, struct span message)
{
    struct cursor cursor = cursor_over(message, false);

    sequence->extra_tracks[0].count = sequence->extra_tracks[1].count = 0;
    for (struct protobuf_field field; protobuf_next(&cursor, &field);)
        if (!append_tracks(sequence->extra_tracks, &field))
            return false;
    return true;
}

void counter_sequence_clear(struct counter_sequence *sequence)
{
    map_free(&sequence->places);
    array_free(&sequence->sums);
    array_free(&sequence->extra_tracks[0]);
    array_free(&sequence->extra_tracks[1]);
}

enum track_event_result counters_add_event(struct counters *counters, struct span message,
                                           const struct track_event_setting *setting)
{
    struct protobuf_field fields[TRACK_EVENT_FIELDS];

    if (!protobuf_gather(message, fields, TRACK_EVENT_FIELDS))
        return TRACK_EVENT_MALFORMED;
    if (fields[TRACK_EVENT_TYPE].value != TYPE_COUNTER)
        return TRACK_EVENT_OTHER;

    const struct protobuf_field *own_time = &fields[TRACK_EVENT_MICROSECONDS];
    const struct protobuf_field *own_track = &fields[TRACK_EVENT_TRACK];
    const bool real = fields[TRACK_EVENT_DOUBLE].number != 0;
    struct counter_reading reading = {
        /* Where scxtop gives both, the event's own time is the true one. */
        .time = own_time->number ? own_time->value * MICROSECOND : setting->time,
        .value = fields[real ? TRACK_EVENT_DOUBLE : TRACK_EVENT_INTEGER].value,
        .track = place_of(counters, own_track->number ? own_track->value : setting->default_track),
        .real = real};

    if (own_time->value > TIME_MAX / MICROSECOND ||
        (real && fields[TRACK_EVENT_DOUBLE].wire != PROTOBUF_FIXED64))
        return TRACK_EVENT_MALFORMED;

    const struct track_event_setting own = {(own_time->number || setting->timed) &&
                                                reading.time <= TIME_MAX,
                                            reading.time, .counters = setting->counters};

    if ((fields[TRACK_EVENT_EXTRA_INTEGER].number || fields[TRACK_EVENT_EXTRA_DOUBLE].number) &&
        !counters_add_extra_values(counters, message, &own))
        return TRACK_EVENT_MALFORMED;
    add_reading(counters, reading, &own);
    return own.timed ? TRACK_EVENT_COUNTED : TRACK_EVENT_UNTIMED;
}

static uint64_t magnitude(uint64_t value)
{
    return value >> 63 ? 0 - value : value;
}

static bool multiply(const struct counter_reading *reading, int64_t multiplier, uint64_t *product)
{
    if (multiplier == 1)
        *product = reading->value;
    else if (reading->real)
        *product = bits_of(real_of(reading->value) * (double)multiplier);
    else if (magnitude(reading->value) <= INT64_MAX / magnitude((uint64_t)multiplier))
        *product = reading->value * (uint64_t)multiplier;
    else
        return false;
    return true;
}

/* A process's counter goes on its main thread. */
static uint32_t owner_of(const struct counters *counters, const struct counter_track *track,
                         struct threads *threads)
{
    const struct counter_track *parent = counters_find(counters, track->parent);

    if (track->tid == NONE && parent)
        track = parent;
    if (track->tid == NONE || track->tid == 0)
        return NONE;
    return threads_id(threads, track->pid, track->tid, NONE);
}

void counters_write(struct counters *counters, struct threads *threads,
                    const struct counter_reading *reading, uint64_t time)
{
    struct counter_track *track = &counters->tracks.items[reading->track];
    uint32_t *type = &track->types[reading->real];
    struct value value = {0};

    if (!track->is_counter || !multiply(reading, track->multiplier, &value.number)) {
        findings_add(&threads->writer->findings, &UNUSABLE_VALUES, 1,
                     "first at time %" PRIu64 " ns", time);
        return;
    }
    if (*type == NONE) {
        const struct field field = {span_of("value"), reading->real ? FIELD_REAL : FIELD_SIGNED};

        *type = writer_event_type(threads->writer, &(struct event_type){EVENT_COUNTER, track->name,
                                                                        track->unit, &field, 1});
    }
    writer_event(threads->writer, &(struct event){.time = time,
                                                  .type = *type,
                                                  .thread = owner_of(counters, track, threads),
                                                  .cpu = NONE,
                                                  .stack = NONE,
                                                  .values = &value});
}

void counters_free(struct counters *counters)
{
    array_free(&counters->tracks);
    map_free(&counters->places);
    names_free(&counters->texts);
    for (size_t real = 0; real < 2; real++) {
        array_free(&counters->extras.tracks[real]);
        array_free(&counters->extras.values[real]);
    }
    readings_free(&counters->readings);
}

#include "formats/perfetto/read/samples.h"

#include "formats/tracks/marks.h"

enum {
    DEFAULTS_PERF = 12,
    DEFAULTS_STACK = 100,
    PERF_DEFAULTS_TIMEBASE = 1,
    STACK_DEFAULTS_TIMEBASE = 2,

    TIMEBASE_PERIOD = 1,
    TIMEBASE_FREQUENCY,
    TIMEBASE_TRACEPOINT,
    TIMEBASE_COUNTER,
    TIMEBASE_RAW,
    TIMEBASE_NAME = 10,
    TRACEPOINT_NAME = 1,

    PERF_CPU = 1,
    PERF_PID,
    PERF_TID,
    PERF_STACK_ID,
    PERF_COUNT = 6,
    PERF_LOST = 17,
    PERF_SKIPPED,
    SKIPPED_OUT_OF_SCOPE = 4,

    /* Of a StackSample. Each message may instead be interned, by the field after it. */
    SAMPLE_TASK = 1,
    SAMPLE_EXECUTION = 3,
    SAMPLE_STACK = 5,
    SAMPLE_TIMEBASE = 9,
    SAMPLE_WEIGHT = 11,
    TASK_PID = 2,
    TASK_TID,
    EXECUTION_CPU = 2,
    DESCRIPTOR_NAME = 2,
    DESCRIPTOR_UNIT,
    DESCRIPTOR_UNIT_NAME,
    DESCRIPTOR_MULTIPLIER,
    UNIT_NANOSECONDS = 1,
    UNIT_BYTES = 4,

    STREAMING_STACK_ID = 1,
    STREAMING_TIME_DELTA,

    MICROSECOND = 1000,
    SECOND = 1000000000,
};

/* PerfEvents.Counter, as perf names them. The default is the first. */
static const char *const COUNTERS[] = {
    "cpu-clock",
    "cpu-clock",
    "page-faults",
    "task-clock",
    "context-switches",
    "cpu-migrations",
    "minor-faults",
    "major-faults",
    "alignment-faults",
    "emulation-faults",
    "cycles",
    "instructions",
    "cache-references",
    "cache-misses",
    "branches",
    "branch-misses",
    "bus-cycles",
    "stalled-cycles-frontend",
    "stalled-cycles-backend",
    "ref-cycles",
};

static bool parse_perf_timebase(struct track_log *log, struct span message,
                                struct sample_timebase *timebase)
{
    struct protobuf_field fields[TIMEBASE_NAME + 1], tracepoint[TRACEPOINT_NAME + 1];

    if (!protobuf_gather(message, fields, COUNT_OF(fields)) ||
        !protobuf_gather(fields[TIMEBASE_TRACEPOINT].bytes, tracepoint, COUNT_OF(tracepoint)))
        return false;

    const uint64_t counter = fields[TIMEBASE_COUNTER].value;
    const uint64_t frequency = fields[TIMEBASE_FREQUENCY].value;
    struct span event = tracepoint[TRACEPOINT_NAME].bytes, name = fields[TIMEBASE_NAME].bytes;

    if (event.length == 0 && (counter > 0 || name.length == 0))
        event =
            span_of(counter < COUNT_OF(COUNTERS) && !fields[TIMEBASE_RAW].number ? COUNTERS[counter]
                                                                                 : "raw");
    timebase->name = track_log_name(log, name.length > 0 ? name : event);
    timebase->unit = track_sample_unit(log, event.length > 0 ? event : name);
    timebase->scale = frequency > 0 && timebase->unit != NONE ? SECOND / frequency
                                                              : fields[TIMEBASE_PERIOD].value;
    return true;
}

static bool parse_stack_timebase(struct track_log *log, struct span message,
                                 struct sample_timebase *timebase)
{
    struct protobuf_field fields[DESCRIPTOR_MULTIPLIER + 1];

    if (!protobuf_gather(message, fields, COUNT_OF(fields)))
        return false;

    const uint64_t unit = fields[DESCRIPTOR_UNIT].value;
    const struct span name = fields[DESCRIPTOR_NAME].bytes;

    timebase->name = name.length > 0 ? track_log_name(log, name) : NONE;
    timebase->unit = track_log_name(log, unit == UNIT_NANOSECONDS ? span_of("ns")
                                         : unit == UNIT_BYTES     ? span_of("bytes")
                                                              : fields[DESCRIPTOR_UNIT_NAME].bytes);
    timebase->scale = fields[DESCRIPTOR_MULTIPLIER].value;
    return true;
}

bool samples_take_defaults(struct sequence_state *state, struct span message)
{
    struct protobuf_field perf[PERF_DEFAULTS_TIMEBASE + 1], stack[STACK_DEFAULTS_TIMEBASE + 1];
    struct cursor cursor = cursor_over(message, false);
    struct track_log *log = state->interned.log;
    bool valid = true;

    for (struct protobuf_field field; valid && protobuf_next(&cursor, &field);)
        if (field.number == DEFAULTS_PERF)
            valid =
                protobuf_gather(field.bytes, perf, COUNT_OF(perf)) &&
                parse_perf_timebase(log, perf[PERF_DEFAULTS_TIMEBASE].bytes, &state->perf_timebase);
        else if (field.number == DEFAULTS_STACK)
            valid = protobuf_gather(field.bytes, stack, COUNT_OF(stack)) &&
                    parse_stack_timebase(log, stack[STACK_DEFAULTS_TIMEBASE].bytes,
                                         &state->stack_timebase);
    return valid;
}

static uint32_t id_in(const struct protobuf_field *field)
{
    return field->number ? perfetto_task_id(field->value) : NONE;
}

static enum track_event_result add_sample(struct perfetto_timeline *timeline,
                                          struct track_record sample,
                                          const struct track_event_setting *setting)
{
    if (!setting->timed || setting->time >= TRACK_TIME_LIMIT)
        return TRACK_EVENT_UNTIMED;
    if (sample.weight > UINT64_MAX - timeline->weight)
        return TRACK_EVENT_MALFORMED;
    timeline->weight += sample.weight;
    if (sample.name == NONE)
        sample.name = track_log_name(timeline->log, span_of("samples"));
    sample.kind = TRACK_RECORD_SAMPLE;
    sample.time = (int64_t)setting->time;
    track_log_add(timeline->log, &sample, (struct span){0});
    return TRACK_EVENT_COUNTED;
}

/* Without a fixed period, a sample weighs what its CPU's counter has gained since the last. */
static uint64_t perf_weight(struct sequence_state *state, const struct protobuf_field *fields)
{
    const uint32_t place =
        map_find_or_add(&state->cpu_places, fields[PERF_CPU].value, state->counts.count);
    const uint64_t count = fields[PERF_COUNT].value;

    array_extend(&state->counts, (size_t)place + 1);

    const uint64_t before = state->counts.items[place];

    state->counts.items[place] = max_u64(before, count);
    if (state->perf_timebase.scale > 0 || !fields[PERF_COUNT].number)
        return max_u64(state->perf_timebase.scale, 1);
    return state->counts.items[place] - before;
}

enum track_event_result samples_add_perf(struct perfetto_timeline *timeline,
                                         const struct timeline_packet *packet)
{
    struct sequence_state *state = packet->state;
    struct protobuf_field fields[PERF_SKIPPED + 1];

    if (!protobuf_gather(packet->message, fields, COUNT_OF(fields)))
        return TRACK_EVENT_MALFORMED;

    const uint64_t skipped = fields[PERF_SKIPPED].value;
    struct track_record sample = {.weight = perf_weight(state, fields),
                                  .cpu = id_in(&fields[PERF_CPU]),
                                  .unit = state->perf_timebase.unit,
                                  .name = state->perf_timebase.name};

    findings_add(state->interned.findings, &FINDING_LOST_RECORDS,
                 min_u64(fields[PERF_LOST].value, UINT32_MAX), NULL);
    if (!fields[PERF_TID].number && fields[PERF_COUNT].number) /* of counters alone */
        return TRACK_EVENT_OTHER;
    if (!fields[PERF_TID].number || skipped == SKIPPED_OUT_OF_SCOPE)
        return TRACK_EVENT_COUNTED;
    sample.track =
        perfetto_timeline_task_track(timeline, id_in(&fields[PERF_PID]), id_in(&fields[PERF_TID]));
    sample.stack = interned_stack(&state->interned, (struct span){0}, fields[PERF_STACK_ID].value);
    return add_sample(timeline, sample, &packet->setting);
}

static struct span inline_or_interned(struct sequence_state *state,
                                      const struct protobuf_field *field, enum interned_field table)
{
    return field[0].number ? field[0].bytes
                           : interned_bytes(&state->interned, table, field[1].value);
}

enum track_event_result samples_add_stack(struct perfetto_timeline *timeline,
                                          const struct timeline_packet *packet)
{
    struct protobuf_field fields[SAMPLE_WEIGHT + 1], task[TASK_TID + 1], cpu[EXECUTION_CPU + 1];
    struct sequence_state *state = packet->state;
    struct sample_timebase timebase = state->stack_timebase;

    if (!protobuf_gather(packet->message, fields, COUNT_OF(fields)) ||
        !protobuf_gather(inline_or_interned(state, &fields[SAMPLE_TASK], INTERNED_TASK), task,
                         COUNT_OF(task)) ||
        !protobuf_gather(inline_or_interned(state, &fields[SAMPLE_EXECUTION], INTERNED_EXECUTION),
                         cpu, COUNT_OF(cpu)))
        return TRACK_EVENT_MALFORMED;

    const struct span own = inline_or_interned(state, &fields[SAMPLE_TIMEBASE], INTERNED_TIMEBASE);

    if (own.length > 0 && !parse_stack_timebase(timeline->log, own, &timebase))
        return TRACK_EVENT_MALFORMED;
    if (!fields[SAMPLE_WEIGHT].number)
        timebase = (struct sample_timebase){NONE, NONE, 1};

    const uint64_t weight = fields[SAMPLE_WEIGHT].number ? fields[SAMPLE_WEIGHT].value : 1;
    const uint64_t scale = max_u64(timebase.scale, 1);
    struct track_record sample = {.weight = weight * scale,
                                  .cpu = id_in(&cpu[EXECUTION_CPU]),
                                  .unit = timebase.unit,
                                  .name = timebase.name};

    if (weight > UINT64_MAX / scale)
        return TRACK_EVENT_MALFORMED;
    sample.track =
        perfetto_timeline_task_track(timeline, id_in(&task[TASK_PID]), id_in(&task[TASK_TID]));
    sample.stack = interned_stack(&state->interned, fields[SAMPLE_STACK].bytes,
                                  fields[SAMPLE_STACK + 1].value);
    return add_sample(timeline, sample, &packet->setting);
}

/* Each time counts from the one before, and the first from the thread's descriptor. */
enum track_event_result samples_add_streaming(struct perfetto_timeline *timeline,
                                              const struct timeline_packet *packet)
{
    struct cursor cursor = cursor_over(packet->message, false);
    struct sequence_state *state = packet->state;
    struct protobuf_numbers stacks = {0}, deltas = {0};
    enum track_event_result result = TRACK_EVENT_COUNTED;

    for (struct protobuf_field field; protobuf_next(&cursor, &field);)
        if (field.number <= STREAMING_TIME_DELTA &&
            !protobuf_append_numbers(field.number == STREAMING_STACK_ID ? &stacks : &deltas,
                                     &field))
            cursor_set_error(&cursor);
    if (cursor.overrun || stacks.count != deltas.count)
        result = TRACK_EVENT_MALFORMED;
    for (size_t i = 0; i < stacks.count && result == TRACK_EVENT_COUNTED; i++) {
        struct track_record sample = {.weight = 1, .cpu = NONE, .unit = NONE, .name = NONE};

        state->time += deltas.items[i] * MICROSECOND;
        sample.track = perfetto_timeline_default_track(timeline, packet);
        sample.stack = interned_stack(&state->interned, (struct span){0}, stacks.items[i]);
        result = add_sample(timeline, sample,
                            &(struct track_event_setting){.timed = true, .time = state->time});
    }
    array_free(&stacks);
    array_free(&deltas);
    return result;
}

#include "formats/chrome/read/phases.h"

#include "formats/chrome/read/threads.h"
#include "formats/tracks/marks.h"

enum {
    MICROSECOND = 1000,
    PICOSECONDS = 1000, /* in a nanosecond */
};

const struct finding_kind FINDING_UNUSABLE_V8_SAMPLES = {
    "unusable_v8_samples", SEVERITY_DAMAGE, "samples of a V8 profile without a node or a time",
    "they were dropped, so counts are too low"};
static const struct finding_kind UNUSABLE_EVENTS = {"unusable_trace_events", SEVERITY_DAMAGE,
                                                    "trace events without a phase or a usable time",
                                                    "they were dropped, so counts are too low"};
static const struct finding_kind SKIPPED_EVENTS = {
    "skipped_trace_events", SEVERITY_NOTE, "trace events that are no slice, sample or counter",
    "flows, objects and ubt-chrome's CPU tracks are not read"};

struct chrome_phases {
    struct track_log *log;
    struct findings *findings;
    bool is_own;
    struct chrome_tasks tasks;
    ARRAY(struct v8_profile) profiles;
    struct map profile_places;
    struct output text, kept;
    uint64_t offset; /* of the current event */
};

struct chrome_phases *chrome_phases_new(struct track_log *log, struct findings *findings,
                                        bool is_own)
{
    struct chrome_phases *phases = allocate(1, sizeof *phases);

    *phases = (struct chrome_phases){log, findings, .is_own = is_own};
    return phases;
}

static void count_finding(struct chrome_phases *phases, const struct finding_kind *kind,
                          uint64_t count)
{
    findings_add(phases->findings, kind, count, "first before offset %" PRIu64, phases->offset);
}

static struct span text_of(struct chrome_phases *phases, uint32_t name)
{
    return track_stacks_text(track_log_stacks(phases->log), name);
}

static uint32_t thread_track(struct chrome_phases *phases, const struct chrome_event *event)
{
    return chrome_thread_track(&phases->tasks, phases->log, event->process, event->thread);
}

static bool has_own_category(const struct chrome_phases *phases, const struct chrome_event *event,
                             const char *category)
{
    return UNLIKELY(phases->is_own) && span_is(output_contents(&event->category), category);
}

static void add_record(struct chrome_phases *phases, const struct chrome_event *event,
                       struct track_record *record)
{
    struct span arguments = output_contents(&event->arguments.list);

    if (UNLIKELY(phases->is_own))
        arguments = track_take_marks(phases->log, record, arguments, &phases->kept);
    if (UNLIKELY(event->arguments.truncated))
        count_finding(phases, &FINDING_LONG_ARGUMENTS, 1);
    if (has_own_category(phases, event, "sample"))
        track_log_owner(phases->log, record->track)->holds_frames = true;
    record->tick = event->time.picoseconds;
    track_log_add(phases->log, record, arguments);
}

/* clang ends its file with a sum for each name, drawn as a slice on a thread of its own. */
static bool is_clang_total(struct chrome_phases *phases, const struct chrome_event *event)
{
    return UNLIKELY(event->time.nanoseconds == 0) && event->duration.nanoseconds >= 0 &&
           span_starts_with(text_of(phases, event->name), "Total ") &&
           chrome_find_argument(&event->arguments, "avg ms").field.kind != FIELD_TEXT;
}

/* A sum is no call, and would count its time twice. It becomes a sample of the event "total". */
static void add_clang_total(struct chrome_phases *phases, const struct chrome_event *event)
{
    const struct chrome_task nobody = {NONE, NONE};
    struct track_stacks *stacks = track_log_stacks(phases->log);
    const struct span name = span_after(text_of(phases, event->name), strlen("Total "));
    const uint32_t frame = track_stacks_named_frame(stacks, track_log_name(phases->log, name));
    struct track_record sample = track_event_record(
        TRACK_RECORD_SAMPLE, 0, chrome_thread_track(&phases->tasks, phases->log, nobody, nobody),
        track_log_name(phases->log, span_of("total")));

    sample.weight = (uint64_t)event->duration.nanoseconds;
    sample.unit = track_log_name(phases->log, span_of("ns"));
    sample.stack = track_stacks_extend(stacks, NONE, frame);
    track_log_add(phases->log, &sample, (struct span){0});
}

/* Without a duration, or with one of -1, the slice had not ended when the trace did. */
static void add_complete(struct chrome_phases *phases, const struct chrome_event *event)
{
    struct track_record slice = {event->time.nanoseconds, .end = TRACK_NO_END, .name = event->name,
                                 .kind = TRACK_RECORD_SLICE};

    if (has_own_category(phases, event, "sched")) {
        count_finding(phases, &SKIPPED_EVENTS, 1);
        return;
    }
    if (event->duration.is_given && !event->duration.is_known) {
        count_finding(phases, &UNUSABLE_EVENTS, 1);
        return;
    }
    if (event->duration.is_known && event->duration.nanoseconds >= 0) {
        const int32_t picoseconds = event->time.picoseconds + event->duration.picoseconds;
        const int32_t carry = (picoseconds >= PICOSECONDS / 2) -
                              (picoseconds < -PICOSECONDS / 2 && event->duration.nanoseconds > 0);

        slice.end = slice.time + event->duration.nanoseconds + carry;
        slice.end_tick = picoseconds - carry * PICOSECONDS;
        if (slice.end >= TRACK_TIME_LIMIT) {
            count_finding(phases, &UNUSABLE_EVENTS, 1);
            return;
        }
    }
    slice.track = thread_track(phases, event);
    add_record(phases, event, &slice);
}

/* A hash of an event's category and id, and of its process unless the id is global. Never 0. */
static uint64_t operation_of(const struct chrome_event *event)
{
    const uint64_t process =
        event->has_global_id ? 0 : pair_key(event->process.text, event->process.number);
    const uint64_t category = hash_mix(hash_bytes(output_contents(&event->category)) ^ process);

    return hash_mix(category ^ hash_bytes(output_contents(&event->id))) | UINT64_C(1) << 63;
}

static void add_edge(struct chrome_phases *phases, const struct chrome_event *event,
                     enum track_record_kind kind, bool is_async)
{
    struct track_record edge = {event->time.nanoseconds, .name = event->name,
                                .kind = (uint8_t)kind};

    edge.group = is_async ? operation_of(event) : 0;
    edge.track = is_async ? chrome_async_track(&phases->tasks, phases->log, event->process)
                          : thread_track(phases, event);
    add_record(phases, event, &edge);
}

static void add_instant(struct chrome_phases *phases, const struct chrome_event *event)
{
    struct track_record instant = track_event_record(TRACK_RECORD_INSTANT, event->time.nanoseconds,
                                                     thread_track(phases, event), event->name);

    if (has_own_category(phases, event, "sample")) {
        instant.kind = TRACK_RECORD_SAMPLE;
        instant.unit = track_sample_unit(phases->log, text_of(phases, event->name));
    }
    add_record(phases, event, &instant);
}

/* Each argument is a counter, named "NAME[ID] ARGUMENT". ubt-chrome's one argument is its unit. */
static void add_series(struct chrome_phases *phases, const struct chrome_event *event,
                       struct argument series)
{
    const struct span key = series.field.name;
    struct output *text = &phases->text;
    struct json_number number;

    if (series.field.kind == FIELD_TEXT && chrome_number_in_text(value_span(series.value), &number))
        series = chrome_number_argument(number, value_span(series.value));
    if (series.field.kind == FIELD_TEXT) {
        count_finding(phases, &SKIPPED_EVENTS, 1);
        return;
    }
    output_clear(text);
    output_span(text, text_of(phases, event->name));
    if (event->id.used > 0)
        output_format(text, "[%.*s]", SPAN_ARGS(output_contents(&event->id)));
    if (!phases->is_own && !span_is(key, "value") && !span_equal(key, output_contents(text))) {
        output_char(text, ' ');
        output_span(text, key);
    }

    const uint32_t track =
        chrome_thread_track(&phases->tasks, phases->log, event->process, event->process);
    struct track_record counter =
        track_event_record(TRACK_RECORD_COUNTER, event->time.nanoseconds, track,
                           track_log_name(phases->log, output_contents(text)));

    if (phases->is_own && !span_is(key, "value"))
        counter.unit = track_log_name(phases->log, key);
    series.field.name = span_of("value");
    output_clear(text);
    arguments_add(text, series);
    track_log_add(phases->log, &counter, output_contents(text));
}

static void add_counters(struct chrome_phases *phases, const struct chrome_event *event)
{
    struct span list = output_contents(&event->arguments.list);

    for (struct argument series; arguments_next(&list, &series);)
        add_series(phases, event, series);
}

/* uftrace puts the id before a name, as in "[123] make". It would keep two runs from adding up. */
static struct span without_id(struct span name, uint32_t id)
{
    struct span rest = name;
    uint64_t number;

    return span_take_prefix(&rest, "[") && span_to_decimal(span_take_until(&rest, ']'), &number) &&
                   number == id && span_take_prefix(&rest, " ")
               ? rest
               : name;
}

static void take_metadata(struct chrome_phases *phases, const struct chrome_event *event)
{
    const struct span what = text_of(phases, event->name);
    const struct argument argument = chrome_find_argument(&event->arguments, "name");

    if (argument.field.kind != FIELD_TEXT || argument.value.number == 0)
        return;

    struct span name = without_id(value_span(argument.value), event->process.number), type;

    if (span_is(what, "process_name")) {
        chrome_process_of(&phases->tasks, event->process)->name = track_log_name(phases->log, name);
    } else if (span_is(what, "thread_name")) {
        struct track_owner *owner = track_log_owner(phases->log, thread_track(phases, event));

        if (owner->holds_frames) /* "THREAD: EVENT" */
            span_take_last(&name, ": ", &type);
        owner->name = track_log_name(phases->log, name);
    }
}

/* The event Profile is on the thread that is sampled, and its chunks on another. */
static void add_profile_event(struct chrome_phases *phases, const struct chrome_event *event)
{
    const struct span name = text_of(phases, event->name);
    const uint64_t key = operation_of(event);

    if (span_is(name, "Profile")) {
        const struct argument start = chrome_find_argument(&event->arguments, "data.startTime");
        const bool has_start =
            start.field.kind == FIELD_SIGNED && start.value.number < TRACK_TIME_LIMIT / MICROSECOND;

        map_put(&phases->profile_places, key, (uint32_t)phases->profiles.count);
        array_push(&phases->profiles,
                   (struct v8_profile){thread_track(phases, event),
                                       .time = has_start ? (int64_t)start.value.number * MICROSECOND
                                                         : event->time.nanoseconds});
    } else if (span_is(name, "ProfileChunk")) {
        const uint32_t place = map_get(&phases->profile_places, key);

        count_finding(phases, &FINDING_UNUSABLE_V8_SAMPLES,
                      place == NONE
                          ? event->chunk.samples.count
                          : v8_profile_add(&phases->profiles.items[place], &event->chunk));
    } else {
        add_instant(phases, event);
    }
}

void chrome_phases_add(struct chrome_phases *phases, const struct chrome_event *event,
                       uint64_t offset)
{
    phases->offset = offset;
    switch (event->time.is_known || event->phase == 'M' ? event->phase : '\0') {
    case 'X':
        if (is_clang_total(phases, event))
            add_clang_total(phases, event);
        else
            add_complete(phases, event);
        break;
    case 'B':
    case 'b':
    case 'S':
        add_edge(phases, event, TRACK_RECORD_BEGIN, event->phase != 'B');
        break;
    case 'E':
    case 'e':
    case 'F':
        add_edge(phases, event, TRACK_RECORD_END, event->phase != 'E');
        break;
    case 'I':
    case 'i':
    case 'n':
    case 'p':
    case 'R':
    case 'T':
        add_instant(phases, event);
        break;
    case 'C':
        add_counters(phases, event);
        break;
    case 'M':
        take_metadata(phases, event);
        break;
    case 'P':
        add_profile_event(phases, event);
        break;
    case '\0':
        /* Some writers end the list with an empty object, so as to need no last comma. */
        count_finding(phases, &UNUSABLE_EVENTS,
                      event->phase || event->name != NONE || event->time.is_known);
        break;
    default:
        count_finding(phases, &SKIPPED_EVENTS, 1);
    }
}

void chrome_phases_finish(struct chrome_phases *phases)
{
    for (size_t i = 0; i < phases->profiles.count; i++)
        v8_profile_finish(&phases->profiles.items[i], phases->log, phases->profiles.items[i].time);

    const size_t tracks = phases->tasks.track_processes.count;

    chrome_tasks_finish(&phases->tasks, phases->log);
    for (uint32_t track = 0; track < tracks && phases->is_own; track++)
        track_forget_made_up_owner(phases->log, track);
    array_free(&phases->profiles);
    map_free(&phases->profile_places);
    output_free(&phases->text);
    output_free(&phases->kept);
    free(phases);
}

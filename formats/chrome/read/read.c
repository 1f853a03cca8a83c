#include "formats/chrome/read/read.h"

#include "common/base/diag.h"
#include "common/stream/no_times.h"
#include "common/stream/summed.h"
#include "formats/chrome/read/phases.h"
#include "formats/chrome/read/recognise.h"

static const struct finding_kind UNREADABLE_JSON = {
    "unreadable_json", SEVERITY_DAMAGE, "places where the JSON stops making sense",
    "all before was kept, and all after is missing"};
static const struct finding_kind SYSTEM_TRACE = {
    "system_trace_events", SEVERITY_NOTICE, "kernel traces inside the JSON",
    "they are not read; extract one with jq -r .systemTraceEvents"};

struct chrome_reading {
    struct json *json;
    struct writer *writer;
    struct track_log *log;
    struct chrome_phases *phases;
    struct chrome_event event;
    int64_t origin; /* ubt-chrome counts times from it */
    bool has_events;
    bool may_end; /* a bare array needs no end, and no event of it is unfinished */
    /* Of a .cpuprofile. */
    struct v8_chunk profile;
    struct chrome_stamp profile_start, profile_end;
};

static bool is_intact(const struct chrome_reading *reading)
{
    return json_error(reading->json)->fault == JSON_INTACT;
}

/* Reads an array that has been entered. False if it stops inside an event. */
static bool read_events(struct chrome_reading *reading)
{
    struct json *json = reading->json;

    reading->has_events = true;
    for (struct json_value value; json_read(json, &value) != JSON_END;) {
        if (value.kind == JSON_OBJECT)
            chrome_read_event(&reading->event, json);
        else if (value.kind == JSON_ARRAY)
            json_leave(json);
        if (!is_intact(reading))
            return false;
        if (value.kind == JSON_OBJECT)
            chrome_phases_add(reading->phases, &reading->event, json_offset(json));
    }
    return true;
}

static void read_other_data(struct chrome_reading *reading)
{
    struct json *json = reading->json;
    struct json_value value;
    uint64_t origin;

    for (struct span key; json_read_member(json, &key, &value); json_pass(json, &value))
        if (span_is(key, "start_ns") && span_to_decimal(value.text, &origin) &&
            origin < TRACK_TIME_LIMIT)
            reading->origin = (int64_t)origin;
}

static void take_scalar(struct chrome_reading *reading, struct span key,
                        const struct json_value *value)
{
    if (span_is(key, "startTime"))
        reading->profile_start = chrome_stamp_of(value);
    else if (span_is(key, "endTime"))
        reading->profile_end = chrome_stamp_of(value);
    else if (span_is(key, "systemTraceEvents"))
        findings_add(&reading->writer->findings, &SYSTEM_TRACE,
                     value->kind == JSON_STRING && value->text.length > 0, NULL);
}

static void read_object(struct chrome_reading *reading)
{
    struct json *json = reading->json;
    struct json_value value;

    for (struct span key; json_read_member(json, &key, &value);) {
        if (value.kind == JSON_ARRAY && span_is(key, "traceEvents")) {
            read_events(reading);
        } else if (value.kind == JSON_OBJECT && span_is(key, "otherData")) {
            read_other_data(reading);
        } else if (value.kind != JSON_ARRAY || !v8_read_list(&reading->profile, json, key)) {
            take_scalar(reading, key, &value);
            json_pass(json, &value);
        }
    }
}

/* Files that were joined with cat are one trace. */
static void read_documents(struct chrome_reading *reading)
{
    struct json_value value;

    while (json_read(reading->json, &value) != JSON_END) {
        if (value.kind == JSON_OBJECT)
            read_object(reading);
        else if (value.kind == JSON_ARRAY)
            reading->may_end = read_events(reading) && !is_intact(reading);
    }
}

static void add_profile(struct chrome_reading *reading)
{
    const struct chrome_stamp start = reading->profile_start, end = reading->profile_end;
    struct v8_profile profile = {track_log_add_track(reading->log, NONE, NONE),
                                 .time = start.is_known ? start.nanoseconds : 0};
    uint64_t unusable = 0;

    if (reading->profile.deltas.count > 0) {
        unusable = v8_profile_add(&profile, &reading->profile);
    } else if (track_log_is_empty(reading->log)) {
        writer_no_times(reading->writer);
        writer_summed_samples(reading->writer);
        v8_profile_add_hits(&profile, &reading->profile);
    }
    findings_add(&reading->writer->findings, &FINDING_UNUSABLE_V8_SAMPLES, unusable, NULL);
    v8_profile_finish(&profile, reading->log,
                      end.is_known && unusable == 0 ? end.nanoseconds : profile.time);
}

static void report_error(const struct chrome_reading *reading, const struct input *in)
{
    const struct json_error *error = json_error(reading->json);
    struct findings *findings = &reading->writer->findings;

    if (error->fault > JSON_CUT && track_log_is_empty(reading->log))
        fail("%s: offset %" PRIu64 ": %s", in->name, error->offset, error->text);
    if (!reading->has_events && reading->profile.nodes.count == 0)
        fail("%s: found JSON%s with neither traceEvents nor the nodes of a V8 profile", in->name,
             error->fault == JSON_CUT ? " that is cut short," : "");
    if (error->fault > JSON_CUT)
        findings_add(findings, &UNREADABLE_JSON, 1, "at offset %" PRIu64 ": %s", error->offset,
                     error->text);
    else if (error->fault == JSON_CUT && !reading->may_end)
        findings_add(findings, &FINDING_CUT_FILE, 1, "at offset %" PRIu64, error->offset);
}

static void read_file(struct input *in, struct writer *writer, const struct read_options *options)
{
    struct track_log *log = track_log_new();
    struct chrome_reading reading = {
        .writer = writer,
        .log = log,
        .phases = chrome_phases_new(log, &writer->findings, chrome_is_own(in)),
        .event.chunk.log = log,
        .profile.log = log};

    (void)options;
    reading.json = json_open(in);
    read_documents(&reading);
    chrome_phases_finish(reading.phases);
    writer_fact(writer, "source", reading.has_events ? "Chrome trace events" : "V8 CPU profile");
    writer_fact(writer, "format", "chrome");
    if (reading.profile.nodes.count > 0)
        add_profile(&reading);
    report_error(&reading, in);
    track_log_start(log, writer, reading.origin);
    if (reading.origin > 0 && !track_log_is_empty(log))
        writer_start(writer, (uint64_t)reading.origin);
    track_log_finish(log);
    json_close(reading.json);
    chrome_event_free(&reading.event);
    v8_chunk_free(&reading.profile);
}

const struct reader CHROME_READER = {"chrome", CONTENT_CHROME, read_file};

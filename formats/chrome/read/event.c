#include "formats/chrome/read/event.h"

#include "formats/encoding/text/scan.h"

enum {
    PICOSECOND_DIGITS = 6,
    PICOSECONDS = 1000, /* in a nanosecond */
};

static ALWAYS_INLINE bool read_number(struct json *json, struct json_value *value)
{
    return LIKELY(json_read_scalar(json, value) == JSON_NUMBER) ||
           (value->kind == JSON_STRING && chrome_number_in_text(value->text, &value->number));
}

struct chrome_stamp chrome_read_stamp(struct json *json)
{
    struct chrome_stamp stamp = {0};
    struct json_value value;
    int64_t picoseconds;

    stamp.is_known = read_number(json, &value) &&
                     json_number_scale(value.number, MICROSECOND_DIGITS, &stamp.nanoseconds) &&
                     stamp.nanoseconds < TRACK_TIME_LIMIT && stamp.nanoseconds > -TRACK_TIME_LIMIT;
    if (stamp.is_known && UNLIKELY(value.number.exponent < -MICROSECOND_DIGITS) &&
        json_number_scale(value.number, PICOSECOND_DIGITS, &picoseconds))
        stamp.picoseconds =
            (int32_t)(picoseconds % PICOSECONDS +
                      (picoseconds / PICOSECONDS - stamp.nanoseconds) * PICOSECONDS);
    return stamp;
}

static struct chrome_task read_task(struct chrome_event *event, struct json *json)
{
    struct json_value value;

    if (read_number(json, &value) && !value.number.negative && value.number.exponent == 0 &&
        value.number.digits < NONE)
        return (struct chrome_task){(uint32_t)value.number.digits, NONE};
    if (value.kind != JSON_STRING && value.kind != JSON_NUMBER)
        return (struct chrome_task){NONE, NONE};
    return (struct chrome_task){NONE, track_log_name(event->chunk.log, value.text)};
}

static struct span read_text(struct json *json)
{
    struct json_value value;

    return json_read_scalar(json, &value) == JSON_NULL ? (struct span){0} : value.text;
}

/* {"local": ID} or {"global": ID}. */
static void read_id2(struct chrome_event *event, struct json *json)
{
    if (!json_enter(json, JSON_OBJECT))
        return;
    for (struct span key; json_read_key(json, &key);) {
        event->has_global_id = span_is(key, "global");
        output_span(&event->id, read_text(json));
    }
}

static void read_member(struct chrome_event *event, struct json *json, struct span key)
{
    if (span_is(key, "ts")) {
        event->time = chrome_read_stamp(json);
    } else if (span_is(key, "ph")) {
        const struct span phase = read_text(json);

        event->phase = (char)(phase.length == 1 ? phase.data[0] : '\0');
    } else if (span_is(key, "pid")) {
        event->process = read_task(event, json);
    } else if (span_is(key, "tid")) {
        event->thread = read_task(event, json);
    } else if (span_is(key, "dur")) {
        event->duration = chrome_read_stamp(json);
    } else if (span_is(key, "cat")) {
        output_clear(&event->category);
        output_span(&event->category, read_text(json));
    } else if (span_is(key, "name")) {
        const struct span name = read_text(json);

        event->name = name.length > 0 ? track_log_name(event->chunk.log, name) : NONE;
    } else if (span_is(key, "args")) {
        chrome_read_arguments(&event->arguments, json, &event->chunk);
    } else if (span_is(key, "id") || span_is(key, "scope")) {
        output_span(&event->id, read_text(json));
    } else if (span_is(key, "id2")) {
        read_id2(event, json);
    } else {
        json_skip(json);
    }
}

void chrome_read_event(struct chrome_event *event, struct json *json)
{
    event->phase = '\0';
    event->name = NONE;
    event->process = event->thread = (struct chrome_task){NONE, NONE};
    event->time = event->duration = (struct chrome_stamp){0};
    event->has_global_id = event->arguments.truncated = false;
    output_clear(&event->category);
    output_clear(&event->id);
    output_clear(&event->arguments.list);
    v8_chunk_clear(&event->chunk);
    for (struct span key; json_read_key(json, &key);)
        read_member(event, json, key);
}

void chrome_event_free(struct chrome_event *event)
{
    output_free(&event->category);
    output_free(&event->id);
    output_free(&event->arguments.list);
    output_free(&event->arguments.path);
    v8_chunk_free(&event->chunk);
}

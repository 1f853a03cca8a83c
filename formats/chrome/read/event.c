#include "formats/chrome/read/event.h"

#include "formats/encoding/text/scan.h"

enum {
    MICROSECOND = 1000,
    PICOSECOND_DIGITS = 6,
    PICOSECONDS = 1000, /* in a nanosecond */
};

static bool number_of(const struct json_value *value, struct json_number *number)
{
    if (value->kind == JSON_NUMBER)
        *number = value->number;
    return value->kind == JSON_NUMBER ||
           (value->kind == JSON_STRING && chrome_number_in_text(value->text, number));
}

struct chrome_stamp chrome_stamp_of(const struct json_value *value)
{
    struct chrome_stamp stamp = {.is_given = value->kind != JSON_NULL};
    struct json_number number;
    int64_t picoseconds;

    stamp.is_known = number_of(value, &number) &&
                     json_number_scale(number, MICROSECOND_DIGITS, &stamp.nanoseconds) &&
                     stamp.nanoseconds < TRACK_TIME_LIMIT && stamp.nanoseconds > -TRACK_TIME_LIMIT;
    if (stamp.is_known && number.exponent < -MICROSECOND_DIGITS &&
        json_number_scale(number, PICOSECOND_DIGITS, &picoseconds))
        stamp.picoseconds =
            (int32_t)(picoseconds % PICOSECONDS +
                      (picoseconds / PICOSECONDS - stamp.nanoseconds) * PICOSECONDS);
    return stamp;
}

/* Whether it is a number from 0 up, with at most `decimals` and under `limit` without its point. */
static ALWAYS_INLINE bool is_plain_number(const struct json_value *value, uint32_t decimals,
                                          uint64_t limit)
{
    return value->kind == JSON_NUMBER && !value->number.negative &&
           0 - (uint32_t)value->number.exponent <= decimals && value->number.digits < limit;
}

static ALWAYS_INLINE void take_stamp(struct chrome_stamp *stamp, const struct json_value *value)
{
    static const uint64_t UNITS[] = {MICROSECOND, 100, 10, 1}; /* by decimals */

    if (LIKELY(is_plain_number(value, MICROSECOND_DIGITS, TRACK_TIME_LIMIT / MICROSECOND)))
        *stamp = (struct chrome_stamp){
            (int64_t)(value->number.digits * UNITS[-value->number.exponent]), 0, true, true};
    else
        *stamp = chrome_stamp_of(value);
}

static struct chrome_task odd_task_of(struct chrome_event *event, const struct json_value *value)
{
    struct json_value unquoted = {.kind = JSON_NUMBER};

    if (number_of(value, &unquoted.number) && is_plain_number(&unquoted, 0, NONE))
        return (struct chrome_task){(uint32_t)unquoted.number.digits, NONE};
    if (value->kind != JSON_STRING && value->kind != JSON_NUMBER)
        return (struct chrome_task){NONE, NONE};
    return (struct chrome_task){NONE, track_log_name(event->chunk.log, value->text)};
}

static ALWAYS_INLINE struct chrome_task task_of(struct chrome_event *event,
                                                const struct json_value *value)
{
    return LIKELY(is_plain_number(value, 0, NONE))
               ? (struct chrome_task){(uint32_t)value->number.digits, NONE}
               : odd_task_of(event, value);
}

static struct span text_of(const struct json_value *value)
{
    return value->kind == JSON_NULL ? (struct span){0} : value->text;
}

/* {"local": ID} or {"global": ID}. */
static void read_id2(struct chrome_event *event, struct json *json)
{
    struct json_value value;

    for (struct span key; json_read_member(json, &key, &value); json_pass(json, &value)) {
        event->has_global_id = span_is(key, "global");
        output_span(&event->id, text_of(&value));
    }
}

static void take_scalar(struct chrome_event *event, struct span key, const struct json_value *value)
{
    const struct span text = text_of(value);

    if (span_is(key, "ts")) {
        take_stamp(&event->time, value);
    } else if (span_is(key, "ph")) {
        event->phase = (char)(text.length > 0 ? text.data[0] : '\0');
    } else if (span_is(key, "pid")) {
        event->process = task_of(event, value);
    } else if (span_is(key, "tid")) {
        event->thread = task_of(event, value);
    } else if (span_is(key, "dur")) {
        take_stamp(&event->duration, value);
    } else if (span_is(key, "cat")) {
        output_clear(&event->category);
        output_span(&event->category, text);
    } else if (span_is(key, "name")) {
        event->name = text.length > 0 ? track_log_name(event->chunk.log, text) : NONE;
    } else if (span_is(key, "id") || span_is(key, "scope")) {
        output_span(&event->id, text);
    }
}

static void read_member(struct chrome_event *event, struct json *json, struct span key,
                        const struct json_value *value)
{
    if (value->kind != JSON_OBJECT && value->kind != JSON_ARRAY)
        take_scalar(event, key, value);
    else if (value->kind == JSON_OBJECT && span_is(key, "args"))
        chrome_read_arguments(&event->arguments, json, &event->chunk);
    else if (value->kind == JSON_OBJECT && span_is(key, "id2"))
        read_id2(event, json);
    else
        json_leave(json);
}

void chrome_read_event(struct chrome_event *event, struct json *json)
{
    struct json_value value;

    event->phase = '\0';
    event->name = NONE;
    event->process = event->thread = (struct chrome_task){NONE, NONE};
    event->time = event->duration = (struct chrome_stamp){0};
    event->has_global_id = event->arguments.truncated = false;
    output_clear(&event->category);
    output_clear(&event->id);
    output_clear(&event->arguments.list);
    v8_chunk_clear(&event->chunk);
    for (struct span key; json_read_member(json, &key, &value);)
        read_member(event, json, key, &value);
}

void chrome_event_free(struct chrome_event *event)
{
    output_free(&event->category);
    output_free(&event->id);
    output_free(&event->arguments.list);
    output_free(&event->arguments.path);
    v8_chunk_free(&event->chunk);
}

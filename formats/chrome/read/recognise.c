#include "formats/chrome/read/recognise.h"

#include "formats/encoding/json/read.h"
#include "formats/encoding/text/scan.h"

enum {
    LOOK_SIZE = 1 << 20, /* PyTorch describes its devices before the events */
    START_SIZE = 64,
    EVENTS_TRIED = 3,
};

/* Whether one of the first objects of an array has a key. */
static bool has_object_with(struct json *json, const char *wanted)
{
    for (size_t i = 0; i < EVENTS_TRIED && json_enter(json, JSON_OBJECT); i++)
        for (struct span key; json_read_key(json, &key); json_skip(json))
            if (span_is(key, wanted))
                return true;
    return false;
}

static bool has_trace_key(struct json *json)
{
    for (struct span key; json_read_key(json, &key); json_skip(json)) {
        if (span_is(key, "traceEvents") || span_is(key, "displayTimeUnit"))
            return true;
        if (span_is(key, "nodes"))
            return json_enter(json, JSON_ARRAY) && has_object_with(json, "callFrame");
    }
    return false;
}

static bool has_trace_start(struct input *in, size_t size, bool *is_cut)
{
    struct input *start = input_from_memory(input_peek(in, size), in->name);
    struct json *json = json_open(start);
    struct json_value value;
    const bool found = json_read(json, &value) == JSON_OBJECT
                           ? has_trace_key(json)
                           : value.kind == JSON_ARRAY && has_object_with(json, "ph");
    const enum json_fault fault = json_error(json)->fault;

    *is_cut = start->size == size &&
              (fault == JSON_CUT || (fault == JSON_INTACT && value.kind == JSON_END));
    json_close(json);
    input_close(start);
    return found;
}

/* It looks no further than it must, since the input may be a slow pipe of another format. */
bool chrome_recognise(struct input *in)
{
    bool is_cut = true;

    for (size_t size = 4; is_cut && size <= LOOK_SIZE; size *= 4)
        if (has_trace_start(in, size, &is_cut))
            return true;
    return false;
}

bool chrome_is_own(struct input *in)
{
    static const char *const CATEGORIES[] = {"call",    "sample", "event",
                                             "counter", "sched",  "__metadata"};
    struct span start = input_peek(in, START_SIZE);

    if (!span_take_prefix(&start, "{\"traceEvents\":[\n{\"ph\":\"") ||
        !scan_past(&start, "\",\"cat\":\""))
        return false;
    for (size_t i = 0; i < COUNT_OF(CATEGORIES); i++)
        if (span_take_prefix(&start, CATEGORIES[i]))
            return span_starts_with(start, "\",\"name\":");
    return false;
}

#include "formats/chrome/write/json.h"

#include "common/stream/bounds.h"
#include "common/stream/values.h"

#define FILE_START "{\"traceEvents\":["

/* Up to here a double holds every integer. */
#define EXACT_MAX (UINT64_C(1) << 53)

/* In microseconds, with as many of six decimals as it needs. */
static void put_time(struct output *out, const char *key, struct chrome_time time)
{
    uint32_t fraction =
        (uint32_t)(time.nanoseconds % 1000) * PICOSECONDS_IN_NANOSECOND + time.picoseconds;

    output_text(out, key);
    output_decimal(out, time.nanoseconds / 1000);
    if (fraction > 0)
        output_char(out, '.');
    for (; fraction > 0; fraction = fraction % 100000 * 10)
        output_char(out, (char)('0' + fraction / 100000));
}

void chrome_put_string(struct chrome_file *file, struct span text)
{
    output_char(file->out, '"');
    output_escaped(file->out, text, ESCAPE_JSON);
    output_char(file->out, '"');
}

void chrome_begin_event(struct chrome_file *file, const struct chrome_head *head)
{
    struct output *out = file->out;

    output_text(out, file->begun ? ",\n{\"ph\":\"" : FILE_START "\n{\"ph\":\"");
    file->begun = true;
    output_char(out, (char)head->phase);
    output_text(out, "\",\"cat\":\"");
    output_text(out, head->category);
    output_text(out, "\",\"name\":");
    chrome_put_string(file, head->name);
    output_text(out, ",\"pid\":");
    output_decimal(out, head->place.pid);
    output_text(out, ",\"tid\":");
    output_decimal(out, head->place.tid);
    put_time(out, ",\"ts\":", head->time);
    if (head->phase == CHROME_SLICE)
        put_time(out, ",\"dur\":", head->duration);
    else if (head->phase == CHROME_INSTANT)
        output_text(out, ",\"s\":\"t\""); /* drawn on its thread alone */
}

void chrome_begin_argument(struct chrome_file *file, const char *prefix, struct span name)
{
    output_text(file->out, file->in_arguments ? ",\"" : ",\"args\":{\"");
    file->in_arguments = true;
    output_text(file->out, prefix);
    output_escaped(file->out, name, ESCAPE_JSON);
    output_text(file->out, "\":");
}

void chrome_end_event(struct chrome_file *file)
{
    if (file->in_arguments)
        output_char(file->out, '}');
    output_char(file->out, '}');
    file->in_arguments = false;
}

void chrome_end_file(struct chrome_file *file)
{
    output_format(file->out,
                  "%s\n],\"displayTimeUnit\":\"ns\",\"otherData\":{\"start_ns\":\"%" PRIu64
                  "\"}}\n",
                  file->begun ? "" : FILE_START, file->trace->origin);
}

/* As JavaScript spells them; the spelling of printf varies with the host. */
static const char *name_of_non_finite(uint64_t bits)
{
    if (bits << 12 != 0)
        return "NaN";
    return bits >> 63 ? "-Infinity" : "Infinity";
}

void chrome_put_value(struct chrome_file *file, uint32_t kind, struct value value)
{
    const bool negative = kind == FIELD_SIGNED && value.number >> 63;
    const bool exact =
        kind == FIELD_REAL || (negative ? 0 - value.number : value.number) <= EXACT_MAX;
    const char *quote = viewer_is_number(kind, value) && exact ? "" : "\"";

    output_text(file->out, quote);
    if (kind == FIELD_REAL && !viewer_is_number(kind, value))
        output_text(file->out, name_of_non_finite(value.number));
    else
        output_value(file->out, file->trace, kind, value, ESCAPE_JSON);
    output_text(file->out, quote);
}

void chrome_put_bound(struct chrome_file *file, enum bound_cause cause)
{
    chrome_begin_argument(file, "", span_of("lower_bound"));
    chrome_put_string(file, span_of(bound_key(cause)));
}

void chrome_put_number(struct chrome_file *file, const char *key, uint64_t number)
{
    chrome_begin_argument(file, "", span_of(key));
    chrome_put_value(file, FIELD_UNSIGNED, (struct value){.number = number});
}

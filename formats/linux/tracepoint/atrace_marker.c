#include "formats/linux/tracepoint/atrace_marker.h"

#include "common/base/units.h"

#define FRACTION_SCALE UINT64_C(1000000000)

static bool parse_value(struct span text, struct marker *marker)
{
    const bool is_negative = span_take_prefix(&text, "-");
    const size_t point = span_find(text, ".");
    uint64_t whole, fraction;

    if (!span_to_decimal((struct span){text.data, point}, &whole) ||
        whole > (uint64_t)INT64_MAX + is_negative)
        return false;
    if (point == text.length) {
        marker->value = is_negative ? 0 - whole : whole;
        return true;
    }
    if (!parse_scaled(span_after(text, point), FRACTION_SCALE, &fraction))
        return false;

    const double size = ((double)whole * FRACTION_SCALE + (double)fraction) / FRACTION_SCALE;
    const double real = is_negative ? -size : size;

    memcpy(&marker->value, &real, sizeof real);
    marker->is_real = true;
    return true;
}

struct marker marker_parse(struct span text)
{
    struct marker marker = {.kind = MARKER_OTHER};
    uint64_t pid;

    text = span_until_nul(text);
    while (span_ends_with(text, "\n"))
        text.length--;

    const struct span letter = span_take_until(&text, '|');

    if (span_is(letter, "E") && text.length == 0)
        return (struct marker){.kind = MARKER_END, .pid = NONE};
    if (!span_to_decimal(span_take_until(&text, '|'), &pid) || pid > INT32_MAX)
        return marker;
    marker.pid = (uint32_t)pid;
    if (span_is(letter, "E")) {
        marker.kind = MARKER_END;
    } else if (span_is(letter, "B")) {
        marker.kind = MARKER_BEGIN;
        marker.name = text;
    } else if (span_is(letter, "C")) {
        marker.name = span_take_until(&text, '|');
        if (marker.name.length > 0 && parse_value(span_take_until(&text, '|'), &marker))
            marker.kind = MARKER_COUNTER;
    }
    return marker;
}

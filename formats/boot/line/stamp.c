#include "formats/boot/line/stamp.h"

static const uint64_t SECONDS_MAX = 4000000000;

static bool take_fraction(struct span *text, struct stamp *stamp)
{
    uint64_t fraction;
    const size_t decimals = scan_fraction(text, SECOND_DIGITS, &fraction);

    if (decimals == 0)
        return false;
    stamp->time += (int64_t)fraction;
    stamp->decimals = (uint8_t)decimals;
    return true;
}

bool take_seconds(struct span *text, struct stamp *stamp)
{
    struct span rest = *text;
    uint64_t seconds;

    if (scan_digits(&rest, &seconds) == 0 || seconds > SECONDS_MAX || !scan_char(&rest, '.'))
        return false;
    *stamp = (struct stamp){.time = (int64_t)seconds * ONE_SECOND};
    if (!take_fraction(&rest, stamp))
        return false;
    *text = rest;
    return true;
}

static bool take_two_digits(struct span *text, int64_t unit, struct stamp *stamp)
{
    uint64_t number;

    if (count_decimal(*text, 2, &number) != 2)
        return false;
    stamp->time += (int64_t)number * unit;
    scan_skip(text, 2);
    return true;
}

bool take_minutes(struct span *text, struct stamp *stamp)
{
    struct span rest = *text;

    *stamp = (struct stamp){0};
    if (!take_two_digits(&rest, ONE_HOUR, stamp) || !scan_char(&rest, ':') ||
        !take_two_digits(&rest, 60 * ONE_SECOND, stamp))
        return false;
    *text = rest;
    return true;
}

bool take_time_of_day(struct span *text, struct stamp *stamp)
{
    struct span rest = *text;

    if (!take_minutes(&rest, stamp) || !scan_char(&rest, ':') ||
        !take_two_digits(&rest, ONE_SECOND, stamp))
        return false;
    stamp->has_comma = scan_char(&rest, ',');
    if ((stamp->has_comma || scan_char(&rest, '.') || scan_char(&rest, ':')) &&
        !take_fraction(&rest, stamp))
        return false;
    *text = rest;
    return true;
}

bool take_vendor_stamp_end(struct span *text)
{
    struct span rest = *text;
    struct stamp stamp;
    uint64_t cpu;

    if (scan_char(&rest, '@') || scan_char(&rest, ',')) {
        scan_digits(&rest, &cpu);
    } else if (span_take_prefix(&rest, " / ")) {
        rest = span_after(rest, sizeof "01-01 " - 1);
        take_time_of_day(&rest, &stamp);
    } else {
        scan_char(&rest, 's');
    }
    if (!scan_char(&rest, ']'))
        return false;
    *text = rest;
    return true;
}

size_t find_time_of_day(struct span text)
{
    struct stamp stamp;

    for (size_t at = 2; (at = find_near(text, at, ':')) < text.length; at++) {
        struct span rest = span_after(text, at - 2);

        if ((at == 2 || !is_digit(text.data[at - 3])) && take_time_of_day(&rest, &stamp))
            return at - 2;
    }
    return text.length;
}

size_t find_kernel_stamp(struct span text)
{
    int64_t time;

    for (size_t at = 0; at < text.length; at++) {
        const char *bracket = memchr(text.data + at, '[', text.length - at);

        if (!bracket)
            break;
        at = (size_t)(bracket - text.data);

        struct span rest = span_after(text, at);

        if (take_kernel_stamp(&rest, &time))
            return at;
    }
    return text.length;
}

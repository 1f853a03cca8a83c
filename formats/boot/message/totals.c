#include "formats/boot/message/totals.h"

#include "formats/encoding/text/scan.h"

/* In nanoseconds, or 0. */
static int64_t take_unit(struct span *text)
{
    static const struct {
        const char *name;
        int64_t length;
    } units[] = {
        {"us", ONE_MICROSECOND},
        {"μs", ONE_MICROSECOND},
        {"ms", ONE_MILLISECOND},
        {"s", ONE_SECOND},
        {"min", 60 * ONE_SECOND},
        {"h", 3600 * ONE_SECOND},
        {"d", ONE_DAY},
        {"w", 7 * ONE_DAY},
        {"y", 1461 * ONE_DAY / 4},
        {"month", 1461 * ONE_DAY / 48},
    };

    for (size_t i = 0; i < COUNT_OF(units); i++) {
        struct span rest = *text;

        if (span_take_prefix(&rest, units[i].name) &&
            (rest.length == 0 || !is_letter(rest.data[0]))) {
            *text = rest;
            return units[i].length;
        }
    }
    return 0;
}

/* "3.250s" */
static bool take_term(struct span *text, int64_t *duration)
{
    struct span rest = *text;
    uint64_t whole, millionths = 0;

    if (!scan_digits(&rest, &whole) ||
        (scan_char(&rest, '.') && !scan_fraction(&rest, 6, &millionths)))
        return false;

    const int64_t unit = take_unit(&rest);

    if (unit == 0)
        return false;
    *duration = time_of_units(whole, unit) + (int64_t)millionths * (unit / 1000000);
    *text = rest;
    return true;
}

bool systemd_take_duration(struct span *text, int64_t *duration)
{
    int64_t term;

    if (span_is(*text, "0") || span_starts_with(*text, "0 ")) {
        *duration = 0;
        return scan_char(text, '0');
    }
    if (!take_term(text, duration))
        return false;
    for (struct span rest = *text; scan_char(&rest, ' ') && take_term(&rest, &term); *text = rest)
        *duration = bounded_time(*duration + term);
    return true;
}

static int64_t *take_phase(struct span *text, struct systemd_totals *totals)
{
    static const char *const names[] = {" (firmware)", " (loader)", " (kernel)", " (initrd)",
                                        " (userspace)"};
    int64_t *const phases[] = {&totals->firmware, &totals->loader, &totals->kernel, &totals->initrd,
                               &totals->userspace};

    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (span_take_prefix(text, names[i]))
            return phases[i];
    return NULL;
}

bool systemd_totals_parse(struct span text, struct systemd_totals *totals)
{
    struct systemd_totals found = NO_TOTALS;
    int64_t duration, sum = 0;

    if (!scan_past(&text, "Startup finished in "))
        return false;
    do {
        if (!systemd_take_duration(&text, &duration))
            return false;

        int64_t *phase = take_phase(&text, &found);

        /* In a container there is one figure, with no name. */
        if (!phase && (sum > 0 || !span_is(text, ".")))
            return false;
        *(phase ? phase : &found.userspace) = duration;
        sum = bounded_time(sum + duration);
    } while (span_take_prefix(&text, " + "));
    if (found.userspace == NO_TIME)
        return false;
    if (!span_take_prefix(&text, " = ") || !systemd_take_duration(&text, &found.total) ||
        found.total < sum)
        found.total = sum;
    *totals = found;
    return true;
}

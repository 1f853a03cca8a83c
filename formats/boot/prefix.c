#include "formats/boot/prefix.h"

#include "formats/boot/caller.h"
#include "formats/encoding/text/scan.h"

enum {
    PREFIXES_MAX = 8,
    DATE_MAX = 16, /* characters before the time of day */
    KERNEL_DECIMALS = 6,
    UPTIME_DIGITS_MAX = 8, /* a longer number is seconds since 1970 */
};

static const uint64_t SECONDS_MAX = 4000000000;

struct stamp {
    int64_t time;
    uint8_t decimals;
};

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

/* "16.268785" */
static bool take_seconds(struct span *text, struct stamp *stamp)
{
    struct span rest = *text;
    uint64_t seconds;

    if (scan_digits(&rest, &seconds) == 0 || seconds > SECONDS_MAX || !scan_char(&rest, '.'))
        return false;
    stamp->time = (int64_t)seconds * ONE_SECOND;
    if (!take_fraction(&rest, stamp))
        return false;
    *text = rest;
    return true;
}

/* "[    3.989345]". Before the "]", Amlogic has "@CPU", Motorola ",CPU" and Huawei "s". */
static ALWAYS_INLINE bool take_kernel_stamp(struct span *text, int64_t *time)
{
    struct span rest = span_after(*text, 1);
    uint64_t seconds, fraction, cpu;

    scan_blanks(&rest);
    if (scan_digits(&rest, &seconds) - 1 >= UPTIME_DIGITS_MAX || !scan_char(&rest, '.') ||
        scan_digits(&rest, &fraction) != KERNEL_DECIMALS)
        return false;
    if (scan_char(&rest, '@') || scan_char(&rest, ','))
        scan_digits(&rest, &cpu);
    else
        scan_char(&rest, 's');
    if (!scan_char(&rest, ']'))
        return false;
    *time = (int64_t)seconds * ONE_SECOND + (int64_t)fraction * ONE_MICROSECOND;
    *text = rest;
    return true;
}

static bool is_two_digits(struct span text, size_t at)
{
    return at + 2 <= text.length && is_digit(text.data[at]) && is_digit(text.data[at + 1]);
}

static int64_t two_digits(struct span text, size_t at)
{
    return (text.data[at] - '0') * 10 + text.data[at + 1] - '0';
}

/* Whether a date such as "2026-12-29T", "Dec 29 " or "Tue Dec 29 " is all of `text`. */
static bool is_date(struct span text)
{
    size_t letters = 0;

    for (size_t i = 0; i < text.length; i++) {
        const char c = text.data[i];

        letters = is_letter(c) ? letters + 1 : 0;
        if (letters > 3 || (letters == 0 && !is_digit(c) && (c == '\0' || !strchr(" -/._", c))))
            return false;
    }
    return true;
}

/* "03:56", after any date. */
static bool take_minutes(struct span *text, struct stamp *stamp)
{
    const char *colon = memchr(text->data, ':', (size_t)min_u64(text->length, DATE_MAX + 3));
    const size_t at = colon ? (size_t)(colon - text->data) : 0;

    if (at < 2 || !is_two_digits(*text, at - 2) || !is_two_digits(*text, at + 1) ||
        (at > 2 && is_digit(text->data[at - 3])) || !is_date((struct span){text->data, at - 2}))
        return false;
    *stamp = (struct stamp){
        (two_digits(*text, at - 2) * 60 + two_digits(*text, at + 1)) * 60 * ONE_SECOND, 0};
    *text = span_after(*text, at + 3);
    return true;
}

/* The ":55.306" after the minutes. dmesg alone has a comma for the point, and six decimals. */
static bool take_rest_of_time(struct span *text, struct stamp *stamp, bool *is_dmesg)
{
    if (!scan_char(text, ':') || !is_two_digits(*text, 0))
        return false;
    stamp->time += two_digits(*text, 0) * ONE_SECOND;
    *text = span_after(*text, 2);

    const bool has_comma = scan_char(text, ',');

    if ((has_comma || scan_char(text, '.') || scan_char(text, ':')) && !take_fraction(text, stamp))
        return false;
    *is_dmesg = has_comma && stamp->decimals == KERNEL_DECIMALS;
    return true;
}

static void set_host(struct prefix *prefix, struct stamp stamp)
{
    if (prefix->host == NO_TIME) {
        prefix->host = stamp.time;
        prefix->host_decimals = stamp.decimals;
    }
}

static void set_stamp(struct prefix *prefix, int64_t time)
{
    prefix->stamp = time;
    if (prefix->source == SOURCE_UNKNOWN)
        prefix->source = SOURCE_KERNEL;
}

static void add_delta(struct prefix_state *state, struct prefix *prefix, int64_t delta)
{
    state->relative_stamp = bounded_time(state->relative_stamp + delta);
    set_stamp(prefix, state->relative_stamp);
    prefix->is_relative = true;
}

/* "+0.000024", "-0.000024" or "0.000024" */
static bool take_delta(struct span *text, int64_t *delta)
{
    struct stamp stamp;

    scan_blanks(text);

    const bool is_negative = !scan_char(text, '+') && scan_char(text, '-');

    if (!take_seconds(text, &stamp))
        return false;
    *delta = is_negative ? -stamp.time : stamp.time;
    return true;
}

/* grabserial's time since its start, which -m moves, and since the line before. */
static void set_elapsed(struct prefix_state *state, struct prefix *prefix, struct stamp elapsed,
                        int64_t delta)
{
    elapsed.time = bounded_time(elapsed.time);
    if (elapsed.time < state->last_host || elapsed.time == delta)
        state->host_base = bounded_time(state->host_base + state->last_host);
    state->last_host = elapsed.time;
    elapsed.time += state->host_base;
    set_host(prefix, elapsed);
}

/* After a date in another language, as dmesg -T may print it. */
static bool has_time_of_day(struct span text)
{
    const size_t at = span_find(text, ":");

    return at >= 3 && text.data[at - 3] == ' ' && is_two_digits(text, at - 2) &&
           is_two_digits(text, at + 1) && is_two_digits(text, at + 4) && text.data[at + 3] == ':';
}

/* What is between the brackets of any stamp but the kernel's own. */
static bool read_bracket(struct prefix_state *state, struct span inside, struct prefix *prefix)
{
    struct stamp stamp;
    int64_t delta = 0;
    bool is_dmesg;

    scan_blanks(&inside);

    struct span angle = span_after(inside, span_find(inside, "<"));
    const bool has_delta = scan_char(&angle, '<') && take_delta(&angle, &delta);

    if (take_seconds(&inside, &stamp)) {
        if (has_delta)
            set_stamp(prefix, bounded_time(stamp.time));
        else if (inside.length == 0)
            set_host(prefix, stamp);
        else if (take_delta(&inside, &delta))
            set_elapsed(state, prefix, stamp, delta);
        else
            return false;
    } else if (has_delta || ((span_starts_with(inside, "+") || span_starts_with(inside, "-")) &&
                             take_delta(&inside, &delta))) {
        add_delta(state, prefix, delta);
    } else if (!take_minutes(&inside, &stamp)) {
        return has_time_of_day(inside);
    } else if (inside.length == 0) {
        add_delta(state, prefix, 0);
        prefix->lost_delta = true;
    } else if (take_rest_of_time(&inside, &stamp, &is_dmesg)) {
        set_host(prefix, stamp);
    } else {
        return false;
    }
    return true;
}

static bool take_bracket(struct prefix_state *state, struct span *text, struct prefix *prefix)
{
    struct span rest = *text;
    struct span inside;
    int64_t time;

    if (take_kernel_stamp(&rest, &time)) {
        const bool is_padded = is_blank(text->data[1]);

        if (prefix->host == NO_TIME && !is_padded &&
            (span_starts_with(rest, " [ ") || span_starts_with(rest, " U-Boot ")))
            state->brackets_are_host = true;
        if (prefix->host == NO_TIME && !is_padded && state->brackets_are_host) {
            set_host(prefix, (struct stamp){time, KERNEL_DECIMALS});
        } else {
            set_stamp(prefix, time);
            take_caller(&rest, prefix);
            take_vendor_task(&rest);
        }
    } else if (!take_bracketed(&rest, &inside) || !read_bracket(state, inside, prefix)) {
        return take_lone_caller(text, prefix);
    }
    *text = rest;
    return true;
}

/* "7,2272,3989345,-;" or "7,2272,3989345,-,caller=T1;" */
static bool take_kmsg(struct prefix_state *state, struct span *text, struct prefix *prefix)
{
    struct span rest = *text;
    uint64_t priority, sequence, microseconds, id;

    if (!scan_digits(&rest, &priority) || !scan_char(&rest, ',') ||
        !scan_digits(&rest, &sequence) || !scan_char(&rest, ',') ||
        !scan_digits(&rest, &microseconds) ||
        !(span_starts_with(rest, ",") || span_starts_with(rest, ";")) ||
        !memchr(rest.data, ';', (size_t)min_u64(rest.length, BRACKET_MAX)))
        return false;

    struct span flags = span_take_until(&rest, ';');

    flags = span_after(flags, span_find(flags, "caller=T"));
    if (span_take_prefix(&flags, "caller=T") && scan_digits(&flags, &id) && id < NONE)
        prefix->caller = (uint32_t)id;
    if (state->next_sequence > 0 && sequence > state->next_sequence)
        state->skipped_records = sequence - state->next_sequence;
    state->next_sequence = sequence + 1;
    set_stamp(prefix, time_of_units(microseconds, ONE_MICROSECOND));
    *text = rest;
    return true;
}

static void set_time_of_day(struct prefix_state *state, struct prefix *prefix, int64_t time)
{
    const int64_t delta = state->has_time_of_day ? time - state->last_time_of_day : 0;

    add_delta(state, prefix, delta < -ONE_DAY / 2 ? delta + ONE_DAY : delta);
    state->last_time_of_day = time;
    state->has_time_of_day = true;
}

/* A stamp without brackets. The rest of its word, such as a time zone, is dropped. */
static bool take_bare_stamp(struct prefix_state *state, struct span *text, struct prefix *prefix)
{
    struct span rest = *text;
    struct stamp stamp;
    bool is_dmesg = false;

    if (take_seconds(&rest, &stamp)) {
        scan_char(&rest, ':');
        if (stamp.decimals < 3 || (rest.length > 0 && !is_blank(rest.data[0])))
            return false;
    } else if (!take_minutes(&rest, &stamp) || !take_rest_of_time(&rest, &stamp, &is_dmesg)) {
        return false;
    }
    if (rest.length > 0 && !is_blank(rest.data[0]))
        span_take_word(&rest);
    if (is_dmesg)
        set_time_of_day(state, prefix, stamp.time);
    else
        set_host(prefix, stamp);
    *text = rest;
    return true;
}

/* "<7>", or "kern  :debug : " */
static bool take_priority(struct span *text)
{
    struct span rest = *text;
    uint64_t priority;

    if (scan_char(&rest, '<') && scan_digits(&rest, &priority) && scan_char(&rest, '>')) {
        *text = rest;
        return true;
    }
    if (text->length < 15 || text->data[6] != ':' || text->data[13] != ':' || text->data[14] != ' ')
        return false;
    for (size_t i = 0; i < 13; i++)
        if (i != 6 && !is_letter(text->data[i]) && text->data[i] != ' ')
            return false;
    *text = span_after(*text, 14);
    return true;
}

/* The journal's "HOST kernel:" is taken, and "HOST NAME[PID]:" is cut to its second word. */
static bool take_tag(struct span *text, struct prefix *prefix)
{
    const char *colon = memchr(text->data, ':', text->length);

    if (!colon)
        return false;

    struct span tag = {text->data, (size_t)(colon - text->data)};
    const bool has_host = memchr(tag.data, ' ', tag.length) != NULL;

    if (has_host)
        span_take_until(&tag, ' ');
    if (span_is(tag, "kernel")) {
        prefix->source = SOURCE_KERNEL;
        prefix->is_in_journal = true;
        *text = span_after(*text, (size_t)(colon - text->data) + 1);
        return true;
    }
    if (span_is(tag, "systemd[1]"))
        prefix->source = SOURCE_SYSTEMD;
    else if (has_host && span_ends_with(tag, "]") && !memchr(tag.data, ' ', tag.length))
        prefix->source = SOURCE_PROGRAM;
    else
        return false;
    prefix->is_in_journal = has_host;
    *text = span_after(*text, (size_t)(tag.data - text->data));
    return false;
}

static bool take_prefix(struct prefix_state *state, struct span *text, struct prefix *prefix)
{
    if (prefix->stamp != NO_TIME)
        return !prefix->is_in_journal && (take_lone_caller(text, prefix) || take_tag(text, prefix));
    if (text->data[0] == '[')
        return take_bracket(state, text, prefix);
    return take_priority(text) || take_kmsg(state, text, prefix) ||
           take_bare_stamp(state, text, prefix) ||
           (prefix->host != NO_TIME && take_tag(text, prefix));
}

/* Where the next of the kernel's stamps starts, or the length of the text. */
static size_t find_kernel_stamp(struct span text)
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

struct span prefix_take_message(struct prefix_state *state, struct span *line,
                                struct prefix *prefix)
{
    struct span text = *line;

    *prefix = (struct prefix){.stamp = NO_TIME, .host = NO_TIME, .caller = NONE};
    /* A serial line is noisy as a board powers up. */
    while (text.length > 0 && (uint8_t)(text.data[0] - '!') > '~' - '!')
        text = span_after(text, 1);
    for (size_t i = 0; i < PREFIXES_MAX && text.length > 0 && take_prefix(state, &text, prefix);
         i++)
        scan_blanks(&text);

    const size_t length = text.length > 0 ? 1 + find_kernel_stamp(span_after(text, 1)) : 0;

    *line = span_after(text, length);
    text.length = length;
    while (text.length > 0 && is_blank(text.data[text.length - 1]))
        text.length--;
    return text;
}

#include "formats/boot/line/prefix.h"

#include "formats/boot/line/caller.h"
#include "formats/boot/line/journal.h"
#include "formats/boot/line/stamp.h"

enum {
    PREFIXES_MAX = 8,
    DATE_MAX = 16, /* characters before the time of day */
};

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

/* Takes the date before a time of day, if there is one. */
static bool skip_date(struct span *text)
{
    const char *colon = memchr(text->data, ':', (size_t)min_u64(text->length, DATE_MAX + 3));
    const size_t at = colon ? (size_t)(colon - text->data) : 0;

    if (at < 2 || (at > 2 && is_digit(text->data[at - 3])) ||
        !is_date((struct span){text->data, at - 2}))
        return false;
    *text = span_after(*text, at - 2);
    return true;
}

static void set_host(struct prefix *prefix, struct stamp stamp, bool is_bracketed)
{
    prefix->host_stamps++;
    if (prefix->host == NO_TIME) {
        prefix->host = stamp.time;
        prefix->host_decimals = stamp.decimals;
        prefix->host_at_line_start = is_bracketed;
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
    set_host(prefix, elapsed, true);
}

/* Seconds alone in brackets. clocks.c decides whose they are if the line has no other stamp. */
static void set_lone_seconds(struct prefix *prefix, struct stamp stamp)
{
    if (prefix->host != NO_TIME) {
        prefix->loader = bounded_time(stamp.time);
        return;
    }
    set_host(prefix, stamp, false);
    prefix->host_may_be_loader = true;
}

/*
 * barebox's "400us", or the milliseconds of Little Kernel and of Allwinner's loaders. A bare number
 * counts only once a line has shown one of those.
 */
static bool read_loader_count(struct prefix_state *state, struct span inside, struct prefix *prefix)
{
    uint64_t count;

    if (scan_digits(&inside, &count) == 0)
        return false;
    if (span_is(inside, "us") || span_is(inside, "ms")) {
        prefix->loader =
            time_of_units(count, inside.data[0] == 'u' ? ONE_MICROSECOND : ONE_MILLISECOND);
        return true;
    }
    if (inside.length > 0 || !state->counts_milliseconds)
        return false;
    prefix->loader = time_of_units(count, ONE_MILLISECOND);
    return true;
}

/* A time of day in brackets: a terminal program's, or that of dmesg -T or -e. */
static bool read_date_bracket(struct prefix_state *state, struct span inside, struct prefix *prefix)
{
    struct stamp stamp;

    /* dmesg -T may print the date in any language. */
    if (!skip_date(&inside))
        return find_time_of_day(inside) < inside.length;
    if (take_time_of_day(&inside, &stamp)) {
        /* A terminal program that puts the year last also has milliseconds. */
        if (stamp.decimals == 0 && inside.length == sizeof " 2026" - 1 &&
            is_digit(inside.data[1]) && prefix->host == NO_TIME)
            prefix->source = SOURCE_KERNEL;
        set_host(prefix, stamp, true);
    } else if (take_minutes(&inside, &stamp) && inside.length == 0) {
        add_delta(state, prefix, 0);
        prefix->lost_delta = prefix->is_delta = true;
    } else {
        return false;
    }
    return true;
}

/* What is between the brackets of any stamp but the kernel's own. */
static bool read_bracket(struct prefix_state *state, struct span inside, struct prefix *prefix)
{
    struct stamp stamp;
    int64_t delta = 0;

    scan_blanks(&inside);

    struct span angle = span_after(inside, find_near(inside, 0, '<'));
    const bool has_delta = scan_char(&angle, '<') && take_delta(&angle, &delta);

    if (take_seconds(&inside, &stamp)) {
        if (has_delta)
            set_stamp(prefix, bounded_time(stamp.time));
        else if (inside.length == 0)
            set_lone_seconds(prefix, stamp);
        else if (take_delta(&inside, &delta))
            set_elapsed(state, prefix, stamp, delta);
        else
            return false;
    } else if (has_delta || ((span_starts_with(inside, "+") || span_starts_with(inside, "-")) &&
                             take_delta(&inside, &delta))) {
        add_delta(state, prefix, delta);
        prefix->is_delta = true;
    } else {
        return read_loader_count(state, inside, prefix) || read_date_bracket(state, inside, prefix);
    }
    return true;
}

/* Some vendors' U-Boots stamp their lines as the kernel does, from the banner to the last line. */
static bool is_loader_stamp(struct prefix_state *state, int64_t time, struct span rest)
{
    if (span_starts_with(rest, " U-Boot 20") || span_starts_with(rest, " U-Boot SPL 20"))
        state->loader_stamp = later_of(1, time);
    else if (state->loader_stamp == 0)
        return false;

    const bool is_loader = later_of(1, time) >= state->loader_stamp;

    state->loader_stamp =
        is_loader && !span_starts_with(rest, " Starting kernel") ? later_of(1, time) : 0;
    return is_loader;
}

/* The banner of a loader that counts milliseconds, or the doubled stamp of some Little Kernels. */
static bool shows_counting_loader(struct span stamp, struct span rest)
{
    if (span_take_prefix(&rest, " ["))
        return stamp.length > 0 && is_digit(stamp.data[0]) &&
               span_equal(span_take_until(&rest, ']'), stamp);
    return span_starts_with(rest, " welcome to lk") || span_starts_with(rest, "HELLO! BOOT0") ||
           span_starts_with(rest, "HELLO! SBOOT");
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
            set_host(prefix, (struct stamp){.time = time, .decimals = KERNEL_DECIMALS}, false);
        } else if (is_loader_stamp(state, time, rest)) {
            prefix->loader = time;
        } else {
            state->counts_milliseconds = false;
            set_stamp(prefix, time);
            take_caller(&rest, prefix);
            take_vendor_task(&rest);
        }
    } else {
        if (!take_bracketed(&rest, &inside))
            return false;
        state->counts_milliseconds |= shows_counting_loader(inside, rest);
        if (!read_bracket(state, inside, prefix))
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

    if (take_seconds(&rest, &stamp)) {
        scan_char(&rest, ':');
        if (stamp.decimals < 3 || state->is_in_unstamped_table ||
            (rest.length > 0 && !is_blank(rest.data[0])))
            return false;
    } else if (!skip_date(&rest) || !take_time_of_day(&rest, &stamp)) {
        return false;
    }
    if (rest.length > 0 && !is_blank(rest.data[0]))
        span_take_word(&rest);
    /* dmesg alone has a comma for the point, and six decimals. */
    if (stamp.has_comma && stamp.decimals == KERNEL_DECIMALS)
        set_time_of_day(state, prefix, stamp.time);
    else
        set_host(prefix, stamp, false);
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

    /* Every tag ends in "kernel" or "]". */
    if (!colon || colon == text->data || (colon[-1] != 'l' && colon[-1] != ']'))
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
    else if (has_host && span_ends_with(tag, "]") && tag.data[0] != '[' &&
             !memchr(tag.data, ' ', tag.length))
        prefix->source = SOURCE_PROGRAM;
    else
        return false;
    prefix->is_in_journal = has_host;
    *text = span_after(*text, (size_t)(tag.data - text->data));
    return false;
}

/* A syslog daemon may leave the kernel's stamp in the message. */
static bool take_syslog_stamp(struct span *text, struct prefix *prefix)
{
    if (text->data[0] != '[' || !take_kernel_stamp(text, &prefix->stamp))
        return false;
    take_caller(text, prefix);
    take_vendor_task(text);
    return true;
}

static bool take_prefix(struct prefix_state *state, struct span *text, struct prefix *prefix)
{
    if (prefix->is_wall_time)
        return prefix->source == SOURCE_KERNEL && prefix->stamp == NO_TIME &&
               take_syslog_stamp(text, prefix);
    if (prefix->stamp != NO_TIME)
        return !prefix->is_in_journal &&
               (text->data[0] == '[' ? take_lone_caller(text, prefix) : take_tag(text, prefix));
    if (text->data[0] == '[')
        return take_bracket(state, text, prefix);
    return take_priority(text) || take_kmsg(state, text, prefix) ||
           (prefix->host == NO_TIME && journal_take_prefix(&state->journal, text, prefix)) ||
           take_bare_stamp(state, text, prefix) ||
           (prefix->host != NO_TIME && take_tag(text, prefix));
}

struct span prefix_take_message(struct prefix_state *state, struct span *line,
                                struct prefix *prefix)
{
    struct span text = *line;

    *prefix = NO_PREFIX;
    /* A serial line is noisy as a board powers up. */
    while (text.length > 0 && (uint8_t)(text.data[0] - '!') > '~' - '!')
        text = span_after(text, 1);
    for (size_t i = 0; i < PREFIXES_MAX && text.length > 0 && take_prefix(state, &text, prefix);
         i++)
        scan_blanks(&text);

    const size_t length = text.length > 0 ? 1 + find_kernel_stamp(span_after(text, 1)) : 0;

    *line = span_after(text, length);
    prefix->is_unfinished = line->length > 0;
    return without_last_blanks((struct span){text.data, length});
}

/* The prefix of a line of the journal, or of a syslog file, that starts with the wall clock. */
#include "formats/boot/line/journal.h"
#include "formats/boot/line/stamp.h"

enum {
    WORDS_MAX = 3, /* between the time and the tag: a time zone or a year, the host, a facility */
    DAYS_MAX = 30000,
};

static const int64_t UNIX_TIME_MIN = 100000000 * ONE_SECOND;

static struct span start_of(struct span text)
{
    return (struct span){text.data, (size_t)min_u64(text.length, JOURNAL_WORD_MAX)};
}

static bool is_word(const struct journal_word *word, struct span text)
{
    return span_equal((struct span){word->text, word->length}, start_of(text));
}

static void set_word(struct journal_word *word, struct span text)
{
    word->length = start_of(text).length;
    memcpy(word->text, text.data, word->length);
}

/*
 * Dates are only compared, as they may be in any language and have no year. Lines can be slightly
 * out of order, so the date may return to the one before.
 */
static int64_t count_days(struct journal_state *state, struct span date)
{
    if (is_word(&state->date, date))
        return state->day;
    if (is_word(&state->earlier_date, date))
        return state->day - 1;
    state->earlier_date = state->date;
    set_word(&state->date, date);
    state->day = earlier_of(state->day + 1, DAYS_MAX);
    return state->day;
}

/* `date` is empty for seconds since 1970. */
static bool take_wall_time(struct span *text, struct span *date, struct stamp *stamp)
{
    const struct span start = start_of(*text);

    *date = (struct span){text->data, 0};
    if (take_seconds(text, stamp) && stamp->time >= UNIX_TIME_MIN)
        return true;

    const size_t colon = find_either(start, 0, ':', '[');

    if (colon == start.length || colon <= 2 || text->data != start.data)
        return false;
    date->length = colon - 2;
    *text = span_after(*text, date->length);
    return take_time_of_day(text, stamp);
}

/* Some syslog daemons leave out the process id, and systemd may have been run as init. */
static enum line_source speaker_of(struct span tag, bool has_host, bool is_same_journal)
{
    if (span_is(tag, "kernel:"))
        return SOURCE_KERNEL;
    if (span_is(tag, "systemd[1]:") || span_is(tag, "systemd:") || span_is(tag, "init[1]:"))
        return has_host || is_same_journal ? SOURCE_SYSTEMD : SOURCE_UNKNOWN;
    if (span_ends_with(tag, "]:") ? has_host || is_same_journal : has_host && is_same_journal)
        return SOURCE_PROGRAM;
    return SOURCE_UNKNOWN;
}

bool journal_take_prefix(struct journal_state *state, struct span *text, struct prefix *prefix)
{
    struct span rest = *text, date, tag;
    struct span first_word = span_of("");
    struct stamp stamp;

    if (!take_wall_time(&rest, &date, &stamp))
        return false;
    scan_word(&rest); /* a time zone's offset */
    for (size_t words = 0;; words++) {
        scan_blanks(&rest);
        tag = scan_word(&rest);
        if (tag.length == 0 || tag.data[0] == '[' || words > WORDS_MAX)
            return false;
        if (span_ends_with(tag, ":"))
            break;
        first_word = words == 0 ? tag : first_word;
    }

    const enum line_source source = speaker_of(
        tag, first_word.length > 0, state->has_begun && is_word(&state->first_word, first_word));

    if (source == SOURCE_UNKNOWN)
        return false;
    state->has_begun = true;
    set_word(&state->first_word, first_word);
    prefix->host = stamp.time + (date.length > 0 ? count_days(state, date) * ONE_DAY : 0);
    prefix->host_decimals = stamp.decimals;
    prefix->source = (uint8_t)source;
    prefix->is_in_journal = prefix->is_wall_time = true;
    if (source == SOURCE_PROGRAM || span_is(tag, "systemd[1]:"))
        rest = span_after(*text, (size_t)(tag.data - text->data));
    *text = rest;
    return true;
}

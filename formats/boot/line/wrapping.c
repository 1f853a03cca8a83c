#include "formats/boot/line/wrapping.h"

#include "common/io/lines.h"
#include "formats/encoding/text/terminal.h"

enum {
    FIRST_SNIFF_SIZE = 4 << 10,
    LAST_SNIFF_SIZE = 1 << 20,
    SNIFF_GROWTH = 16,
    SAMPLES = 12, /* lines with a known message that decide */
};

enum margin_match {
    MARGIN_ABSENT,
    MARGIN_PRESENT,
    MARGIN_OF_OTHER_SPEAKER,
};

struct samples {
    struct wrapping margins[SAMPLES];
    size_t count, wrapped;
};

static struct span margin_of(const struct wrapping *wrapping)
{
    return (struct span){wrapping->margin, wrapping->length};
}

static bool is_quote(char c)
{
    return c == '"' || c == '\'';
}

static bool is_alphanumeric(char c)
{
    return is_letter(c) || is_digit(c) || (uint8_t)c >= 0x80;
}

/* A word, or a number with its fraction. Sets `has_digit`. */
static struct span take_token(struct span *text, bool *has_digit)
{
    struct span token = {text->data, 0};

    for (*has_digit = false; token.length < text->length; token.length++) {
        const char c = text->data[token.length];

        if (!is_alphanumeric(c) && !(c == '.' && *has_digit))
            break;
        *has_digit |= is_digit(c);
    }
    scan_skip(text, token.length);
    return token;
}

/*
 * Numbers may differ from the margin's, and so may the words before its time of day, which are the
 * date. Another word after that time names another speaker, as LAVA's "debug" does.
 */
static enum margin_match take_margin(const struct wrapping *wrapping, struct span *line)
{
    const bool has_time = wrapping->time_start < wrapping->length;
    struct span margin = margin_of(wrapping);

    while (margin.length > 0) {
        const bool is_past_time = wrapping->length - margin.length > wrapping->time_start;
        bool is_number, has_digit;

        if (scan_blanks(&margin) > 0) {
            /* GitLab has a "+" for the last blank where it continues a line. */
            if (scan_blanks(line) == 0 && line->length > 0 &&
                !(margin.length == 0 && scan_char(line, '+')))
                return MARGIN_ABSENT;
        } else if (is_alphanumeric(margin.data[0])) {
            const struct span expected = take_token(&margin, &is_number);
            const struct span found = take_token(line, &has_digit);

            if (is_number ? !has_digit : found.length == 0)
                return MARGIN_ABSENT;
            if (!is_number && (is_past_time || !has_time) && !span_equal(expected, found))
                return has_time ? MARGIN_OF_OTHER_SPEAKER : MARGIN_ABSENT;
        } else if (scan_char(line, margin.data[0])) {
            scan_skip(&margin, 1);
        } else {
            return MARGIN_ABSENT;
        }
    }
    return MARGIN_PRESENT;
}

/* An escape of JSON, YAML or Python, after its backslash. Characters beyond ASCII become "?". */
static char take_escape(struct span *text)
{
    static const char names[] = "0abtnvfre", characters[] = "\0\a\b\t\n\v\f\r\033";
    const char c = text->data[0];
    const char *name = memchr(names, c, sizeof names - 1);
    const size_t digits = c == 'x' ? 2 : c == 'u' ? 4 : 0;
    uint64_t code;

    scan_skip(text, 1);
    if (name)
        return characters[name - names];
    if (digits == 0 || text->length < digits ||
        !span_to_hex((struct span){text->data, digits}, &code))
        return c;
    scan_skip(text, digits);
    return (char)(code < 0x80 ? code : '?');
}

/* Takes the rest of a quoted string off `text`. */
static struct span take_quoted(struct span *text, char quote, struct output *buffer)
{
    output_clear(buffer);
    for (;;) {
        const size_t plain = find_either(*text, 0, quote, '\\');

        output_span(buffer, (struct span){text->data, plain});
        *text = span_after(*text, plain);
        if (scan_char(text, '\\') && text->length > 0)
            output_char(buffer, take_escape(text));
        else if (quote == '\'' && span_take_prefix(text, "''"))
            output_char(buffer, quote);
        else
            return output_contents(buffer);
    }
}

/* A time of day, or else seconds to the millisecond or better. */
static bool find_stamp(struct span text, struct stamp *stamp)
{
    struct span rest = span_after(text, find_time_of_day(text));

    if (take_time_of_day(&rest, stamp))
        return true;
    for (bool has_digit; text.length > 0;) {
        rest = take_token(&text, &has_digit);
        if (rest.length == 0)
            scan_skip(&text, 1);
        else if (take_seconds(&rest, stamp) && stamp->decimals >= 3 && rest.length == 0)
            return true;
    }
    return false;
}

bool wrapping_remove(const struct wrapping *wrapping, struct span *line, struct output *buffer,
                     struct stamp *stamp)
{
    struct span rest = *line;
    const enum margin_match match = take_margin(wrapping, &rest);
    const struct span margin = {line->data, line->length - rest.length};
    const char last = wrapping->margin[wrapping->length - 1];

    stamp->time = NO_TIME;
    if (match != MARGIN_PRESENT)
        return match == MARGIN_ABSENT;
    *line = is_quote(last) ? take_quoted(&rest, last, buffer) : rest;
    /* Docker's JSON has the time after the text. */
    if (wrapping->wraps_stamps ||
        (!find_stamp(margin, stamp) && !(is_quote(last) && find_stamp(rest, stamp))))
        stamp->time = NO_TIME;
    return true;
}

/* Where a kernel's stamp or a message that most boots print starts, or the length of the line. */
static size_t find_known_message(struct span line)
{
    static const char *const messages[] = {
        "U-Boot 20",      "U-Boot SPL 20",    "barebox 20", "Starting kernel ...",
        "Linux version ", "Booting Linux on", "[  OK  ] ",  "systemd[1]: ",
    };
    size_t first = find_kernel_stamp(line);

    if (first < line.length)
        return first;
    for (size_t i = 0; i < COUNT_OF(messages); i++)
        first = (size_t)min_u64(first, span_find(line, messages[i]));
    return first;
}

/*
 * Whether known prefixes lead from the start of `text` to `message`. Of two host stamps the first
 * belongs to the wrapping, as the second was taken nearer to the board.
 */
static bool leads_to(struct span text, const char *message, struct prefix *prefix)
{
    struct prefix_state state = {.journal.has_begun = true};
    const struct span found = prefix_take_message(&state, &text, prefix);

    return found.data >= message && prefix->host_stamps < 2;
}

/* The least that must be taken off a line for the known prefixes to lead to its message. */
static size_t measure_margin(struct span line, size_t message, struct prefix *prefix)
{
    size_t quoted = message;

    while (quoted > 0 && !is_quote(line.data[quoted - 1]))
        quoted--;
    if (quoted > 0 && line.data[quoted] == '\\')
        return quoted;
    for (size_t length = quoted; length < message; length++)
        if ((length == quoted || is_blank(line.data[length - 1])) &&
            leads_to(span_after(line, length), line.data + message, prefix))
            return length;
    *prefix = NO_PREFIX;
    return message;
}

static void take_sample(struct samples *samples, struct span line)
{
    const size_t message = find_known_message(line);
    struct prefix prefix = NO_PREFIX;

    if (message == line.length || message > MARGIN_MAX)
        return;

    const size_t length = measure_margin(line, message, &prefix);

    samples->count++;
    if (length == 0)
        return;

    struct wrapping *wrapping = &samples->margins[samples->wrapped++];

    memcpy(wrapping->margin, line.data, length);
    wrapping->length = length;
    wrapping->wraps_stamps = prefix.host != NO_TIME && !prefix.host_may_be_loader;
    wrapping->time_start = find_time_of_day(margin_of(wrapping));
}

static void take_samples(struct samples *samples, struct input *in, size_t size)
{
    struct input *start = input_look_ahead(in, size);
    struct lines lines = lines_open(start);
    struct output buffer = {0};

    samples->count = samples->wrapped = 0;
    for (struct span line; samples->count < SAMPLES && lines_next(&lines, &line);)
        take_sample(samples, terminal_without_escapes(line, &buffer));
    output_free(&buffer);
    lines_close(&lines);
    input_close(start);
}

static size_t count_matches(const struct samples *samples, const struct wrapping *wrapping)
{
    size_t count = 0;

    for (size_t i = 0; i < samples->wrapped; i++) {
        struct span margin = margin_of(&samples->margins[i]);

        count += take_margin(wrapping, &margin) == MARGIN_PRESENT && margin.length == 0;
    }
    return count;
}

struct wrapping wrapping_learn(struct input *in)
{
    struct samples samples;
    struct wrapping best = {0};

    for (size_t size = FIRST_SNIFF_SIZE; size <= LAST_SNIFF_SIZE; size *= SNIFF_GROWTH) {
        take_samples(&samples, in, size);
        if (samples.count == SAMPLES || input_fill(in, size) < size)
            break;
    }

    /* A pattern needs two lines, and more than there are lines without a margin. */
    size_t most = (size_t)max_u64(1, samples.count - samples.wrapped);

    for (size_t i = 0; i < samples.wrapped; i++) {
        const size_t count = count_matches(&samples, &samples.margins[i]);

        if (count > most) {
            most = count;
            best = samples.margins[i];
        }
    }
    return best;
}

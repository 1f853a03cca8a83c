#include "formats/linux/tracepoint/pattern.h"

#include "common/schedule/task_state.h"
#include "formats/encoding/text/scan.h"

enum {
    /* These bound the search for the end of a text that is not the line's last value. */
    COMM_LENGTH_MAX = 64,
    INNER_TEXT_LENGTH_MAX = 4096,
};

/* "prev_pid" for " prev_pid=". */
static struct span name_before_value(struct span literal)
{
    size_t start = literal.length;

    while (start > 0 && literal.data[start - 1] != ' ')
        start--;
    return (struct span){literal.data + start, literal.length - start - 1};
}

struct line_pattern pattern_compile(const char *text)
{
    struct line_pattern pattern = {0};
    struct span rest = span_of(text);

    for (struct pattern_step *step = pattern.steps; rest.length > 0; step++) {
        step->before = span_take_until(&rest, '{');

        const struct span field = span_take_until(&rest, '}');

        if (field.length > 0) {
            step->kind = (enum pattern_kind)field.data[0];
            step->name = field.length > 1 ? span_after(field, 2) : name_before_value(step->before);
        }
    }
    return pattern;
}

/* The plugin has the letters of an older kernel, x and W, for the bits of P and I. */
static bool add_state_letter(char letter, enum pattern_kind kind, uint64_t *state)
{
    static const char LETTERS[] = "SDTtXZPI";

    for (unsigned bit = 0; bit < sizeof LETTERS - 1 && letter != 'R'; bit++) {
        if (letter == LETTERS[bit]) {
            *state |= 1U << bit;
            return true;
        }
    }
    if (letter == '+')
        *state |= STATE_PREEMPTED;
    else if (letter == 'x')
        *state |= kind == PATTERN_SHORT_STATE ? STATE_PARKED : STATE_DEAD;
    else if (letter == 'W' || letter == 'K' || letter == 'N')
        *state |= *state == 0 ? STATE_IDLE : 0;
    else
        return letter == 'R' || letter == '|';
    return true;
}

bool parse_task_state(struct span text, enum pattern_kind kind, uint64_t *state)
{
    *state = 0;
    if (text.length == 0 || is_digit(text.data[0]))
        return span_to_number(text, state);
    for (size_t i = 0; i < text.length; i++)
        if (!add_state_letter(text.data[i], kind, state))
            return false;
    return true;
}

/* Literals are short, so two overlapping words are quicker than a call of memcmp(). */
static ALWAYS_INLINE bool take_literal(struct span *text, struct span literal)
{
    const size_t length = literal.length;
    const char *a = text->data;
    const char *b = literal.data;

    if (length > text->length)
        return false;
    if (length >= 8 && length <= 16) {
        if (memcmp(a, b, 8) != 0 || memcmp(a + length - 8, b + length - 8, 8) != 0)
            return false;
    } else if (length >= 4 && length < 8) {
        if (memcmp(a, b, 4) != 0 || memcmp(a + length - 4, b + length - 4, 4) != 0)
            return false;
    } else {
        for (size_t i = 0; i < length; i++)
            if (a[i] != b[i])
                return false;
    }
    scan_skip(text, length);
    return true;
}

static bool take_rarer_number(struct span *text, enum pattern_kind kind, uint64_t *number)
{
    struct span word = {text->data, 0};

    if (kind == PATTERN_HEX)
        return scan_hex(text, number);
    while (word.length < text->length && text->data[word.length] != ' ' &&
           text->data[word.length] != ')')
        word.length++;
    scan_skip(text, word.length);
    if (kind != PATTERN_HANDLED)
        return parse_task_state(word, kind, number);
    *number = span_is(word, "handled");
    return *number || span_is(word, "unhandled") || span_to_decimal(word, number);
}

static ALWAYS_INLINE bool take_number(struct span *text, enum pattern_kind kind, uint64_t *number)
{
    if (kind != PATTERN_SIGNED && kind != PATTERN_UNSIGNED) {
        struct span rest = *text;
        const bool is_taken = take_rarer_number(&rest, kind, number);

        *text = rest;
        return is_taken;
    }

    const bool is_negative = kind == PATTERN_SIGNED && scan_char(text, '-');

    if (!scan_decimal(text, number))
        return false;
    if (is_negative)
        *number = 0 - *number;
    return true;
}

static ALWAYS_INLINE bool is_text(enum pattern_kind kind)
{
    return kind == PATTERN_COMM || kind == PATTERN_TEXT || kind == PATTERN_FUNCTION ||
           kind == PATTERN_LINE;
}

/* The least length, from `from` on, at which the text of `step` may end; SIZE_MAX if none. */
static ALWAYS_INLINE size_t find_text_end(const struct pattern_step *step, struct span text,
                                          size_t from)
{
    const struct span next = step[1].before;
    const size_t limit = (size_t)min_u64(
        text.length, step->kind == PATTERN_COMM ? COMM_LENGTH_MAX : INNER_TEXT_LENGTH_MAX);

    if (step[1].kind == PATTERN_END)
        return text.length >= next.length + from ? text.length - next.length : SIZE_MAX;
    from = find_near((struct span){text.data, limit}, from, next.data[0]);
    return from < limit ? from : SIZE_MAX;
}

/*
 * A name may contain the literal that follows it, as in "pool-1:2 [x]:178 [120]", so a text field
 * is extended until the rest matches.
 */
bool pattern_match(const struct line_pattern *pattern, struct span text, struct value *values)
{
    const char *end = text.data + text.length;

    for (size_t at = 0;; at++) {
        const struct pattern_step *step = &pattern->steps[at];
        bool fits = take_literal(&text, step->before);
        size_t from = 0;

        if (fits && step->kind == PATTERN_END) {
            if (text.length == 0)
                return true;
            fits = false;
        }
        if (fits && !is_text(step->kind)) {
            if (take_number(&text, step->kind, &values[at].number))
                continue;
            fits = false;
        }
        while (!fits || (from = find_text_end(step, text, from)) == SIZE_MAX) {
            do {
                if (at == 0)
                    return false;
                step = &pattern->steps[--at];
            } while (!is_text(step->kind));
            text = (struct span){values[at].data, (size_t)(end - values[at].data)};
            from = (size_t)values[at].number + 1;
            fits = true;
        }
        values[at] = (struct value){from, text.data};
        scan_skip(&text, from);
    }
}

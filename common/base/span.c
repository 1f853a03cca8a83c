#include "common/base/span.h"

const uint8_t HEX_DIGITS[256] = {
    ['0'] = 1,  ['1'] = 2,  ['2'] = 3,  ['3'] = 4,  ['4'] = 5,  ['5'] = 6,  ['6'] = 7,  ['7'] = 8,
    ['8'] = 9,  ['9'] = 10, ['A'] = 11, ['B'] = 12, ['C'] = 13, ['D'] = 14, ['E'] = 15, ['F'] = 16,
    ['a'] = 11, ['b'] = 12, ['c'] = 13, ['d'] = 14, ['e'] = 15, ['f'] = 16,
};

static const char NO_BREAK_SPACE[] = "\xc2\xa0";

int span_compare(struct span a, struct span b)
{
    const size_t shared = a.length < b.length ? a.length : b.length;
    const int order = shared > 0 ? memcmp(a.data, b.data, shared) : 0;

    return order != 0 ? order : compare_u64(a.length, b.length);
}

size_t span_find(struct span text, const char *needle)
{
    for (size_t at = 0; at < text.length; at++) {
        const char *first = memchr(text.data + at, needle[0], text.length - at);

        if (!first)
            break;
        at = (size_t)(first - text.data);
        if (span_starts_with(span_after(text, at), needle))
            return at;
    }
    return text.length;
}

/* How many bytes the blank at `index` takes, or 0 if there is none. */
static ALWAYS_INLINE size_t blank_at(struct span text, size_t index)
{
    if (index >= text.length)
        return 0;
    if (is_blank(text.data[index]))
        return 1;
    if (text.data[index] != NO_BREAK_SPACE[0])
        return 0;
    return span_starts_with(span_after(text, index), NO_BREAK_SPACE) ? 2 : 0;
}

static struct span skip_blanks(struct span text)
{
    for (size_t size = blank_at(text, 0); size > 0; size = blank_at(text, 0))
        text = span_after(text, size);
    return text;
}

struct span span_trim(struct span text)
{
    text = skip_blanks(text);
    for (;;) {
        if (text.length >= 1 && is_blank(text.data[text.length - 1]))
            text.length -= 1;
        else if (text.length >= 2 && blank_at(text, text.length - 2) == 2)
            text.length -= 2;
        else
            return text;
    }
}

struct span span_until_nul(struct span text)
{
    return span_take_until(&text, '\0');
}

struct span span_basename(struct span path)
{
    size_t start = path.length;

    while (start > 0 && path.data[start - 1] != '/')
        start--;
    return span_after(path, start);
}

struct span span_take_word(struct span *text)
{
    const struct span rest = skip_blanks(*text);
    size_t length = 0;

    while (length < rest.length && blank_at(rest, length) == 0)
        length++;
    *text = span_after(rest, length);
    return (struct span){rest.data, length};
}

struct span span_take_until(struct span *text, char separator)
{
    const char *found = text->length > 0 ? memchr(text->data, separator, text->length) : NULL;
    const struct span taken = {text->data, found ? (size_t)(found - text->data) : text->length};

    *text = span_after(*text, taken.length + (found ? 1 : 0));
    return taken;
}

bool span_take_last(struct span *text, const char *mark, struct span *after)
{
    for (size_t at = text->length; at-- > 0;) {
        *after = span_after(*text, at);
        if (span_take_prefix(after, mark)) {
            text->length = at;
            return true;
        }
    }
    return false;
}

bool span_to_decimal(struct span text, uint64_t *value)
{
    uint64_t result = 0;

    for (size_t i = 0; i < text.length; i++) {
        const uint64_t digit = (uint64_t)(text.data[i] - '0');

        if (!is_digit(text.data[i]) ||
            (UNLIKELY(result >= UINT64_MAX / 10) && result > (UINT64_MAX - digit) / 10))
            return false;
        result = result * 10 + digit;
    }
    *value = result;
    return text.length > 0;
}

bool span_to_hex(struct span text, uint64_t *value)
{
    uint64_t result = 0;

    if (text.length > 2 && text.data[0] == '0' && (text.data[1] | 0x20) == 'x')
        text = span_after(text, 2);
    for (size_t i = 0; i < text.length; i++) {
        const int digit = hex_digit(text.data[i]);

        if (digit < 0 || result >> 60 != 0)
            return false;
        result = result << 4 | (uint64_t)digit;
    }
    *value = result;
    return text.length > 0;
}

bool span_to_number(struct span text, uint64_t *value)
{
    return span_starts_with(text, "0x") ? span_to_hex(text, value) : span_to_decimal(text, value);
}

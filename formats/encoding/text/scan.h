/*
 * Takes blanks and numbers off the front of a line, for every reader of text. A function that
 * returns false has taken nothing. They are inline because they run several times for every line.
 */
#ifndef UBT_ENCODING_TEXT_SCAN_H
#define UBT_ENCODING_TEXT_SCAN_H

#include "common/base/bytes.h"
#include "common/stream/format.h"

enum {
    SAFE_DIGITS = 19, /* this many always fit in 64 bits */
    SECOND_DIGITS = 9,
    MILLISECOND_DIGITS = 6,
    MICROSECOND_DIGITS = 3,
};

static const uint32_t POWERS_OF_TEN[] = {1,      10,      100,      1000,      10000,
                                         100000, 1000000, 10000000, 100000000, 1000000000};

static ALWAYS_INLINE void scan_skip(struct span *text, size_t count)
{
    text->data += count;
    text->length -= count;
}

static ALWAYS_INLINE bool scan_char(struct span *text, char c)
{
    if (text->length == 0 || text->data[0] != c)
        return false;
    scan_skip(text, 1);
    return true;
}

/*
 * Words have lengths that a processor cannot predict, so they are searched eight bytes at a time,
 * with the first byte lowest.
 */
#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (uint8_t)(byte))

static ALWAYS_INLINE uint64_t eight_bytes(struct span text, size_t at)
{
    return load_u64((const uint8_t *)text.data + at, false);
}

/* The high bit of each byte that is not 0. */
static ALWAYS_INLINE uint64_t nonzero_bytes(uint64_t bytes)
{
    return (((bytes & EACH_BYTE(0x7f)) + EACH_BYTE(0x7f)) | bytes) & EACH_BYTE(0x80);
}

/* The index of the first byte whose high bit is set. There must be one. */
static ALWAYS_INLINE size_t first_marked(uint64_t marks)
{
    return lowest_bit(marks) / 8;
}

/* The high bit of each byte that is from `low` to `high`. All must be ASCII. */
static ALWAYS_INLINE uint64_t bytes_between(uint64_t bytes, char low, char high)
{
    return (bytes + EACH_BYTE(0x80 - low)) & ~(bytes + EACH_BYTE(0x7f - high)) & EACH_BYTE(0x80);
}

/* False unless all the bytes, of which the first is the highest, are hexadecimal digits. */
static ALWAYS_INLINE bool hex_of_bytes(uint64_t bytes, uint32_t *value)
{
    const uint64_t letters = bytes_between(bytes | EACH_BYTE(0x20), 'a', 'f');
    uint64_t digits = (bytes & EACH_BYTE(0x0f)) + (letters >> 7) * 9;

    digits = (digits | digits >> 4) & UINT64_C(0x00ff00ff00ff00ff);
    digits = (digits | digits >> 8) & UINT64_C(0x0000ffff0000ffff);
    *value = (uint32_t)(digits | digits >> 16);
    return (bytes & EACH_BYTE(0x80)) == 0 &&
           (letters | bytes_between(bytes, '0', '9')) == EACH_BYTE(0x80);
}

/* The same for the eight bytes from `at` on. */
static ALWAYS_INLINE bool eight_hex_digits(struct span text, size_t at, uint32_t *value)
{
    return hex_of_bytes(load_u64((const uint8_t *)text.data + at, true), value);
}

/* The index of the first of two characters from `at` on, or the text's length. */
static ALWAYS_INLINE size_t find_either(struct span text, size_t at, char one, char other)
{
    for (; at + sizeof(uint64_t) <= text.length; at += sizeof(uint64_t)) {
        const uint64_t bytes = eight_bytes(text, at);
        const uint64_t marks =
            (nonzero_bytes(bytes ^ EACH_BYTE(one)) & nonzero_bytes(bytes ^ EACH_BYTE(other))) ^
            EACH_BYTE(0x80);

        if (marks)
            return at + first_marked(marks);
    }
    while (at < text.length && text.data[at] != one && text.data[at] != other)
        at++;
    return at;
}

/* For a character so near that memchr() would be slower. */
static ALWAYS_INLINE size_t find_near(struct span text, size_t at, char c)
{
    return find_either(text, at, c, c);
}

/* The index of the last such character before `end`, or the text's length. */
static ALWAYS_INLINE size_t find_last(struct span text, size_t end, char c)
{
    for (; end >= sizeof(uint64_t); end -= sizeof(uint64_t)) {
        const uint64_t backwards = swap_u64(eight_bytes(text, end - sizeof(uint64_t)));
        const uint64_t marks = nonzero_bytes(backwards ^ EACH_BYTE(c)) ^ EACH_BYTE(0x80);

        if (marks)
            return end - 1 - first_marked(marks);
    }
    while (end-- > 0)
        if (text.data[end] == c)
            return end;
    return text.length;
}

/* Returns how many there were. */
static ALWAYS_INLINE size_t scan_blanks(struct span *text)
{
    size_t count = 0;

    while (count + 4 <= text->length && memcmp(text->data + count, "    ", 4) == 0)
        count += 4;
    while (count < text->length && is_blank(text->data[count]))
        count++;
    if (text->data)
        scan_skip(text, count);
    return count;
}

static ALWAYS_INLINE struct span without_last_blanks(struct span text)
{
    while (text.length > 0 && is_blank(text.data[text.length - 1]))
        text.length--;
    return text;
}

/* Up to the next blank. */
static ALWAYS_INLINE struct span scan_word(struct span *text)
{
    const struct span word = {text->data, find_either(*text, 0, ' ', '\t')};

    *text = span_after(*text, word.length);
    return word;
}

/* How many digits start the text, up to `most`. Their value wraps after SAFE_DIGITS. */
static ALWAYS_INLINE size_t count_decimal(struct span text, size_t most, uint64_t *value)
{
    uint64_t number = 0;
    size_t count = 0;

    for (; count < text.length && count < most; count++) {
        const uint64_t digit = (uint64_t)(uint8_t)text.data[count] - '0';

        if (digit > 9)
            break;
        number = number * 10 + digit;
    }
    *value = number;
    return count;
}

static ALWAYS_INLINE bool scan_decimal(struct span *text, uint64_t *value)
{
    uint64_t number;
    const size_t count = count_decimal(*text, SIZE_MAX, &number);

    if (LIKELY(count - 1 < SAFE_DIGITS))
        *value = number;
    else if (!span_to_decimal((struct span){text->data, count}, value))
        return false;
    scan_skip(text, count);
    return true;
}

/* Takes up to 18 digits, so that the value fits an int64_t, and returns how many. */
static inline size_t scan_digits(struct span *text, uint64_t *value)
{
    const size_t count = count_decimal(*text, SAFE_DIGITS - 1, value);

    *text = span_after(*text, count);
    return count;
}

/* A number of a thread, a process or a CPU. */
static ALWAYS_INLINE bool scan_id(struct span *text, uint32_t *id)
{
    struct span rest = *text;
    uint64_t number;

    if (!scan_decimal(&rest, &number) || number > INT32_MAX)
        return false;
    *id = (uint32_t)number;
    *text = rest;
    return true;
}

/* How many hexadecimal digits start the text. */
static inline size_t count_hex(struct span text)
{
    size_t count = 0;

    while (count < text.length && hex_digit(text.data[count]) >= 0)
        count++;
    return count;
}

/* The hexadecimal digits that end the text, up to `most`. */
static inline struct span last_hex_digits(struct span text, size_t most)
{
    size_t count = 0;

    while (count < min_u64(text.length, most) && hex_digit(text.data[text.length - 1 - count]) >= 0)
        count++;
    return span_after(text, text.length - count);
}

/* With or without 0x. */
static inline bool scan_hex(struct span *text, uint64_t *value)
{
    const size_t prefix = span_starts_with(*text, "0x") ? 2 : 0;
    const size_t count = prefix + count_hex(span_after(*text, prefix));

    if (!span_to_hex((struct span){text->data, count}, value))
        return false;
    scan_skip(text, count);
    return true;
}

/* The digits after a point, in a unit of 10^`digits` ns, as nanoseconds. Returns how many, or 0. */
static ALWAYS_INLINE size_t scan_fraction(struct span *text, size_t digits, uint64_t *time)
{
    uint64_t fraction;
    const size_t count = count_decimal(*text, SIZE_MAX, &fraction);

    if (count == 0 || count > digits)
        return 0;
    *time = fraction * POWERS_OF_TEN[digits - count];
    scan_skip(text, count);
    return count;
}

/* A number with a fraction, in a unit of 10^`digits` ns, as nanoseconds. */
static ALWAYS_INLINE bool scan_time(struct span *text, size_t digits, uint64_t *time)
{
    struct span rest = *text;
    uint64_t whole, fraction;

    if (!scan_decimal(&rest, &whole) || whole >= TIME_MAX / 2 / POWERS_OF_TEN[digits] ||
        !scan_char(&rest, '.') || !scan_fraction(&rest, digits, &fraction))
        return false;
    *time = whole * POWERS_OF_TEN[digits] + fraction;
    *text = rest;
    return true;
}

/* Takes everything up to the end of the first `mark`, or everything if there is none. */
static inline bool scan_past(struct span *text, const char *mark)
{
    *text = span_after(*text, span_find(*text, mark));
    return span_take_prefix(text, mark);
}

#endif

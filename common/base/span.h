/* A view of bytes that someone else owns, and the ways to take one apart. Nothing uses a locale. */
#ifndef UBT_BASE_SPAN_H
#define UBT_BASE_SPAN_H

#include <string.h>

#include "common/base/basics.h"

struct span {
    const char *data; /* may be NULL if the length is 0 */
    size_t length;
};

/* The arguments for "%.*s" in a message. Long text is truncated. */
#define SPAN_ARGS(span) (int)min_u64((span).length, 200), (span).data ? (span).data : ""

static inline struct span span_of(const char *string)
{
    return (struct span){string, string ? strlen(string) : 0};
}

static inline struct span span_of_bytes(const void *bytes, size_t length)
{
    return (struct span){bytes, length};
}

/* What is left after the first `count` bytes, which must be there. */
static inline struct span span_after(struct span text, size_t count)
{
    return count == 0 ? text : (struct span){text.data + count, text.length - count};
}

/* Whether `part` is a view of some of the very bytes of `whole`. */
static inline bool span_is_inside(struct span part, struct span whole)
{
    return part.length <= whole.length &&
           (uintptr_t)part.data - (uintptr_t)whole.data <= whole.length - part.length;
}

static inline bool span_equal(struct span a, struct span b)
{
    return a.length == b.length && (a.length == 0 || memcmp(a.data, b.data, a.length) == 0);
}

static inline bool span_is(struct span text, const char *string)
{
    return span_equal(text, span_of(string));
}

static inline bool span_starts_with(struct span text, const char *prefix)
{
    const size_t length = strlen(prefix);

    return text.length >= length && span_is((struct span){text.data, length}, prefix);
}

static inline bool span_ends_with(struct span text, const char *suffix)
{
    const size_t length = strlen(suffix);

    return text.length >= length && span_is(span_after(text, text.length - length), suffix);
}

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_letter(char c)
{
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

/* For hex_digit(): one more than the value of each digit. */
extern const uint8_t HEX_DIGITS[256];

/* The value of a hexadecimal digit of either case, or -1. */
static inline int hex_digit(char c)
{
    return HEX_DIGITS[(uint8_t)c] - 1;
}

/* How many characters at the start of the text are from `low` to `high`. */
static inline size_t span_count_between(struct span text, char low, char high)
{
    size_t count = 0;

    while (count < text.length && text.data[count] >= low && text.data[count] <= high)
        count++;
    return count;
}

/* Byte order, as strcmp. */
int span_compare(struct span a, struct span b);
/* The index of the first `needle`, or the text's length if there is none. */
size_t span_find(struct span text, const char *needle);

/* Without blanks at either end; a no-break space, as pasted from a web page, is one too. */
struct span span_trim(struct span text);
/* Up to the first NUL, for a fixed-size field that may lack one. */
struct span span_until_nul(struct span text);
/* What follows the last slash. */
struct span span_basename(struct span path);

/* These take something off the front of `text`. */
static inline bool span_take_prefix(struct span *text, const char *prefix)
{
    if (!span_starts_with(*text, prefix))
        return false;
    *text = span_after(*text, strlen(prefix));
    return true;
}

/* The next run of non-blanks; empty at the end. */
struct span span_take_word(struct span *text);
/* Up to the next `separator`, which is dropped; everything if there is none. */
struct span span_take_until(struct span *text, char separator);
/* Takes the last `mark`, and what follows it, off the text. False if there is none. */
bool span_take_last(struct span *text, const char *mark, struct span *after);

/* The whole text as a number; false if it is anything else or too large. Hex may start with 0x. */
bool span_to_decimal(struct span text, uint64_t *value);
bool span_to_hex(struct span text, uint64_t *value);
/* Hexadecimal after 0x, and else decimal. */
bool span_to_number(struct span text, uint64_t *value);

#endif

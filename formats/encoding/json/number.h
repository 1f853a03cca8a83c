/* JSON's numbers, kept in decimal so that integers and times lose nothing to floating point. */
#ifndef UBT_ENCODING_JSON_NUMBER_H
#define UBT_ENCODING_JSON_NUMBER_H

#include "common/base/span.h"

enum {
    JSON_SHORT_NUMBER_MAX = 19 /* characters */
};

/* digits * 10^exponent. It is truncated if it had more digits than 64 bits hold. */
struct json_number {
    uint64_t digits;
    int32_t exponent;
    bool negative;
    bool truncated;
};

/*
 * Parses the number at `text`, which a NUL or any other byte that is no part of it must follow.
 * Returns the position where it stopped, and sets `valid`.
 */
const char *json_number_parse(const char *text, struct json_number *number, bool *valid);

static ALWAYS_INLINE const char *json_append_digits(const char *at, uint64_t *digits)
{
    for (unsigned digit; (digit = (unsigned)(uint8_t)*at - '0') <= 9; at++)
        *digits = *digits * 10 + digit;
    return at;
}

/*
 * A faster json_number_parse() for text that starts with a digit. NULL unless it is a valid number
 * with no exponent and too few digits to overflow.
 */
static ALWAYS_INLINE const char *json_number_parse_short(const char *text,
                                                         struct json_number *number)
{
    uint64_t digits = 0;
    const char *at = json_append_digits(text, &digits), *fraction = at;

    if (*at == '.') {
        fraction = at + 1;
        at = json_append_digits(fraction, &digits);
    }
    if (UNLIKELY(at - text > JSON_SHORT_NUMBER_MAX || at[-1] == '.' || (*at | 0x20) == 'e'))
        return NULL;
    *number = (struct json_number){digits, (int32_t)(fraction - at), false, false};
    return at;
}

/* The number times 10^`decimals`, rounded to the nearest integer. False if that does not fit. */
bool json_number_scale(struct json_number number, int decimals, int64_t *result);
/* Without its sign. False unless the number is whole and fits. */
bool json_number_magnitude(struct json_number number, uint64_t *result);

#endif

#include "formats/encoding/json/number.h"

enum {
    EXPONENT_MAX = 100000 /* far beyond any double */
};

/* Appends digits to the number for as long as they fit, and counts those that do not. */
static ALWAYS_INLINE const char *take_digits(const char *at, uint64_t *digits, int32_t *dropped)
{
    uint64_t value = *digits;

    for (unsigned digit; (digit = (unsigned)(uint8_t)*at - '0') <= 9; at++) {
        if (LIKELY(value < UINT64_MAX / 10) ||
            (*dropped == 0 && value == UINT64_MAX / 10 && digit <= UINT64_MAX % 10))
            value = value * 10 + digit;
        else
            ++*dropped;
    }
    *digits = value;
    return at;
}

static const char *take_exponent(const char *at, int32_t *exponent, bool *valid)
{
    const bool negative = *at == '-';
    int32_t value = 0;

    at += negative || *at == '+';
    *valid = *valid && is_digit(*at);
    for (; is_digit(*at); at++)
        if (value < EXPONENT_MAX)
            value = value * 10 + (*at - '0');
    *exponent += negative ? -value : value;
    return at;
}

const char *json_number_parse(const char *text, struct json_number *number, bool *valid)
{
    const char *at = text + (*text == '-');
    uint64_t digits = 0;
    int32_t dropped = 0;

    *valid = is_digit(*at);
    at = take_digits(at, &digits, &dropped);
    number->exponent = dropped;
    if (*at == '.') {
        const char *fraction = at + 1;

        at = take_digits(fraction, &digits, &dropped);
        *valid = *valid && at > fraction;
        number->exponent = dropped - (int32_t)(at - fraction);
    }
    if (UNLIKELY((*at | 0x20) == 'e'))
        at = take_exponent(at + 1, &number->exponent, valid);
    number->digits = digits;
    number->truncated = dropped > 0;
    number->negative = *text == '-';
    return at;
}

/* digits * 10^exponent, rounded. Sets `exact` if there was nothing to round. */
static bool shift(uint64_t digits, int32_t exponent, uint64_t *result, bool *exact)
{
    bool rounds_up = false;

    *exact = true;
    for (; exponent > 0 && digits > 0; exponent--) {
        if (digits > UINT64_MAX / 10)
            return false;
        digits *= 10;
    }
    for (; exponent < 0 && (digits > 0 || rounds_up); exponent++) {
        *exact = *exact && digits % 10 == 0;
        rounds_up = digits % 10 >= 5;
        digits /= 10;
    }
    *result = digits + rounds_up;
    return true;
}

bool json_number_scale(struct json_number number, int decimals, int64_t *result)
{
    uint64_t magnitude;
    bool exact;

    if (!shift(number.digits, number.exponent + decimals, &magnitude, &exact) ||
        magnitude > INT64_MAX)
        return false;
    *result = number.negative ? -(int64_t)magnitude : (int64_t)magnitude;
    return true;
}

bool json_number_magnitude(struct json_number number, uint64_t *result)
{
    bool exact;

    return !number.truncated && shift(number.digits, number.exponent, result, &exact) && exact;
}

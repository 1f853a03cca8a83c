#include "common/base/units.h"

#include <stdio.h>

bool parse_scaled(struct span text, uint64_t scale, uint64_t *value)
{
    const struct span whole = span_take_until(&text, '.');
    uint64_t result = 0;
    uint64_t place = scale;

    if (whole.length == 0 && text.length == 0)
        return false;
    if (whole.length > 0 && (!span_to_decimal(whole, &result) || result >= UINT64_MAX / scale))
        return false;
    result *= scale;
    for (size_t i = 0; i < text.length; i++) {
        if (!is_digit(text.data[i]))
            return false;
        place /= 10;
        result += place * (uint64_t)(text.data[i] - '0');
    }
    *value = result;
    return true;
}

bool parse_duration(struct span text, uint64_t *nanoseconds)
{
    static const struct {
        const char *name;
        uint64_t scale;
    } units[] = {
        {"ns", 1},
        {"us", 1000},
        {"\xc2\xb5s", 1000},
        {"\xce\xbcs", 1000},
        {"ms", 1000000},
        {"s", 1000000000},
        {"min", UINT64_C(60000000000)},
    };
    size_t digits = 0;

    text = span_trim(text);
    while (digits < text.length && (is_digit(text.data[digits]) || text.data[digits] == '.'))
        digits++;

    const struct span unit = span_trim(span_after(text, digits));

    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (span_is(unit, units[i].name))
            return parse_scaled((struct span){text.data, digits}, units[i].scale, nanoseconds);
    *nanoseconds = 0;
    return span_is(text, "0");
}

struct numeral format_duration(uint64_t nanoseconds)
{
    static const char *const units[] = {"us", "ms", "s"};
    static const unsigned powers[] = {1000, 100, 10};
    struct numeral result;
    uint64_t step = 1;

    if (nanoseconds < 1000) {
        snprintf(result.text, sizeof result.text, "%" PRIu64 " ns", nanoseconds);
        return result;
    }
    for (unsigned i = 0; i < 3 * COUNT_OF(units); i++, step *= 10) {
        const uint64_t digits = scale_u64(nanoseconds, 1, step);

        if (digits < 10000) {
            snprintf(result.text, sizeof result.text, "%u.%0*u %s",
                     (unsigned)digits / powers[i % 3], 3 - (int)(i % 3),
                     (unsigned)digits % powers[i % 3], units[i / 3]);
            return result;
        }
    }
    snprintf(result.text, sizeof result.text, "%" PRIu64 " s", scale_u64(nanoseconds, 1, step));
    return result;
}

/* Without printf, which would be most of the cost of a large table or graph. Returns the length. */
static size_t put_digits(char *text, uint64_t value, bool grouped)
{
    char backwards[sizeof(struct numeral)];
    size_t length = 0;

    do {
        if (grouped && length % 4 == 3)
            backwards[length++] = ',';
        backwards[length++] = (char)('0' + value % 10);
        value /= 10;
    } while (value > 0);
    for (size_t i = 0; i < length; i++)
        text[i] = backwards[length - 1 - i];
    return length;
}

struct numeral format_count(uint64_t count)
{
    struct numeral result = {{0}};

    put_digits(result.text, count, true);
    return result;
}

struct numeral format_share(uint64_t part, uint64_t whole)
{
    const uint64_t tenths = whole > 0 ? scale_u64(part, 1000, whole) : 0;
    struct numeral result = {{0}};
    char *end = result.text + put_digits(result.text, tenths / 10, false);

    end[0] = '.';
    end[1] = (char)('0' + tenths % 10);
    end[2] = '%';
    return result;
}

/* Long division of high * 2^64 + low, for a quotient that fits: 32-bit hosts have no wider type. */
static uint64_t divide_wide(uint64_t high, uint64_t low, uint64_t divisor)
{
    for (int bit = 0; bit < 64; bit++) {
        const bool carry = high >> 63 != 0;

        high = high << 1 | low >> 63;
        low <<= 1;
        if (carry || high >= divisor) {
            high -= divisor;
            low |= 1;
        }
    }
    return low;
}

uint64_t scale_u64(uint64_t value, uint64_t numerator, uint64_t denominator)
{
    uint64_t high;
    const uint64_t low = multiply_wide(value, numerator, &high) + denominator / 2;

    high += low < denominator / 2;
    if (high >= denominator)
        return UINT64_MAX;
    return high == 0 ? low / denominator : divide_wide(high, low, denominator);
}

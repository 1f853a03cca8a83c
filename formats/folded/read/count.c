#include "formats/folded/read/count.h"

enum {
    LONGEST_COUNT = 400, /* characters: more than any double is printed with */
};

static bool parse_exponent(struct span text, int *exponent)
{
    uint64_t size;

    if (!span_take_prefix(&text, "e") && !span_take_prefix(&text, "E"))
        return false;

    const bool negative = !span_take_prefix(&text, "+") && span_take_prefix(&text, "-");

    if (!span_to_decimal(text, &size) || size > LONGEST_COUNT)
        return false;
    *exponent += negative ? -(int)size : (int)size;
    return true;
}

static bool parse_count(struct span text, struct folded_count *count)
{
    bool in_fraction = false;
    size_t at = 0;

    *count = (struct folded_count){0};
    for (; at < text.length; at++) {
        const char c = text.data[at];

        if (c == '.' && !in_fraction) {
            in_fraction = true;
        } else if (!is_digit(c)) {
            break;
        } else if (count->digits < UINT64_MAX / 10) {
            count->digits = count->digits * 10 + (uint64_t)(c - '0');
            count->exponent -= in_fraction;
        } else {
            count->exponent += !in_fraction;
        }
    }
    if (at == (size_t)in_fraction ||
        (at < text.length && !parse_exponent(span_after(text, at), &count->exponent)))
        return false;
    for (; count->exponent < 0 && count->digits % 10 == 0; count->exponent++)
        count->digits /= 10;
    return true;
}

bool folded_take_count(struct span *text, struct folded_count *count)
{
    size_t start = text->length;

    while (start > 0 && !is_blank(text->data[start - 1]))
        start--;

    const struct span rest = span_trim((struct span){text->data, start});

    if (rest.length == 0 || text->length - start > LONGEST_COUNT ||
        !parse_count(span_after(*text, start), count))
        return false;
    text->length = (size_t)(rest.data - text->data) + rest.length;
    return true;
}

uint64_t folded_count_scaled(struct folded_count count, unsigned decimals)
{
    uint64_t value = count.digits;
    int exponent = count.exponent + (int)decimals;

    for (; exponent > 0; exponent--) {
        if (value > UINT64_MAX / 10)
            return UINT64_MAX;
        value *= 10;
    }
    for (; exponent < 0; exponent++)
        value = value / 10 + (exponent == -1 && value % 10 >= 5);
    return value;
}

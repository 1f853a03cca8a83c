/* JSON's numbers, kept in decimal so that integers and times lose nothing to floating point. */
#ifndef UBT_ENCODING_JSON_NUMBER_H
#define UBT_ENCODING_JSON_NUMBER_H

#include "common/base/span.h"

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

/* The number times 10^`decimals`, rounded to the nearest integer. False if that does not fit. */
bool json_number_scale(struct json_number number, int decimals, int64_t *result);
/* Without its sign. False unless the number is whole and fits. */
bool json_number_magnitude(struct json_number number, uint64_t *result);

#endif

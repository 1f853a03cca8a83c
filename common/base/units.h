/* Parses and formats durations and counts, in integer arithmetic so that every host agrees. */
#ifndef UBT_BASE_UNITS_H
#define UBT_BASE_UNITS_H

#include "common/base/span.h"

enum {
    MILLION = 1000000,
    MILLISECOND = MILLION, /* in nanoseconds */
};

/* A formatted number, returned by value so that it needs no buffer: format_duration(t).text */
struct numeral {
    char text[32];
};

/* "1.5" times `scale`, a power of ten or a multiple of one, rounded down. False on overflow. */
bool parse_scaled(struct span text, uint64_t scale, uint64_t *value);
/* "250us", "1.5ms", "2s", "3min", "40ns" or a bare "0". */
bool parse_duration(struct span text, uint64_t *nanoseconds);

/* Four significant digits and a unit: "812 ns", "41.11 ms", "1.234 s". */
struct numeral format_duration(uint64_t nanoseconds);
/* "1,234,567" */
struct numeral format_count(uint64_t count);
/* "12.3%"; "0.0%" if `whole` is 0. */
struct numeral format_share(uint64_t part, uint64_t whole);

/* value * numerator / denominator, rounded to nearest, exact for any size; saturates. */
uint64_t scale_u64(uint64_t value, uint64_t numerator, uint64_t denominator);

#endif

/*
 * The distribution of any number of values, in bounded memory: a count and a sum for each bucket.
 * Only the range of buckets in use is stored, 30 KiB at most. A zeroed struct is empty.
 *
 * Fill a histogram with only one of two functions. histogram_add() uses 32 buckets for each power
 * of two, for percentiles: one is exact if its bucket holds one distinct value, and otherwise
 * within 3.2%. histogram_add_decimal() uses buckets that start at 0, 1, 2, 5, 10 and so on, for
 * display.
 */
#ifndef UBT_PROFILE_HISTOGRAM_H
#define UBT_PROFILE_HISTOGRAM_H

#include "common/base/basics.h"

enum {
    HISTOGRAM_STEP_BITS = 5
};

struct histogram_bucket {
    uint64_t count;
    uint64_t sum;
};

struct histogram {
    struct histogram_bucket *buckets;
    uint16_t first; /* the index of buckets[0] */
    uint16_t size;
    bool is_decimal;
    uint64_t least; /* these two are exact */
    uint64_t greatest;
};

static inline unsigned highest_bit(uint64_t value)
{
#ifdef __GNUC__
    return 63 - (unsigned)__builtin_clzll(value);
#else
    unsigned bit = 0;

    while (value >>= 1)
        bit++;
    return bit;
#endif
}

static inline uint32_t histogram_index(uint64_t value)
{
    const unsigned shift = highest_bit(value | 1U << HISTOGRAM_STEP_BITS) - HISTOGRAM_STEP_BITS;

    return (shift << HISTOGRAM_STEP_BITS) + (uint32_t)(value >> shift);
}

/* For histogram_add(): extends the range to include `value`. */
void histogram_widen(struct histogram *histogram, uint64_t value);

static inline void histogram_add(struct histogram *histogram, uint64_t value)
{
    if (UNLIKELY(value < histogram->least || value > histogram->greatest || !histogram->buckets))
        histogram_widen(histogram, value);

    struct histogram_bucket *bucket =
        &histogram->buckets[histogram_index(value) - histogram->first];

    bucket->count++;
    bucket->sum += value;
}

void histogram_add_decimal(struct histogram *histogram, uint64_t value);
uint32_t histogram_decimal_index(uint64_t value);
/* The least value of the decimal bucket with this index. */
uint64_t histogram_decimal_start(uint32_t index);

/* Adds the values of `other`, which must have been filled by the same function. */
void histogram_merge(struct histogram *histogram, const struct histogram *other);
uint64_t histogram_count(const struct histogram *histogram);
/* This and histogram_percentile() fail if they need a sum that 64 bits cannot hold. */
uint64_t histogram_sum(const struct histogram *histogram);
/* The least value that `percent` of them do not exceed, or 0 if empty. Not for decimal buckets. */
uint64_t histogram_percentile(const struct histogram *histogram, unsigned percent);
void histogram_free(struct histogram *histogram);

#endif

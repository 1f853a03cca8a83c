#include "common/profile/histogram.h"

#include "common/base/memory.h"
#include "common/base/units.h"

enum {
    LAST_DECIMAL_INDEX = 57 /* from 5e18 */
};

static ALWAYS_INLINE uint32_t decimal_index(uint64_t value)
{
    uint32_t index = 0;

    for (; value >= 10; value /= 10)
        index += 3;
    return (uint32_t)min_u64(index + (value >= 1) + (value >= 2) + (value >= 5),
                             LAST_DECIMAL_INDEX);
}

uint64_t histogram_decimal_start(uint32_t index)
{
    static const uint64_t firsts[] = {1, 2, 5};
    uint64_t start = index == 0 ? 0 : firsts[(index - 1) % 3];

    for (; index > 3; index -= 3)
        start *= 10;
    return start;
}

static uint32_t index_of(const struct histogram *histogram, uint64_t value)
{
    return histogram->is_decimal ? decimal_index(value) : histogram_index(value);
}

void histogram_widen(struct histogram *histogram, uint64_t value)
{
    histogram->least = histogram->buckets ? min_u64(histogram->least, value) : value;
    histogram->greatest = max_u64(histogram->greatest, value);

    const uint32_t first = index_of(histogram, histogram->least);
    const uint32_t size = index_of(histogram, histogram->greatest) - first + 1;

    if (histogram->buckets && size == histogram->size)
        return;

    struct histogram_bucket *buckets = allocate(size, sizeof *buckets);

    if (histogram->buckets)
        memcpy(buckets + (histogram->first - first), histogram->buckets,
               histogram->size * sizeof *buckets);
    free(histogram->buckets);
    histogram->buckets = buckets;
    histogram->first = (uint16_t)first;
    histogram->size = (uint16_t)size;
}

uint32_t histogram_decimal_index(uint64_t value)
{
    return decimal_index(value);
}

void histogram_add_decimal(struct histogram *histogram, uint64_t value)
{
    if (UNLIKELY(value < histogram->least || value > histogram->greatest || !histogram->buckets)) {
        histogram->is_decimal = true;
        histogram_widen(histogram, value);
    }

    struct histogram_bucket *bucket = &histogram->buckets[decimal_index(value) - histogram->first];

    bucket->count++;
    add_up(&bucket->sum, value);
}

void histogram_merge(struct histogram *histogram, const struct histogram *other)
{
    if (!other->buckets)
        return;
    histogram->is_decimal = other->is_decimal;
    histogram_widen(histogram, other->least);
    histogram_widen(histogram, other->greatest);
    for (uint32_t i = 0; i < other->size; i++) {
        struct histogram_bucket *bucket = &histogram->buckets[other->first + i - histogram->first];

        bucket->count += other->buckets[i].count;
        add_up(&bucket->sum, other->buckets[i].sum);
    }
}

uint64_t histogram_count(const struct histogram *histogram)
{
    uint64_t count = 0;

    for (uint32_t i = 0; i < histogram->size; i++)
        count += histogram->buckets[i].count;
    return count;
}

/*
 * For speed, histogram_add() does not check for overflow. The values of a bucket are so close
 * together that a sum which has wrapped gives a mean below the bucket. It must not be empty.
 */
static uint64_t checked_sum(const struct histogram *histogram, uint32_t place)
{
    const struct histogram_bucket *bucket = &histogram->buckets[place];
    const uint32_t index = histogram->first + place;
    const uint32_t shift = (uint32_t)max_u64(index >> HISTOGRAM_STEP_BITS, 1) - 1;
    const uint64_t least = (uint64_t)(index - (shift << HISTOGRAM_STEP_BITS)) << shift;

    if (!histogram->is_decimal && bucket->sum / bucket->count < least)
        refuse_sum();
    return bucket->sum;
}

uint64_t histogram_sum(const struct histogram *histogram)
{
    uint64_t sum = 0;

    for (uint32_t i = 0; i < histogram->size; i++)
        if (histogram->buckets[i].count > 0)
            add_up(&sum, checked_sum(histogram, i));
    return sum;
}

uint64_t histogram_percentile(const struct histogram *histogram, unsigned percent)
{
    const uint64_t count = histogram_count(histogram);
    const uint64_t rank = count / 100 * percent + (count % 100 * percent + 99) / 100;
    uint64_t seen = 0;

    if (rank <= 1 || rank >= count)
        return rank <= 1 ? histogram->least : histogram->greatest;
    for (uint32_t i = 0;; i++) {
        seen += histogram->buckets[i].count;
        if (seen >= rank)
            return scale_u64(checked_sum(histogram, i), 1, histogram->buckets[i].count);
    }
}

void histogram_free(struct histogram *histogram)
{
    free(histogram->buckets);
    *histogram = (struct histogram){0};
}

/*
 * Narrows the search of a large sorted table to a few items, which saves most of a binary search's
 * cache misses. The keys are divided into equal ranges, and the first item of each is noted.
 */
#ifndef UBT_BASE_KEY_RANGES_H
#define UBT_BASE_KEY_RANGES_H

#include "common/base/array.h"
#include "common/base/sorted.h"

struct key_ranges {
    uint64_t lowest;
    unsigned shift;         /* a range has 2^shift keys */
    ARRAY(uint32_t) starts; /* by range: how many items are below it */
    uint32_t count;
};

/* For `count` items, which have these first and last keys. Add each in order. */
static inline struct key_ranges key_ranges_of(uint64_t lowest, uint64_t highest, size_t count)
{
    struct key_ranges ranges = {.lowest = lowest};

    while ((highest - lowest) >> ranges.shift > count / 4 + 1)
        ranges.shift++;
    return ranges;
}

static inline void key_ranges_add(struct key_ranges *ranges, uint64_t key)
{
    while (ranges->starts.count <= (key - ranges->lowest) >> ranges->shift)
        array_push(&ranges->starts, ranges->count);
    ranges->count++;
}

/* Items before `first` are below the key, and those from `end` on are above it. */
static inline void key_ranges_find(const struct key_ranges *ranges, uint64_t key, size_t *first,
                                   size_t *end)
{
    const uint64_t range = key < ranges->lowest ? 0 : (key - ranges->lowest) >> ranges->shift;

    *first = range < ranges->starts.count ? ranges->starts.items[range] : ranges->count;
    *end = *first < ranges->count && range + 1 < ranges->starts.count
               ? ranges->starts.items[range + 1]
               : ranges->count;
}

/* As sorted_count_up_to(), for all the items that the ranges were made of. */
#define key_ranges_count_up_to(ranges, items, member, key)                                       \
    ((ranges)->count > 0                                                                         \
         ? count_ranged_keys_up_to(ranges, (const char *)&(items)->member, sizeof *(items), key) \
         : 0)

/* For the macro above. */
static inline size_t count_ranged_keys_up_to(const struct key_ranges *ranges, const char *keys,
                                             size_t stride, uint64_t key)
{
    size_t first, end;

    key_ranges_find(ranges, key, &first, &end);
    return first +
           (end > first ? count_keys_up_to(keys + first * stride, end - first, stride, key) : 0);
}

static inline void key_ranges_free(struct key_ranges *ranges)
{
    array_free(&ranges->starts);
    ranges->count = 0;
}

#endif

/*
 * Sorts structs whose first member is a uint64_t, by that member. It is for keys that are spread
 * evenly, as functions are over a program: equal ranges of them then hold a few items each.
 */
#ifndef UBT_BASE_BUCKET_SORT_H
#define UBT_BASE_BUCKET_SORT_H

#include "common/base/array.h"
#include "common/base/sorted.h"

enum {
    INSERTION_SORT_MAX = 32,
    SORTED_ITEM_SIZE_MAX = 64,
};

/* Items with equal keys end in any order. */
#define array_bucket_sort(array)                                                           \
    ((array)->items = bucket_sort((array)->items, (array)->count, sizeof *(array)->items), \
     (void)((array)->capacity = (array)->count))

/* The rest is for the macro above, and is inlined so that `size` is a constant. */

static ALWAYS_INLINE uint64_t key_of_item(const char *items, size_t index, size_t size)
{
    uint64_t key;

    memcpy(&key, items + index * size, sizeof key);
    return key;
}

static ALWAYS_INLINE void sort_bucket(char *items, size_t count, size_t size)
{
    char item[SORTED_ITEM_SIZE_MAX];

    if (count > INSERTION_SORT_MAX) {
        qsort(items, count, size, compare_u64_items);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        size_t place = i;

        memcpy(item, items + i * size, size);
        for (; place > 0 && key_of_item(items, place - 1, size) > key_of_item(item, 0, size);
             place--)
            memcpy(items + place * size, items + (place - 1) * size, size);
        memcpy(items + place * size, item, size);
    }
}

/* Returns the items, which may have moved. */
static ALWAYS_INLINE void *bucket_sort(void *items, size_t count, size_t size)
{
    uint64_t lowest = UINT64_MAX;
    uint64_t highest = 0;
    bool is_sorted = true;
    unsigned shift = 0;

    for (size_t i = 0; i < count; i++) {
        is_sorted &= key_of_item(items, i, size) >= highest;
        lowest = min_u64(lowest, key_of_item(items, i, size));
        highest = max_u64(highest, key_of_item(items, i, size));
    }
    if (is_sorted)
        return items;
    while ((highest - lowest) >> shift >= count)
        shift++;

    uint32_t *next = allocate(count + 1, sizeof *next); /* by bucket: its next place in `sorted` */
    char *sorted = make_resident(reallocate(NULL, count, size), count * size);

    for (size_t i = 0; i < count; i++)
        next[((key_of_item(items, i, size) - lowest) >> shift) + 1]++;
    for (size_t bucket = 0; bucket < count; bucket++)
        next[bucket + 1] += next[bucket];
    for (size_t i = 0; i < count; i++)
        memcpy(sorted + next[(key_of_item(items, i, size) - lowest) >> shift]++ * size,
               (const char *)items + i * size, size);
    for (size_t bucket = 0, start = 0; bucket < count; start = next[bucket++])
        sort_bucket(sorted + start * size, next[bucket] - start, size);
    free(next);
    free(items);
    return sorted;
}

#endif

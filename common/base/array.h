/*
 * The growing array. `ARRAY(struct frame) frames = {0};` is an empty one; its members are `items`
 * and `count`. Growing moves the items. The macros evaluate `array` more than once.
 */
#ifndef UBT_BASE_ARRAY_H
#define UBT_BASE_ARRAY_H

#include "common/base/memory.h"

#define ARRAY(type)      \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }

/* Makes room for `wanted` items in all. */
#define array_reserve(array, wanted)                                                         \
    ((wanted) > (array)->capacity                                                            \
         ? (void)((array)->items = array_enlarge((array)->items, &(array)->capacity, wanted, \
                                                 sizeof *(array)->items))                    \
         : (void)0)

/* Appends one item, which may be a compound literal. */
#define array_push(array, ...)                        \
    do {                                              \
        array_reserve(array, (array)->count + 1);     \
        (array)->items[(array)->count] = __VA_ARGS__; \
        (array)->count++;                             \
    } while (0)

/* Appends zeroed items until there are at least `wanted`. */
#define array_extend(array, wanted)                                                            \
    ((wanted) > (array)->count                                                                 \
         ? (array_reserve(array, wanted),                                                      \
            array_zero_up_to((array)->items, &(array)->count, wanted, sizeof *(array)->items)) \
         : (void)0)

/* Makes `copy` a new array with the items of `array`. What `copy` held is not freed. */
#define array_copy(copy, array)                                                               \
    ((copy)->items = array_duplicate((array)->items, (array)->count, sizeof *(array)->items), \
     (void)((copy)->count = (copy)->capacity = (array)->count))

#define array_last(array) (&(array)->items[(array)->count - 1])

#define array_sort(array, compare)                                                               \
    ((array)->count > 1 ? qsort((array)->items, (array)->count, sizeof *(array)->items, compare) \
                        : (void)0)

/* Leaves an empty array that can be used again. */
#define array_free(array) \
    (free((array)->items), (array)->items = NULL, (void)((array)->count = (array)->capacity = 0))

/* For the macros above. */
void *array_enlarge(void *items, size_t *capacity, size_t wanted, size_t size);
void *array_duplicate(const void *items, size_t count, size_t size);
void array_zero_up_to(void *items, size_t *count, size_t wanted, size_t size);

#endif

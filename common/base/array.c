#include "common/base/array.h"

#include "common/base/diag.h"

void *array_enlarge(void *items, size_t *capacity, size_t wanted, size_t size)
{
    /* Indexes serve as 32-bit ids, with NONE set aside. */
    if (wanted >= NONE)
        fail("a table has outgrown its 32-bit ids");

    const size_t grown = (size_t)min_u64(max_u64(*capacity * (uint64_t)2, 4), NONE - 1);
    const size_t chosen = grown > wanted ? grown : wanted;

    items = reallocate(items, chosen, size);
    *capacity = chosen;
    return items;
}

void array_zero_up_to(void *items, size_t *count, size_t wanted, size_t size)
{
    memset((char *)items + *count * size, 0, (wanted - *count) * size);
    *count = wanted;
}

void *array_duplicate(const void *items, size_t count, size_t size)
{
    return count > 0 ? memcpy(reallocate(NULL, count, size), items, count * size) : NULL;
}

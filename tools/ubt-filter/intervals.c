#include "tools/ubt-filter/intervals.h"

static int compare_starts(const void *a, const void *b)
{
    return compare_u64(((const struct interval *)a)->from, ((const struct interval *)b)->from);
}

void intervals_merge(struct intervals *set)
{
    struct interval *items = set->list.items;
    size_t kept = 0;

    array_sort(&set->list, compare_starts);
    for (size_t i = 0; i < set->list.count; i++) {
        if (kept > 0 && items[i].from <= items[kept - 1].to)
            items[kept - 1].to = max_u64(items[kept - 1].to, items[i].to);
        else
            items[kept++] = items[i];
    }
    set->list.count = kept;
}

bool intervals_hold(const struct intervals *set, uint64_t number)
{
    size_t low = 0;
    size_t high = set->list.count;

    while (low < high) {
        const size_t middle = low + (high - low) / 2;

        if (number < set->list.items[middle].from)
            high = middle;
        else if (number >= set->list.items[middle].to)
            low = middle + 1;
        else
            return true;
    }
    return false;
}

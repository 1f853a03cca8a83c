#include "common/profile/row_order.h"

int compare_ranked(const void *left, const void *right)
{
    const struct ranked *a = left;
    const struct ranked *b = right;

    if (a->key != b->key)
        return compare_u64(b->key, a->key);
    return a->second_key != b->second_key ? compare_u64(b->second_key, a->second_key)
                                          : span_compare(a->name, b->name);
}

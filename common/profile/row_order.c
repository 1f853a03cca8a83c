#include "common/profile/row_order.h"

int compare_ranked(const void *left, const void *right)
{
    const struct ranked *a = left;
    const struct ranked *b = right;

    return a->key != b->key ? compare_u64(b->key, a->key) : span_compare(a->name, b->name);
}

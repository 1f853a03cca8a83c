/* The order of the rows of a view. */
#ifndef UBT_PROFILE_ROW_ORDER_H
#define UBT_PROFILE_ROW_ORDER_H

#include "common/base/span.h"

/* Those from SORT_MEAN on are figures per call, which only the flat view of calls has. */
enum sort_key {
    SORT_SELF,
    SORT_TOTAL,
    SORT_CALLS,
    SORT_NAME,
    SORT_MEAN,
    SORT_MIN,
    SORT_MEDIAN,
    SORT_P99,
    SORT_MAX,
    SORT_LISTED,
};

/* A row to be sorted: the greatest key first, then the greatest second key, then by name. */
struct ranked {
    uint64_t key;
    struct span name;
    uint32_t index;
    uint64_t second_key;
};

/* For qsort. */
int compare_ranked(const void *left, const void *right);

#endif

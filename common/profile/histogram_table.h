/* A histogram of durations, with decimal buckets, as the rows of a table. */
#ifndef UBT_PROFILE_HISTOGRAM_TABLE_H
#define UBT_PROFILE_HISTOGRAM_TABLE_H

#include "common/io/table.h"
#include "common/profile/histogram.h"
#include "common/profile/marks.h"

/* The columns that histogram_put_rows() fills after the subject's. `counted` names the counts. */
/* clang-format off */
#define HISTOGRAM_COLUMNS(counted) \
    {"from_ns", "from", COLUMN_DURATION}, {"below_ns", "below", COLUMN_DURATION}, \
    {counted, counted, COLUMN_COUNT}, {"total_ns", "total", COLUMN_DURATION}, \
    {NULL, "", COLUMN_TEXT}
/* clang-format on */

/* The bar of a bucket, where the fullest has `most`. */
struct span histogram_bar(uint64_t count, uint64_t most);

/* A row for each bucket from the first in use to the last. `subject`, if any, is its first cell. */
void histogram_put_rows(const struct histogram *histogram, struct table *table,
                        const struct span *subject);

/* clang-format off */
#define HISTOGRAM_MARK_COLUMNS \
    {"failed", NULL, COLUMN_ID}, {NULL, "", COLUMN_TEXT}, LOWER_BOUND_COLUMN
/* clang-format on */

/* The same, for a table that ends with HISTOGRAM_MARK_COLUMNS. `buckets` is by decimal index. */
void histogram_put_marked_rows(const struct histogram *histogram, const struct mark_list *buckets,
                               struct table *table, const struct span *subject);

#endif

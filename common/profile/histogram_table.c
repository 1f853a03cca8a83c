#include "common/profile/histogram_table.h"

#include "common/base/units.h"

struct span histogram_bar(uint64_t count, uint64_t most)
{
    static const char BAR[] = "########################################";

    return (struct span){BAR, (size_t)max_u64(scale_u64(count, sizeof BAR - 1, most), count > 0)};
}

static void put_marks(struct table *table, struct marks marks)
{
    table_number(table, marks.failed);
    table_text(table, span_of(marks.failed ? "(failed)" : ""));
    table_lower_bound(table);
}

void histogram_put_marked_rows(const struct histogram *histogram, const struct mark_list *buckets,
                               struct table *table, const struct span *subject)
{
    uint64_t most = 0;

    for (uint32_t i = 0; i < histogram->size; i++)
        most = max_u64(most, histogram->buckets[i].count);
    for (uint32_t i = 0, next; i < histogram->size; i = next) {
        const struct histogram_bucket *bucket = &histogram->buckets[i];
        const struct marks marks =
            buckets ? mark_list_get(buckets, histogram->first + i) : (struct marks){0};

        /* Durations of 0 come from a coarse clock, so their row covers the empty buckets above. */
        next = i + 1;
        while (histogram->first + i == 0 && next < histogram->size &&
               histogram->buckets[next].count == 0)
            next++;
        if (subject)
            table_text(table, *subject);
        table_number(table, histogram_decimal_start(histogram->first + i));
        table_number(table, histogram_decimal_start(histogram->first + next));
        table_number(table, bucket->count);
        table_mark_bound(table, marks.bound != BOUND_NONE);
        table_number(table, bucket->sum);
        table_text(table, histogram_bar(bucket->count, most));
        if (buckets)
            put_marks(table, marks);
    }
}

void histogram_put_rows(const struct histogram *histogram, struct table *table,
                        const struct span *subject)
{
    histogram_put_marked_rows(histogram, NULL, table, subject);
}

#include "tools/ubt-sched/tally.h"

enum {
    EXACT_MAX = 1024
};

static void become_histogram(struct tally *tally)
{
    tally->histogram = allocate(1, sizeof *tally->histogram);
    for (size_t i = 0; i < tally->values.count; i++)
        histogram_add(tally->histogram, tally->values.items[i]);
    array_free(&tally->values);
}

void tally_add(struct tally *tally, uint64_t value)
{
    if (UNLIKELY(tally->values.count == EXACT_MAX))
        become_histogram(tally);
    if (tally->histogram)
        histogram_add(tally->histogram, value);
    else
        array_push(&tally->values, value);
}

void tally_absorb(struct tally *tally, struct tally *other)
{
    if (!tally->histogram && !tally->values.items) {
        *tally = *other;
        *other = (struct tally){0};
    }
    if (other->histogram) {
        if (!tally->histogram)
            become_histogram(tally);
        histogram_merge(tally->histogram, other->histogram);
    }
    for (size_t i = 0; i < other->values.count; i++)
        tally_add(tally, other->values.items[i]);
    tally_free(other);
}

static int compare_values(const void *left, const void *right)
{
    return compare_u64(*(const uint64_t *)left, *(const uint64_t *)right);
}

struct summary tally_finish(struct tally *tally)
{
    const struct histogram *histogram = tally->histogram;
    const size_t count = tally->values.count;
    struct summary summary = {.count = count};

    if (histogram) {
        summary = (struct summary){histogram_count(histogram), histogram_sum(histogram),
                                   histogram_percentile(histogram, 50),
                                   histogram_percentile(histogram, 99), histogram->greatest};
    } else if (count > 0) {
        array_sort(&tally->values, compare_values);
        for (size_t i = 0; i < count; i++)
            summary.sum = add_saturating(summary.sum, tally->values.items[i]);
        summary.median = tally->values.items[(count - 1) / 2];
        summary.p99 = tally->values.items[(count * 99 - 1) / 100];
        summary.greatest = tally->values.items[count - 1];
    }
    tally_free(tally);
    return summary;
}

void tally_free(struct tally *tally)
{
    if (tally->histogram)
        histogram_free(tally->histogram);
    free(tally->histogram);
    tally->histogram = NULL;
    array_free(&tally->values);
}

#include "tools/ubt-sched/tally.h"

#include "common/base/cursor.h"
#include "common/base/memory.h"

enum {
    EXACT_MAX = 1024,
    FIRST_CAPACITY = 56,
};

static struct cursor values_of(const struct tally *tally)
{
    return cursor_over(span_of_bytes(tally->varints, tally->size), false);
}

static void become_histogram(struct tally *tally)
{
    struct histogram *histogram = allocate(1, sizeof *histogram);

    for (struct cursor values = values_of(tally); values.left > 0;)
        histogram_add(histogram, cursor_varint(&values));
    tally_free(tally);
    tally->histogram = histogram;
}

void tally_add(struct tally *tally, uint64_t value)
{
    if (UNLIKELY(tally->count == EXACT_MAX))
        become_histogram(tally);
    if (tally->histogram) {
        histogram_add(tally->histogram, value);
        return;
    }
    if (tally->size + VARINT_MAX > tally->capacity) {
        tally->capacity = (uint16_t)(tally->capacity * 3 / 2 + FIRST_CAPACITY);
        tally->varints = reallocate(tally->varints, tally->capacity, 1);
    }
    tally->size = (uint16_t)(store_varint(tally->varints + tally->size, value) - tally->varints);
    tally->count++;
}

void tally_absorb(struct tally *tally, struct tally *other)
{
    if (!tally->histogram && !tally->varints) {
        *tally = *other;
        *other = (struct tally){0};
    }
    if (other->histogram) {
        if (!tally->histogram)
            become_histogram(tally);
        histogram_merge(tally->histogram, other->histogram);
    }
    for (struct cursor values = values_of(other); values.left > 0;)
        tally_add(tally, cursor_varint(&values));
    tally_free(other);
}

static int compare_values(const void *left, const void *right)
{
    return compare_u64(*(const uint64_t *)left, *(const uint64_t *)right);
}

static struct summary summarise_exactly(const struct tally *tally)
{
    const size_t count = tally->count;
    struct cursor values = values_of(tally);
    uint64_t sorted[EXACT_MAX];
    uint64_t sum = 0;

    for (size_t i = 0; i < count; i++) {
        sorted[i] = cursor_varint(&values);
        add_up(&sum, sorted[i]);
    }
    qsort(sorted, count, sizeof sorted[0], compare_values);
    return (struct summary){count, sum, sorted[(count - 1) / 2], sorted[(count * 99 - 1) / 100],
                            sorted[count - 1]};
}

struct summary tally_finish(struct tally *tally)
{
    const struct histogram *histogram = tally->histogram;
    struct summary summary = {0};

    if (histogram)
        summary = (struct summary){histogram_count(histogram), histogram_sum(histogram),
                                   histogram_percentile(histogram, 50),
                                   histogram_percentile(histogram, 99), histogram->greatest};
    else if (tally->count > 0)
        summary = summarise_exactly(tally);
    tally_free(tally);
    return summary;
}

void tally_free(struct tally *tally)
{
    if (tally->histogram)
        histogram_free(tally->histogram);
    free(tally->histogram);
    free(tally->varints);
    *tally = (struct tally){0};
}

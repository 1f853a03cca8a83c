#include "common/profile/diff/permutation_test.h"

#include "common/base/array.h"
#include "common/base/sorted.h"
#include "common/base/units.h"
#include "common/profile/diff/rank_test.h"
#include "common/profile/medians.h"

enum {
    PERMUTATIONS_MIN = 1000,
    PERMUTATIONS_MAX = 20000, /* enough for every permutation of 8 runs against 8 */
    WORK_MAX = 1 << 29,       /* permutations times runs times series */
    GAP_BITS = 20,
    FLOOR_PARTS = 10000, /* of the greatest value in any series */
};

enum direction {
    RISE,
    FALL,
    DIRECTION_COUNT,
};

/* A series whose values are not all equal. */
struct ranked_series {
    struct series *series;
    uint32_t *ranks; /* by run: twice its rank from 0, with ties sharing their mean */
    uint32_t *order; /* the runs by rising value */
    uint64_t gaps[DIRECTION_COUNT];
};

struct test {
    size_t old_runs, new_runs, runs;
    growth_test *is_over;
    ARRAY(struct ranked_series) ranked;
    uint32_t *permutation; /* the runs that are taken as new, and then the others */
    bool *is_new;          /* by run; all false between uses */
    uint64_t *values;      /* room for those of one series */
    uint64_t random;
    uint64_t range_floor;
};

struct run_value {
    uint64_t value; /* first, for compare_u64_items() */
    uint32_t run;
};

/*
 * The gap between the `below` lowest values and the others, as a fraction of their range. The floor
 * is added to the range, since a step that takes one tick or two has the widest gap there can be.
 */
static uint64_t gap_above(const struct test *test, const struct run_value *sorted, size_t below)
{
    return scale_u64(
        sorted[below].value - sorted[below - 1].value, (1 << GAP_BITS) - 1,
        add_saturating(sorted[test->runs - 1].value - sorted[0].value, test->range_floor));
}

static void add_ranked(struct test *test, struct series *series, const struct run_value *sorted)
{
    const size_t runs = test->runs;
    const struct ranked_series ranked = {
        series,
        allocate(runs, sizeof *ranked.ranks),
        allocate(runs, sizeof *ranked.order),
        {gap_above(test, sorted, test->old_runs), gap_above(test, sorted, test->new_runs)}};

    for (size_t first = 0, end = 0; first < runs; first = end) {
        while (end < runs && sorted[end].value == sorted[first].value)
            end++;
        for (size_t i = first; i < end; i++) {
            ranked.ranks[sorted[i].run] = (uint32_t)(first + end - 1);
            ranked.order[i] = sorted[i].run;
        }
    }
    array_push(&test->ranked, ranked);
}

static void rank_series(struct test *test, struct series *series)
{
    struct run_value *sorted = allocate(test->runs, sizeof *sorted);

    for (uint32_t run = 0; run < test->runs; run++)
        sorted[run] = (struct run_value){series->values[run], run};
    qsort(sorted, test->runs, sizeof *sorted, compare_u64_items);
    series->p = series->p_alone = MILLION;
    if (sorted[0].value != sorted[test->runs - 1].value)
        add_ranked(test, series, sorted);
    free(sorted);
}

/* Puts the values of the permutation's old side and then those of its new side, each sorted. */
static void split_values(struct test *test, const struct ranked_series *ranked)
{
    size_t next[] = {0, test->old_runs};

    for (size_t i = 0; i < test->new_runs; i++)
        test->is_new[test->permutation[i]] = true;
    for (size_t i = 0; i < test->runs; i++) {
        const uint32_t run = ranked->order[i];

        test->values[next[test->is_new[run]]++] = ranked->series->values[run];
        test->is_new[run] = false;
    }
}

static bool is_over_in_permutation(struct test *test, const struct ranked_series *ranked)
{
    split_values(test, ranked);
    return test->is_over(ranked->series->limit, median_of_sorted(test->values, test->old_runs),
                         median_of_sorted(test->values + test->old_runs, test->new_runs));
}

/*
 * How far the permutation sets the sides apart: twice U, and below that the gap if they do not
 * overlap. Among hundreds of series and few runs, most permutations leave some series without
 * overlap, and only the gap tells a great change from those.
 */
static void score(const struct test *test, const struct ranked_series *ranked,
                  uint64_t scores[DIRECTION_COUNT])
{
    const uint64_t most = 2 * (uint64_t)test->old_runs * test->new_runs;
    uint64_t sum = 0;

    for (size_t i = 0; i < test->new_runs; i++)
        sum += ranked->ranks[test->permutation[i]];

    const uint64_t twice_u = sum - (uint64_t)test->new_runs * (test->new_runs - 1);

    scores[RISE] = twice_u << GAP_BITS | (twice_u == most ? ranked->gaps[RISE] : 0);
    scores[FALL] = (most - twice_u) << GAP_BITS | (twice_u == 0 ? ranked->gaps[FALL] : 0);
}

static void find_maxima(struct test *test, uint64_t *rise, uint64_t *fall)
{
    for (size_t i = 0; i < test->ranked.count; i++) {
        const struct ranked_series *ranked = &test->ranked.items[i];
        uint64_t scores[DIRECTION_COUNT];

        score(test, ranked, scores);
        if (scores[RISE] > *rise && (!test->is_over || is_over_in_permutation(test, ranked)))
            *rise = scores[RISE];
        *fall = max_u64(*fall, scores[FALL]);
    }
}

static void reset_permutation(struct test *test)
{
    for (size_t i = 0; i < test->runs; i++)
        test->permutation[i] = (uint32_t)((test->old_runs + i) % test->runs);
}

/* The next set of new runs in lexicographic order. After the last comes the first. */
static void next_permutation(struct test *test)
{
    uint32_t *permutation = test->permutation;
    size_t place = test->new_runs;

    while (place > 0 && permutation[place - 1] == test->old_runs + place - 1)
        place--;

    uint32_t run = place > 0 ? permutation[--place] + 1 : 0;

    while (place < test->new_runs)
        permutation[place++] = run++;
}

/* Fisher and Yates's shuffle, with Knuth's 64-bit linear congruential generator. */
static void random_permutation(struct test *test)
{
    for (size_t i = 0; i < test->new_runs; i++) {
        test->random = test->random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);

        const size_t other = i + (size_t)((test->random >> 32) * (test->runs - i) >> 32);
        const uint32_t run = test->permutation[other];

        test->permutation[other] = test->permutation[i];
        test->permutation[i] = run;
    }
}

static size_t count_from(const uint64_t *sorted, size_t count, uint64_t least)
{
    return least == 0
               ? count
               : count - count_keys_up_to((const char *)sorted, count, sizeof *sorted, least - 1);
}

/* The recorded permutation is always included, so sampling the others keeps the test valid. */
static void adjust(struct test *test)
{
    const uint64_t affordable = max_u64(
        PERMUTATIONS_MIN, min_u64(PERMUTATIONS_MAX, WORK_MAX / test->runs / test->ranked.count));
    const uint64_t all = rank_test_arrangements(test->old_runs, test->new_runs, affordable);
    const size_t permutations = (size_t)min_u64(all, affordable);
    uint64_t *rises = allocate(permutations, sizeof *rises);
    uint64_t *falls = allocate(permutations, sizeof *falls);

    for (size_t i = 0; i < permutations; i++) {
        find_maxima(test, &rises[i], &falls[i]);
        (all <= affordable ? next_permutation : random_permutation)(test);
    }
    qsort(rises, permutations, sizeof *rises, compare_u64_items);
    qsort(falls, permutations, sizeof *falls, compare_u64_items);
    reset_permutation(test);
    for (size_t i = 0; i < test->ranked.count; i++) {
        struct series *series = test->ranked.items[i].series;
        uint64_t scores[DIRECTION_COUNT];

        score(test, &test->ranked.items[i], scores);

        const size_t as_far = scores[RISE] >= scores[FALL]
                                  ? count_from(rises, permutations, scores[RISE])
                                  : count_from(falls, permutations, scores[FALL]);

        series->p =
            max_u64(series->p, min_u64(scale_u64(2 * as_far, MILLION, permutations), MILLION));
    }
    free(rises);
    free(falls);
}

static void test_alone(struct test *test, const struct ranked_series *ranked)
{
    uint64_t scores[DIRECTION_COUNT];

    score(test, ranked, scores);
    if (test->is_over && (scores[RISE] < scores[FALL] || !is_over_in_permutation(test, ranked)))
        return;
    split_values(test, ranked);
    ranked->series->p = ranked->series->p_alone =
        rank_test((struct run_values){test->values, test->old_runs},
                  (struct run_values){test->values + test->old_runs, test->new_runs});
}

void permutation_test(struct series *series, size_t count, size_t old_runs, size_t new_runs,
                      growth_test *is_over)
{
    const size_t runs = old_runs + new_runs;
    struct test test = {old_runs,
                        new_runs,
                        runs,
                        is_over,
                        .permutation = allocate(runs, sizeof *test.permutation),
                        .is_new = allocate(runs, sizeof *test.is_new),
                        .values = allocate(runs, sizeof *test.values)};
    bool ranks_differ = false;

    reset_permutation(&test);
    for (size_t i = 0; i < count; i++)
        for (size_t run = 0; run < runs; run++)
            test.range_floor = max_u64(test.range_floor, series[i].values[run] / FLOOR_PARTS);
    for (size_t i = 0; i < count; i++)
        rank_series(&test, &series[i]);
    for (size_t i = 0; i < test.ranked.count; i++) {
        test_alone(&test, &test.ranked.items[i]);
        ranks_differ |= memcmp(test.ranked.items[i].ranks, test.ranked.items[0].ranks,
                               runs * sizeof(uint32_t)) != 0;
    }
    /* Series that rank the runs alike are one test, whose exact answer is already known. */
    if (ranks_differ)
        adjust(&test);
    for (size_t i = 0; i < test.ranked.count; i++) {
        free(test.ranked.items[i].ranks);
        free(test.ranked.items[i].order);
    }
    array_free(&test.ranked);
    free(test.permutation);
    free(test.is_new);
    free(test.values);
}

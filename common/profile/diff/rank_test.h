/*
 * The Mann-Whitney U test: how likely it is that noise alone sets two groups of runs so far apart.
 * It assumes nothing of their distribution, and is robust to an outlier.
 */
#ifndef UBT_PROFILE_DIFF_RANK_TEST_H
#define UBT_PROFILE_DIFF_RANK_TEST_H

#include "common/base/basics.h"

enum {
    SIGNIFICANCE_PPM = 50000 /* a change with a lower p-value is taken as real */
};

/* Not empty, and in rising order. */
struct run_values {
    const uint64_t *items;
    size_t count;
};

/* The two-sided p-value, in parts per million. Exact, ties included, for up to 50 runs in all. */
uint64_t rank_test(struct run_values old, struct run_values new);
/* The ways to divide the runs between the sides, or any number above `most` if there are more. */
uint64_t rank_test_arrangements(size_t old_count, size_t new_count, uint64_t most);
/* Whether so many runs can give a p-value that, times `tests`, is below SIGNIFICANCE_PPM. */
bool rank_test_can_tell(size_t old_count, size_t new_count, size_t tests);

#endif

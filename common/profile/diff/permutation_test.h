/*
 * The rank test for many figures at once, by Westfall and Young's permutation of the maximum. The
 * runs are reassigned to the two sides in every way, or in many ways, and each figure is compared
 * with the most extreme of all figures in each permutation. So the chance that noise alone makes
 * any one of them significant stays below SIGNIFICANCE_PPM, however many there are. Whole runs are
 * reassigned, so figures that rise and fall together count for little more than one.
 */
#ifndef UBT_PROFILE_DIFF_PERMUTATION_TEST_H
#define UBT_PROFILE_DIFF_PERMUTATION_TEST_H

#include "common/base/basics.h"

/* One figure in every run. */
struct series {
    const uint64_t *values; /* of the old runs, and then of the new */
    const void *limit;      /* for the growth_test */

    /* Set by permutation_test(). Both are two-sided, in parts per million. */
    uint64_t p;
    uint64_t p_alone; /* had it been the only series */
};

/* Whether a change from one median to the other is over the limit. */
typedef bool growth_test(const void *limit, uint64_t old_median, uint64_t new_median);

/*
 * With `is_over`, only growth that it accepts counts, in the runs as they are and in each
 * permutation. If it is NULL, every rise and fall counts. The result is the same on each call and
 * each host.
 */
void permutation_test(struct series *series, size_t count, size_t old_runs, size_t new_runs,
                      growth_test *is_over);

#endif

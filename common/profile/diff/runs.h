/* A comparison whose parts are runs: figures are medians, and changes are tested against noise. */
#ifndef UBT_PROFILE_DIFF_RUNS_H
#define UBT_PROFILE_DIFF_RUNS_H

#include "common/base/units.h"
#include "common/profile/diff/comparison.h"
#include "common/profile/diff/permutation_test.h"

/* In the order of a table's rows. */
enum change_verdict {
    CHANGE_REAL,
    CHANGE_TOO_FEW_RUNS,
    CHANGE_NOISE,
};

struct noise {
    uint64_t spread[SIDE_COUNT]; /* the median distance of a run from the median */
    uint64_t p; /* in parts per million, allowing for all that was tested with it */
    enum change_verdict verdict;
};

/* Replaces the sums of a comparison with medians. Fails if a side has no run. */
void runs_take_medians(struct comparison *comparison);
/*
 * A figure in each old run and then in each new one. `change` is one of `changes`, which are the
 * comparison's paths or its functions.
 */
const uint64_t *runs_values(const struct comparison *comparison, const struct changes *changes,
                            const struct change *change, enum figure figure);
/* The series must have been through permutation_test(). */
struct noise runs_noise(const struct comparison *comparison, const struct series *series);
/* Whether any change at all could be told from noise. */
bool runs_can_tell(const struct comparison *comparison);
/* Says that there are too few, and how many would do for so many figures; to free. */
char *runs_describe_too_few(const struct comparison *comparison, size_t figures);
/* "p=0.016", "p<0.001" */
struct numeral format_p_value(uint64_t p);

static inline size_t runs_count(const struct comparison *comparison, enum side side)
{
    return comparison->sides[side].parts.runs.count;
}

#endif

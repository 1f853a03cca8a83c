/* With --runs: each part is a run, each figure a median, and each change is tested against noise.
 */
#ifndef UBT_DIFF_RUNS_H
#define UBT_DIFF_RUNS_H

#include "common/base/units.h"
#include "tools/ubt-diff/comparison.h"

enum change_verdict {
    CHANGE_REAL,
    CHANGE_NOISE,
    CHANGE_TOO_FEW_RUNS,
};

struct noise {
    uint64_t spread[SIDE_COUNT]; /* the median distance of a run from the median */
    uint64_t p;                  /* in parts per million */
    enum change_verdict verdict;
};

/* Replaces the sums of a comparison with medians. Fails if a side has no run. */
void runs_take_medians(struct comparison *comparison);
/* `change` is one of `changes`, which are the comparison's paths or its functions. */
struct noise runs_noise(const struct comparison *comparison, const struct changes *changes,
                        const struct change *change, enum figure figure);
bool runs_can_tell(const struct comparison *comparison);
/* The warning for when they cannot, with a clause on what follows, or ""; to free. */
char *runs_describe_too_few(const struct comparison *comparison, const char *consequence);
/* "p=0.016", "p<0.001" */
struct numeral format_p_value(uint64_t p);

static inline size_t runs_count(const struct comparison *comparison, enum side side)
{
    return comparison->sides[side].parts.ends.count;
}

#endif

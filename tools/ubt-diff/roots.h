/* Warns of runs whose stacks start at different depths, so that none of their paths match. */
#ifndef UBT_DIFF_ROOTS_H
#define UBT_DIFF_ROOTS_H

#include "common/profile/diff/comparison.h"

/* If one run's roots are another's inner frames, says how to line them up. */
void warn_of_other_roots(const struct comparison *comparison);

#endif

/* The inverted call tree: the matching functions as roots, and their callers below them. */
#ifndef UBT_PROFILE_CALLERS_H
#define UBT_PROFILE_CALLERS_H

#include "common/base/patterns.h"
#include "common/profile/profile.h"

/*
 * A finished tree, which the caller frees. A node's total is the weight of the matching function
 * when it is called by that path. Warns if so many stacks match that the depth must be limited.
 */
struct tree callers_tree(const struct profile *profile, const struct measure *measure,
                         struct patterns *functions);

#endif

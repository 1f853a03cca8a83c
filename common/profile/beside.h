/* Sets what ran beside a main call apart from the rest of a call tree. */
#ifndef UBT_PROFILE_BESIDE_H
#define UBT_PROFILE_BESIDE_H

#include "common/profile/tree.h"

/*
 * Moves the weights and counts of those nodes from a finished tree into a new one, which the caller
 * frees. Both are left finished.
 */
struct tree tree_take_beside(struct tree *tree);

#endif

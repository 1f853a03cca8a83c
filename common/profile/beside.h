/* Sets what ran beside a main call apart from the rest of a call tree. */
#ifndef UBT_PROFILE_BESIDE_H
#define UBT_PROFILE_BESIDE_H

#include "common/profile/tree.h"

/*
 * Moves the weights and counts of those nodes from a finished tree into a new one, which the caller
 * frees. Both are left finished.
 */
struct tree tree_take_beside(struct tree *tree);
/* Of a finished tree's total, that of the outermost nodes that are marked as beside. */
uint64_t tree_beside_total(const struct tree *tree);
/*
 * Finds or adds an outermost node. Calls beside a main call get nodes of their own, so that none
 * has time of both kinds; `beside_roots` keeps those by label.
 */
uint32_t tree_add_root(struct tree *tree, struct map *beside_roots, uint32_t label, bool is_beside);

#endif

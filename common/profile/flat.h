/*
 * A call tree added up by function. Recursion counts once: what lies under a function belongs to
 * its total however often the function is on the stack, so no total exceeds the tree's.
 */
#ifndef UBT_PROFILE_FLAT_H
#define UBT_PROFILE_FLAT_H

#include "common/profile/tree.h"

struct flat_row {
    uint32_t label;
    struct marks marks;   /* also of its omitted calls */
    uint64_t self;        /* the weight of the stacks that end in it */
    uint64_t total;       /* the weight of the stacks that hold it */
    uint64_t count;       /* its calls, recursive ones too; or the samples that end in it */
    uint64_t total_count; /* the calls or samples of the stacks that hold it */
    uint64_t self_beside; /* of self and of total, what ran beside a main call */
    uint64_t total_beside;
};

struct flat {
    ARRAY(struct flat_row) rows; /* one for each label in the tree, in depth-first order */
    ARRAY(uint32_t) places;      /* by label: its row, plus one; may be short */
};

/* The tree must be finished. */
struct flat flat_from_tree(const struct tree *tree);
/*
 * The same, with each node in the row that `groups` gives for it, or in none for NONE. A row's
 * `label` is then its group, and it lacks the marks of omitted calls.
 */
struct flat flat_from_groups(const struct tree *tree, const uint32_t *groups);
/* NULL if the label is not in the tree. Not for use once the caller has sorted the rows. */
const struct flat_row *flat_find(const struct flat *flat, uint32_t label);
void flat_free(struct flat *flat);

#endif

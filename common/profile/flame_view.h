/* A flame graph on a grid of characters: a box for each node that is at least one column wide. */
#ifndef UBT_PROFILE_FLAME_VIEW_H
#define UBT_PROFILE_FLAME_VIEW_H

#include "common/profile/profile.h"

struct grid_box {
    uint32_t node;
    uint32_t depth; /* 0 for the root */
    uint32_t start, width;
};

struct flame_view {
    ARRAY(struct grid_box) boxes; /* by depth, and then from the left */
};

/*
 * The node `zoom` of a finished tree and its callers take the whole width. Siblings are in the
 * order of their names. What ran beside a main call is to the right of the root.
 */
struct flame_view flame_view_new(const struct trace *trace, const struct tree *tree, uint32_t zoom,
                                 uint32_t width);
void flame_view_free(struct flame_view *view);

#endif

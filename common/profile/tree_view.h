/*
 * The rows of a call tree in depth-first order, with siblings sorted and small branches folded
 * away. What ran beside a main call comes after its other siblings.
 */
#ifndef UBT_PROFILE_TREE_VIEW_H
#define UBT_PROFILE_TREE_VIEW_H

#include "common/base/patterns.h"
#include "common/profile/profile.h"
#include "common/profile/row_order.h"

struct tree_view_options {
    enum sort_key sort; /* self, total, calls or name */
    uint64_t min_share; /* in parts per million; smaller branches are folded away */
    uint32_t depth;     /* how many levels to give; 0 for all */
};

/* A node, or several small siblings together. */
struct tree_view_row {
    uint32_t depth;  /* 1 for a root */
    uint64_t folded; /* the number of those siblings; 0 for a node */
    uint64_t total;
    uint64_t count;
    struct marks marks;
    /* Only of a node. */
    uint32_t node;
    struct span name;
    uint64_t self;
};

struct tree_view;

/* Callees under their callers. The profile must be finished, and outlive the view. */
struct tree_view *tree_view_new(const struct profile *profile, const struct measure *measure,
                                struct tree_view_options options);
/* The same for callers_tree(). The `self` of its rows means nothing. */
struct tree_view *tree_view_new_callers(const struct profile *profile,
                                        const struct measure *measure, struct patterns *functions,
                                        struct tree_view_options options);
/* Of any finished tree, such as selection_tree(), with nothing folded away. */
struct tree_view *tree_view_of_tree(const struct trace *trace, const struct tree *tree,
                                    enum sort_key sort);
/* False after the last row. Only the branches that are reached are sorted. */
bool tree_view_next(struct tree_view *view, struct tree_view_row *row);
/* That in two steps, for a browser: a row's children come only if it is opened before the next. */
bool tree_view_take(struct tree_view *view, struct tree_view_row *row);
void tree_view_open(struct tree_view *view, const struct tree_view_row *row);
/* Accepts NULL. */
void tree_view_free(struct tree_view *view);

#endif

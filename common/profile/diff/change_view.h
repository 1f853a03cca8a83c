/*
 * The functions or call paths of a comparison, the largest change first. With runs, the changes
 * that are real come before the others.
 */
#ifndef UBT_PROFILE_DIFF_CHANGE_VIEW_H
#define UBT_PROFILE_DIFF_CHANGE_VIEW_H

#include "common/profile/diff/runs.h"

struct change_view_options {
    enum figure sort;
    bool by_path;
    bool omits_unchanged;
};

struct change_view_row {
    const struct change *change;
    struct span name; /* of the function, or of a path's innermost */
    bool is_unchanged;
    struct noise noise; /* only with runs */
};

struct change_view;

/* The comparison must outlive it. If that has runs, runs_take_medians() must have been called. */
struct change_view *change_view_new(const struct comparison *comparison,
                                    struct change_view_options options);
size_t change_view_count(const struct change_view *view);
const struct change_view_row *change_view_row(const struct change_view *view, size_t index);
/* Of the total, which is tested apart from the rows. Only with runs. */
struct noise change_view_total_noise(const struct change_view *view);
/* Accepts NULL. */
void change_view_free(struct change_view *view);

#endif

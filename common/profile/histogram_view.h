/* A histogram of the durations of each matching function, in decimal buckets. */
#ifndef UBT_PROFILE_HISTOGRAM_VIEW_H
#define UBT_PROFILE_HISTOGRAM_VIEW_H

#include "common/base/patterns.h"
#include "common/profile/histogram.h"
#include "common/profile/profile.h"

struct histogram_view_row {
    struct span name;
    const struct histogram *durations;
    const struct mark_list *bucket_marks; /* by decimal index */
};

struct histogram_view;

/* Both arguments must outlive it. */
struct histogram_view *histogram_view_new(struct profile *profile, struct patterns *functions);
/* In place of profile_calls(): this adds to the profile too. */
void histogram_view_add(struct histogram_view *view, struct call_run *run);
/*
 * Once the profile is finished. Sorts the rows, the greatest sum first, and returns their number.
 */
size_t histogram_view_finish(struct histogram_view *view);
struct histogram_view_row histogram_view_row(const struct histogram_view *view, size_t index);
/* Accepts NULL. */
void histogram_view_free(struct histogram_view *view);

#endif

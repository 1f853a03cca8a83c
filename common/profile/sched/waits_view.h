/* A histogram of the lengths of all waits for a CPU. */
#ifndef UBT_PROFILE_SCHED_WAITS_VIEW_H
#define UBT_PROFILE_SCHED_WAITS_VIEW_H

#include "common/profile/histogram.h"
#include "common/profile/sched/view_handlers.h"

struct waits_view;

extern const struct view_handlers WAITS_VIEW_HANDLERS;

/* The schedule must outlive it. */
struct waits_view *waits_view_new(const struct schedule *schedule);
/* With decimal buckets. Complete after the last part. */
const struct histogram *waits_view_histogram(const struct waits_view *view);
/* Accepts NULL. */
void waits_view_free(struct waits_view *view);

#endif

/* The stacks at which tasks left their CPU, weighted by the time until they ran again. */
#ifndef UBT_PROFILE_SCHED_OFF_CPU_VIEW_H
#define UBT_PROFILE_SCHED_OFF_CPU_VIEW_H

#include "common/profile/profile.h"
#include "common/profile/sched/view_handlers.h"

struct off_cpu_view;

extern const struct view_handlers OFF_CPU_VIEW_HANDLERS;

/* Fills the profile's tree of calls. The profile must have the schedule's trace, and outlive it. */
struct off_cpu_view *off_cpu_view_new(struct profile *profile);
/* After the last part. Returns the finished tree, or NULL if the switches have no stacks. */
const struct tree *off_cpu_view_finish(struct off_cpu_view *view);
/* Accepts NULL. */
void off_cpu_view_free(struct off_cpu_view *view);

#endif

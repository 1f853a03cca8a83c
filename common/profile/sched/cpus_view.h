/* How busy each CPU was: a row for each that has scheduler events. */
#ifndef UBT_PROFILE_SCHED_CPUS_VIEW_H
#define UBT_PROFILE_SCHED_CPUS_VIEW_H

#include "common/profile/sched/view_handlers.h"

struct cpu_row {
    uint32_t number;
    uint64_t busy, idle, softirq, switches;
};

struct cpus_view;

extern const struct view_handlers CPUS_VIEW_HANDLERS;

/* The schedule must outlive it. */
struct cpus_view *cpus_view_new(const struct schedule *schedule);
/* Once, after the last part. Sorts the rows by CPU, and returns their number. */
size_t cpus_view_finish(struct cpus_view *view);
const struct cpu_row *cpus_view_row(const struct cpus_view *view, size_t index);
/* Accepts NULL. */
void cpus_view_free(struct cpus_view *view);

#endif

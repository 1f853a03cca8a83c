/* The longest waits for a CPU, each with its cause and what ran meanwhile. */
#ifndef UBT_PROFILE_SCHED_WORST_VIEW_H
#define UBT_PROFILE_SCHED_WORST_VIEW_H

#include "common/profile/sched/history.h"
#include "common/profile/sched/view_handlers.h"

struct long_wait {
    uint64_t length;
    uint64_t serial;
    uint64_t time, elapsed; /* of its start */
    uint32_t tid, comm, cpu;
    uint32_t waker_tid, waker_comm;
    enum wait_cause cause;
    enum event_context waker_context;
    struct task_times ran;
};

struct worst_view;

extern const struct view_handlers WORST_VIEW_HANDLERS;

/* Keeps at most `rows` waits. The schedule must outlive it. */
struct worst_view *worst_view_new(const struct schedule *schedule, uint64_t rows);
/* Once, after the last part. Sorts the rows, the longest first, and returns their number. */
size_t worst_view_finish(struct worst_view *view);
const struct long_wait *worst_view_row(const struct worst_view *view, size_t index);
/* Accepts NULL. */
void worst_view_free(struct worst_view *view);

#endif

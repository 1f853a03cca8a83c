/* How long each task ran and waited: a row for each name and tid. */
#ifndef UBT_PROFILE_SCHED_TASKS_VIEW_H
#define UBT_PROFILE_SCHED_TASKS_VIEW_H

#include "common/profile/durations.h"
#include "common/profile/sched/view_handlers.h"

enum task_sort_key {
    TASK_SORT_WAIT,
    TASK_SORT_MAX,
    TASK_SORT_P99,
    TASK_SORT_MEDIAN,
    TASK_SORT_WAITS,
    TASK_SORT_RUN,
    TASK_SORT_SWITCHES,
    TASK_SORT_PREEMPTIONS,
    TASK_SORT_MIGRATIONS,
    TASK_SORT_TID,
    TASK_SORT_NAME,
};

struct task_row {
    uint32_t tid;
    uint32_t pid;  /* or NONE */
    uint32_t comm; /* a label, or NONE */
    uint64_t run, switches, preemptions, migrations;
    uint64_t sleep, io;
    bool lacks_states; /* its switches do not tell I/O from sleep, so `sleep` has both */
    union {
        struct durations durations;      /* while the stream is read */
        struct duration_summary summary; /* once the view is finished */
    } waits;
};

struct tasks_view;

extern const struct view_handlers TASKS_VIEW_HANDLERS;

/* The schedule must outlive it. */
struct tasks_view *tasks_view_new(const struct schedule *schedule);
/* Once, after the last part. Sorts the rows, and returns their number. */
size_t tasks_view_finish(struct tasks_view *view, enum task_sort_key key);
const struct task_row *tasks_view_row(const struct tasks_view *view, size_t index);
/* Accepts NULL. */
void tasks_view_free(struct tasks_view *view);

#endif

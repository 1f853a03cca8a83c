/* The latest runs of each CPU, to tell what ran during a wait. A zeroed struct is an empty one. */
#ifndef UBT_PROFILE_SCHED_HISTORY_H
#define UBT_PROFILE_SCHED_HISTORY_H

#include "common/schedule/schedule.h"

enum {
    HISTORY_RUNS = 4096, /* for each CPU */
    TASK_TIMES_MAX = 5,
};

struct task_time {
    uint64_t time;
    uint32_t tid;
    uint32_t comm; /* a label, or NONE */
};

/* The tasks that had the CPU longest, in that order. */
struct task_times {
    struct task_time list[TASK_TIMES_MAX];
    size_t count;
};

struct past_runs {
    ARRAY(struct schedule_interval) ring;
    uint64_t added;
};

struct cpu_history {
    ARRAY(struct past_runs) cpus;
    ARRAY(uint64_t) times; /* by task; all 0 between calls */
    ARRAY(uint32_t) met;
};

void history_add(struct cpu_history *history, const struct schedule_interval *run);
/* For a wait that has just ended. */
struct task_times history_during(struct cpu_history *history, const struct schedule *schedule,
                                 const struct schedule_interval *wait);
/* Leaves an empty history that can be used again. */
void history_free(struct cpu_history *history);

#endif

/* What the views of ubt-sched share. Each reads the input and prints its result. */
#ifndef UBT_SCHED_SCHED_H
#define UBT_SCHED_SCHED_H

#include "common/profile/profile.h"
#include "common/profile/sched/tasks_view.h"
#include "common/tool/table_options.h"

struct sched {
    struct tool *tool;
    struct table_options table;
    enum task_sort_key sort;
    struct intervals cpus;  /* to report on; empty for all */
    bool has_reported_cpu;  /* one of them has events */
    uint64_t unit;          /* of folded stacks, in nanoseconds */
    struct profile profile; /* has the trace; only the view of stacks uses the rest */
    struct schedule schedule;
    const struct view_handlers *view;
};

/* Reads every input through the schedule, and warns of what was left out or is not there. */
void sched_read(struct sched *sched, const struct view_handlers *view, void *context);
/* A cell for an id that may be NONE, and for a label that may be. */
void put_id(struct table *table, uint32_t id);
void put_label(struct table *table, const struct trace *trace, uint32_t label);

void show_tasks(struct sched *sched);
void show_cpus(struct sched *sched);
void show_worst(struct sched *sched);
void show_histogram(struct sched *sched);
void show_queues(struct sched *sched);
void show_layers(struct sched *sched);
void show_off_cpu(struct sched *sched);

#endif

/* A lane for each task of a schedule, with a box for each of its states, in the tree of forks. */
#ifndef UBT_PICTURE_TIMELINE_TASKS_H
#define UBT_PICTURE_TIMELINE_TASKS_H

#include "common/schedule/schedule.h"

struct timeline;

struct timeline_task {
    uint32_t lane;    /* these three are plus one, and 0 for none */
    uint32_t parent;  /* a task */
    uint32_t program; /* the label of the last part of the path that it last executed */
    bool was_forked;  /* in the trace */
};

struct timeline_tasks {
    ARRAY(struct timeline_task) list; /* by the schedule's index; may be short */
    uint32_t placed;                  /* how many lanes the trees of earlier parts have */
};

/* After the schedule has had the event. */
void timeline_tasks_take_event(struct timeline *timeline, const struct event *event);
void timeline_tasks_take_run(struct timeline *timeline, const struct schedule_interval *run);
void timeline_tasks_take_wait(struct timeline *timeline, const struct schedule_interval *wait);
void timeline_tasks_take_sleep(struct timeline *timeline, const struct schedule_interval *sleep);
/* After the schedule's part has ended. */
void timeline_tasks_end_part(struct timeline *timeline);

#endif

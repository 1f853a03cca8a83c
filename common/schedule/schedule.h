/*
 * Turns scheduler events into intervals: who ran, who waited, who was off the CPU, and softirqs.
 * Only an interval whose two ends were seen, with no gap or contradiction between them, is
 * handed on; the others are counted. ubt-sched(1) has the definitions.
 *
 * Set the first three members of a zeroed struct, and pass it a stream's records and events. Tasks
 * and CPUs are indexes into its arrays, and belong to the current part.
 */
#ifndef UBT_SCHEDULE_SCHEDULE_H
#define UBT_SCHEDULE_SCHEDULE_H

#include "common/base/intervals.h"
#include "common/schedule/schedule_events.h"
#include "common/stream/reader.h"

enum {
    SCHEDULE_IDLE = 0 /* the task that stands for every CPU's idle task; it only ever runs */
};

enum wait_cause {
    WAIT_NONE,
    WAIT_PREEMPTED,
    WAIT_WOKEN,
    WAIT_NEW,
    WAIT_WAKING, /* counts only if the part ends without `has_wakeups` */
};

struct schedule_interval {
    uint64_t start;
    uint64_t end;
    uint32_t task; /* NONE for a softirq */
    uint32_t cpu;  /* where it ended; may be NONE */
};

/* Any callback may be NULL. When a switch ends a run and a wait, `run` is called first. */
struct schedule_handlers {
    void (*run)(void *context, const struct schedule_interval *run);
    /* The wait's cause and waker are in its task. */
    void (*wait)(void *context, const struct schedule_interval *wait);
    void (*softirq)(void *context, const struct schedule_interval *softirq);
    /*
     * The task is switched out with this event's stack, and its next `off_cpu`, if any, starts. A
     * second call for one switch brings a stack that the first lacked.
     */
    void (*leave)(void *context, uint32_t task, const struct event *event);
    void (*off_cpu)(void *context, const struct schedule_interval *off_cpu);
    /*
     * From a switch out in the task's `left_as` until its wake-up or, if that was not recorded, its
     * switch in. It is called at the switch in, before `wait`.
     */
    void (*sleep)(void *context, const struct schedule_interval *sleep);
};

/* When something happened. The serial number orders events of one time. */
struct schedule_mark {
    uint64_t time;
    uint64_t serial;
};

enum task_state {
    TASK_UNSEEN,
    TASK_RUNNING,
    TASK_OFF,
    TASK_UNKNOWN,
};

/* What woke a task. A wake-up in an interrupt has no thread. */
struct schedule_waker {
    uint32_t thread; /* the stream's, or NONE */
    uint8_t context; /* enum event_context */
};

#define NO_WAKER ((struct schedule_waker){NONE, CONTEXT_UNKNOWN})

struct schedule_task {
    uint32_t tid;
    uint32_t pid;    /* or NONE; final once the part has ended */
    uint32_t comm;   /* the label of its latest name, or NONE */
    uint32_t thread; /* the stream's, or NONE */
    uint64_t switches, preemptions, migrations;

    struct schedule_mark since;   /* of the state */
    struct schedule_mark ready;   /* the start of the wait */
    uint32_t cpu;                 /* where it runs or last ran, or NONE */
    uint32_t queue;               /* the number of the CPU that it waits for, or NONE */
    struct schedule_waker waker;  /* of the wait */
    struct schedule_waker waking; /* of a sched_waking whose sched_wakeup is yet to come */
    uint64_t waking_serial;       /* the serial of that sched_waking; 0 if there is none */
    uint8_t state;
    uint8_t cause;
    uint8_t left_as; /* enum leaving_state, of its last switch out */
    /*
     * A sched_waking came while the task was running. If the task then sleeps and is switched in
     * with no other wake-up, that sched_waking woke it, and its wait starts at its switch out.
     */
    bool woken_early;
    bool may_have_waited; /* before `ready`, since an earlier wake-up may have been lost */
    bool lost_wakeup;     /* a filter dropped a wake-up since its switch out */
    bool has_leave_stack; /* `leave` has had a stack since its switch in */
    bool has_exited;
    bool has_arrived;
    bool is_reported; /* it was switched in or out on a reported CPU */
};

struct schedule_cpu {
    uint32_t number;
    uint32_t task; /* NONE if unknown */
    uint64_t switches;

    struct schedule_mark since;     /* of the task's run */
    uint64_t last_mismatch;         /* the serial of the last switch with a wrong previous task */
    uint64_t last_unknown_previous; /* the same, with an unknown previous task */
    uint64_t moved_at;              /* when the task arrived on another CPU too, plus one */
    struct schedule_mark softirq;
    uint64_t vector;
    bool in_softirq;
    bool is_reported;
};

enum schedule_anomaly {
    ANOMALY_MISMATCH,
    ANOMALY_TWO_CPUS,
    ANOMALY_CROSSES_LOSS,
    ANOMALY_CROSSES_UNRECORDED,
    ANOMALY_CROSSES_FILTERED,
    ANOMALY_CROSSES_CLIPPED,
    ANOMALY_MEETS_MISMATCH,
    ANOMALY_UNPAIRED_SOFTIRQ,
    ANOMALY_OUTSIDE,
    ANOMALY_NEEDLESS_WAKEUP,
    ANOMALY_REUSED_TID,
    ANOMALY_NO_PREVIOUS,
    ANOMALY_COUNT,
};

struct schedule {
    struct trace *trace;
    const struct schedule_handlers *handlers;
    void *context;
    struct intervals reported_cpus; /* optional: only what ends on these is handed on or counted */

    bool has_switches; /* of either kind, in any part */
    struct {
        uint64_t count;
        uint64_t time; /* of the first */
    } anomalies[ANOMALY_COUNT];

    ARRAY(struct schedule_task) tasks;
    ARRAY(struct schedule_cpu) cpus;
    bool has_wakeups;
    bool has_whole_switches;
    bool has_task_records; /* switch records of tasks, not of CPUs, which stop at an exit */
    bool is_partial; /* only some tasks were recorded, so a switch says nothing of the next one */
    ARRAY(struct schedule_type) types;
    struct map by_tid, by_number;
    struct schedule_mark now;
    uint64_t gap;                      /* the serial of the last moment in a gap of any CPU */
    uint64_t gap_everywhere;           /* the same, for gaps of all CPUs */
    uint64_t recorder_gap;             /* the same, for gaps not made by a filter */
    uint64_t loss;                     /* the same, for gaps of lost events */
    enum schedule_anomaly gap_anomaly; /* what an interval that crosses the latest gap counts as */
};

void schedule_begin_part(struct schedule *schedule);
void schedule_record(struct schedule *schedule, const struct record *record);
void schedule_event(struct schedule *schedule, const struct event *event);
/* The tasks and CPUs stay until the next part begins. */
void schedule_end_part(struct schedule *schedule);
/*
 * For an event that shows its thread to be on a CPU, such as a sample. If the states of that task
 * and that CPU are both unknown, a run starts here.
 */
void schedule_see_running(struct schedule *schedule, const struct event *event);
/* Whether the task has been running, or off the CPU, from its `since` until now, with no gap. */
bool schedule_is_running(struct schedule *schedule, const struct schedule_task *task);
bool schedule_is_off_cpu(const struct schedule *schedule, const struct schedule_task *task);
/*
 * The label of a waker's thread, or NONE. It prefers the name from the thread's switches, which is
 * the one that its task has.
 */
uint32_t schedule_waker_name(const struct schedule *schedule, uint32_t thread);
/* Adds what was left out so far. */
void schedule_add_findings(const struct schedule *schedule, struct findings *findings);
/* Tells the user what was left out, once for each kind. */
void schedule_announce(const struct schedule *schedule);
void schedule_free(struct schedule *schedule);

static inline bool schedule_is_switch(const struct schedule *schedule, const struct event *event)
{
    const enum schedule_role role = schedule->types.items[event->type].role;

    return role == ROLE_SWITCH || role == ROLE_HALF_SWITCH;
}

static inline bool schedule_is_waiting(const struct schedule *schedule,
                                       const struct schedule_task *task)
{
    return task->cause != WAIT_NONE && (task->cause != WAIT_WAKING || !schedule->has_wakeups);
}

/* For the module's own files. */
void schedule_count_anomaly(struct schedule *schedule, enum schedule_anomaly anomaly);
/* Discards the CPU's run, whose end was not seen. */
void schedule_abandon_run(struct schedule *schedule, uint32_t index);
void schedule_take_gap(struct schedule *schedule, const struct gap *gap);
/* After an event of this CPU while a gap is open. */
void schedule_continue_gaps(struct schedule *schedule, uint32_t number);
/* Counts a wait, or a time off the CPU, that crosses a gap. */
void schedule_count_lost_wait(struct schedule *schedule, enum schedule_anomaly anomaly);
/* For every wake-up event of the task, in order. */
struct schedule_waker schedule_find_waker(const struct schedule *schedule,
                                          struct schedule_task *task,
                                          const struct schedule_type *type,
                                          const struct event *event);
/* The run of a task that is running ends now, with no switch. */
void schedule_end_run(struct schedule *schedule, uint32_t index);
void schedule_report_leave(struct schedule *schedule, uint32_t index, const struct event *event);
/* An exec, an exit or the stack of a switch, of the event's thread. */
void schedule_take_own_event(struct schedule *schedule, enum schedule_role role,
                             const struct event *event);
uint32_t schedule_add_task(struct schedule *schedule, uint32_t tid);
uint32_t schedule_add_cpu(struct schedule *schedule, uint32_t number);

#endif

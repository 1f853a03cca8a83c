/*
 * Turns scheduler events into a list that can be walked backwards. Each entry ends a stretch of one
 * task's life, which began at that task's entry before:
 *
 *   kind      its enum time_state, or ENTRY_FORK for the time before the task, or ENTRY_GAP
 *   subject   the task
 *   other     the task that ended a wait, or NONE
 *   detail    the index of the CPU that it ran on or waited for; of a wait, the label of the
 *             interrupt that ended it; or NONE
 *   flags     an enum doubt, and the STRETCH flags
 */
#ifndef UBT_PATH_HISTORY_H
#define UBT_PATH_HISTORY_H

#include "tools/ubt-path/spool.h"
#include "tools/ubt-path/tasks.h"
#include "tools/ubt-path/waits.h"

enum {
    ENTRY_FORK = STATE_COUNT,
    ENTRY_GAP, /* has only a time: that of the first event after the gap */
};

enum {
    STRETCH_DOUBT = 0xf,
    STRETCH_SINCE_GAP = 0x10,    /* the entry holds only since the gap before it */
    STRETCH_ENDS_AT_EXIT = 0x20, /* the task begins to exit */
    STRETCH_AFTER_EXIT = 0x40,   /* no wake-up was seen, but `other`, a child, had just exited */
};

/* What is known of a task at the latest event. */
struct task_now {
    uint64_t since;         /* a position */
    uint64_t run_time;      /* since its last wake-up of another task, up to `run_start` */
    uint64_t run_start;     /* a time */
    uint64_t wake_position; /* of that wake-up, plus one, if it may have ended a join */
    uint32_t cpu;           /* that it runs on or waits for; or NONE */
    uint32_t exited_child;  /* the latest, if it exited during this wait; or NONE */
    uint8_t state;          /* enum time_state */
    uint8_t stack_state;    /* what the stack of its next or last switch says of the wait */
    bool woken_early;       /* while it was still on its CPU */
    bool has_run, is_dead;
    bool reuses_tid; /* of a task that has exited */
};

struct history_cpu {
    uint32_t number;
    uint32_t task; /* NONE if it is idle or unknown */
    bool is_known;
    struct interrupts interrupts;
};

struct history {
    struct trace *trace;
    struct entry_spool entries;
    struct tasks tasks;
    ARRAY(struct task_now) now; /* by task */
    ARRAY(struct history_cpu) cpus;
    struct map cpu_indexes;
    struct wait_frames frames;

    uint64_t time;          /* of the latest event */
    uint64_t gap_position;  /* just after the latest gap's entry; 0 if there is none */
    uint64_t first_gap;     /* the position of the first */
    uint32_t highest_tid;   /* seen before the first gap */
    uint64_t unforked_tids; /* that ran again after an exit, without a fork */
    uint64_t first_time;    /* of the first event that is used */
    bool is_after_gap;      /* the next event is the first after one */
    bool has_switches, has_half_switches, has_wakings, has_wakeups, has_exits;
    bool is_partial; /* only some tasks were recorded */
};

/* For one part. The caller keeps `trace` and `scratch`. */
struct history *history_new(struct trace *trace, struct output *scratch);
/* For every event, of any kind. */
void history_take_event(struct history *history, const struct path_type *type,
                        const struct event *event);
void history_take_gap(struct history *history, const struct gap *gap);
/* Ends the stretch of every task that is alive. */
void history_finish(struct history *history);
/* Accepts NULL. */
void history_free(struct history *history);

/* For the module's own files. */
void history_end_stretch(struct history *history, uint32_t task, struct spool_entry entry,
                         enum time_state next);
/* Ends the stretch in whatever state the task is known to have been. */
void history_change(struct history *history, uint32_t task, enum time_state next, uint8_t flags);
/* NONE for the idle task and for NONE. Adding a task moves the others. */
uint32_t history_task(struct history *history, uint32_t tid);
uint32_t history_cpu(struct history *history, uint32_t number);
/* Whether no event of the task can have been lost since its last entry. */
bool history_is_unbroken(const struct history *history, uint32_t task);
void history_switch_in(struct history *history, uint32_t task, uint32_t cpu);
void history_switch_out(struct history *history, uint32_t task, uint32_t cpu,
                        const struct schedule_type *type, const struct event *event);
/* The task in which an event happened, which is then known to be running; or NONE. */
uint32_t history_current(struct history *history, const struct event *event, uint32_t cpu);
void history_note_exit(struct history *history, uint32_t index);
/* At the first event after a gap. */
void history_resume(struct history *history);

#endif

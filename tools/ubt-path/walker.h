/*
 * The state of the walk, for its own files. The history is read once, from its end. The last entry
 * that was read of a task is the stretch that the task is in, so no task is ever searched for.
 */
#ifndef UBT_PATH_WALKER_H
#define UBT_PATH_WALKER_H

#include "tools/ubt-path/handover.h"
#include "tools/ubt-path/walk.h"

struct walked_task {
    uint64_t position; /* of the entry that ends its present stretch */
    uint64_t ran;      /* for how long it had the CPU during the present step */
    uint32_t detail;
    uint32_t waiting_level; /* where on the stack it is blocked, plus one; or 0 */
    uint8_t state, flags;
};

struct level {
    uint32_t task;
    uint8_t doubt;
    bool is_awaited; /* it leaves the path where the wait of the task beneath began */
};

struct walker {
    const struct history *history;
    const struct task *tasks;
    const struct units *units;
    struct path path;

    struct walked_task *walked;
    uint32_t *running; /* by CPU: a task, or NONE */
    ARRAY(struct level) stack;
    ARRAY(uint32_t) rivals; /* the tasks whose `ran` is not 0 */
    uint64_t time;          /* of the entry being read */
    uint64_t position;
    uint64_t step_end;
    uint64_t counted_to;    /* the time from here to `step_end` is in `ran` */
    uint64_t gap_position;  /* of the last gap that was read, or UINT64_MAX */
    uint64_t unknown_until; /* a position: later than this, the top's steps are unknown */

    uint32_t systemd;  /* PID 1 if it is systemd, or NONE */
    bool trusts_waker; /* of systemd, once */
    struct handover handover;
    size_t handover_level; /* plus one; 0 if no handover is pending */
    bool handover_is_due;
    struct entry_spool_reader lookahead;
    uint32_t awaited_child; /* whose exit ended the top's wait, though no wake-up says so */
};

static inline struct level *walker_top(const struct walker *walker)
{
    return array_last(&walker->stack);
}

/* What the task is known to be doing. */
enum time_state walker_state(const struct walker *walker, uint32_t task);
/* Writes the top task's step, from the walker's time to the step after it. */
void walker_end_step(struct walker *walker);
/* Before the task that runs on this CPU changes. */
void walker_count_rival(struct walker *walker, uint32_t cpu);
void walker_push(struct walker *walker, struct level level);
/* Leaves `count` levels. */
void walker_pop_to(struct walker *walker, size_t count);
/* The path goes on in another task than the top one, on behalf of the same tasks beneath. */
void walker_move_to(struct walker *walker, uint32_t task);

/* PID 1 if it is systemd, or NONE. */
uint32_t walker_find_systemd(const struct history *history, const struct units *units);
/* With PID 1 on top. Does nothing if another is pending. */
void walker_begin_handover(struct walker *walker, struct handover handover);
/* The walk is about to pass the time at which systemd saw that a unit was ready. */
void walker_reach_handover(struct walker *walker);
void walker_hand_over(struct walker *walker, uint32_t task);
/* For an entry of PID 1 while a handover is pending. True if its waker is not to be followed. */
bool walker_take_idle_wait(struct walker *walker, const struct spool_entry *entry);

#endif

/* Scheduler events: what each type means, and where its fields are. */
#ifndef UBT_SCHEDULE_SCHEDULE_EVENTS_H
#define UBT_SCHEDULE_SCHEDULE_EVENTS_H

#include "common/schedule/task_state.h"
#include "common/stream/trace.h"

enum schedule_role {
    ROLE_NONE,
    ROLE_SWITCH,
    ROLE_HALF_SWITCH, /* perf's record of one task leaving or arriving */
    ROLE_WAKEUP,
    ROLE_WAKING,
    ROLE_WAKEUP_NEW,
    ROLE_FORK,
    ROLE_SOFTIRQ_ENTRY,
    ROLE_SOFTIRQ_EXIT,
    ROLE_EXEC,
    ROLE_EXIT,
    ROLE_SWITCH_STACK, /* a sample of context-switches, which has the stack of a switch out */
};

/* The state in which a task leaves its CPU. */
enum leaving_state {
    LEAVES_UNKNOWN, /* not runnable, and the event says no more; or parked */
    LEAVES_RUNNABLE,
    LEAVES_SLEEPING,        /* S */
    LEAVES_UNINTERRUPTIBLE, /* D */
    LEAVES_IDLE,            /* I */
    LEAVES_STOPPED,         /* T or t */
    LEAVES_DEAD,            /* X or Z */
};

/* The indexes of fields; NONE for one that is absent, or not a number or text as it should be. */
struct schedule_type {
    enum schedule_role role;
    uint32_t tid, comm, pid; /* of the task that arrives, is woken or is made */
    uint32_t prev_tid, prev_comm, prev_pid, prev_state, prev_runnable, prev_exited;
    uint32_t out, preempt, other_tid;
    uint32_t target_cpu;
    uint32_t vector;
};

struct schedule_type schedule_type_of(const struct event_type *type);
/* Whether the type is perf's event `name`, with any modifiers or settings. */
bool schedule_is_perf_event(const struct event_type *type, const char *name);
/* The index of a field that is an integer, or NONE. */
uint32_t schedule_number_field(const struct event_type *type, const char *name);

static inline uint64_t schedule_number(const struct event *event, uint32_t field, uint64_t absent)
{
    return field == NONE ? absent : event->values[field].number;
}

/* A number that the kernel keeps in an int; NONE if it is absent or negative. */
static inline uint32_t schedule_id(const struct event *event, uint32_t field)
{
    const uint64_t number = schedule_number(event, field, NONE);

    return number <= INT32_MAX ? (uint32_t)number : NONE;
}

/* Whether the task that is switched out is still runnable. */
static inline bool schedule_stays_runnable(const struct schedule_type *type,
                                           const struct event *event)
{
    if (type->prev_runnable != NONE)
        return event->values[type->prev_runnable].number != 0;
    return schedule_number(event, type->preempt, 0) != 0 ||
           task_state_is_runnable(STATES_REPORTED,
                                  schedule_number(event, type->prev_state, STATE_SLEEPING));
}

/*
 * Whether the task that is switched out has exited. If the event has a `preempt` field, its state
 * is the raw task state.
 */
static inline bool schedule_has_exited(const struct schedule_type *type, const struct event *event)
{
    if (type->prev_exited != NONE)
        return event->values[type->prev_exited].number != 0;
    return task_state_has_exited(type->preempt != NONE ? STATES_RAW : STATES_REPORTED,
                                 schedule_number(event, type->prev_state, 0));
}

/* Without call chains perf still gives one frame, the event's own address. */
static inline bool schedule_has_call_chain(const struct trace *trace, const struct event *event)
{
    return event->stack != NONE && trace->part.stacks.items[event->stack].parent != NONE;
}

/* For a switch, or the half of one in which a task leaves. */
static inline enum leaving_state schedule_leaving_state(const struct schedule_type *type,
                                                        const struct event *event)
{
    const uint64_t state = schedule_number(event, type->prev_state, 0);

    if (schedule_stays_runnable(type, event))
        return LEAVES_RUNNABLE;
    if (schedule_has_exited(type, event))
        return LEAVES_DEAD;
    /* Before Linux 4.14 the bit of I means that a signal may kill, and it is never alone. */
    if (state == STATE_IDLE || (state & STATE_NO_LOAD))
        return LEAVES_IDLE;
    if (state & STATE_UNINTERRUPTIBLE)
        return LEAVES_UNINTERRUPTIBLE;
    if (state & STATE_STOPPED_BITS)
        return LEAVES_STOPPED;
    return state & STATE_SLEEPING ? LEAVES_SLEEPING : LEAVES_UNKNOWN;
}

#endif

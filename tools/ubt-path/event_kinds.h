/* What each type of event means to the path, and where its fields are. */
#ifndef UBT_PATH_EVENT_KINDS_H
#define UBT_PATH_EVENT_KINDS_H

#include "common/schedule/schedule_events.h"

enum event_kind {
    KIND_OTHER,
    KIND_SAMPLE,
    KIND_SWITCH,
    KIND_HALF_SWITCH,
    KIND_SWITCH_STACK,
    KIND_WAKING,
    KIND_WAKEUP,
    KIND_WAKEUP_NEW,
    KIND_FORK,
    KIND_EXEC,
    KIND_EXIT,
    KIND_COMMAND_LINE,
    KIND_CGROUP,
    KIND_IRQ_ENTRY,
    KIND_IRQ_EXIT,
    KIND_TIMER_ENTRY,
    KIND_TIMER_EXIT,
    KIND_SOFTIRQ_ENTRY,
    KIND_SOFTIRQ_EXIT,
    KIND_INITCALL_START,
    KIND_INITCALL_FINISH,
    KIND_MILESTONE,
};

/* Fields are indexes, or NONE. */
struct path_type {
    enum event_kind kind;
    uint32_t text; /* the field that names something: a file, a cgroup, a function */
    uint32_t tid;  /* of the task that the event is about; of an exec, the tid before it */
    struct schedule_type schedule;
};

struct path_type path_type_of(const struct event_type *type);
/* A field that is text, or the name of one that is a frame. Otherwise empty. */
struct span event_text(const struct trace *trace, const struct event *event, uint32_t field);

#endif

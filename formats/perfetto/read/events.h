/*
 * Writes ftrace events, which must come in time order, and follows what they and the process tree
 * say of tasks: their names, their processes, and which one each CPU is running.
 */
#ifndef UBT_PERFETTO_READ_EVENTS_H
#define UBT_PERFETTO_READ_EVENTS_H

#include "common/source/gaps.h"
#include "common/source/threads.h"
#include "formats/encoding/protobuf/read.h"
#include "formats/perfetto/kinds.h"
#include "formats/perfetto/read/kernel_symbols.h"
#include "formats/perfetto/read/task_state.h"

struct running_task {
    bool known;
    uint32_t tid;
    uint64_t prio;
};

/* Set both writers in a zeroed struct. */
struct ftrace_events {
    struct writer *writer;
    struct threads threads;
    enum state_encoding states;
    struct gaps gaps;                   /* for the caller to add to */
    struct kernel_symbols symbols;      /* likewise */
    struct map processes;               /* by tid */
    struct map types;                   /* by kind and the fields left out */
    ARRAY(struct running_task) running; /* by CPU */
};

struct ftrace_event {
    const struct ftrace_kind *kind;
    uint64_t time;
    uint32_t cpu;
    uint32_t tid;
    uint32_t symbol_scope;
    uint8_t context;
    bool compact; /* it then has no `tid`, and a switch has no previous task */
    struct protobuf_field fields[KIND_FIELDS];
};

/* A pid or tid in the file; NONE if it is negative. */
static inline uint32_t perfetto_task_id(uint64_t value)
{
    return value <= INT32_MAX ? (uint32_t)value : NONE;
}

/* Gives a task's process and name, until an event changes them. The first call for a task wins. */
void ftrace_events_describe_task(struct ftrace_events *events, uint32_t pid, uint32_t tid,
                                 struct span name);
/* False if a field has the wrong type, and nothing was written. */
bool ftrace_events_write(struct ftrace_events *events, struct ftrace_event *event);
void ftrace_events_lose(struct ftrace_events *events, uint32_t cpu);
void ftrace_events_free(struct ftrace_events *events);

#endif

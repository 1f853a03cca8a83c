/*
 * systemd's units in one part of a stream: the outermost calls on threads named `units`, with the
 * ordering and the processes that their arguments give. A zeroed struct has none.
 */
#ifndef UBT_SCHEDULE_UNITS_H
#define UBT_SCHEDULE_UNITS_H

#include "common/stream/trace.h"

#define UNITS_THREAD "units"
/* The arguments of a unit's call. */
#define UNIT_AFTER "after" /* names, separated by blanks */
#define UNIT_MAIN_PID "main_pid"
#define UNIT_EXEC_START "exec_start_ns"     /* from the call's start; may be negative */
#define UNIT_EXEC_HANDOFF "exec_handoff_ns" /* the same */

struct unit {
    struct span name; /* has a NUL after it */
    uint64_t start, ready;
    uint8_t bound; /* enum bound_cause; with one, `ready` is a lower bound */
    bool failed;
    bool has_ordering;
    bool has_exec_start, has_exec_handoff;
    uint64_t exec_start; /* stamped by systemd as it forked the main process */
    uint32_t main_pid;   /* or NONE */
    struct span after_names;
    /* Set by units_link(): the After= units that the stream has, as indexes. */
    const uint32_t *after;
    size_t after_count;
};

struct units {
    ARRAY(struct unit) list;
    struct names names; /* an id is an index into `list` */
    struct pool pool;
    bool has_ordering; /* some unit has */
    /* systemd 256 added the time of the handoff, and moved `exec_start` from after the fork. */
    bool stamps_before_fork;
};

bool thread_has_units(const struct trace *trace, uint32_t thread);
/*
 * Give it every run of calls; it returns whether the run was one of units. Of several calls of one
 * name it keeps the one that has the ordering, or else the first.
 */
bool units_take_calls(struct units *units, const struct trace *trace, const struct call_run *run);
/* Call this after the last run, and before `after` or units_cause() is used. */
void units_link(struct units *units);

/* An index, or NONE. */
static inline uint32_t units_find(const struct units *units, struct span name)
{
    return names_find(&units->names, name);
}

/* Whether `earlier` was ready when `unit` started. If not, `unit` did not wait for it. */
static inline bool unit_was_ready_for(const struct unit *earlier, const struct unit *unit)
{
    return earlier != unit && earlier->bound == BOUND_NONE && earlier->ready <= unit->start;
}

/* A boot ends when systemd has no job left. It waits for a device only on behalf of a unit. */
static inline bool unit_holds_up_boot(const struct unit *unit, uint64_t boot_end)
{
    return unit->bound == BOUND_NONE && unit->ready <= boot_end &&
           !span_ends_with(unit->name, ".device");
}

/*
 * Of a unit's After= units, the one that was ready last before it started, or NONE. Units of 0 ns
 * with equal times can form a cycle, so a loop over this needs a limit.
 */
uint32_t units_cause(const struct units *units, uint32_t unit);

/* Leaves an empty struct that can be used again. */
void units_free(struct units *units);

#endif

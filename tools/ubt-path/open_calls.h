/*
 * Keeps the calls of the input's threads, and later says which were open on a task at a time.
 * A stream gives calls in no order but that of each thread, so each has a list of its own.
 */
#ifndef UBT_PATH_OPEN_CALLS_H
#define UBT_PATH_OPEN_CALLS_H

#include "common/stream/trace.h"
#include "tools/ubt-path/spool.h"

/* A call is known by its site in the input, or if that is NONE by a label. */
struct task_call {
    uint64_t start;
    uint32_t site, label;
};

struct call_track {
    struct entry_spool calls;
    uint32_t next;       /* another track of the same tid, or NONE */
    bool is_in_initcall; /* at the end of the list */
    struct entry_spool_reader reader;
    uint64_t position; /* of the first entry that `open` lacks */
    ARRAY(struct task_call) open;
};

struct open_calls {
    struct output *scratch;
    ARRAY(struct call_track) tracks;
    struct map by_thread, by_tid, initcalls_by_tid;
};

static inline struct open_calls open_calls_in(struct output *scratch)
{
    return (struct open_calls){.scratch = scratch};
}

void open_calls_take(struct open_calls *calls, const struct trace *trace,
                     const struct call_run *run);
/* Ends the task's initcall, if it is in one, and begins another unless `label` is NONE. */
void open_calls_set_initcall(struct open_calls *calls, uint32_t tid, uint64_t time, uint32_t label);
/* For a gap, which may hide their ends. */
void open_calls_end_initcalls(struct open_calls *calls, uint64_t time);

/* The first track of this tid, or NONE. */
static inline uint32_t open_calls_first_track(const struct open_calls *calls, uint32_t tid)
{
    return map_get(&calls->by_tid, tid);
}

/* Brings `open` to this time, which never goes back. Returns when it next changes, or UINT64_MAX.
 */
uint64_t call_track_advance(struct call_track *track, uint64_t time);
void open_calls_free(struct open_calls *calls);

#endif

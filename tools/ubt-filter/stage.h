/*
 * One step in the filtering of calls. A stage takes runs that are nested and in time order on each
 * thread, and passes on runs that still are. It must not rely on a call's `duration`, which is that
 * of the input; an exit's `level` is right up to the stage that hides. Every call of a part is
 * closed before the part ends, so no stage has anything left to pass on by then.
 */
#ifndef UBT_FILTER_STAGE_H
#define UBT_FILTER_STAGE_H

#include "tools/ubt-filter/omitted.h"

enum {
    STAGE_BUFFER_SIZE = 512
};

struct open_entry {
    struct call call;
    uint32_t cpu;
    bool kept;
    /* For clipping: the cause of a lower bound in any callee, and in a callee within a window. */
    uint8_t callee_bound;
    uint8_t kept_callee_bound;
    bool was_clipped; /* it was passed on, and closed at the end of a window */
};

/* What a stage knows of one thread. Each uses the members it needs. */
struct stage_thread {
    ARRAY(struct open_entry) open; /* outermost first */
    size_t passed;                 /* how many of those have been passed on; the rest are held */
    size_t depth;                  /* for a stage that only counts */
    size_t window;                 /* the first that the thread has not left */
    uint64_t time;                 /* of the last call emitted */
    uint64_t removed;              /* the overhead taken out so far */
    uint32_t cpu;                  /* of the last call taken */
    bool begun;                    /* it has made a call */
};

struct stage;

/* The stage may change the run. Calls left in it are passed on after those that it emitted. */
typedef void stage_function(struct stage *stage, struct stage_thread *thread, struct call_run *run);

struct stage {
    stage_function *take;
    struct rule_matches *matches;
    struct stage *next;
    struct omitted_calls *omitted;
    void *context; /* for the last stage, which has no next */
    ARRAY(struct stage_thread) threads;
    struct call_run emitted;
    struct call buffer[STAGE_BUFFER_SIZE];
};

/* Takes over `next`, and shares its list of omitted calls. */
struct stage *stage_new(stage_function *take, struct rule_matches *matches, struct stage *next);
/* Sends a run through this stage and all that follow. */
void stage_run(struct stage *stage, struct call_run *run);
/* These two act on all that follow as well. */
void stage_begin_part(struct stage *stage);
void stage_free(struct stage *stage);

/* For the stages: passes on one call of the thread being taken. */
void stage_emit(struct stage *stage, struct stage_thread *thread, uint32_t cpu, struct call call);

static inline unsigned stage_matched(const struct stage *stage, const struct call *call)
{
    return stage->matches->sites.items[call->site];
}

static inline void stage_thread_hold(struct stage_thread *thread, const struct call *entry,
                                     uint32_t cpu)
{
    array_push(&thread->open, (struct open_entry){.call = *entry, .cpu = cpu});
}

/* Passes on the held entries among the outermost `count`, clipped to start at `from`. */
void stage_release(struct stage *stage, struct stage_thread *thread, size_t count, uint64_t from);
/* Closes the innermost open call, passing on its exit if its entry was passed on. */
void stage_close(struct stage *stage, struct stage_thread *thread, const struct call *exit,
                 uint32_t cpu);

static inline bool has_mark(const struct call *call)
{
    return (call->bound | call->failed) != 0;
}

/* What is to be kept of the innermost open call, which `exit` ends, if it is dropped. */
struct omitted_call stage_omission(const struct stage *stage, const struct stage_thread *thread,
                                   const struct call *exit);

/* In overhead.c. An event moves with the calls of its thread. */
stage_function remove_overhead;
uint64_t time_without_overhead(const struct stage *stage, const struct event *event);
/* In clip.c. */
stage_function clip_to_marks, clip_to_ranges;
/* In calls.c. */
stage_function select_calls, focus_calls, prune_calls, keep_paths, hide_calls, limit_depth,
    drop_short_calls;

#endif

/*
 * Makes the calls of a capture sound, for every reader: properly nested and in time order on each
 * thread, with what was made up marked, and what was done counted as findings.
 *
 * - An exit that matches a deeper frame first closes those above it (lost_exits).
 * - An exit that matches no frame is an orphan (orphan_exits).
 * - Frames open at the end are closed at the last time seen, as lower bounds (open_at_end).
 * - A lower bound that affects the callers is marked on them too.
 * - A clock that wraps runs on; one that steps back stands still (clock_wraps, clock_steps).
 */
#ifndef UBT_SOURCE_REPAIR_H
#define UBT_SOURCE_REPAIR_H

#include "common/stream/entries.h"
#include "common/stream/writer.h"

struct repair;

struct moment {
    uint64_t time;
    uint32_t thread;
    uint32_t cpu;
};

/* For one part of a stream. */
struct repair *repair_new(struct writer *writer);
/* Why the frames that are open at the end are lower bounds, if the source knows more than
 * BOUND_OPEN. */
void repair_set_end_cause(struct repair *repair, enum bound_cause cause);
/* Closes the open frames, adds the findings to the writer's, and releases `repair`. */
void repair_finish(struct repair *repair);

/* `key` is any number that identifies the function. Fails beyond DEPTH_MAX frames. */
void repair_enter(struct repair *repair, struct moment moment, uint32_t key, uint32_t site);
/* The same, with an entry that has the site and the repair of `entry`. */
void repair_open(struct repair *repair, struct moment moment, uint32_t key, struct call entry);
/* False, having written nothing, if no frame matches; the caller then calls repair_orphan(). */
bool repair_exit(struct repair *repair, struct moment moment, uint32_t key);
void repair_orphan(struct repair *repair, struct moment moment, uint32_t site);
/* Closes the innermost frame, whose exit is known to be missing from the capture. */
void repair_lose_exit(struct repair *repair, struct moment moment);
/* Closes the innermost frame with an exit that has the repair and the outcome of `exit`. */
void repair_close(struct repair *repair, struct moment moment, struct call exit);
size_t repair_depth(struct repair *repair, uint32_t thread);
/* Of an open frame; the outermost is at level 0. */
uint32_t repair_key_at(struct repair *repair, uint32_t thread, size_t level);

/* A hardware counter of microseconds. Set `mask` to its greatest value and zero the rest. */
struct counter_clock {
    uint32_t mask;
    uint32_t reading;
    uint64_t time;
    uint64_t first_time;
    bool started;
};

/* The time of a reading, in nanoseconds. `offset` is where it is in the file, for the finding. */
uint64_t repair_clock(struct repair *repair, struct counter_clock *clock, uint32_t reading,
                      uint64_t offset);

struct repair_frame {
    uint32_t key;
    uint32_t indexed; /* see repair.c; 0 in a new frame */
};

/*
 * The fast path, for calls on one thread that need no repair and whose clock is a counter_clock.
 * It is a copy of the state, small enough to live in registers. When fast_calls_enter() or
 * fast_calls_exit() returns false it has done nothing: call fast_calls_close(), and then give the
 * call to repair_enter() or repair_exit().
 */
struct fast_calls {
    uint8_t *at;
    struct repair_frame *top; /* just past the innermost frame */
    const struct repair_frame *bottom, *limit;
    uint64_t reading;
};

/*
 * Room for `count` calls, and for frames up to the depth `deepest`. The clock must have started, at
 * the time of the thread's last call.
 */
struct fast_calls fast_calls_open(struct repair *repair, uint32_t thread, uint32_t cpu,
                                  const struct counter_clock *clock, size_t count,
                                  uint64_t deepest);
void fast_calls_close(struct repair *repair, uint32_t thread, struct counter_clock *clock,
                      struct fast_calls fast);

/* False if the clock has gone back. */
static ALWAYS_INLINE bool fast_calls_put_head(struct fast_calls *fast, uint32_t reading,
                                              unsigned tag)
{
    const uint64_t step = reading - fast->reading;
    const uint64_t head = (step << HEAD_SHIFT) + HEAD_MICROSECONDS + tag;

    if (LIKELY(head < 0x80))
        *fast->at++ = (uint8_t)head;
    else if (reading > fast->reading)
        fast->at = store_varint(fast->at, head);
    else
        return false;
    fast->reading = reading;
    return true;
}

static ALWAYS_INLINE bool fast_calls_enter(struct fast_calls *fast, uint32_t reading, uint32_t key,
                                           uint16_t site)
{
    if (UNLIKELY(fast->top == fast->limit || !fast_calls_put_head(fast, reading, TAG_ENTER)))
        return false;
    *fast->top++ = (struct repair_frame){key, 0};
    store_u16(fast->at, site, false);
    fast->at += 2;
    return true;
}

static ALWAYS_INLINE bool fast_calls_exit(struct fast_calls *fast, uint32_t reading, uint32_t key)
{
    if (UNLIKELY(fast->top == fast->bottom || fast->top[-1].key != key ||
                 !fast_calls_put_head(fast, reading, TAG_EXIT)))
        return false;
    fast->top--;
    return true;
}

#endif

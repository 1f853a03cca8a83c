/*
 * Steps through a block of calls, for the decoder and for the handlers that read the bytes
 * themselves. It takes only plain entries and exits whose heads have one or two bytes, and
 * validates them. It stops, having consumed nothing of it, at any other entry and at anything
 * wrong.
 */
#ifndef UBT_STREAM_CALL_CURSOR_H
#define UBT_STREAM_CALL_CURSOR_H

#include "common/stream/entries.h"
#include "common/stream/reader.h"

/* A copy of the reader's state, small enough to live in registers. */
struct call_cursor {
    const uint8_t *at;
    uint64_t time;
    struct open_call *top; /* just past the innermost open call */
    const struct open_call *bottom, *limit;
    size_t site_count;
};

enum call_step {
    CALL_STEP_NOTHING,
    CALL_STEP_ENTER, /* of the call at top[-1] */
    CALL_STEP_EXIT,  /* of the call at top[0] */
};

static inline struct call_cursor call_cursor_open(const struct call_bytes *bytes,
                                                  struct trace *trace)
{
    struct thread *thread = &trace->part.threads.items[bytes->thread];

    array_reserve(&thread->open, thread->open.count + 1);
    return (struct call_cursor){.at = bytes->at,
                                .time = bytes->time,
                                .top = thread->open.items + thread->open.count,
                                .bottom = thread->open.items,
                                .limit =
                                    thread->open.items + min_u64(thread->open.capacity, DEPTH_MAX),
                                .site_count = trace->part.sites.count};
}

static inline size_t call_cursor_depth(const struct call_cursor *place)
{
    return (size_t)(place->top - place->bottom);
}

static inline void call_cursor_close(const struct call_cursor *place, struct call_bytes *bytes,
                                     struct trace *trace)
{
    bytes->at = place->at;
    bytes->time = place->time;
    trace->part.threads.items[bytes->thread].open.count = call_cursor_depth(place);
}

/* There must be a byte left. If `allowed` is not NULL, it also stops at a site that has 0 there. */
static ALWAYS_INLINE enum call_step call_cursor_next(struct call_cursor *place,
                                                     const uint8_t *allowed)
{
    const unsigned head = *place->at;
    const uint8_t *next = place->at + 1;
    uint64_t time = place->time;

    if (LIKELY(head < 0x80))
        time += SHORT_STEPS[head >> 2];
    else if (*next < 0x80)
        time += step_of((head & 0x7f) | (unsigned)*next++ << 7);
    else
        return CALL_STEP_NOTHING;

    if ((head & TAG_MASK) == TAG_ENTER) {
        const uint32_t site = load_u16(next, false);

        if (UNLIKELY(site >= place->site_count || place->top == place->limit ||
                     (allowed && !allowed[site])))
            return CALL_STEP_NOTHING;
        *place->top++ = (struct open_call){time, site};
        place->at = next + 2;
        place->time = time;
        return CALL_STEP_ENTER;
    }
    if (UNLIKELY((head & TAG_MASK) != TAG_EXIT || place->top == place->bottom))
        return CALL_STEP_NOTHING;
    place->top--;
    place->at = next;
    place->time = time;
    return CALL_STEP_EXIT;
}

#endif

#include "common/stream/sieve.h"

#include "common/stream/entries.h"

/* The state of the hot loop, small enough to live in registers. */
struct scan {
    const uint8_t *at;
    uint64_t time;
    struct open_call *top; /* just past the innermost open call */
    const struct open_call *bottom, *limit;
    const uint8_t *flags;
    size_t site_count;
};

/* Moves past a plain entry with a short head, and returns its site's flags; else returns 0. */
static ALWAYS_INLINE unsigned scan_entry(struct scan *scan)
{
    const unsigned head = *scan->at;
    const uint8_t *next = scan->at + 1;
    uint64_t time = scan->time;
    unsigned flags;

    if (LIKELY(head < 0x80))
        time += SHORT_STEPS[head >> 2];
    else if (*next < 0x80)
        time += step_of((head & 0x7f) | (unsigned)*next++ << 7);
    else
        return 0;
    if ((head & TAG_MASK) == TAG_ENTER) {
        const uint32_t site = load_u16(next, false);

        if (UNLIKELY(site >= scan->site_count || scan->top == scan->limit || !scan->flags[site]))
            return 0;
        flags = scan->flags[site];
        *scan->top++ = (struct open_call){time, site};
        next += 2;
    } else if (LIKELY((head & TAG_MASK) == TAG_EXIT && scan->top > scan->bottom)) {
        flags = scan->flags[(--scan->top)->site];
    } else {
        return 0;
    }
    scan->at = next;
    scan->time = time;
    return flags;
}

static bool can_continue(const struct writer *writer, const struct call_bytes *bytes)
{
    return writer->block_type == RECORD_CALLS && writer->block.used - 1 < BLOCK_SIZE &&
           writer->block_thread == bytes->thread && writer->block_cpu == bytes->cpu &&
           bytes->time - writer->block_time < HEAD_DELTA_MAX / 2;
}

/* The first entry to stay gets a new head, which takes in the time of those left out before it. */
static void put_entries(struct writer *writer, const uint8_t *first, uint64_t first_time,
                        const uint8_t *end, uint64_t last_time)
{
    const uint8_t *rest = first + 1 + (*first >> 7);
    const size_t length = (size_t)(end - rest);
    uint8_t *at = output_reserve(&writer->block, VARINT_MAX + length);

    at = store_head(at, first_time - writer->block_time, *first & TAG_MASK);
    memcpy(at, rest, length);
    output_advance(&writer->block, at + length);
    writer->block_time = last_time;
}

static ALWAYS_INLINE void sift(struct scan *scan, const uint8_t *end, unsigned unwanted,
                               struct writer *writer)
{
    for (unsigned flags = 1; flags != 0 && scan->at < end;) {
        const uint8_t *const first = scan->at;

        flags = scan_entry(scan);
        if (flags == 0 || (flags & unwanted))
            continue;

        const uint64_t first_time = scan->time;
        const uint8_t *kept;
        uint64_t kept_time;

        do {
            kept = scan->at;
            kept_time = scan->time;
        } while (kept < end && (flags = scan_entry(scan)) != 0 && !(flags & unwanted));
        put_entries(writer, first, first_time, kept, kept_time);
    }
}

void sieve_calls(const struct sieve *sieve, struct call_bytes *bytes, struct trace *trace,
                 struct writer *writer)
{
    struct thread *thread = &trace->part.threads.items[bytes->thread];

    if (!can_continue(writer, bytes) || thread->open.capacity == 0)
        return;

    struct open_call *const open = thread->open.items;
    struct scan scan = {.at = bytes->at,
                        .time = bytes->time,
                        .top = open + thread->open.count,
                        .bottom = open,
                        .limit = open + min_u64(thread->open.capacity, DEPTH_MAX),
                        .flags = sieve->flags,
                        .site_count = sieve->site_count};

    /* No more than this, so that the block written stays near its usual size. */
    sift(&scan, bytes->at + min_u64((size_t)(bytes->end - bytes->at), BLOCK_SIZE), sieve->unwanted,
         writer);
    bytes->at = scan.at;
    bytes->time = scan.time;
    thread->open.count = (size_t)(scan.top - open);
}

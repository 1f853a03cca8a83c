#include "common/stream/copy_calls.h"

#include "common/stream/scan.h"

enum {
    FORM = 0x80 | TAG_MASK /* of a head: its tag, and whether it has a second byte */
};

/* Moves past an entry and returns its site's flags; or returns 0. */
static ALWAYS_INLINE unsigned scan_flags(struct scan *scan, const uint8_t *flags)
{
    const enum scanned scanned = scan_entry(scan, flags);

    if (scanned == SCANNED_ENTER)
        return flags[scan->top[-1].site];
    return scanned == SCANNED_EXIT ? flags[scan->top->site] : 0;
}

static bool can_continue(const struct writer *writer, const struct call_bytes *bytes)
{
    return writer->block_type == RECORD_CALLS && writer->block.used - 1 < BLOCK_SIZE &&
           writer->block_thread == bytes->thread && writer->block_cpu == bytes->cpu &&
           bytes->time - writer->block_time < HEAD_DELTA_MAX / 2;
}

/* The first entry copied gets a new head, whose delta includes those of the entries dropped. */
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

/*
 * Moves past entries that are kept and have the shortest form, as nearly all do. Most calls are
 * leaves, and their two entries are taken in one step. This saves a tenth of the time of ubt-filter
 * -c.
 */
static ALWAYS_INLINE void scan_short_entries(struct scan *scan, const uint8_t *end,
                                             struct site_selection selection)
{
    while (scan->at + sizeof(uint32_t) <= end) {
        const uint32_t word = load_u32(scan->at, false);
        const uint32_t site = word >> 8 & 0xffff;
        const uint64_t time = scan->time + SHORT_STEPS[(word & 0x7f) >> 2];

        if ((word & FORM) == TAG_ENTER) {
            if (UNLIKELY(site >= scan->site_count || selection.flags[site] != selection.wanted ||
                         scan->top == scan->limit))
                return;
            if ((word >> 24 & FORM) == TAG_EXIT) {
                scan->time = time + SHORT_STEPS[word >> 26];
                scan->at += 4;
                continue;
            }
            *scan->top++ = (struct open_call){time, site};
            scan->at += 3;
        } else {
            if (UNLIKELY((word & FORM) != TAG_EXIT || scan->top == scan->bottom ||
                         selection.flags[scan->top[-1].site] != selection.wanted))
                return;
            scan->top--;
            scan->at++;
        }
        scan->time = time;
    }
}

static ALWAYS_INLINE void copy(struct scan *scan, const uint8_t *end,
                               struct site_selection selection, struct writer *writer)
{
    for (unsigned flags = 1; flags != 0 && scan->at < end;) {
        const uint8_t *const first = scan->at;

        flags = scan_flags(scan, selection.flags);
        if (flags != selection.wanted)
            continue;

        const uint64_t first_time = scan->time;
        const uint8_t *kept;
        uint64_t kept_time;

        do {
            scan_short_entries(scan, end, selection);
            kept = scan->at;
            kept_time = scan->time;
        } while (kept < end && (flags = scan_flags(scan, selection.flags)) == selection.wanted);
        put_entries(writer, first, first_time, kept, kept_time);
    }
}

void copy_calls(const struct site_selection *selection, struct call_bytes *bytes,
                struct trace *trace, struct writer *writer)
{
    if (!can_continue(writer, bytes) || !selection->flags)
        return;

    struct scan scan = scan_open(bytes, trace);

    scan.site_count = selection->site_count;
    /* Limits the copy, so that the block written stays near its usual size. */
    copy(&scan, bytes->at + min_u64((size_t)(bytes->end - bytes->at), BLOCK_SIZE), *selection,
         writer);
    scan_close(&scan, bytes, trace);
}

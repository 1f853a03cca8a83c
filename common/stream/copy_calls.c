#include "common/stream/copy_calls.h"

#include "common/stream/call_cursor.h"

enum {
    FORM = 0x80 | TAG_MASK /* of a head: its tag, and whether it has a second byte */
};

/* Moves past an entry and returns its site's flags; or returns 0. */
static ALWAYS_INLINE unsigned next_flags(struct call_cursor *place, const uint8_t *flags)
{
    const enum call_step step = call_cursor_next(place, flags);

    if (step == CALL_STEP_ENTER)
        return flags[place->top[-1].site];
    return step == CALL_STEP_EXIT ? flags[place->top->site] : 0;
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
static ALWAYS_INLINE void pass_short_entries(struct call_cursor *place, const uint8_t *end,
                                             struct site_selection selection)
{
    while (place->at + sizeof(uint32_t) <= end) {
        const uint32_t word = load_u32(place->at, false);
        const uint32_t site = word >> 8 & 0xffff;
        const uint64_t time = place->time + SHORT_STEPS[(word & 0x7f) >> 2];

        if ((word & FORM) == TAG_ENTER) {
            if (UNLIKELY(site >= place->site_count || selection.flags[site] != selection.wanted ||
                         place->top == place->limit))
                return;
            if ((word >> 24 & FORM) == TAG_EXIT) {
                place->time = time + SHORT_STEPS[word >> 26];
                place->at += 4;
                continue;
            }
            *place->top++ = (struct open_call){time, site};
            place->at += 3;
        } else {
            if (UNLIKELY((word & FORM) != TAG_EXIT || place->top == place->bottom ||
                         selection.flags[place->top[-1].site] != selection.wanted))
                return;
            place->top--;
            place->at++;
        }
        place->time = time;
    }
}

static ALWAYS_INLINE void copy(struct call_cursor *place, const uint8_t *end,
                               struct site_selection selection, struct writer *writer)
{
    for (unsigned flags = 1; flags != 0 && place->at < end;) {
        const uint8_t *const first = place->at;

        flags = next_flags(place, selection.flags);
        if (flags != selection.wanted)
            continue;

        const uint64_t first_time = place->time;
        const uint8_t *kept;
        uint64_t kept_time;

        do {
            pass_short_entries(place, end, selection);
            kept = place->at;
            kept_time = place->time;
        } while (kept < end && (flags = next_flags(place, selection.flags)) == selection.wanted);
        put_entries(writer, first, first_time, kept, kept_time);
    }
}

void copy_calls(const struct site_selection *selection, struct call_bytes *bytes,
                struct trace *trace, struct writer *writer)
{
    if (!can_continue(writer, bytes) || !selection->flags)
        return;

    struct call_cursor place = call_cursor_open(bytes, trace);

    place.site_count = selection->site_count;
    /* Limits the copy, so that the block written stays near its usual size. */
    copy(&place, bytes->at + min_u64((size_t)(bytes->end - bytes->at), BLOCK_SIZE), *selection,
         writer);
    call_cursor_close(&place, bytes, trace);
}

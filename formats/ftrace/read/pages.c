#include "formats/ftrace/read/pages.h"

#include "formats/ftrace/ring_buffer.h"

/* The flags in a page's count of bytes. */
#define MISSED_EVENTS (UINT32_C(1) << 31)
#define MISSED_COUNT_STORED (UINT32_C(1) << 30) /* as a long, after the records */

const struct finding_kind DAT_UNCOUNTED_LOSSES = {
    "uncounted_losses", SEVERITY_DAMAGE, "places where an unknown number of events were lost",
    "the buffer was full, so counts are too low; record with a larger one (trace-cmd record -b, "
    "or tracefs's buffer_size_kb)"};
static const struct finding_kind GARBLED_PAGES = {
    "garbled_pages", SEVERITY_DAMAGE, "garbled pages or compressed chunks",
    "their events are missing from there on, so counts are too low"};

static uint64_t nanoseconds(const struct dat_timing *timing, uint64_t reading)
{
    /* In halves, as the product has up to 96 bits. */
    if (timing->multiplier != 0)
        reading = ((reading >> 32) * timing->multiplier << (32 - timing->shift)) +
                  ((reading & UINT32_MAX) * timing->multiplier >> timing->shift);
    return reading + timing->offset;
}

/* Events are missing before the walk's next one. */
static void set_gap(struct page_walk *walk, enum gap_cause cause)
{
    walk->after_gap = true;
    walk->gap_cause = cause;
}

static void report_loss(struct page_walk *walk, const struct finding_kind *kind, uint64_t count)
{
    if (walk->is_lookahead)
        return;
    set_gap(walk, kind == &GARBLED_PAGES || walk->has_begun ? GAP_LOST : GAP_NOT_RECORDED);
    findings_add(walk->file->findings, kind, count, "first on CPU %" PRIu32 " after %" PRIu64 " ns",
                 walk->cpu.number, walk->time);
}

static bool load_pages(struct page_walk *walk)
{
    struct dat_extent *data = &walk->cpu.data;

    if (data->size == 0)
        return false;
    if (walk->kept.length > 0 && walk->kept.data != output_contents(&walk->kept_copy).data) {
        output_clear(&walk->kept_copy);
        output_span(&walk->kept_copy, walk->kept);
        walk->kept = output_contents(&walk->kept_copy);
    }

    const size_t wanted = (size_t)min_u64(data->size, walk->buffer_size);
    const size_t size = wanted + DAT_OVERHANG_MAX;

    output_clear(&walk->buffer);
    walk->buffer.used =
        input_read_at(walk->source, data->offset, output_reserve(&walk->buffer, size), size);
    walk->pages = span_of_bytes(walk->buffer.buffer, (size_t)min_u64(walk->buffer.used, wanted));
    data->offset += wanted;
    data->size -= wanted;
    return walk->pages.length > 0;
}

static void begin_page(struct page_walk *walk, const uint8_t *bytes)
{
    const struct dat_page_layout *layout = &walk->file->layout;
    const bool big_endian = walk->file->big_endian;
    const uint32_t commit =
        (uint32_t)load_sized(bytes + layout->commit_offset, layout->commit_size, big_endian);
    const uint32_t used = commit & ~(MISSED_EVENTS | MISSED_COUNT_STORED);
    const size_t start = (size_t)(bytes - walk->buffer.buffer) + layout->data_offset;
    struct cursor rest = cursor_over(span_after(output_contents(&walk->buffer), start), big_endian);

    if (used > walk->page_size - layout->data_offset + DAT_OVERHANG_MAX) {
        report_loss(walk, &GARBLED_PAGES, 1);
        return;
    }
    walk->reading = load_u64(bytes, big_endian);
    walk->at = rest.at;
    walk->end = rest.at + min_u64(used, rest.left);
    walk->cpu.cut |= used > rest.left;
    if (commit & MISSED_EVENTS) {
        cursor_skip(&rest, used);

        const uint64_t count =
            commit & MISSED_COUNT_STORED ? cursor_sized(&rest, layout->commit_size) : 0;

        walk->has_loss_flag = true;
        report_loss(walk, count > 0 ? &DAT_LOST_EVENTS : &DAT_UNCOUNTED_LOSSES, max_u64(count, 1));
    }
}

static bool next_page(struct page_walk *walk)
{
    if (walk->pages.length == 0 && !load_pages(walk))
        return false;

    const struct span page = {walk->pages.data,
                              (size_t)min_u64(walk->pages.length, walk->page_size)};

    walk->pages = span_after(walk->pages, page.length);
    if (page.length >= walk->file->layout.data_offset)
        begin_page(walk, (const uint8_t *)page.data);
    return true;
}

/* Skips the rest of the page. That counts as garbled, unless the file is cut there. */
static void abandon_page(struct page_walk *walk)
{
    if (!walk->cpu.cut || walk->pages.length > 0 || walk->cpu.data.size > 0)
        report_loss(walk, &GARBLED_PAGES, 1);
    walk->at = walk->end;
}

static bool take_event(struct page_walk *walk, uint64_t size)
{
    if (UNLIKELY(size < COMMON_SIZE || size > (size_t)(walk->end - walk->at))) {
        abandon_page(walk);
        return false;
    }
    walk->event = span_of_bytes(walk->at, (size_t)size);
    walk->at += size;
    return true;
}

/* A record whose first word is not all of its header. True if it is an event. */
static bool take_long_record(struct page_walk *walk, uint32_t type, uint32_t step)
{
    if (type == RING_PADDING && step == 0) {
        walk->at = walk->end;
        return false;
    }
    if (walk->end - walk->at < RING_WORD_SIZE) {
        abandon_page(walk);
        return false;
    }

    const uint64_t word = load_u32(walk->at, walk->file->big_endian);
    const uint64_t wide_step = word << RING_STEP_BITS | step;

    if (type == RING_PADDING) { /* a discarded event, whose time delta still counts */
        walk->reading += step;
        walk->at += min_u64(word, (size_t)(walk->end - walk->at));
        return false;
    }
    walk->at += RING_WORD_SIZE;
    if (type == RING_TIME_EXTEND) {
        walk->reading += wide_step;
        return false;
    }
    if (type == RING_TIME_STAMP) { /* an absolute time stamp, which lacks the highest bits */
        walk->reading =
            (walk->reading >> RING_EXTENDED_STEP_BITS << RING_EXTENDED_STEP_BITS) | wide_step;
        return false;
    }
    walk->reading += step;
    /* The length counts its own word. */
    return take_event(walk, (word - 1) & ~(uint64_t)(RING_WORD_SIZE - 1));
}

/* True if the record is an event. */
static bool take_record(struct page_walk *walk)
{
    const bool big_endian = walk->file->big_endian;
    const uint32_t head = load_u32(walk->at, big_endian);
    /* They are bit fields, which a big-endian compiler lays out from the top. */
    const uint32_t type = big_endian ? head >> RING_STEP_BITS : head & ((1U << RING_TYPE_BITS) - 1);
    const uint32_t step = big_endian ? head & ((1U << RING_STEP_BITS) - 1) : head >> RING_TYPE_BITS;

    walk->at += RING_WORD_SIZE;
    if (UNLIKELY(type == 0 || type > RING_DATA_MAX))
        return take_long_record(walk, type, step);
    walk->reading += step;
    return take_event(walk, (uint64_t)type * RING_WORD_SIZE);
}

/* A full buffer that does not overwrite drops later events, and no page is flagged for that. */
static void end_walk(struct page_walk *walk)
{
    walk->event = span_of(NULL);
    if (walk->cpu.cut)
        set_gap(walk, GAP_LOST);
    else if (walk->cpu.has_dropped && !walk->after_gap)
        set_gap(walk, GAP_NOT_RECORDED);
}

bool page_walk_next(struct page_walk *walk)
{
    for (;;) {
        if (UNLIKELY(!walk->at || walk->end - walk->at < RING_WORD_SIZE)) {
            if (!next_page(walk))
                break;
        } else if (take_record(walk)) {
            const uint64_t time = nanoseconds(&walk->file->timing, walk->reading);

            if (LIKELY(time <= TIME_MAX)) {
                walk->time = time;
                return true;
            }
            abandon_page(walk);
        }
    }
    end_walk(walk);
    return false;
}

bool page_walk_begin(struct page_walk *walk)
{
    if (walk->cpu.overwritten > 0)
        set_gap(walk, GAP_NOT_RECORDED);
    walk->has_begun = page_walk_next(walk);
    return walk->has_begun;
}

struct page_walk page_walk_lookahead(const struct page_walk *walk)
{
    struct page_walk copy = *walk;

    copy.cpu.data.size = 0;
    copy.is_lookahead = true;
    return copy;
}

void page_walk_free(struct page_walk *walk)
{
    output_free(&walk->buffer);
    output_free(&walk->kept_copy);
}

#include "formats/ftrace/write/pages.h"

#include "common/base/heap.h"
#include "formats/ftrace/write/header.h"

enum {
    /* An entry is stored as if it were an exit, which saves a branch that is hard to predict. */
    PAGE_SLACK = GRAPH_EXIT_SIZE - GRAPH_ENTRY_SIZE,
    /* Writes of this size, at multiples of it, are the cheapest for the page cache. */
    BATCH_SIZE = 256 << 10,
};

struct pages {
    const struct dat_calls *calls;
    struct output *out;
    bool discards;
    uint64_t count;
    uint8_t *page; /* the one being filled, in the buffer of `out`; or NULL */
    uint8_t *at;
    uint64_t time; /* of the last record */
};

static void end_page(struct pages *pages)
{
    const size_t used = (size_t)(pages->at - pages->page);

    store_u64(pages->page + RING_TIME_SIZE, used - DAT_PAGE_HEADER_SIZE, false);
    memset(pages->at, 0, DAT_PAGE_SIZE - used);
    if (!pages->discards)
        output_advance(pages->out, pages->page + DAT_PAGE_SIZE);
}

static void begin_page(struct pages *pages, uint64_t time)
{
    const size_t rest_of_batch = BATCH_SIZE - (size_t)(output_offset(pages->out) % BATCH_SIZE);

    pages->page =
        output_reserve(pages->out, (size_t)max_u64(rest_of_batch, DAT_PAGE_SIZE) + PAGE_SLACK);
    pages->at = pages->page + DAT_PAGE_HEADER_SIZE;
    pages->count++;
    store_u64(pages->page, time, false);
}

/* Advances the clock to `time` and makes room for `size` bytes, by a time extend or a new page. */
static void advance(struct pages *pages, uint64_t time, size_t size)
{
    const uint64_t step = time - pages->time;

    if (step >> RING_EXTENDED_STEP_BITS == 0 &&
        RING_EXTEND_SIZE + size <= (size_t)(pages->page + DAT_PAGE_SIZE - pages->at)) {
        store_u64(pages->at, step << RING_TYPE_BITS | RING_TIME_EXTEND, false);
        pages->at += RING_EXTEND_SIZE;
    } else {
        end_page(pages);
        begin_page(pages, time);
    }
}

static ALWAYS_INLINE uint64_t ticks(struct dat_style style, uint64_t time)
{
    return style.proftool ? time / PROFTOOL_TICK : time;
}

static ALWAYS_INLINE uint32_t event_size(struct dat_style style, const struct spooled_call *call)
{
    if (style.tracer == DAT_FUNCTION)
        return FUNCTION_SIZE;
    return GRAPH_ENTRY_SIZE + (uint32_t)call->is_exit * (GRAPH_EXIT_SIZE - GRAPH_ENTRY_SIZE);
}

/* Flags, preemption count and overrun are 0, and go out with the field before them. */
static ALWAYS_INLINE void store_event(uint8_t *event, struct dat_style style, uint32_t pid,
                                      const struct spooled_call *call,
                                      const struct dat_addresses *site)
{
    const uint32_t graph_id = call->is_exit ? GRAPH_EXIT_ID : GRAPH_ENTRY_ID;

    store_u32(event + AT_TYPE, style.tracer == DAT_FUNCTION ? FUNCTION_ID : graph_id, false);
    store_u32(event + AT_PID, pid, false);
    store_u64(event + AT_FUNCTION, site->function, false);
    if (style.tracer == DAT_FUNCTION) {
        store_u64(event + AT_PARENT, site->caller, false);
    } else {
        store_u64(event + AT_DEPTH, call->depth + (uint32_t)(style.proftool && call->is_exit),
                  false);
        store_u64(event + AT_CALL_TIME, call->time - call->duration, false);
        store_u64(event + AT_RETURN_TIME, call->time, false);
    }
}

/* The hot loop: the reader's call, and those that follow up to `until`. False if none is left. */
static ALWAYS_INLINE bool put_calls_as(struct dat_style style, struct pages *pages,
                                       struct spool_reader *from, uint32_t pid, uint64_t until)
{
    const struct dat_addresses *sites = pages->calls->sites;
    struct spool_reader reader = *from;
    const uint8_t *end = pages->page + DAT_PAGE_SIZE;
    uint8_t *at = pages->at;
    uint64_t last = pages->time;
    bool more;

    do {
        const uint32_t size = event_size(style, &reader.call);
        const uint64_t time = ticks(style, reader.call.time);
        uint64_t step = time - last;

        if (UNLIKELY(step >> RING_STEP_BITS != 0 || RING_WORD_SIZE + size > (size_t)(end - at))) {
            pages->at = at;
            pages->time = last;
            advance(pages, time, RING_WORD_SIZE + size);
            at = pages->at;
            end = pages->page + DAT_PAGE_SIZE;
            step = 0;
        }
        store_u32(at, (uint32_t)step << RING_TYPE_BITS | size / RING_WORD_SIZE, false);
        store_event(at + RING_WORD_SIZE, style, pid, &reader.call, &sites[reader.call.site]);
        at += RING_WORD_SIZE + size;
        last = time;
        more = spool_reader_next(&reader);
    } while (more && reader.call.time <= until);
    pages->at = at;
    pages->time = last;
    *from = reader;
    return more;
}

/* The default style has a loop of its own, compiled without the tests for the others. */
static bool put_calls(struct pages *pages, struct spool_reader *from, uint32_t pid, uint64_t until)
{
    const struct dat_style style = pages->calls->style;

    if (!pages->page) {
        pages->time = ticks(style, from->call.time);
        begin_page(pages, pages->time);
    }
    if (style.tracer == DAT_FUNCGRAPH && !style.proftool)
        return put_calls_as((struct dat_style){DAT_FUNCGRAPH, false}, pages, from, pid, until);
    return put_calls_as(style, pages, from, pid, until);
}

/* The last time at which a call of `track` precedes those of all the tracks that are waiting. */
static uint64_t end_of_turn(const struct heap *waiting, size_t track)
{
    if (heap_is_empty(waiting))
        return UINT64_MAX;
    return heap_top(waiting).key - (track > heap_top(waiting).value);
}

uint64_t dat_put_pages(struct output *out, const struct dat_calls *calls,
                       const struct dat_track *tracks, size_t track_count)
{
    struct output discarded = {0};
    struct pages pages = {calls, out ? out : &discarded, .discards = !out};
    struct spool_reader *readers = allocate(track_count, sizeof *readers);
    struct heap waiting = {0};

    for (size_t i = 0; i < track_count; i++) {
        readers[i] = spool_reader_open(calls->spool, tracks[i].id, track_count);
        readers[i].call.depth = tracks[i].first_depth;
        if (spool_reader_next(&readers[i]))
            heap_push(&waiting, readers[i].call.time, i);
    }
    while (!heap_is_empty(&waiting)) {
        const size_t i = (size_t)heap_top(&waiting).value;

        heap_pop(&waiting);
        if (put_calls(&pages, &readers[i], tracks[i].pid, end_of_turn(&waiting, i)))
            heap_push(&waiting, readers[i].call.time, i);
    }
    if (pages.page)
        end_page(&pages);
    for (size_t i = 0; i < track_count; i++)
        spool_reader_close(&readers[i]);
    free(readers);
    heap_free(&waiting);
    output_free(&discarded);
    return pages.count;
}

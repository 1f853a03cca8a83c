#include "formats/scxtop/window.h"

enum {
    WINDOW_NS = 1000000000,
    HELD_MAX = 24 << 20,
    /* A block ends after this much trace time, so that a slow source's events are not held up. */
    BLOCK_NS = 250000000,
    TAG_LOSS = SCXTOP_EVENT_COUNT,
};

static void write_item(struct scxtop_window *window, const struct reorder_item *item)
{
    struct writer *writer = window->events->writer;

    if (item->tag == TAG_LOSS) {
        writer_loss(writer, NONE);
        return;
    }

    /* The writer changes the time of a late event, so no interval may start or end at it. */
    const bool misplaced = item->time < writer->part.event_time && scxtop_is_scheduling(item->tag);

    if (misplaced)
        writer_loss(writer, NONE);
    scxtop_events_write(window->events, item->tag, item->time, item->bytes);
    if (misplaced)
        writer_loss(writer, NONE);
}

/* Writes the items up to `limit`, and as many more as memory demands. */
static void release(struct scxtop_window *window, uint64_t limit)
{
    struct reorder *queue = &window->queue;
    struct reorder_item item;

    while (reorder_peek(queue, queue->held > HELD_MAX ? UINT64_MAX : limit, &item)) {
        write_item(window, &item);
        reorder_pop(queue);
    }
}

void scxtop_window_add(struct scxtop_window *window, uint32_t type, uint64_t time,
                       struct span record)
{
    uint64_t now = time;

    reorder_push(&window->queue, time, type, record);
    /*
     * The clock advances only on several records, so that one wrong time cannot make the rest late.
     */
    window->recent[window->next_recent++ % COUNT_OF(window->recent)] = time;
    for (size_t i = 0; i < COUNT_OF(window->recent); i++)
        now = min_u64(now, window->recent[i]);
    release(window, now > WINDOW_NS ? now - WINDOW_NS - 1 : 0);
    if (now > window->block_time + BLOCK_NS) {
        writer_end_block(window->events->writer);
        window->block_time = now;
    }
}

void scxtop_window_add_loss(struct scxtop_window *window, uint64_t time)
{
    reorder_push(&window->queue, time, TAG_LOSS, (struct span){0});
    release(window, 0);
}

void scxtop_window_finish(struct scxtop_window *window)
{
    release(window, UINT64_MAX);
    reorder_free(&window->queue);
}

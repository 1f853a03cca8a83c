#include "formats/scxtop/sorter.h"

enum {
    DELAY_NS = 1000000000,
    HELD_MAX = 24 << 20,
    /* A block ends after this much trace time, so that a slow source's events are not held up. */
    BLOCK_NS = 250000000,
    TAG_LOSS = SCXTOP_EVENT_COUNT,
};

static void write_item(struct scxtop_sorter *sorter, const struct reorder_item *item)
{
    struct writer *writer = sorter->events->writer;

    if (item->tag == TAG_LOSS) {
        writer_loss(writer, NONE);
        return;
    }

    /* The writer changes the time of a late event, so no interval may start or end at it. */
    const bool misplaced = item->time < writer->part.event_time && scxtop_is_scheduling(item->tag);

    if (misplaced)
        writer_loss(writer, NONE);
    scxtop_events_write(sorter->events, item->tag, item->time, item->bytes);
    if (misplaced)
        writer_loss(writer, NONE);
}

/* Writes the items up to `limit`, and as many more as memory demands. */
static void release(struct scxtop_sorter *sorter, uint64_t limit)
{
    struct reorder *queue = &sorter->queue;
    struct reorder_item item;

    while (reorder_peek(queue, queue->held > HELD_MAX ? UINT64_MAX : limit, &item)) {
        write_item(sorter, &item);
        reorder_pop(queue);
    }
}

void scxtop_sorter_add(struct scxtop_sorter *sorter, uint32_t type, uint64_t time,
                       struct span record)
{
    uint64_t now = time;

    reorder_push(&sorter->queue, time, type, record);
    /*
     * The clock advances only on several records, so that one wrong time cannot make the rest late.
     */
    sorter->recent[sorter->next_recent++ % COUNT_OF(sorter->recent)] = time;
    for (size_t i = 0; i < COUNT_OF(sorter->recent); i++)
        now = min_u64(now, sorter->recent[i]);
    release(sorter, now > DELAY_NS ? now - DELAY_NS - 1 : 0);
    if (now > sorter->block_time + BLOCK_NS) {
        writer_end_block(sorter->events->writer);
        sorter->block_time = now;
    }
}

void scxtop_sorter_add_loss(struct scxtop_sorter *sorter, uint64_t time)
{
    reorder_push(&sorter->queue, time, TAG_LOSS, (struct span){0});
    release(sorter, 0);
}

void scxtop_sorter_finish(struct scxtop_sorter *sorter)
{
    release(sorter, UINT64_MAX);
    reorder_free(&sorter->queue);
}

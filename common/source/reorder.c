#include "common/source/reorder.h"

enum {
    /* Popped items are removed once they take this much more room than the others. */
    WASTE_MAX = 1 << 18,
    CONTINUES_RUN = 1 << 30,
    IS_POINTER = 1 << 29, /* what follows the header is the address of the item's bytes */
    SIZE_MASK = IS_POINTER - 1,
};

#define IS_POPPED (UINT32_C(1) << 31)

/* Precedes each item's bytes, in the host's own layout. */
struct reorder_header {
    uint64_t time;
    uint32_t tag;
    uint32_t size_and_flags;
};

static struct reorder_header header_at(const struct reorder *queue, size_t place)
{
    struct reorder_header header;

    memcpy(&header, queue->items.buffer + place, sizeof header);
    return header;
}

static size_t size_with_header(struct reorder_header header)
{
    return sizeof header + (header.size_and_flags & SIZE_MASK);
}

static size_t room_for(struct reorder_header header)
{
    return header.size_and_flags & IS_POINTER ? sizeof header + sizeof(char *)
                                              : size_with_header(header);
}

/* Makes the item at the end of the buffer, whose bytes are in place, part of a run. */
static void append(struct reorder *queue, struct reorder_header header)
{
    const size_t place = queue->items.used;

    header.size_and_flags &= SIZE_MASK | IS_POINTER;
    if (place > 0 && !(header_at(queue, queue->last).size_and_flags & IS_POPPED) &&
        header_at(queue, queue->last).time <= header.time)
        header.size_and_flags |= CONTINUES_RUN;
    else
        heap_push(&queue->runs, header.time, place);
    memcpy(queue->items.buffer + place, &header, sizeof header);
    queue->last = place;
    queue->items.used += room_for(header);
}

static void compact(struct reorder *queue)
{
    uint8_t *buffer = queue->items.buffer;
    const size_t end = queue->items.used;

    queue->items.used = 0;
    queue->runs.entries.count = 0;
    for (size_t place = 0; place < end;) {
        const struct reorder_header header = header_at(queue, place);

        if (!(header.size_and_flags & IS_POPPED)) {
            memmove(buffer + queue->items.used, buffer + place, room_for(header));
            append(queue, header);
        }
        place += room_for(header);
    }
}

void reorder_push(struct reorder *queue, uint64_t time, uint32_t tag, struct span bytes)
{
    const bool is_lasting = bytes.length > 0 && span_is_inside(bytes, queue->lasting);
    const struct reorder_header header = {time, tag,
                                          (uint32_t)bytes.length | (is_lasting ? IS_POINTER : 0)};

    if (queue->items.used - queue->stored > queue->stored + WASTE_MAX)
        compact(queue);

    uint8_t *at = output_reserve(&queue->items, room_for(header)) + sizeof header;

    if (is_lasting)
        memcpy(at, &bytes.data, sizeof bytes.data);
    else if (bytes.length > 0)
        memcpy(at, bytes.data, bytes.length);
    append(queue, header);
    queue->held += size_with_header(header);
    queue->stored += room_for(header);
}

bool reorder_peek(const struct reorder *queue, uint64_t limit, struct reorder_item *item)
{
    if (heap_is_empty(&queue->runs) || heap_top(&queue->runs).key > limit)
        return false;

    const size_t place = (size_t)heap_top(&queue->runs).value;
    const struct reorder_header header = header_at(queue, place);

    *item = (struct reorder_item){header.time, header.tag, header.size_and_flags & SIZE_MASK,
                                  queue->items.buffer + place + sizeof header};
    if (header.size_and_flags & IS_POINTER)
        memcpy(&item->bytes, queue->items.buffer + place + sizeof header, sizeof(char *));
    return true;
}

void reorder_pop(struct reorder *queue)
{
    const size_t place = (size_t)heap_top(&queue->runs).value;
    struct reorder_header header = header_at(queue, place);
    const size_t next = place + room_for(header);

    header.size_and_flags |= IS_POPPED;
    memcpy(queue->items.buffer + place, &header, sizeof header);
    queue->held -= size_with_header(header);
    queue->stored -= room_for(header);
    if (next < queue->items.used && (header_at(queue, next).size_and_flags & CONTINUES_RUN))
        heap_replace_top(&queue->runs, (struct heap_entry){header_at(queue, next).time, next});
    else
        heap_pop(&queue->runs);
}

void reorder_free(struct reorder *queue)
{
    output_free(&queue->items);
    heap_free(&queue->runs);
    *queue = (struct reorder){0};
}

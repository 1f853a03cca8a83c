/*
 * Puts records in time order, keeping the order of equal times. It is made for input that comes in
 * sorted runs, such as the buffers of several CPUs: the cost grows with the runs, not the records.
 * A zeroed struct is an empty queue.
 */
#ifndef UBT_SOURCE_REORDER_H
#define UBT_SOURCE_REORDER_H

#include "common/base/heap.h"
#include "common/io/output.h"

struct reorder {
    struct output items; /* in the order they came, including popped ones */
    struct heap runs;    /* the time and the place of each run's first item */
    size_t last;         /* the place of the newest item */
    size_t held;         /* the bytes of the items not yet popped */
    size_t stored;       /* those of them that are in `items` */
    struct span lasting; /* for the caller to set: bytes that outlive the queue, and need no copy */
};

struct reorder_item {
    uint64_t time;
    uint32_t tag; /* as given to reorder_push() */
    uint32_t size;
    /* Valid until the next push. The caller may change them, unless they are lasting. */
    uint8_t *bytes;
};

/* Copies the bytes, unless they are lasting. There must be fewer than 2^29. */
void reorder_push(struct reorder *queue, uint64_t time, uint32_t tag, struct span bytes);
/* The earliest item, which stays in the queue. False if there is none at or before `limit`. */
bool reorder_peek(const struct reorder *queue, uint64_t limit, struct reorder_item *item);
/* Drops the earliest item. */
void reorder_pop(struct reorder *queue);
void reorder_free(struct reorder *queue);

#endif

/*
 * The buffer in which the kernel leaves a perf event's records.
 *
 * A position counts bytes from the start, modulo 2^32. The kernel keeps 64 bits for each, but uses
 * the tail only modulo the ring's size. So the low halves are enough, and every host can load and
 * store those atomically, whatever the word sizes of the program and of the kernel.
 */
#ifndef UBT_LINUX_PERF_RING_H
#define UBT_LINUX_PERF_RING_H

#include "common/io/output.h"

struct perf_ring {
    uint8_t *page; /* the control page; NULL unless it is mapped */
    const uint8_t *data;
    size_t size;          /* of the data */
    struct output joined; /* a record that wraps around the end */
};

/* `size` is a power of two, from a page to 2 GiB. False, with errno set, if it cannot be had. */
bool perf_ring_map(struct perf_ring *ring, int fd, size_t size);
/* Leaves a ring that can be mapped again. A zeroed one may be given too. */
void perf_ring_unmap(struct perf_ring *ring);

/* The records from the tail up to the head may be read. */
uint32_t perf_ring_head(const struct perf_ring *ring);
uint32_t perf_ring_tail(const struct perf_ring *ring);
/* Lets the kernel overwrite all before `tail`. */
void perf_ring_set_tail(struct perf_ring *ring, uint32_t tail);
/* With its header, and good until the next call. Empty if its size is impossible. */
struct span perf_ring_record(struct perf_ring *ring, uint32_t position, uint32_t head);

#endif

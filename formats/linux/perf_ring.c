#include "formats/linux/perf_ring.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/base/bytes.h"

enum {
    HEAD_OFFSET = 1024, /* in the control page */
    TAIL_OFFSET = 1032,
    RECORD_SIZE_OFFSET = 6,
    RECORD_HEADER_SIZE = 8,
};

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

bool perf_ring_map(struct perf_ring *ring, int fd, size_t size)
{
    uint8_t *page = mmap(NULL, page_size() + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

    if (page == MAP_FAILED) /* NOLINT(performance-no-int-to-ptr) */
        return false;
    *ring = (struct perf_ring){page, page + page_size(), .size = size};
    return true;
}

void perf_ring_unmap(struct perf_ring *ring)
{
    if (ring->page)
        munmap(ring->page, page_size() + ring->size);
    ring->page = NULL;
    output_free(&ring->joined);
}

static _Atomic uint32_t *low_half(const struct perf_ring *ring, size_t offset)
{
    return (_Atomic uint32_t *)(void *)(ring->page + offset) + (host_is_big_endian() ? 1 : 0);
}

uint32_t perf_ring_head(const struct perf_ring *ring)
{
    return atomic_load_explicit(low_half(ring, HEAD_OFFSET), memory_order_acquire);
}

uint32_t perf_ring_tail(const struct perf_ring *ring)
{
    return atomic_load_explicit(low_half(ring, TAIL_OFFSET), memory_order_relaxed);
}

void perf_ring_set_tail(struct perf_ring *ring, uint32_t tail)
{
    atomic_store_explicit(low_half(ring, TAIL_OFFSET), tail, memory_order_release);
}

struct span perf_ring_record(struct perf_ring *ring, uint32_t position, uint32_t head)
{
    const size_t offset = position & (ring->size - 1);
    const size_t before_end = ring->size - offset;
    const size_t size = load_u16(ring->data + offset + RECORD_SIZE_OFFSET, host_is_big_endian());

    if (size < RECORD_HEADER_SIZE || size > head - position)
        return (struct span){0};
    if (LIKELY(size <= before_end))
        return span_of_bytes(ring->data + offset, size);
    output_clear(&ring->joined);
    output_span(&ring->joined, span_of_bytes(ring->data + offset, before_end));
    output_span(&ring->joined, span_of_bytes(ring->data, size - before_end));
    return output_contents(&ring->joined);
}

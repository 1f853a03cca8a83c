#include "tools/ubt-bpf/ring.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "common/base/diag.h"
#include "formats/linux/perf_call.h"

/* A record's header starts with its length, and these. */
#define BEING_WRITTEN (UINT32_C(1) << 31)
#define DISCARDED (UINT32_C(1) << 30)

enum {
    HEADER_SIZE = 8,
    ALIGNMENT = 8,
    CONFIG_BPF_OUTPUT = 10,
    PERF_RING_SIZE = 512 << 10, /* what kernel.perf_event_mlock_kb allows for a CPU */
};

static _Noreturn void refuse_mapping(const struct bpf_ring *ring)
{
    fail("cannot map ring buffer %.*s: %s; make it smaller", SPAN_ARGS(ring->name),
         strerror(errno));
}

static void *map_pages(const struct bpf_ring *ring, size_t offset, size_t size, int protection)
{
    void *pages = mmap(NULL, size, protection, MAP_SHARED, ring->fd, (off_t)offset);

    if (pages == MAP_FAILED) /* NOLINT(performance-no-int-to-ptr) */
        refuse_mapping(ring);
    return pages;
}

static size_t kernel_side_size(const struct bpf_ring *ring)
{
    return (size_t)min_u64(ring->page_size + (uint64_t)ring->size * 2, SIZE_MAX);
}

struct bpf_ring bpf_ring_open(const struct bpf_map *map, int fd)
{
    struct bpf_ring ring = {
        .name = map->name,
        .cpu = NONE,
        .fd = fd,
        .size = map->max_entries,
        .page_size = (size_t)sysconf(_SC_PAGESIZE),
    };

    ring.consumer = map_pages(&ring, 0, ring.page_size, PROT_READ | PROT_WRITE);
    ring.producer = map_pages(&ring, ring.page_size, kernel_side_size(&ring), PROT_READ);
    ring.data = (uint8_t *)ring.producer + ring.page_size;
    return ring;
}

struct bpf_ring bpf_ring_open_for_cpu(const struct bpf_map *map, uint32_t cpu)
{
    struct perf_attr event = {
        .source = SOURCE_SOFTWARE,
        .config = CONFIG_BPF_OUTPUT,
        .period = 1,
        .sample_type = HAS_TID | HAS_TIME | HAS_RAW,
        .flags = ATTR_WATERMARK | ATTR_USE_CLOCK,
        .watermark = PERF_RING_SIZE / 8,
        .clock = CLOCK_MONOTONIC,
    };
    struct bpf_ring ring = {
        .name = map->name,
        .cpu = cpu,
        .fd = perf_call_open_counting_lost(&event, EVERY_TASK, cpu),
        .size = PERF_RING_SIZE,
    };

    if (ring.fd < 0)
        fail("cannot open the ring of %.*s for CPU %" PRIu32 ": %s", SPAN_ARGS(map->name), cpu,
             strerror(errno));
    if (!perf_ring_map(&ring.perf, ring.fd, ring.size))
        refuse_mapping(&ring);
    ring.counts_lost = event.read_format == READ_LOST;
    return ring;
}

void bpf_ring_close(struct bpf_ring *ring)
{
    if (ring->cpu != NONE) {
        perf_ring_unmap(&ring->perf);
        return;
    }
    munmap(ring->consumer, ring->page_size);
    munmap(ring->producer, kernel_side_size(ring));
}

static unsigned long written_up_to(const struct bpf_ring *ring)
{
    if (ring->has_ended)
        return ring->end;
    return ring->cpu != NONE ? perf_ring_head(&ring->perf)
                             : atomic_load((atomic_ulong *)ring->producer);
}

/* `room` is what the record takes in the ring. Returns the length of what it holds. */
static size_t hand_over(struct bpf_ring *ring, const struct bpf_consumer *consumer,
                        const struct bpf_record *record, unsigned long position, size_t room)
{
    ring->largest = (size_t)max_u64(ring->largest, room);
    if (record->bytes.data) {
        consumer->take(consumer->context, record);
        ring->records++;
    }
    /* For each record, since the ring also fills while the consumer waits for its reader. */
    if (!ring->counts_lost) {
        const uint32_t used = (uint32_t)(written_up_to(ring) - position);

        ring->was_full |= (uint64_t)used + ring->largest >= ring->size;
    }
    return record->bytes.length;
}

static size_t take_bpf_records(struct bpf_ring *ring, const struct bpf_consumer *consumer,
                               size_t enough)
{
    atomic_ulong *tail = ring->consumer;
    const unsigned long end = written_up_to(ring);
    unsigned long position = atomic_load(tail);
    size_t taken = 0;

    while (position != end && taken < enough) {
        uint8_t *start = ring->data + (position & (ring->size - 1));
        const uint32_t header = atomic_load((_Atomic uint32_t *)(void *)start);
        const size_t length = header & ~(BEING_WRITTEN | DISCARDED);
        const size_t room = (HEADER_SIZE + length + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
        struct bpf_record record = {ring, .pid = NONE, .tid = NONE};

        if (header & BEING_WRITTEN)
            break;
        if (!(header & DISCARDED))
            record.bytes = span_of_bytes(start + HEADER_SIZE, length);
        taken += hand_over(ring, consumer, &record, position, room);
        position += room;
        atomic_store_explicit(tail, position, memory_order_release);
        /* Under a 32-bit program, a 64-bit kernel has the upper half here, and another padding. */
        if (sizeof position < sizeof(uint64_t) && position < room && !host_is_big_endian())
            atomic_fetch_add(tail + 1, 1);
    }
    return taken;
}

/* Only a sample gives the result any bytes. */
static struct bpf_record decode_perf_record(struct bpf_ring *ring, struct span bytes)
{
    struct bpf_record record = {ring, .pid = NONE, .tid = NONE};
    struct cursor fields = cursor_over(bytes, host_is_big_endian());
    const uint32_t type = cursor_u32(&fields);

    cursor_skip(&fields, 4); /* the rest of the header */
    if (type == PERF_LOST && !ring->counts_lost) {
        cursor_skip(&fields, 8); /* the event's id */
        ring->lost += cursor_u64(&fields);
    } else if (type == PERF_SAMPLE) {
        record.pid = cursor_u32(&fields);
        record.tid = cursor_u32(&fields);
        record.time = cursor_u64(&fields);
        record.bytes = cursor_bytes(&fields, cursor_u32(&fields));
    }
    return record;
}

static size_t take_perf_records(struct bpf_ring *ring, const struct bpf_consumer *consumer)
{
    const uint32_t head = (uint32_t)written_up_to(ring);
    size_t taken = 0;

    for (uint32_t tail = perf_ring_tail(&ring->perf); tail != head;) {
        const struct span bytes = perf_ring_record(&ring->perf, tail, head);

        if (bytes.length == 0)
            break;

        const struct bpf_record record = decode_perf_record(ring, bytes);

        taken += hand_over(ring, consumer, &record, tail, bytes.length);
        tail += (uint32_t)bytes.length;
        perf_ring_set_tail(&ring->perf, tail);
    }
    return taken;
}

size_t bpf_ring_take(struct bpf_ring *ring, const struct bpf_consumer *consumer, size_t enough)
{
    return ring->cpu != NONE ? take_perf_records(ring, consumer)
                             : take_bpf_records(ring, consumer, enough);
}

void bpf_ring_end(struct bpf_ring *ring)
{
    ring->end = written_up_to(ring);
    ring->has_ended = true;
    if (ring->counts_lost)
        ring->lost = perf_call_lost(ring->fd);
}

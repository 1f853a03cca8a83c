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
    PERF_AT_HEAD = 1024,        /* in its first page */
    PERF_AT_TAIL = 1032,
};

static void *map_pages(const struct bpf_ring *ring, size_t offset, size_t size, int protection)
{
    void *pages = mmap(NULL, size, protection, MAP_SHARED, ring->fd, (off_t)offset);

    if (pages == MAP_FAILED) /* NOLINT(performance-no-int-to-ptr) */
        fail("cannot map ring buffer %.*s: %s; make it smaller", SPAN_ARGS(ring->name),
             strerror(errno));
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
        .read_format = READ_LOST,
        .flags = ATTR_WATERMARK | ATTR_USE_CLOCK,
        .watermark = PERF_RING_SIZE / 8,
        .clock = CLOCK_MONOTONIC,
    };
    struct bpf_ring ring = {
        .name = map->name,
        .cpu = cpu,
        .size = PERF_RING_SIZE,
        .page_size = (size_t)sysconf(_SC_PAGESIZE),
    };

    ring.fd = perf_call_open(&event, EVERY_TASK, cpu);
    ring.counts_lost = ring.fd >= 0;
    if (ring.fd < 0 && errno == EINVAL) {
        event.read_format = 0;
        ring.fd = perf_call_open(&event, EVERY_TASK, cpu);
    }
    if (ring.fd < 0)
        fail("cannot open the ring of %.*s for CPU %" PRIu32 ": %s", SPAN_ARGS(map->name), cpu,
             strerror(errno));
    ring.consumer = map_pages(&ring, 0, ring.page_size + ring.size, PROT_READ | PROT_WRITE);
    ring.data = (uint8_t *)ring.consumer + ring.page_size;
    return ring;
}

void bpf_ring_close(struct bpf_ring *ring)
{
    munmap(ring->consumer, ring->page_size + (ring->producer ? 0 : ring->size));
    if (ring->producer)
        munmap(ring->producer, kernel_side_size(ring));
    output_free(&ring->joined);
}

/* A perf ring's positions have 64 bits, of which the kernel uses those of a long. */
static atomic_ulong *perf_position(const struct bpf_ring *ring, size_t offset)
{
    const size_t unused = host_is_big_endian() ? sizeof(uint64_t) - sizeof(long) : 0;

    return (atomic_ulong *)(void *)((uint8_t *)ring->consumer + offset + unused);
}

static unsigned long written_up_to(const struct bpf_ring *ring)
{
    if (ring->has_ended)
        return ring->end;
    return atomic_load(ring->producer ? (atomic_ulong *)ring->producer
                                      : perf_position(ring, PERF_AT_HEAD));
}

/* These take the record at `offset`, and return its room, or 0 if it is still being written. */
static size_t take_bpf_record(struct bpf_ring *ring, size_t offset, struct bpf_record *record)
{
    const uint32_t header = atomic_load((_Atomic uint32_t *)(void *)(ring->data + offset));
    const size_t length = header & ~(BEING_WRITTEN | DISCARDED);

    if (header & BEING_WRITTEN)
        return 0;
    if (!(header & DISCARDED))
        record->bytes = span_of_bytes(ring->data + offset + HEADER_SIZE, length);
    return (HEADER_SIZE + length + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static size_t take_perf_record(struct bpf_ring *ring, size_t offset, struct bpf_record *record)
{
    const size_t room = load_u16(ring->data + offset + 6, host_is_big_endian());
    struct span bytes = span_of_bytes(ring->data + offset, room);

    if (room > ring->size - offset) {
        output_clear(&ring->joined);
        output_span(&ring->joined, span_of_bytes(bytes.data, ring->size - offset));
        output_span(&ring->joined, span_of_bytes(ring->data, room - ring->joined.used));
        bytes = output_contents(&ring->joined);
    }

    struct cursor fields = cursor_over(bytes, host_is_big_endian());
    const uint32_t type = cursor_u32(&fields);

    cursor_skip(&fields, 4); /* the rest of the header */
    if (type == PERF_LOST && !ring->counts_lost) {
        cursor_skip(&fields, 8); /* the event's id */
        ring->lost += cursor_u64(&fields);
    } else if (type == PERF_SAMPLE) {
        record->pid = cursor_u32(&fields);
        record->tid = cursor_u32(&fields);
        record->time = cursor_u64(&fields);
        record->bytes = cursor_bytes(&fields, cursor_u32(&fields));
    }
    return room;
}

size_t bpf_ring_take(struct bpf_ring *ring, const struct bpf_consumer *consumer, size_t enough)
{
    const bool is_perf = ring->cpu != NONE;
    atomic_ulong *tail = is_perf ? perf_position(ring, PERF_AT_TAIL) : ring->consumer;
    const unsigned long end = written_up_to(ring);
    unsigned long position = atomic_load(tail);
    size_t taken = 0;

    while (position != end && (is_perf || taken < enough)) {
        struct bpf_record record = {ring, .pid = NONE, .tid = NONE};
        const size_t offset = position & (ring->size - 1);
        const size_t room = (is_perf ? take_perf_record : take_bpf_record)(ring, offset, &record);

        if (room == 0)
            break;
        ring->largest = (size_t)max_u64(ring->largest, room);
        if (record.bytes.data) {
            consumer->take(consumer->context, &record);
            taken += record.bytes.length;
            ring->records++;
        }
        /* For each record, since the ring also fills while the consumer waits for its reader. */
        ring->was_full |=
            !ring->counts_lost && written_up_to(ring) - position + ring->largest >= ring->size;
        position += room;
        atomic_store_explicit(tail, position, memory_order_release);
        /* Under a 32-bit program, a 64-bit kernel has the upper half here, and another padding. */
        if (sizeof position < sizeof(uint64_t) && position < room && !host_is_big_endian())
            atomic_fetch_add(tail + 1, 1);
    }
    return taken;
}

void bpf_ring_end(struct bpf_ring *ring)
{
    ring->end = written_up_to(ring);
    ring->has_ended = true;
    if (ring->counts_lost)
        ring->lost = perf_call_lost(ring->fd);
}

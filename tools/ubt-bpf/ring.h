/*
 * Takes records out of a BPF ring buffer, or out of one CPU's ring of a perf event array, through
 * the memory that it shares with the kernel.
 */
#ifndef UBT_BPF_RING_H
#define UBT_BPF_RING_H

#include "formats/binary/bpf/object.h"
#include "formats/linux/perf_ring.h"

/* Positions count bytes from the start, and wrap: a BPF ring buffer's as an unsigned long does. */
struct bpf_ring {
    struct span name;
    uint32_t map; /* the index of the object's map that it is, or that it is in */
    uint32_t cpu; /* NONE for a BPF ring buffer */
    int fd;       /* readable when there are records */
    size_t size;
    struct perf_ring perf; /* a CPU's ring; the next four are a BPF ring buffer's */
    size_t page_size;
    void *consumer; /* a page that has the position */
    void *producer; /* likewise, and then the data */
    uint8_t *data;  /* mapped twice in a row, so no record is split */
    bool has_ended;
    unsigned long end;
    size_t largest; /* of the records so far, with its header */
    uint64_t records;
    bool counts_lost; /* the kernel does; else a perf ring tells of a loss with its next record */
    uint64_t lost;
    bool was_full; /* a record as large as an earlier one would have found no room */
};

/* Only a perf ring tells the time and the task; else they are 0 and NONE. */
struct bpf_record {
    const struct bpf_ring *ring;
    struct span bytes;
    uint64_t time;
    uint32_t pid, tid;
};

struct bpf_consumer {
    void (*take)(void *context, const struct bpf_record *record);
    /* All records from before `time` have been taken. */
    void (*flush)(void *context, uint64_t time);
    void *context;
};

/* The caller keeps `fd`, which is the map's. */
struct bpf_ring bpf_ring_open(const struct bpf_map *map, int fd);
/* Opens a perf event, which the caller puts in the map, and closes. */
struct bpf_ring bpf_ring_open_for_cpu(const struct bpf_map *map, uint32_t cpu);
void bpf_ring_close(struct bpf_ring *ring);

/*
 * Hands over records: all of a perf ring's, or else until they have `enough` bytes. Returns those.
 */
size_t bpf_ring_take(struct bpf_ring *ring, const struct bpf_consumer *consumer, size_t enough);
/* Records that are begun after this are never taken. */
void bpf_ring_end(struct bpf_ring *ring);

#endif

#include "common/source/sorter.h"

#include <unistd.h>

#include "common/base/diag.h"
#include "common/base/heap.h"
#include "common/io/scratch.h"

enum {
    RUN_SIZE = 2 << 20, /* of the records and their entries; it is sorted within the cache */
    READ_SIZE = 32 << 10,
    DIGIT_BITS = 11,
    DIGITS = 1 << DIGIT_BITS,
    /*
     * In the file, a record follows its size and the key of the record after it. So a run is read
     * only once its turn has come.
     */
    HEADER_SIZE = 12,
};

struct sorter_entry {
    uint64_t key;
    uint32_t offset;
    uint32_t size;
};

struct sorter_run {
    uint64_t at; /* the part of the file that is not yet buffered */
    uint64_t end;
    struct output buffer;
    size_t taken; /* of the buffer */
};

struct sorter {
    struct output records;
    ARRAY(struct sorter_entry) entries, spare;
    size_t taken;          /* of the entries, if nothing went to the file */
    struct output scratch; /* has no name until it is needed */
    ARRAY(struct sorter_run) runs;
    struct heap order;
    struct output finished; /* the buffer of the last run that ended */
};

struct sorter *sorter_new(void)
{
    return allocate(1, sizeof(struct sorter));
}

static void sort_by_digit(struct sorter *sorter, uint64_t least, unsigned shift)
{
    struct sorter_entry *from = sorter->entries.items, *to = sorter->spare.items;
    const size_t count = sorter->entries.count;
    uint32_t places[DIGITS] = {0}, sum = 0;

    for (size_t i = 0; i < count; i++)
        places[((from[i].key - least) >> shift) % DIGITS]++;
    for (size_t digit = 0; digit < DIGITS; digit++) {
        sum += places[digit];
        places[digit] = sum - places[digit];
    }
    for (size_t i = 0; i < count; i++)
        to[places[((from[i].key - least) >> shift) % DIGITS]++] = from[i];
    sorter->entries.items = to;
    sorter->spare.items = from;
}

static void sort_entries(struct sorter *sorter)
{
    uint64_t least = UINT64_MAX, greatest = 0;
    bool sorted = true;

    for (size_t i = 0; i < sorter->entries.count; i++) {
        const uint64_t key = sorter->entries.items[i].key;

        sorted &= key >= greatest;
        least = min_u64(least, key);
        greatest = max_u64(greatest, key);
    }
    if (sorted)
        return;
    /* The two arrays change places, so each needs the room that either is known to have. */
    array_reserve(&sorter->spare, sorter->entries.capacity);
    sorter->spare.capacity = sorter->entries.capacity;
    for (unsigned shift = 0; shift < 64 && (greatest - least) >> shift != 0; shift += DIGIT_BITS)
        sort_by_digit(sorter, least, shift);
}

static void write_run(struct sorter *sorter)
{
    const size_t count = sorter->entries.count;

    if (!sorter->scratch.name)
        sorter->scratch = scratch_open();
    sort_entries(sorter);

    const struct sorter_entry *entries = sorter->entries.items;
    const uint64_t start = output_offset(&sorter->scratch);

    for (size_t i = 0; i < count; i++) {
        uint8_t *at = output_reserve(&sorter->scratch, HEADER_SIZE + (size_t)entries[i].size);

        store_u32(at, entries[i].size, false);
        store_u64(at + sizeof(uint32_t), i + 1 < count ? entries[i + 1].key : 0, false);
        memcpy(at + HEADER_SIZE, sorter->records.buffer + entries[i].offset, entries[i].size);
        output_advance(&sorter->scratch, at + HEADER_SIZE + entries[i].size);
    }
    heap_push(&sorter->order, entries[0].key, sorter->runs.count);
    array_push(&sorter->runs,
               (struct sorter_run){.at = start, .end = output_offset(&sorter->scratch)});
    sorter->entries.count = 0;
    output_clear(&sorter->records);
}

uint8_t *sorter_add(struct sorter *sorter, uint64_t key, size_t size)
{
    if (sorter->records.used + sorter->entries.count * sizeof(struct sorter_entry) > RUN_SIZE)
        write_run(sorter);
    array_push(&sorter->entries,
               (struct sorter_entry){key, (uint32_t)sorter->records.used, (uint32_t)size});

    uint8_t *at = output_reserve(&sorter->records, size);

    output_advance(&sorter->records, at + size);
    return at;
}

void sorter_sort(struct sorter *sorter)
{
    if (sorter->runs.count == 0) {
        sort_entries(sorter);
        return;
    }
    write_run(sorter);
    output_flush(&sorter->scratch);
}

bool sorter_peek(const struct sorter *sorter, uint64_t *key)
{
    if (!heap_is_empty(&sorter->order))
        *key = heap_top(&sorter->order).key;
    else if (sorter->taken < sorter->entries.count)
        *key = sorter->entries.items[sorter->taken].key;
    else
        return false;
    return true;
}

static void refill(struct sorter *sorter, struct sorter_run *run, size_t wanted)
{
    struct output *buffer = &run->buffer;
    const size_t size = (size_t)min_u64(max_u64(wanted, READ_SIZE), run->end - run->at);

    buffer->used -= run->taken;
    if (buffer->used > 0)
        memmove(buffer->buffer, buffer->buffer + run->taken, buffer->used);
    run->taken = 0;
    if (scratch_read_at(sorter->scratch.fd, output_reserve(buffer, size), size, run->at) != size)
        fail("%s: is shorter than what was written to it", SCRATCH_NAME);
    buffer->used += size;
    run->at += size;
}

static ALWAYS_INLINE const uint8_t *take_bytes(struct sorter *sorter, struct sorter_run *run,
                                               size_t size)
{
    if (UNLIKELY(run->buffer.used - run->taken < size))
        refill(sorter, run, size);
    run->taken += size;
    return run->buffer.buffer + run->taken - size;
}

struct span sorter_take(struct sorter *sorter)
{
    if (heap_is_empty(&sorter->order)) {
        const struct sorter_entry entry = sorter->entries.items[sorter->taken++];

        return span_of_bytes(sorter->records.buffer + entry.offset, entry.size);
    }

    struct sorter_run *run = &sorter->runs.items[heap_top(&sorter->order).value];
    const uint8_t *header = take_bytes(sorter, run, HEADER_SIZE);
    const size_t size = load_u32(header, false);
    const uint64_t next_key = load_u64(header + sizeof(uint32_t), false);
    const struct span record = span_of_bytes(take_bytes(sorter, run, size), size);

    if (run->at < run->end || run->taken < run->buffer.used) {
        heap_rekey_top(&sorter->order, next_key);
    } else {
        heap_pop(&sorter->order);
        output_free(&sorter->finished);
        sorter->finished = run->buffer;
        run->buffer = (struct output){0};
    }
    return record;
}

void sorter_free(struct sorter *sorter)
{
    if (!sorter)
        return;
    if (sorter->scratch.name)
        close(sorter->scratch.fd);
    for (size_t i = 0; i < sorter->runs.count; i++)
        output_free(&sorter->runs.items[i].buffer);
    output_free(&sorter->scratch);
    output_free(&sorter->records);
    output_free(&sorter->finished);
    array_free(&sorter->entries);
    array_free(&sorter->spare);
    array_free(&sorter->runs);
    heap_free(&sorter->order);
    free(sorter);
}

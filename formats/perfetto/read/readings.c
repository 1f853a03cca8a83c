#include "formats/perfetto/read/readings.h"

enum {
    RUN_LENGTH = UINT16_MAX + 1,
    RUN_REACH = 4 << 10,
};

static int earliest_first(const void *left, const void *right)
{
    const struct counter_reading *a = left, *b = right;

    return a->time != b->time ? compare_u64(a->time, b->time) : compare_u64(a->arrival, b->arrival);
}

/* The run is read back only by this process, so it can have the host's layout. */
static void spill(struct readings *readings)
{
    struct store_range run = {.at = store_end(readings->store)};

    array_sort(&readings->held, earliest_first);
    store_append(
        readings->store,
        span_of_bytes(readings->held.items, readings->held.count * sizeof *readings->held.items));
    run.end = store_end(readings->store);
    array_push(&readings->runs,
               (struct reading_run){
                   .cache = {.store = readings->store, .read_ahead = RUN_REACH, .limit = run.end},
                   .left = run});
    readings->held.count = 0;
}

void readings_add(struct readings *readings, struct counter_reading reading)
{
    if (readings->held.count == RUN_LENGTH)
        spill(readings);
    reading.arrival = (uint16_t)readings->held.count;
    array_push(&readings->held, reading);
}

static void queue_next(struct readings *readings, size_t index)
{
    struct reading_run *run = &readings->runs.items[index];

    if (range_size(run->left) == 0)
        return;
    memcpy(&run->next, read_cache_view(&run->cache, run->left.at, sizeof run->next).data,
           sizeof run->next);
    run->left.at += sizeof run->next;
    heap_push(&readings->order, run->next.time, index);
}

void readings_sort(struct readings *readings)
{
    if (readings->runs.count == 0)
        array_sort(&readings->held, earliest_first);
    else
        spill(readings);
    for (size_t i = 0; i < readings->runs.count; i++)
        queue_next(readings, i);
}

const struct counter_reading *readings_peek(const struct readings *readings)
{
    if (!heap_is_empty(&readings->order))
        return &readings->runs.items[heap_top(&readings->order).value].next;
    return readings->taken < readings->held.count ? &readings->held.items[readings->taken] : NULL;
}

void readings_pop(struct readings *readings)
{
    if (heap_is_empty(&readings->order)) {
        readings->taken++;
        return;
    }

    const size_t index = (size_t)heap_top(&readings->order).value;

    heap_pop(&readings->order);
    queue_next(readings, index);
}

void readings_free(struct readings *readings)
{
    for (size_t i = 0; i < readings->runs.count; i++)
        read_cache_free(&readings->runs.items[i].cache);
    array_free(&readings->runs);
    array_free(&readings->held);
    heap_free(&readings->order);
}

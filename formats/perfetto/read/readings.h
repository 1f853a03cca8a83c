/*
 * Sorts the values of counters by time, keeping the order of equal times. A file may have them in
 * any order, and more than fit in memory: they go to the store in sorted runs, which are merged.
 */
#ifndef UBT_PERFETTO_READ_READINGS_H
#define UBT_PERFETTO_READ_READINGS_H

#include "common/base/heap.h"
#include "formats/perfetto/read/store.h"

struct counter_reading {
    uint64_t time;
    uint64_t value; /* two's complement, or the bits of a double */
    uint32_t track;
    uint16_t arrival; /* in its run; for the sort */
    bool real;
};

struct reading_run {
    struct read_cache cache;
    struct store_range left;
    struct counter_reading next;
};

/* Set `store` in a zeroed struct. */
struct readings {
    struct store *store;
    ARRAY(struct counter_reading) held;
    size_t taken; /* of those held, if they are all that there are */
    ARRAY(struct reading_run) runs;
    struct heap order;
};

void readings_add(struct readings *readings, struct counter_reading reading);
/* Ends the adding. */
void readings_sort(struct readings *readings);
/* The earliest, or NULL. */
const struct counter_reading *readings_peek(const struct readings *readings);
void readings_pop(struct readings *readings);
void readings_free(struct readings *readings);

#endif

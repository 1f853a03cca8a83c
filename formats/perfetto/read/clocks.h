/*
 * Turns a packet's timestamp into boot time, by the latest snapshot of its clock. Set `store` in a
 * zeroed struct, which knows only boot time.
 */
#ifndef UBT_PERFETTO_READ_CLOCKS_H
#define UBT_PERFETTO_READ_CLOCKS_H

#include "common/base/map.h"
#include "formats/perfetto/read/store.h"

struct clock {
    uint64_t unit;    /* in nanoseconds */
    uint64_t offset;  /* added to its nanoseconds, modulo 2^64, gives boot time */
    uint64_t reading; /* the latest */
    bool incremental; /* a timestamp counts from the one before */
};

struct clocks {
    struct store *store;
    ARRAY(struct clock) list;
    struct map places;
};

/* Takes a ClockSnapshot. False if it is malformed. */
bool clocks_add_snapshot(struct clocks *clocks, uint32_t sequence, struct span message);
/*
 * Must see every timestamp, in the file's order. An `id` of 0 is boot time. False if no snapshot
 * ties the clock to that.
 */
bool clocks_convert(struct clocks *clocks, uint32_t sequence, uint32_t id, uint64_t *time);
void clocks_free(struct clocks *clocks);

#endif

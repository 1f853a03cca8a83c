/*
 * The jit-PID.dump that a JIT compiler writes for perf: a record for each function that it loads or
 * moves. Names and places are read into a JIT map, and times beside it.
 */
#ifndef UBT_BINARY_SYMBOLS_JITDUMP_H
#define UBT_BINARY_SYMBOLS_JITDUMP_H

#include "common/base/map.h"
#include "formats/binary/symbols/jit_map.h"

/* What a jitdump has besides its map. A zeroed struct has read nothing. */
struct jitdump {
    bool big_endian;
    bool has_cpu_times;    /* from a counter of the processor, and not CLOCK_MONOTONIC */
    bool awaits_load;      /* the last record is of a kind that precedes its function's */
    ARRAY(uint64_t) times; /* when each of the map's symbols was put in place */
    uint64_t last_time;    /* the latest of those */
    uint32_t pid;          /* of the writer, in its own namespace; 0 until the header is read */
    const char *problem;   /* of the record at the map's `resume`, or NULL */
    struct map loads;      /* by the compiler's index: a place in the map's list */
};

/* Whether a file has the name of a jitdump. */
bool jitdump_is_named(struct span path);
/* As jit_map_update(). It stops at damage. */
void jitdump_update(struct jitdump *dump, struct jit_map *map, struct input *in);
void jitdump_free(struct jitdump *dump);

#endif

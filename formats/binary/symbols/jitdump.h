/*
 * The jit-PID.dump that a JIT compiler writes for perf: a record for each function that it loads or
 * moves. Only names and places are read, into a JIT map.
 */
#ifndef UBT_BINARY_SYMBOLS_JITDUMP_H
#define UBT_BINARY_SYMBOLS_JITDUMP_H

#include "common/base/map.h"
#include "formats/binary/symbols/jit_map.h"

/* What a jitdump has besides its map. A zeroed struct has read nothing. */
struct jitdump {
    bool big_endian;
    uint32_t pid;        /* of the writer, in its own namespace; 0 until the header is read */
    const char *problem; /* of the record at the map's `resume`, or NULL */
    struct map loads;    /* by the compiler's index: a place in the map's list */
};

/* Whether a file has the name of a jitdump. */
bool jitdump_is_named(struct span path);
/* As jit_map_update(). It stops at damage. */
void jitdump_update(struct jitdump *dump, struct jit_map *map, struct input *in);
void jitdump_free(struct jitdump *dump);

#endif

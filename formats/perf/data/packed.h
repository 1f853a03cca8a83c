/*
 * The compressed records of `perf record -z`, which are pieces of one zstd stream. They are
 * gathered in a scratch file and unpacked together. A zeroed struct has none.
 */
#ifndef UBT_PERF_DATA_PACKED_H
#define UBT_PERF_DATA_PACKED_H

#include "common/io/input.h"
#include "common/io/output.h"

struct packed {
    struct output scratch;
    pid_t unpacker;
    bool cut; /* the pieces end inside a block */
};

static inline bool packed_has_pieces(const struct packed *packed)
{
    return packed->scratch.name != NULL;
}

void packed_add(struct packed *packed, struct span piece);
/* Starts zstd on the pieces, and returns its output. `name` is the recording's. */
struct input *packed_open(struct packed *packed, const char *name);
/* Releases both. Returns whether every byte of the pieces was unpacked. */
bool packed_close(struct packed *packed, struct input *unpacked);

#endif

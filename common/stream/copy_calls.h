/*
 * Copies calls from a block being read to the one being written, leaving out those of some sites.
 * It validates them as the reader does, but copies the bytes of what stays, which is several times
 * quicker than decoding and encoding them.
 */
#ifndef UBT_STREAM_COPY_CALLS_H
#define UBT_STREAM_COPY_CALLS_H

#include "common/stream/reader.h"
#include "common/stream/writer.h"

struct site_selection {
    const uint8_t *flags; /* by site; 0 for one not yet decided, which no open call may have */
    size_t site_count;
    uint8_t wanted; /* a decided site with other flags than these is left out */
};

/*
 * Consumes as many entries of `bytes` as it can, possibly none. It stops at an undecided site and
 * at any unusual or invalid entry, and only appends to a block of the same thread and CPU.
 */
void copy_calls(const struct site_selection *selection, struct call_bytes *bytes,
                struct trace *trace, struct writer *writer);

#endif

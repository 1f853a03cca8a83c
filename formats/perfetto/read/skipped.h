/* Counts what a trace holds and the reader does not decode. Set `store` in a zeroed struct. */
#ifndef UBT_PERFETTO_READ_SKIPPED_H
#define UBT_PERFETTO_READ_SKIPPED_H

#include "common/base/map.h"
#include "formats/perfetto/read/store.h"

enum skipped_class {
    SKIPPED_EVENT,  /* by its field in FtraceEvent */
    SKIPPED_PACKET, /* by its field in TracePacket */
};

struct skipped_kind {
    enum skipped_class class;
    uint32_t number;
    uint64_t count;
};

struct skipped {
    struct store *store;
    ARRAY(struct skipped_kind) kinds;
    struct map places;
};

void skipped_count(struct skipped *skipped, enum skipped_class class, uint32_t number);
/* Adds one notice for all and a note for each kind, and releases the counts. */
void skipped_finish(struct skipped *skipped, struct findings *findings);

#endif

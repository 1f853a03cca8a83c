/*
 * Reads one bundle in time order. Its plain events, compact wake-ups and compact switches are each
 * in order already, so it needs only a small read cache for each column, whatever its length.
 */
#ifndef UBT_PERFETTO_READ_BUNDLE_READER_H
#define UBT_PERFETTO_READ_BUNDLE_READER_H

#include "formats/perfetto/read/bundles.h"
#include "formats/perfetto/read/events.h"
#include "formats/perfetto/read/skipped.h"

/* What the readers of all bundles share. */
struct bundle_context {
    struct store *store;
    struct ftrace_events *events;
    struct skipped *skipped;
    struct names comms; /* of the compact events */
};

struct bundle_reader *bundle_reader_open(struct bundle_context *context,
                                         const struct bundle *bundle);
/* When the next event is; false if there is none. */
bool bundle_reader_time(const struct bundle_reader *reader, uint64_t *time);
/* Writes that event. */
void bundle_reader_step(struct bundle_reader *reader);
void bundle_reader_close(struct bundle_reader *reader);

#endif

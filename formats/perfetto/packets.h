/*
 * The first pass over a trace. It indexes the bundles, collects the counters and takes in the
 * process trees, and writes no event.
 */
#ifndef UBT_PERFETTO_PACKETS_H
#define UBT_PERFETTO_PACKETS_H

#include "formats/perfetto/bundles.h"
#include "formats/perfetto/counters.h"
#include "formats/perfetto/events.h"
#include "formats/perfetto/skipped.h"

struct perfetto_trace {
    struct store store;
    struct bundles bundles;
    struct counters counters;
    struct ftrace_events events;
    struct skipped skipped;
    bool has_zlib, has_zstd;
};

/* Fails if the input does not start with a packet. */
void perfetto_scan_packets(struct perfetto_trace *trace);

#endif

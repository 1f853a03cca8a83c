/*
 * The first pass over a trace. It indexes the bundles, collects the tracks' events and takes in the
 * process trees, and writes no event.
 */
#ifndef UBT_PERFETTO_READ_PACKETS_H
#define UBT_PERFETTO_READ_PACKETS_H

#include "formats/perfetto/read/bundles.h"
#include "formats/perfetto/read/clocks.h"
#include "formats/perfetto/read/counters.h"
#include "formats/perfetto/read/events.h"
#include "formats/perfetto/read/skipped.h"
#include "formats/perfetto/read/timeline.h"

/* Each has CPUs, tasks and clocks of its own. */
struct perfetto_machine {
    uint32_t id; /* 0 for the one that the service ran on */
    struct clocks clocks;
    struct bundles bundles;
    struct counters counters;
    struct perfetto_timeline timeline;
    struct ftrace_events events;
};

struct perfetto_trace {
    struct store store;
    struct perfetto_recording recording;
    ARRAY(struct perfetto_machine) machines; /* in the order of their first packets */
    struct skipped skipped;
    bool has_zlib, has_zstd;
    bool by_service; /* Perfetto's service wrote some packet */
};

/* Fails if the input does not start with a packet. */
void perfetto_scan_packets(struct perfetto_trace *trace);

#endif

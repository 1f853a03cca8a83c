/* What Perfetto's service says about the recording as a whole. Start from a zeroed struct. */
#ifndef UBT_PERFETTO_READ_RECORDING_H
#define UBT_PERFETTO_READ_RECORDING_H

#include "common/base/span.h"

struct perfetto_recording {
    uint64_t started; /* the boot time by which every data source had started, or 0 */
    uint64_t losses;  /* places so far where bundles of any CPU may be missing */
    bool overwrote;   /* a ring buffer wrapped */
    bool discarded;   /* a buffer filled up and took no more */
    bool cut;         /* the file ends inside a packet */
    bool has_stats;   /* anywhere in the file */
    bool closed;      /* statistics follow the last bundle, as they do in a finished trace */
};

/* These take a TraceStats and a TracingServiceEvent, and return false if it is malformed. */
bool recording_add_stats(struct perfetto_recording *recording, struct span message);
bool recording_add_event(struct perfetto_recording *recording, struct span message, uint64_t time);

#endif

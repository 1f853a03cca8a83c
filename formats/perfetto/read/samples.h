/* Stack samples: those of traced_perf, of Chrome's sampler, and of any other profiler. */
#ifndef UBT_PERFETTO_READ_SAMPLES_H
#define UBT_PERFETTO_READ_SAMPLES_H

#include "formats/perfetto/read/timeline.h"

/* Takes the timebases from a TracePacketDefaults. False if it is malformed. */
bool samples_take_defaults(struct sequence_state *state, struct span message);

/* These take a PerfSample, a StackSample and a StreamingProfilePacket. */
enum track_event_result samples_add_perf(struct perfetto_timeline *timeline,
                                         const struct timeline_packet *packet);
enum track_event_result samples_add_stack(struct perfetto_timeline *timeline,
                                          const struct timeline_packet *packet);
enum track_event_result samples_add_streaming(struct perfetto_timeline *timeline,
                                              const struct timeline_packet *packet);

#endif

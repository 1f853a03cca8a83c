/* The track events that are slices or instants. */
#ifndef UBT_PERFETTO_READ_TRACK_EVENTS_H
#define UBT_PERFETTO_READ_TRACK_EVENTS_H

#include "formats/perfetto/read/timeline.h"

/* Takes a TrackEvent that is no counter's. */
enum track_event_result track_events_add(struct perfetto_timeline *timeline,
                                         const struct timeline_packet *packet);

#endif

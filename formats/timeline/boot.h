/* What a timeline makes of the stream of a boot, whose shape is in ubt-formats(7). */
#ifndef UBT_TIMELINE_BOOT_H
#define UBT_TIMELINE_BOOT_H

#include "common/stream/trace.h"
#include "formats/picture/colours.h"
#include "formats/timeline/lane.h"

/* Whether the current part is one. */
bool timeline_is_boot(const struct trace *trace);
/* If the event has a place in a lane: sets that, and returns the label. Otherwise NONE. */
uint32_t timeline_boot_event(struct trace *trace, const struct event *event, enum lane_kind *lane);
/* BOX_UNKNOWN, BOX_LOWER_BOUND or 0, for the call that this exit ends. */
uint8_t timeline_boot_flags(const struct call *exit);
/* For the calls of the phase, or of the thread, that has this name. */
enum picture_palette_index timeline_boot_palette(struct span name);

#endif

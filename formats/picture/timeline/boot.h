/*
 * What a timeline makes of a boot, whose shape is in ubt-formats(7). A part is one if it has a main
 * call, or a boot's events.
 */
#ifndef UBT_PICTURE_TIMELINE_BOOT_H
#define UBT_PICTURE_TIMELINE_BOOT_H

#include "formats/picture/timeline/timeline.h"

/* At the end of a part: if it has a boot or a path, gives the lanes of its threads their roles. */
void timeline_find_boot(struct timeline *timeline);
/* If the event has a place in a lane: sets that, and returns the label. Otherwise NONE. */
uint32_t timeline_boot_event(struct trace *trace, const struct event *event, enum lane_kind *lane);
/* Gives each step the colours of its phase, or else of its thread. */
void timeline_colour_boots(struct timeline *timeline);

#endif

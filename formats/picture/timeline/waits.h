/*
 * The waits for a CPU on a timeline. Waits overlap, so the longest are kept, and are put in a few
 * rows under their CPU once the stream is read.
 */
#ifndef UBT_PICTURE_TIMELINE_WAITS_H
#define UBT_PICTURE_TIMELINE_WAITS_H

#include "common/schedule/schedule.h"

struct timeline;

struct timeline_wait {
    uint64_t start, length;
    uint32_t comm, tid, cpu; /* each may be NONE; `cpu` is a number */
    uint32_t section;
    bool is_waking; /* its cause is WAIT_WAKING, and its part has not ended */
};

struct timeline_waits {
    ARRAY(struct timeline_wait) list; /* after timeline_waits_place(), the longest first */
    uint64_t least;                   /* a wait no longer than this is not kept */
    uint64_t left_out;
    uint64_t longest_left_out;
};

void timeline_waits_add(struct timeline *timeline, const struct schedule_interval *wait);
void timeline_waits_end_part(struct timeline *timeline);
/* Adds their lanes, unless the timeline shows tasks. */
void timeline_waits_place(struct timeline *timeline);

#endif

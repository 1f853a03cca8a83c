/*
 * Writes gap records where scheduler events were dropped, so that no later stage takes the events
 * on either side for the two ends of one run or wait. Events that ubt-pair may pair get them
 * where a CPU, a range of time or a part of a thread's events is dropped.
 */
#ifndef UBT_FILTER_GAP_MARKER_H
#define UBT_FILTER_GAP_MARKER_H

#include "common/schedule/schedule.h"
#include "tools/ubt-filter/events.h"

struct gap_marker {
    struct writer *writer;
    const struct intervals *windows;
    struct schedule input; /* as it is before filtering */

    /* Of the current part. */
    uint32_t kept; /* how many scheduler events, modulo 2^31 */
    bool has_kept;
    uint32_t window;        /* of the last event kept that may start or end something, or NONE */
    struct map marked_cpus; /* by number: `kept` when a gap was last written for it */
    ARRAY(uint8_t) threads; /* by id: an enum thread_history */
    bool has_dropped_cpu;
    uint64_t dropped;     /* the serial in `input` of the last event dropped */
    enum gap_cause cause; /* and why */
};

/* `windows` are the ranges of time that are kept; they may change from part to part. */
struct gap_marker gap_marker_of(struct trace *trace, const struct intervals *windows,
                                struct writer *writer);
void gap_marker_begin_part(struct gap_marker *marker);
void gap_marker_note_record(struct gap_marker *marker, const struct record *record);
/* Both are called for every event, and one that is kept is written between them. */
void gap_marker_before_event(struct gap_marker *marker, const struct event *event,
                             enum event_selection selection);
void gap_marker_after_event(struct gap_marker *marker, const struct event *event,
                            enum event_selection selection);
void gap_marker_free(struct gap_marker *marker);

#endif

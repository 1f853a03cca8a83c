/*
 * Puts gaps that are known by their times at their places among a stream's events. The kernel
 * reports a loss only when it is over, but the stream must mark it where it began: otherwise the
 * other CPUs' events in between would look complete. A zeroed struct has no gaps.
 */
#ifndef UBT_SOURCE_GAPS_H
#define UBT_SOURCE_GAPS_H

#include "common/base/heap.h"
#include "common/stream/writer.h"

struct timed_gap {
    uint64_t end;
    uint32_t cpu;
    enum gap_cause cause;
};

struct gaps {
    struct heap coming;           /* by start, the gaps that have not begun */
    struct heap open;             /* by end, those that have */
    ARRAY(struct timed_gap) list; /* which the heaps' values index */
};

extern const struct finding_kind FINDING_CPUS_WITHOUT_EVENTS;

/* `cpu` (NONE: every CPU) was not observed between these times. The end may be TIME_MAX. */
void gaps_add(struct gaps *gaps, uint32_t cpu, enum gap_cause cause, uint64_t start, uint64_t end);

/* For gaps_advance(). */
void gaps_write_edges(struct gaps *gaps, uint64_t time, struct writer *writer);

/* Writes the edges that come before an event at `time`. Called in time order. */
static inline void gaps_advance(struct gaps *gaps, uint64_t time, struct writer *writer)
{
    if (UNLIKELY(gaps->list.count > 0))
        gaps_write_edges(gaps, time, writer);
}

void gaps_free(struct gaps *gaps);

#endif

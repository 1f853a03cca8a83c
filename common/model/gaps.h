/*
 * The stretches of time in which a CPU's records were lost. The kernel tells of a loss only when it
 * is over, and by then the other CPUs' events would have been taken for the whole story. So each of
 * those in the stretch gets a loss record before it. A zeroed struct has no gaps.
 */
#ifndef UBT_MODEL_GAPS_H
#define UBT_MODEL_GAPS_H

#include "common/base/heap.h"
#include "common/stream/writer.h"

struct gap {
    uint64_t end;
    uint32_t cpu;
};

struct gaps {
    struct map cpu_places;
    ARRAY(uint64_t) last_times; /* by place */
    struct heap coming;         /* by start, the gaps that have not begun */
    ARRAY(struct gap) list;     /* which the heap's values index */
    struct gap current;         /* those that have, as one; its CPU is NONE if they differ */
};

/* These two are called in the order of each CPU's buffer. */
void gaps_note_record(struct gaps *gaps, uint32_t cpu, uint64_t time);
/* Records were lost between the CPU's last one and `time`. */
void gaps_add(struct gaps *gaps, uint32_t cpu, uint64_t time);

/* For a caller that knows both ends. */
void gaps_add_between(struct gaps *gaps, uint32_t cpu, uint64_t start, uint64_t end);
/* Called in time order, before an event is written. */
void gaps_mark(struct gaps *gaps, uint64_t time, struct writer *writer);
void gaps_free(struct gaps *gaps);

#endif

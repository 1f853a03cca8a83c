/*
 * Infers which start and end events were recorded, since no format states it. A zeroed struct is
 * the state at the start of a part.
 */
#ifndef UBT_PAIR_RECORDED_H
#define UBT_PAIR_RECORDED_H

#include "common/base/map.h"
#include "tools/ubt-pair/nesting.h"

enum end_evidence {
    END_DEFINED = 1, /* its type */
    END_SEEN = 2,
    END_MISSED = 4, /* a start had none */
};

struct recorded_edges {
    struct map ends;              /* bits of end_evidence, by pair and by system call */
    ARRAY(uint64_t) first_starts; /* by pair: the time plus one, or 0 */
};

/* Only a PAIR_SYSCALL needs its key. */
void recorded_note_end(struct recorded_edges *recorded, const struct started_call *call,
                       enum end_evidence evidence);
/* Whether the type of the call's end is defined, so that the call replaces its start event. */
bool recorded_has_end_type(const struct recorded_edges *recorded, const struct started_call *call);
/* False if such calls have had starts without ends, and no end has been seen. */
bool recorded_may_end(const struct recorded_edges *recorded, const struct started_call *call);

void recorded_note_start(struct recorded_edges *recorded, uint32_t pair, uint64_t time);
/* The time of the pair's first start, or TIME_MAX. */
uint64_t recorded_first_start(const struct recorded_edges *recorded, uint32_t pair);
void recorded_free(struct recorded_edges *recorded);

#endif

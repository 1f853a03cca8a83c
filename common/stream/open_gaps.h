/*
 * The gaps of a part so far: which are open, and how recent the last edge is. The stream's reader
 * keeps them. A gap of one task is not among them. A zeroed struct has none.
 */
#ifndef UBT_STREAM_OPEN_GAPS_H
#define UBT_STREAM_OPEN_GAPS_H

#include "common/base/array.h"
#include "common/base/map.h"
#include "common/stream/format.h"

struct gap_count {
    uint64_t open;      /* begun and not ended */
    uint64_t last_edge; /* its number among the part's edges, from 1; 0 if there is none */
};

struct open_gaps {
    struct gap_count all; /* whatever their CPU */
    struct map places;    /* by CPU, or NONE */
    ARRAY(struct gap_count) by_cpu;
};

void open_gaps_take(struct open_gaps *gaps, const struct gap *gap);
/* The gaps that name this CPU. With NONE, those that name none, and so concern every CPU. */
struct gap_count open_gaps_of(const struct open_gaps *gaps, uint32_t cpu);
void open_gaps_free(struct open_gaps *gaps);

/* Whether none of these gaps has been open since the time when `all.last_edge` was `edge`. */
static inline bool no_gap_since(struct gap_count gaps, uint64_t edge)
{
    return gaps.open == 0 && gaps.last_edge <= edge;
}

#endif

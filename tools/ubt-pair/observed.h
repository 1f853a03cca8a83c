/* Whether a thread could have had events, since its last one, that a gap hides. */
#ifndef UBT_PAIR_OBSERVED_H
#define UBT_PAIR_OBSERVED_H

#include "common/stream/open_gaps.h"

/* How many switches each CPU has had in a part. A zeroed struct has none. */
struct switch_counts {
    struct map places; /* by CPU */
    ARRAY(uint64_t) counts;
};

/* Where and when a thread was last seen. */
struct last_seen {
    uint64_t time;
    uint64_t edges;    /* of gaps, so far */
    uint64_t switches; /* on its CPU, so far */
    uint32_t cpu;
};

/* To be called after last_seen_at() for the same event. */
void switch_counts_add(struct switch_counts *switches, uint32_t cpu);
void switch_counts_free(struct switch_counts *switches);

struct last_seen last_seen_at(const struct open_gaps *gaps, const struct switch_counts *switches,
                              const struct event *event);
/* Whether the thread, now on `cpu`, was observed throughout. A pinned one cannot have moved. */
bool was_observed(const struct open_gaps *gaps, const struct switch_counts *switches,
                  const struct last_seen *last, uint32_t cpu, bool is_pinned);

#endif

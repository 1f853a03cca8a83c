/*
 * The gap records that one stream has had since its last event. A gap's place is known only among
 * the events of its own stream, so it must cover those of the other that come in between.
 * A zeroed struct has none.
 */
#ifndef UBT_MERGE_GAPS_H
#define UBT_MERGE_GAPS_H

#include "common/stream/writer.h"

struct held_gaps {
    ARRAY(struct gap) list;
    size_t begun; /* this many, from the first, have begun and only need their ends */
};

/* Before an event of the other stream. */
void held_gaps_begin(struct held_gaps *gaps, struct writer *writer);
/* Before an event of their own stream, and at its end. */
void held_gaps_write(struct held_gaps *gaps, struct writer *writer);

#endif

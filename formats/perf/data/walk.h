/* Steps through the records of a file. */
#ifndef UBT_PERF_DATA_WALK_H
#define UBT_PERF_DATA_WALK_H

#include "common/io/input.h"

enum record_step {
    STEP_RECORD,
    STEP_END,
    STEP_CUT,
    STEP_INVALID,
};

struct record_walk {
    struct input *in;
    bool big_endian;
    uint64_t end; /* UINT64_MAX if the records end with the input */

    /* The current record; its bytes are good until the input is next filled. */
    struct span record;
    uint64_t offset;
    uint32_t type;
    uint64_t payload; /* bytes that follow `record`, for the caller to move past */
};

enum record_step record_walk_next(struct record_walk *walk);
/*
 * Moves past the kernel's records that are in the input's buffer, up to one that reports a loss.
 * It does what record_walk_next() would, several times faster.
 */
void record_walk_skip_to_loss(struct record_walk *walk);

#endif

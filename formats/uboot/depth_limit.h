/*
 * Releases before 2023.04 log the entries at their depth limit, but not the exits. The file does
 * not say where the limit is, and early tracing has one of its own, so it is learnt from the calls.
 */
#ifndef UBT_UBOOT_DEPTH_LIMIT_H
#define UBT_UBOOT_DEPTH_LIMIT_H

#include "formats/uboot/layout.h"

/* A zeroed struct is one at the start of a recording. */
struct depth_limit {
    int64_t level; /* entries minus exits, as U-Boot counts: a longjmp does not lower it */
    int64_t limit; /* entries made at this level have no exits */
    bool known;
    bool sought;
};

/*
 * Unless it has been sought already, seeks the limit in the next `count` records, up to the next
 * start of tracing. The input must be seekable, and stays where it is.
 */
void depth_limit_learn(struct depth_limit *limit, const struct input *in,
                       const struct uboot_layout *layout, uint64_t count);

/* Counts an entry. Returns whether it is one that has no exit. */
static inline bool depth_limit_enter(struct depth_limit *limit)
{
    const bool at_limit = limit->known && limit->level >= limit->limit;

    limit->level += !at_limit;
    return at_limit;
}

#endif

/*
 * Separates a part's elapsed time from the sum of its calls. Where a part has a main call, such as
 * a boot, the calls on other threads run beside it. A zeroed struct has seen nothing.
 */
#ifndef UBT_PROFILE_ELAPSED_H
#define UBT_PROFILE_ELAPSED_H

#include "common/profile/total_bound.h"
#include "common/profile/tree.h"

/* An outermost node that the current part has added to. */
struct part_root {
    uint32_t node;
    uint32_t thread; /* the first that did */
    bool is_main;
    uint64_t time_before; /* what earlier parts had added */
};

struct elapsed {
    uint64_t beside;        /* the time of all calls that ran beside a main call */
    ARRAY(bool) is_elapsed; /* by node: in some part, this outermost node was not beside */

    /* Of the current part. */
    ARRAY(struct part_root) roots;
    struct map root_places;
    uint32_t thread;          /* whose calls are being added; for the profile to set */
    struct total_bound total; /* for the profile to give the omitted calls to */
};

/* Before an outermost call's time is added to its node. Once for each node and part is enough. */
void elapsed_add_root(struct elapsed *elapsed, const struct tree *calls, uint32_t node,
                      bool is_main);
/* Marks the part's outermost nodes and the root. Calling it again does nothing. */
void elapsed_end_part(struct elapsed *elapsed, struct tree *calls);
/* A copy whose part can be ended while the original goes on. The caller frees it. */
struct elapsed elapsed_copy(const struct elapsed *elapsed);
void elapsed_free(struct elapsed *elapsed);

#endif

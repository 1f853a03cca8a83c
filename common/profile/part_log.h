/* What each part of a stream added to a profile's trees, so that the parts can be taken as runs. */
#ifndef UBT_PROFILE_PART_LOG_H
#define UBT_PROFILE_PART_LOG_H

#include "common/profile/profile.h"

/* For calls the weight is that of the whole calls, as in a tree that is not finished. */
struct node_weight {
    uint64_t weight;
    uint64_t count;
};

struct node_addition {
    uint32_t measure;
    uint32_t node;
    struct node_weight added;
};

struct node_weights {
    ARRAY(struct node_weight) list;
};

struct logged_run {
    size_t end;         /* of its additions */
    uint64_t beside;    /* the time of the calls that ran beside its main call */
    bool clock_stopped; /* it has calls, and none took any time */
};

/* A zeroed struct is an empty log. */
struct part_log {
    ARRAY(struct node_addition) additions;
    ARRAY(struct logged_run) runs;
    ARRAY(struct node_weights) earlier; /* by measure: the nodes as of the last part */
    uint64_t earlier_beside;
};

/* A part is a run if it has data, or had before a filter. */
void part_log_end_part(struct part_log *log, struct profile *profile);
/*
 * Gives `tree` the weights that one run added to the profile's measure, and finishes it. `places`
 * has the tree's node for each of the measure's, or is NULL if they are the same. Returns the run's
 * total, which leaves out what ran beside a main call.
 */
uint64_t part_log_load(const struct part_log *log, size_t run, const struct profile *profile,
                       const struct measure *measure, struct tree *tree, const uint32_t *places);
/* Whether the clock stood still in some run. */
bool part_log_has_stopped_clock(const struct part_log *log);
void part_log_free(struct part_log *log);

#endif

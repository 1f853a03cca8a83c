/*
 * The units that a goal waited for, by their ordering alone: when each was ready, or would be if
 * some took no time, and how much later it could have been without delaying the goal.
 *
 * A unit may start when the last of its After= units is ready. The delay that it had from then
 * until its start is kept, and so is the start of one that waited for no other.
 */
#ifndef UBT_PATH_SLACK_H
#define UBT_PATH_SLACK_H

#include "common/base/patterns.h"
#include "common/schedule/units.h"

#define UNIT_SLACK "slack_ns"
/* The slack of a unit that the goal does not wait for. Its other members are not set. */
#define SLACK_UNLIMITED UINT64_MAX

struct unit_timing {
    uint64_t start, ready;
    uint64_t slack;
    uint32_t cause; /* the unit that it waited for last, or NONE */
};

/* One for each unit; the caller frees them. `without` matches the units that take no time. */
struct unit_timing *time_units(const struct units *units, uint32_t goal, struct patterns *without);
/* Whether the ordering before the goal has a cycle. If so `cycle[0]` is After= `cycle[1]` in it. */
bool find_ordering_cycle(const struct units *units, uint32_t goal, uint32_t cycle[2]);

#endif

/*
 * A tracker is a perf event that counts nothing. It reports the mappings, names and forks from
 * which a live session learns what code an address is in.
 */
#ifndef UBT_PERF_LIVE_TRACKER_H
#define UBT_PERF_LIVE_TRACKER_H

#include "formats/linux/perf_call.h"
#include "formats/perf/session/memory_map.h"

enum {
    /* Every event of a live session has these. */
    COMMON_FIELDS = HAS_IDENTIFIER | HAS_TID | HAS_TIME | HAS_CPU,
    USER_ONLY = ATTR_EXCLUDE_KERNEL | ATTR_EXCLUDE_HYPERVISOR | ATTR_EXCLUDE_KERNEL_CHAIN,
};

extern const struct live_system LIVE_SYSTEM;
extern const struct finding_kind FINDING_HIDDEN_MAPPINGS;

/* An event that counts nothing, and takes the least permission to open. */
struct perf_attr tracker_dummy_attr(void);
/* A disabled tracker, with all that this kernel accepts on `cpu`. */
struct perf_attr tracker_choose(uint32_t cpu);

#endif

/* Finds tracefs, and the tracepoints in it. Problems are returned as in probe.h. */
#ifndef UBT_LINUX_TRACEFS_H
#define UBT_LINUX_TRACEFS_H

#include "common/base/basics.h"

/* Where it is mounted; `path` is static. It is never mounted for the caller. */
char *tracefs_find(const char **path);
/* The number that perf_event_open(2) knows a tracepoint by. */
char *tracefs_event_id(const char *group, const char *name, uint64_t *id);

#endif

/* Finds tracefs, and the tracepoints in it. Problems are returned as in probe.h. */
#ifndef UBT_LINUX_TRACEFS_H
#define UBT_LINUX_TRACEFS_H

#include "common/base/basics.h"

/*
 * If nothing is mounted in its place, gets a mount that is attached nowhere and ends with the
 * process. That takes CAP_SYS_ADMIN and Linux 5.2; without them, it does nothing.
 */
void tracefs_mount_privately(void);
/* Where it is mounted; `path` is static. */
char *tracefs_find(const char **path);
/* The number that perf_event_open(2) knows a tracepoint by. */
char *tracefs_event_id(const char *group, const char *name, uint64_t *id);

#endif

/* Processes that see other files than this one does, as in a container or after chroot(2). */
#ifndef UBT_PERF_LIVE_NAMESPACES_H
#define UBT_PERF_LIVE_NAMESPACES_H

#include "common/base/span.h"

/* These two are for a struct live_system. */
uint32_t namespaces_root_of(uint32_t pid, uint32_t known);
char *namespaces_jit_map_of(uint32_t pid, uint32_t root);
/* A path from /proc/PID/maps, without the start that leads to the root of another namespace. */
struct span namespaces_own_path(uint32_t pid, struct span path);
/* Whether this process is in a pid namespace other than the first. */
bool namespaces_has_own_pids(void);

#endif

/*
 * What /proc and /sys say of the running system. The kernel reports only changes, so a recording
 * starts from this. What cannot be read, or has gone meanwhile, is left out.
 */
#ifndef UBT_PERF_LIVE_RUNNING_H
#define UBT_PERF_LIVE_RUNNING_H

#include <sys/types.h>

#include "formats/perf/session/session.h"

/* Release with array_free(&tasks.ids). */
struct running_tasks {
    ARRAY(pid_t) ids;
};

/* False once every thread has ended, whether or not the parent has waited for it. */
bool running_has_process(pid_t pid);
/* The process that a thread belongs to, or 0. */
pid_t running_process_of(pid_t thread);
/* A process's parent, and its pid in its own pid namespace (from Linux 4.1 on); or 0. */
pid_t running_parent_of(pid_t pid);
pid_t running_own_pid(pid_t pid);
struct running_tasks running_threads(pid_t pid);

/* The names of its threads, and its code. False if its mappings may not be read. */
bool running_describe_process(struct perf_session *session, pid_t pid);
/* The same for every process. Returns the number whose mappings may not be read. */
uint64_t running_describe_all(struct perf_session *session);
/* Where the kernel and its modules are. */
void running_describe_kernel(struct memory_map *map);
/* False if the kernel is known to lack the symbol. The address is 0 if it is hidden. */
bool running_kernel_symbol(const char *name, uint64_t *address);

#endif

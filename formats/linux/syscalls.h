/*
 * Names the system calls in the events of raw_syscalls, by the part's fact `arch`. A 64-bit kernel
 * gives the numbers of another table for a 32-bit process, and the event does not say which, so
 * this follows the arguments of each thread. A zeroed struct is ready for a part.
 */
#ifndef UBT_LINUX_SYSCALLS_H
#define UBT_LINUX_SYSCALLS_H

#include "common/stream/trace.h"
#include "formats/linux/syscall_tables.h"

struct syscall_names {
    struct syscall_table *table;
    ARRAY(uint8_t) threads; /* what each has shown of its word size */
};

/*
 * Such as "read". Empty for any other event, or if the name is not certain. Give it every sys_enter
 * of the part, in order.
 */
struct span syscall_name(struct syscall_names *names, const struct trace *trace,
                         const struct event *event);
/* Leaves it ready for the next part. */
void syscall_names_clear(struct syscall_names *names);

#endif

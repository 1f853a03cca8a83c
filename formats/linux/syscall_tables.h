/* The numbers of Linux's system calls, for each machine. */
#ifndef UBT_LINUX_SYSCALL_TABLES_H
#define UBT_LINUX_SYSCALL_TABLES_H

#include "common/base/span.h"

enum {
    SYSCALL_NUMBERS = 512
};

struct syscall_table {
    bool is_64_bit;
    struct span names[SYSCALL_NUMBERS]; /* by number; empty if unknown */
};

/* For a machine as uname names it. Has no names if that is unknown. The caller frees it. */
struct syscall_table *syscall_table_new(struct span machine);

#endif

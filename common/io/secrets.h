/*
 * Keeps a process's result from other users, once it is known to hold a recorded program's memory
 * or an address in the kernel. A process has one result, so this is global.
 */
#ifndef UBT_IO_SECRETS_H
#define UBT_IO_SECRETS_H

#include "common/base/basics.h"

/* The file is to lose its permissions for group and others before a secret is written. */
void secrets_guard_file(int fd);
/* Says that a secret is about to go into the result. */
void secrets_note(void);
bool secrets_are_in_result(void);

/* For a number that is shown in hex. The kernel has the upper half of 32 bits, or of 64. */
static inline void secrets_note_pointer(uint64_t value)
{
    if (value >> 31 == 1 || value >> 63 == 1)
        secrets_note();
}

#endif

/*
 * Makes a process's result unreadable by other users once it holds a recorded program's memory or a
 * kernel address. A process has one result, so the state is global.
 */
#ifndef UBT_IO_SECRETS_H
#define UBT_IO_SECRETS_H

#include "common/base/basics.h"

/* Registers the file whose group and other permissions are removed before a secret is written. */
void secrets_guard_file(int fd);
/* Says that a secret is about to go into the result. */
void secrets_note(void);
bool secrets_are_in_result(void);

/* Notes a secret if a number shown in hex is in the upper half of a 32- or 64-bit address space. */
static inline void secrets_note_pointer(uint64_t value)
{
    if (value >> 31 == 1 || value >> 63 == 1)
        secrets_note();
}

#endif

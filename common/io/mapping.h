/*
 * A file mapped into memory, for reading without a copy. The bytes may be changed, and the file is
 * not. If the file shrinks or its disk fails, the next access to what is lost calls fail().
 */
#ifndef UBT_IO_MAPPING_H
#define UBT_IO_MAPPING_H

#include "common/base/basics.h"

/*
 * `slack` zeros follow the file's `size` bytes. NULL if the system cannot map it, or another file
 * is mapped. The caller keeps `name`.
 */
uint8_t *mapping_open(int fd, uint64_t size, size_t slack, const char *name);
/* Gives back the pages that lie between two offsets. They return as the file has them. */
void mapping_release(size_t start, size_t end);
void mapping_close(void);

/* For a system call that has failed with EFAULT. */
_Noreturn void mapping_refuse(void);

#endif

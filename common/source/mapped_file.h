/* Compares a file on this machine with the one that a module was mapped from. */
#ifndef UBT_SOURCE_MAPPED_FILE_H
#define UBT_SOURCE_MAPPED_FILE_H

#include <sys/stat.h>

#include "common/stream/format.h"

/* Whether a file is on the device that a module was mapped from. */
bool file_has_device(const struct stat *status, const struct module *module);
/* Whether it has the module's inode. On btrfs and overlayfs, the device differs even so. */
bool file_has_inode(const struct stat *status, const struct module *module);
/* Changes when a file is written to. As in struct module: never 0 or VERSION_OVERWRITTEN. */
uint64_t file_version(const struct stat *status);
/* When an open file was created, in nanoseconds of the wall clock; 0 if that is unknown. */
uint64_t file_birth(int fd);

#endif

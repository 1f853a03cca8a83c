#define _GNU_SOURCE /* for statx() */
#include "common/source/mapped_file.h"

#include <fcntl.h>
#include <sys/sysmacros.h>

#include "common/base/clock.h"

bool file_has_device(const struct stat *status, const struct module *module)
{
    return ((uint64_t)major(status->st_dev) << 32 | minor(status->st_dev)) == module->device;
}

bool file_has_inode(const struct stat *status, const struct module *module)
{
    /* overlayfs may put the number of the layer in the high bits. */
    return file_has_device(status, module) ? status->st_ino == module->inode
                                           : (uint32_t)status->st_ino == (uint32_t)module->inode;
}

uint64_t file_version(const struct stat *status)
{
    return max_u64(clock_nanoseconds(status->st_mtim) + (uint64_t)status->st_size,
                   VERSION_OVERWRITTEN + 1);
}

uint64_t file_birth(int fd)
{
#ifdef STATX_BTIME
    struct statx status;

    if (statx(fd, "", AT_EMPTY_PATH, STATX_BTIME, &status) == 0 && (status.stx_mask & STATX_BTIME))
        return clock_nanoseconds((struct timespec){.tv_sec = (time_t)status.stx_btime.tv_sec,
                                                   .tv_nsec = (long)status.stx_btime.tv_nsec});
#endif
    (void)fd;
    return 0;
}

#define _GNU_SOURCE /* syscall */
#include "formats/linux/perf_call.h"

#include <errno.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/ioctl.h>
#include <sys/syscall.h>
#endif

#include "common/base/bytes.h"

_Static_assert(sizeof(struct perf_attr) == 96, "the kernel's layout has no padding");

/* The flags are C bit-fields, which a big-endian compiler lays out from the top. */
struct perf_attr perf_attr_encode(const struct perf_attr *attr)
{
    struct perf_attr encoded = *attr;

    encoded.size = sizeof encoded;
    if (host_is_big_endian()) {
        encoded.flags = 0;
        for (unsigned bit = 0; bit < 64; bit++)
            encoded.flags |= (attr->flags >> bit & 1) << (63 - bit);
    }
    return encoded;
}

#ifdef __linux__

int perf_call_open(const struct perf_attr *attr, pid_t task, uint32_t cpu)
{
    const unsigned long close_on_exec = 8;
    struct perf_attr encoded = perf_attr_encode(attr);

    return (int)syscall(SYS_perf_event_open, &encoded, (long)task, cpu == NONE ? -1L : (long)cpu,
                        -1L, close_on_exec);
}

bool perf_call_enable(int fd, bool enabled)
{
    return ioctl(fd, enabled ? _IO('$', 0) : _IO('$', 1), 0) == 0;
}

bool perf_call_share_ring(int fd, int owner)
{
    return ioctl(fd, _IO('$', 5), owner) == 0;
}

/* Not by ioctl(), whose request is signed in one C library and unsigned in another. */
bool perf_call_id(int fd, uint64_t *id)
{
    return syscall(SYS_ioctl, (long)fd, (unsigned long)_IOR('$', 7, uint64_t *), id) == 0;
}

#else

int perf_call_open(const struct perf_attr *attr, pid_t task, uint32_t cpu)
{
    (void)attr, (void)task, (void)cpu;
    errno = ENOSYS;
    return -1;
}

bool perf_call_enable(int fd, bool enabled)
{
    (void)fd, (void)enabled;
    errno = ENOSYS;
    return false;
}

bool perf_call_share_ring(int fd, int owner)
{
    (void)owner;
    return perf_call_enable(fd, false);
}

bool perf_call_id(int fd, uint64_t *id)
{
    *id = 0;
    return perf_call_enable(fd, false);
}

#endif

int perf_call_open_counting_lost(struct perf_attr *attr, pid_t task, uint32_t cpu)
{
    attr->read_format = READ_LOST;

    const int fd = perf_call_open(attr, task, cpu);

    if (fd >= 0 || errno != EINVAL)
        return fd;
    attr->read_format = 0;
    return perf_call_open(attr, task, cpu);
}

uint64_t perf_call_lost(int fd)
{
    uint64_t count_and_lost[2];

    return read(fd, count_and_lost, sizeof count_and_lost) == (ssize_t)sizeof count_and_lost
               ? count_and_lost[1]
               : 0;
}

int perf_call_try(struct perf_attr attr, pid_t task, uint32_t cpu)
{
    attr.flags |= ATTR_DISABLED;

    const int fd = perf_call_open(&attr, task, cpu);

    if (fd < 0)
        return errno;
    close(fd);
    return 0;
}

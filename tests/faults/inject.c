/*
 * Linked into a tool with --wrap, makes one of its calls fail. UBT_FAULT is a kind and a number:
 *
 *   memory N   the Nth allocation, and all after it
 *   write N    the Nth write or rename alone
 *   disk N     that one, and all after it
 *
 * A run that gets as far as the fault makes the directory `injected`.
 */
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);
ssize_t __real_write(int fd, const void *bytes, size_t size);
ssize_t __real_writev(int fd, const struct iovec *pieces, int count);
int __real_rename(const char *from, const char *to);
void *__wrap_calloc(size_t count, size_t size);
void *__wrap_realloc(void *memory, size_t size);
ssize_t __wrap_write(int fd, const void *bytes, size_t size);
ssize_t __wrap_writev(int fd, const struct iovec *pieces, int count);
int __wrap_rename(const char *from, const char *to);

/* Counts a call, if the fault is of this kind, and says whether it is to fail. */
static bool should_fail(const char *kind, bool lasts, int error)
{
    static long calls;
    const char *fault = getenv("UBT_FAULT");

    if (!fault || strncmp(fault, kind, strlen(kind)) != 0)
        return false;

    const long first = strtol(fault + strlen(kind), NULL, 10);

    if (++calls < first || (calls > first && !lasts))
        return false;
    mkdir("injected", 0700);
    errno = error;
    return true;
}

static bool memory_fails(void)
{
    return should_fail("memory", true, ENOMEM);
}

static bool disk_fails(void)
{
    return should_fail("write", false, EIO) || should_fail("disk", true, ENOSPC);
}

void *__wrap_calloc(size_t count, size_t size)
{
    return memory_fails() ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *memory, size_t size)
{
    return memory_fails() ? NULL : __real_realloc(memory, size);
}

/* A pipe has no such failures. The contract's suite tests one whose reader goes away. */
static bool write_fails(int fd)
{
    struct stat status;

    return !(fstat(fd, &status) == 0 && S_ISFIFO(status.st_mode)) && disk_fails();
}

ssize_t __wrap_write(int fd, const void *bytes, size_t size)
{
    return write_fails(fd) ? -1 : __real_write(fd, bytes, size);
}

ssize_t __wrap_writev(int fd, const struct iovec *pieces, int count)
{
    return write_fails(fd) ? -1 : __real_writev(fd, pieces, count);
}

int __wrap_rename(const char *from, const char *to)
{
    return disk_fails() ? -1 : __real_rename(from, to);
}

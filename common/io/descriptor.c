#define _GNU_SOURCE /* F_SETPIPE_SZ, fallocate, vmsplice */
#include "common/io/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "common/base/diag.h"

enum {
    PIPE_SIZE = 1 << 20,
    FIRST_PAUSE_NS = 50000,
    LONGEST_PAUSE_NS = 20000000,
};

/* After a failed call, whether to retry it. Waits first if the descriptor is not ready. */
static bool should_retry(int fd, short events)
{
    if (errno == EAGAIN)
        return poll(&(struct pollfd){fd, events, 0}, 1, -1) >= 0 || errno == EINTR;
    return errno == EINTR;
}

ssize_t descriptor_read(int fd, void *buffer, size_t size)
{
    for (;;) {
        const ssize_t got = read(fd, buffer, size);

        if (got >= 0 || !should_retry(fd, POLLIN))
            return got;
    }
}

ssize_t descriptor_read_at(int fd, void *buffer, size_t size, uint64_t offset)
{
    size_t done = 0;

    while (done < size) {
        const ssize_t got = pread(fd, (char *)buffer + done, size - done, (off_t)(offset + done));

        if (got == 0)
            break;
        if (got > 0)
            done += (size_t)got;
        else if (errno != EINTR)
            return -1;
    }
    return (ssize_t)done;
}

/* After a write that returned 0 or -1. */
static bool should_write_again(int fd, ssize_t result)
{
    if (result == 0)
        errno = ENOSPC;
    return should_retry(fd, POLLOUT);
}

bool descriptor_write(int fd, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t put = write(fd, (const char *)bytes + done, size - done);

        if (put > 0)
            done += (size_t)put;
        else if (!should_write_again(fd, put))
            return false;
    }
    return true;
}

struct iovec descriptor_piece(struct span bytes)
{
    struct iovec piece = {.iov_len = bytes.length};

    /* The structure serves for reading too, so its pointer is not const. */
    memcpy(&piece.iov_base, &bytes.data, sizeof piece.iov_base);
    return piece;
}

static ssize_t write_or_splice(int fd, const struct iovec *pieces, size_t count, bool *may_splice)
{
#ifdef __linux__
    if (*may_splice) {
        const ssize_t put = vmsplice(fd, pieces, count, 0);

        if (put >= 0 || errno == EAGAIN || errno == EINTR)
            return put;
    }
#endif
    *may_splice = false;
    return writev(fd, pieces, (int)count);
}

bool descriptor_write_pieces(int fd, struct iovec *pieces, size_t count, bool *may_splice)
{
    while (count > 0) {
        const ssize_t put = write_or_splice(fd, pieces, count, may_splice);
        size_t done = put > 0 ? (size_t)put : 0;

        if (put <= 0 && !should_write_again(fd, put))
            return false;
        for (; count > 0 && done >= pieces->iov_len; pieces++, count--)
            done -= pieces->iov_len;
        if (count > 0)
            *pieces = (struct iovec){(char *)pieces->iov_base + done, pieces->iov_len - done};
    }
    return true;
}

void descriptor_write_last(int fd, const void *bytes, size_t size)
{
    if (poll(&(struct pollfd){fd, POLLOUT, 0}, 1, 0) > 0) {
        descriptor_write(fd, bytes, size);
    } else if (fork() == 0) {
        sigset_t none;

        sigemptyset(&none);
        sigprocmask(SIG_SETMASK, &none, NULL);
        close(STDERR_FILENO);
        descriptor_write(fd, bytes, size);
        _exit(0);
    }
}

/* No event tells that a pipe is empty. */
void descriptor_wait_until_read(int fd)
{
    int unread = 0;

    for (long pause = FIRST_PAUSE_NS; ioctl(fd, FIONREAD, &unread) == 0 && unread > 0 &&
                                      poll(&(struct pollfd){fd, 0, 0}, 1, 0) <= 0;
         pause += pause < LONGEST_PAUSE_NS ? pause / 4 : 0)
        nanosleep(&(struct timespec){0, pause}, NULL);
}

bool descriptor_is_ready_within(int fd, int milliseconds)
{
    return poll(&(struct pollfd){fd, POLLIN, 0}, 1, milliseconds) > 0;
}

bool descriptor_is_ready(int fd)
{
    return descriptor_is_ready_within(fd, 0);
}

bool descriptor_is_pipe(int fd)
{
    struct stat status;

    return fstat(fd, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
}

void descriptor_widen_pipe(int fd)
{
#ifdef F_SETPIPE_SZ
    fcntl(fd, F_SETPIPE_SZ, PIPE_SIZE);
#else
    (void)fd;
#endif
}

void descriptor_reserve_space(int fd, uint64_t size)
{
#ifdef FALLOC_FL_KEEP_SIZE
    fallocate(fd, FALLOC_FL_KEEP_SIZE, 0, (off_t)size);
#else
    (void)fd;
    (void)size;
#endif
}

void descriptor_return_space(int fd)
{
    struct stat status;

    if (fstat(fd, &status) != 0 || ftruncate(fd, status.st_size) != 0)
        diag_info("cannot give back unused disk space: %s", strerror(errno));
}

void descriptor_make_pipe(int ends[2])
{
    if (pipe(ends) != 0)
        fail("cannot make a pipe: %s", strerror(errno));
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
}

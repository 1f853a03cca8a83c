#include "common/io/backlog.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "common/base/memory.h"
#include "common/io/child.h"
#include "common/io/descriptor.h"

enum {
    BACKLOG_SIZE = 8 << 20
};

/* After any error it just returns, and the tool finds its input cut. */
static void relay(int from, int to, uint8_t *backlog)
{
    size_t start = 0;
    size_t end = 0;

    for (bool ended = false; !ended || start < end;) {
        struct pollfd ends[] = {{ended || end == BACKLOG_SIZE ? -1 : from, POLLIN, 0},
                                {to, start < end ? POLLOUT : 0, 0}};

        if ((poll(ends, COUNT_OF(ends), -1) < 0 && errno != EINTR) || (ends[1].revents & ~POLLOUT))
            return;
        if (ends[0].revents) {
            const ssize_t got = descriptor_read(from, backlog + end, BACKLOG_SIZE - end);

            ended = got <= 0;
            end += ended ? 0 : (size_t)got;
        }
        if (ends[1].revents) {
            const ssize_t put = write(to, backlog + start, end - start);

            if (put < 0 && errno != EAGAIN && errno != EINTR)
                return;
            start += put < 0 ? 0 : (size_t)put;
        }
        if (start == end)
            start = end = 0;
    }
}

void input_allow_backlog(struct input *in)
{
    if (in->backlog_pid > 0 || in->ended || !descriptor_is_pipe(in->fd))
        return;

    uint8_t *backlog = reallocate(NULL, BACKLOG_SIZE, 1);
    int ends[2];

    descriptor_make_pipe(ends);
    descriptor_widen_pipe(ends[0]);
    in->backlog_pid = child_fork();
    if (in->backlog_pid == 0) {
        close(ends[0]);
        fcntl(ends[1], F_SETFL, O_NONBLOCK);
        relay(in->fd, ends[1], backlog);
        _exit(0);
    }
    free(backlog);
    close(ends[1]);
    close(in->fd);
    in->fd = ends[0];
}

#include "tools/ubt-bpf/relay.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <time.h>

#include "common/base/diag.h"
#include "common/base/units.h"
#include "common/io/descriptor.h"
#include "common/tool/signals.h"
#include "formats/linux/command.h"

enum {
    BATCH_SIZE = 256 << 10,
    /* A program may submit records without waking us, and a signal may come just before a wait. */
    TICK_MS = 100,
    MILLISECOND = 1000000,
    LONGEST_NAP_NS = 10000000,
};

static uint64_t now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static _Noreturn void refuse_absent_reader(const struct output *out)
{
    fail("%s: the reader has gone away, so the recording is given up", out->name);
}

/* Ticks are counted, not seconds, so that time spent suspended is not held against the reader. */
static void wait_for_reader(const struct relay *relay)
{
    struct pollfd reader = {.fd = relay->out->fd, .events = POLLOUT};

    for (uint64_t ticks = 0; ticks <= (relay->stall_limit - 1) / MILLISECOND / TICK_MS; ticks++)
        if (poll(&reader, 1, TICK_MS) > 0)
            return;
    fail("%s: the reader has stalled for %s, so the recording is given up; "
         "record to a file with -o, or raise --stall-limit",
         relay->out->name, format_duration(relay->stall_limit).text);
}

/* A pipe gets no more at a time than it promises to take, as a blocked write could last forever. */
static void deliver(const struct relay *relay, struct span bytes)
{
    const struct output *out = relay->out;
    const bool may_stall =
        bytes.length > 0 && relay->stall_limit > 0 && descriptor_is_pipe(out->fd);

    while (bytes.length > 0) {
        const size_t size = may_stall && bytes.length > PIPE_BUF ? PIPE_BUF : bytes.length;

        if (may_stall)
            wait_for_reader(relay);
        if (!descriptor_write(out->fd, bytes.data, size)) {
            if (errno == EPIPE)
                refuse_absent_reader(out);
            fail("%s: cannot write: %s", out->name, strerror(errno));
        }
        bytes = span_after(bytes, size);
    }
}

/* Relays some of each ring. Returns the most that one of them gave. */
static size_t relay_batch(const struct relay *relay, struct output *batch)
{
    struct bpf_loader *loader = relay->loader;
    size_t most = 0;

    output_clear(batch);
    for (size_t i = 0; i < loader->rings.count; i++)
        most = (size_t)max_u64(most, bpf_ring_take(&loader->rings.items[i], batch, BATCH_SIZE));
    deliver(relay, output_contents(batch));
    return most;
}

/*
 * To wake for every record would be to spin, if a program reports wake-ups: ours among them. So
 * records are left to gather, for as long as the smallest ring would hold a byte a nanosecond,
 * unless the last batch shows it to be filling fast.
 */
static void nap(const struct bpf_loader *loader, size_t taken)
{
    uint64_t nanoseconds = LONGEST_NAP_NS;

    for (size_t i = 0; i < loader->rings.count; i++)
        nanoseconds = min_u64(nanoseconds, loader->rings.items[i].size);
    if (taken < nanoseconds / 4)
        nanosleep(&(struct timespec){.tv_nsec = (long)nanoseconds}, NULL);
}

void relay_while_recording(const struct relay *relay, uint64_t duration)
{
    const struct bpf_loader *loader = relay->loader;
    const struct output *out = relay->out;
    const uint64_t start = now();
    struct output batch = {0};
    ARRAY(struct pollfd) watched = {0};

    array_push(&watched, (struct pollfd){.fd = descriptor_is_pipe(out->fd) ? out->fd : -1});
    array_push(&watched, (struct pollfd){.fd = command_descriptor(), .events = POLLIN});
    for (size_t i = 0; i < loader->rings.count; i++)
        array_push(&watched, (struct pollfd){.fd = loader->rings.items[i].fd, .events = POLLIN});
    for (uint64_t spent = 0; spent < duration && !signals_interrupted() && !command_has_ended();
         spent = now() - start) {
        const int patience = (int)min_u64((duration - spent) / MILLISECOND + 1, TICK_MS);

        if (poll(watched.items, watched.count, patience) > 0 && watched.items[0].revents != 0)
            refuse_absent_reader(out);

        const size_t most = relay_batch(relay, &batch);

        if (most > 0 && most < BATCH_SIZE)
            nap(loader, most);
    }
    array_free(&watched);
    output_free(&batch);
}

void relay_rest(const struct relay *relay)
{
    struct output batch = {0};

    while (relay_batch(relay, &batch) > 0)
        continue;
    output_free(&batch);
}

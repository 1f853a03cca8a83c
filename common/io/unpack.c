#include "common/io/unpack.h"

#include <errno.h>
#include <unistd.h>

#include "common/base/diag.h"
#include "common/io/child.h"
#include "common/io/descriptor.h"
#include "common/io/output.h"

#define ZSTD_MAGIC "\x28\xb5\x2f\xfd"
/* The largest window there is. Without this, zstd refuses one of over 128 MiB. */
#define ZSTD_ANY_WINDOW (SIZE_MAX > UINT32_MAX ? "--long=31" : "--long=30")

enum {
    ZSTD_SINGLE_SEGMENT = 0x20,
    ZSTD_USUAL_WINDOW_LOG = 27,
    PIECE_SIZE = 256 << 10,
};

static const struct packer {
    const char *program;
    struct span magic;
    const char *option; /* or NULL */
} PACKERS[] = {
    {"gzip", {"\x1f\x8b\x08", 3}, NULL},
    {"xz", {"\xfd\x37\x7a\x58\x5a\0", 6}, NULL},
    {"zstd", {ZSTD_MAGIC, 4}, ZSTD_ANY_WINDOW},
    /* The skippable frame that pzstd starts with. */
    {"zstd", {"\x50\x2a\x4d\x18", 4}, ZSTD_ANY_WINDOW},
};

static struct unpacker run(const char *program, const char *option, int source)
{
    const char *const arguments[] = {program, "-dc", option, NULL};
    int ends[2];

    descriptor_make_pipe(ends);
    descriptor_widen_pipe(ends[0]);

    const pid_t child = child_run(arguments, source, ends[1]);
    const int error = errno;

    close(source);
    close(ends[1]);
    if (child < 0)
        close(ends[0]);
    errno = error;
    return (struct unpacker){child, child < 0 ? -1 : ends[0]};
}

static struct unpacker require(struct unpacker unpacker, const char *program, const char *name)
{
    if (unpacker.pid < 0)
        fail("%s: is compressed with %s, which cannot be run: %s; install %s", name, program,
             strerror(errno), program);
    return unpacker;
}

struct unpacker unpacker_try(const char *program, int source)
{
    return run(program, NULL, source);
}

struct unpacker unpacker_start(const char *program, const char *name, int source)
{
    return require(unpacker_try(program, source), program, name);
}

size_t unpacker_read(struct unpacker unpacker, struct output *out)
{
    const ssize_t got = descriptor_read(unpacker.fd, output_reserve(out, PIECE_SIZE), PIECE_SIZE);
    const size_t size = got > 0 ? (size_t)got : 0;

    out->used += size;
    return size;
}

bool unpacker_finish(struct unpacker unpacker)
{
    close(unpacker.fd);
    return child_wait(unpacker.pid) == 0;
}

/* In MiB, if the input starts with a zstd frame that states a window above the usual; else 0. */
static uint32_t long_window(struct input *in)
{
    const struct span header = input_peek(in, 6);

    if (header.length < 6 || !span_starts_with(header, ZSTD_MAGIC) ||
        (header.data[4] & ZSTD_SINGLE_SEGMENT))
        return 0;

    const unsigned log = 10 + ((uint8_t)header.data[5] >> 3U);

    return log > ZSTD_USUAL_WINDOW_LOG ? UINT32_C(1) << (log - 20) : 0;
}

/* A pipe cannot be rewound, so a helper passes on what was read from it, and then the rest. */
static int start_feeder(struct input *in)
{
    int ends[2];

    descriptor_make_pipe(ends);
    in->feeder_pid = child_fork();
    if (in->feeder_pid == 0) {
        ssize_t size = (ssize_t)in->end;

        close(ends[0]);
        while (size > 0 && descriptor_write(ends[1], in->buffer, (size_t)size))
            size = descriptor_read(in->fd, in->buffer, in->capacity);
        _exit(0);
    }
    close(ends[1]);
    return ends[0];
}

static void unpack_with(struct input *in, const struct packer *packer)
{
    in->long_window = long_window(in);
    if (in->seekable)
        input_seek(in, 0);

    const int source = in->seekable ? in->fd : start_feeder(in);
    const struct unpacker unpacker =
        require(run(packer->program, packer->option, source), packer->program, in->name);

    if (source == in->fd)
        in->fd = -1;
    in->unpacker = packer->program;
    in->unpacker_pid = unpacker.pid;
    input_restart(in, unpacker.fd);
}

void input_unpack(struct input *in)
{
    for (size_t i = 0; i < COUNT_OF(PACKERS); i++) {
        if (in->fd >= 0 && span_equal(input_peek(in, PACKERS[i].magic.length), PACKERS[i].magic)) {
            unpack_with(in, &PACKERS[i]);
            return;
        }
    }
}

#include "common/io/unpack.h"

#include <errno.h>
#include <unistd.h>

#include "common/base/diag.h"
#include "common/io/child.h"
#include "common/io/descriptor.h"

static const struct {
    const char *program;
    struct span magic;
} PACKERS[] = {
    {"gzip", {"\x1f\x8b\x08", 3}},
    {"xz", {"\xfd\x37\x7a\x58\x5a\0", 6}},
    {"zstd", {"\x28\xb5\x2f\xfd", 4}},
    {"zstd", {"\x50\x2a\x4d\x18", 4}}, /* the skippable frame that pzstd starts with */
};

pid_t unpacker_start(const char *program, const char *name, int input_fd, int output_fd)
{
    const char *const arguments[] = {program, "-dc", NULL};
    const pid_t child = child_run(arguments, input_fd, output_fd);

    if (child < 0)
        fail("%s: is compressed with %s, which cannot be run: %s; install %s", name, program,
             strerror(errno), program);
    return child;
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

static void unpack_with(struct input *in, const char *program)
{
    const bool rewinds = in->seekable;
    int ends[2];

    if (rewinds)
        input_seek(in, 0);

    const int source = rewinds ? in->fd : start_feeder(in);

    descriptor_make_pipe(ends);
    in->unpacker = program;
    in->unpacker_pid = unpacker_start(program, in->name, source, ends[1]);
    close(ends[1]);
    if (!rewinds)
        close(source);
    input_restart(in, ends[0]);
}

void input_unpack(struct input *in)
{
    for (size_t i = 0; i < COUNT_OF(PACKERS); i++) {
        if (in->fd >= 0 && span_equal(input_peek(in, PACKERS[i].magic.length), PACKERS[i].magic)) {
            unpack_with(in, PACKERS[i].program);
            return;
        }
    }
}

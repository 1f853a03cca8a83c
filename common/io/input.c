#include "common/io/input.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/diag.h"
#include "common/base/memory.h"
#include "common/io/child.h"
#include "common/io/descriptor.h"
#include "common/io/mapping.h"
#include "common/io/output.h"
#include "common/io/scratch.h"

enum {
    /* Small enough to stay in the processor's cache from the read to the parse. */
    BUFFER_SIZE = 128 << 10,
    FLUSH_INTERVAL_MS = 4,
    /* A smaller file is read sooner than it is mapped. */
    MAPPED_SIZE_LEAST = 1 << 20,
    MAPPED_STEP = 1 << 20,
    /* Pages are given back at between these distances, since a reader may look back. */
    RELEASED_NEAREST = 2 << 20,
    RELEASED_FURTHEST = 64 << 20,
};

struct input_copy {
    struct output file;
    uint64_t start; /* the range of input offsets that has been copied */
    uint64_t end;
    uint64_t zeros; /* trailing zeros, written only if other bytes follow */
};

static struct input *input_new(const char *name, size_t capacity)
{
    struct input *in = allocate(1, sizeof *in);

    in->name = name;
    in->fd = -1;
    in->capacity = capacity;
    in->buffer = allocate_resident(capacity + INPUT_SLACK, 1);
    return in;
}

void input_restart(struct input *in, int fd)
{
    const off_t position = lseek(fd, 0, SEEK_CUR);
    struct stat status;

    if (in->fd >= 0)
        close(in->fd);
    in->fd = fd;
    in->start = in->end = 0;
    in->buffer_offset = 0;
    in->ended = false;
    /* Files under /proc and /sys claim to be empty, and are not. */
    in->seekable = fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && position >= 0 &&
                   status.st_size > position;
    in->origin = in->seekable ? (uint64_t)position : 0;
    in->size = in->seekable ? (uint64_t)(status.st_size - position) : 0;
    descriptor_widen_pipe(fd);
}

struct input *input_from_descriptor(int fd, const char *name)
{
    struct input *in = input_new(name, BUFFER_SIZE);

    input_restart(in, fd);
    return in;
}

struct input *input_from_memory(struct span bytes, const char *name)
{
    struct input *in = input_new(name, bytes.length);

    if (bytes.length > 0)
        memcpy(in->buffer, bytes.data, bytes.length);
    in->size = in->end = bytes.length;
    in->ended = in->seekable = true;
    return in;
}

struct input *input_look_ahead(struct input *in, size_t size)
{
    struct input *ahead = allocate(1, sizeof *ahead);

    size = input_peek(in, size).length;
    *ahead = (struct input){in->name,      input_data(in),      .end = size,      .fd = -1,
                            .ended = true, .is_borrowed = true, .seekable = true, .size = size};
    return ahead;
}

struct input *input_open(const char *path)
{
    const bool standard = strcmp(path, "-") == 0;
    const char *name = standard ? "standard input" : path;
    const int fd = standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)
                            : open(path, O_RDONLY | O_NOCTTY | O_CLOEXEC);
    struct stat status;

    if (fd < 0 || fstat(fd, &status) != 0)
        fail("%s: cannot open: %s", name, strerror(errno));
    if (S_ISDIR(status.st_mode))
        fail("%s: is a directory; name a file", name);
    if (isatty(fd))
        fail("%s is a terminal; name a file or use a pipe (see %s --help)", name, diag_program());
    return input_from_descriptor(fd, name);
}

void input_close(struct input *in)
{
    if (!in)
        return;
    if (in->fd >= 0)
        close(in->fd);
    child_stop(in->unpacker_pid);
    child_stop(in->feeder_pid);
    child_stop(in->backlog_pid);
    if (in->shows_progress)
        diag_progress_end();
    if (in->copy) {
        close(in->copy->file.fd);
        output_free(&in->copy->file);
        free(in->copy);
    }
    if (in->is_mapped)
        mapping_close();
    else if (!in->is_borrowed)
        free(in->buffer);
    free(in);
}

struct span input_map(struct input *in)
{
    const uint64_t end = in->buffer_offset + in->end;
    const bool is_large_file = in->seekable && in->fd >= 0 && in->size >= MAPPED_SIZE_LEAST;
    uint8_t *bytes = is_large_file && in->origin == 0 && end <= in->size
                         ? mapping_open(in->fd, in->size, INPUT_SLACK, in->name)
                         : NULL;

    if (bytes) {
        free(in->buffer);
        in->buffer = bytes;
        in->start = (size_t)input_offset(in);
        in->end = (size_t)end;
        in->buffer_offset = 0;
        in->is_mapped = true;
    }
    return span_of_bytes(in->buffer, in->is_mapped ? (size_t)in->size : 0);
}

void input_refuse_packed(const struct input *in, const char *problem)
{
    diag_cut_input();
    if (in->long_window > 0)
        fail("%s: %s %s: either its window of %" PRIu32 " MiB does not fit in memory, "
             "or the file is damaged",
             in->name, in->unpacker, problem, in->long_window);
    fail("%s: %s %s: the file is cut or damaged", in->name, in->unpacker, problem);
}

static void reach_end(struct input *in)
{
    in->ended = true;
    if (in->unpacker_pid <= 0)
        return;
    in->unpacker_failed = child_wait(in->unpacker_pid) != 0;
    in->unpacker_pid = 0;
    if (in->unpacker_failed && !in->tolerates_unpacker)
        input_refuse_packed(in, "cannot unpack all of it");
}

static void write_zeros(struct input_copy *copy)
{
    while (copy->zeros > 0) {
        const size_t step = (size_t)min_u64(copy->zeros, BUFFER_SIZE);

        output_repeat(&copy->file, 0, step);
        copy->zeros -= step;
    }
}

/* Adds the buffer to the copy, up to the index `end`. */
static void extend_copy(struct input *in, size_t end)
{
    struct input_copy *copy = in->copy;
    const uint8_t *from = in->buffer + (copy->end - in->buffer_offset);
    const size_t size = (size_t)(in->buffer + end - from);

    copy->end += size;
    if (size == 0 || (from[0] == 0 && memcmp(from, from + 1, size - 1) == 0)) {
        copy->zeros += size;
        if (copy->zeros > INPUT_PADDING_MAX)
            fail("%s: offset %" PRIu64 ": found more than 1 GiB of zeros; does the input end?",
                 in->name, copy->end - copy->zeros);
        return;
    }
    write_zeros(copy);
    output_span(&copy->file, span_of_bytes(from, size));
}

/* Moves what is unread to the front, and doubles the buffer if that leaves less than half free. */
static void make_room(struct input *in)
{
    if (in->copy)
        extend_copy(in, in->start);
    memmove(in->buffer, input_data(in), in->end - in->start);
    in->buffer_offset += in->start;
    in->end -= in->start;
    in->start = 0;
    if (in->end > in->capacity / 2) {
        in->buffer = reallocate(in->buffer, in->capacity + INPUT_SLACK, 2);
        in->capacity *= 2;
    }
}

/* A stage that keeps up with the one before is idle all the time, and each flush wakes the next. */
static void flush_if_idle(struct input *in)
{
    const uint64_t now = clock_now() / 1000000;
    const int wait = in->next_flush > now ? (int)(in->next_flush - now) : 0;

    if (in->flush_when_idle->used == 0 || descriptor_is_ready_within(in->fd, wait))
        return;
    output_flush(in->flush_when_idle);
    in->next_flush = now + (uint64_t)wait + FLUSH_INTERVAL_MS;
}

static void move_on_in_mapping(struct input *in)
{
    mapping_release(in->start - (size_t)min_u64(in->start, RELEASED_FURTHEST),
                    in->start - (size_t)min_u64(in->start, RELEASED_NEAREST));
    in->ended = in->end == in->size;
    in->end = (size_t)min_u64(in->end + MAPPED_STEP, in->size);
}

static void read_more(struct input *in)
{
    if (in->start == in->end || in->capacity - in->end < in->capacity / 4)
        make_room(in);
    if (in->flush_when_idle && !in->seekable)
        flush_if_idle(in);
    if (in->wait && !in->seekable)
        in->wait(in->wait_context, in->fd);

    const ssize_t got = descriptor_read(in->fd, in->buffer + in->end, in->capacity - in->end);

    if (got < 0)
        fail("%s: cannot read at offset %" PRIu64 ": %s", in->name, in->buffer_offset + in->end,
             strerror(errno));
    in->end += (size_t)got;
    memset(in->buffer + in->end, 0, INPUT_SLACK);
    if (got == 0)
        reach_end(in);
}

size_t input_refill(struct input *in, size_t wanted)
{
    while (in->end - in->start < wanted && !in->ended) {
        if (in->is_mapped)
            move_on_in_mapping(in);
        else
            read_more(in);
        if (in->shows_progress)
            diag_progress(in->name, input_offset(in), in->size);
    }
    return in->end - in->start;
}

uint64_t input_discard(struct input *in, uint64_t count)
{
    const uint64_t from = input_offset(in);

    if (in->seekable && count > in->end - in->start && from <= in->size) {
        input_seek(in, from + min_u64(count, in->size - from));
        return input_offset(in) - from;
    }
    for (uint64_t left = count; left > 0 && input_fill(in, 1) > 0;) {
        const size_t step = (size_t)min_u64(left, in->end - in->start);

        input_skip(in, step);
        left -= step;
    }
    return input_offset(in) - from;
}

void input_discard_padding(struct input *in)
{
    input_discard(in, in->seekable ? UINT64_MAX : INPUT_PADDING_MAX);
}

void input_begin_copy(struct input *in)
{
    const struct input_copy copy = {scratch_open(), input_offset(in), input_offset(in), 0};

    in->copy = allocate(1, sizeof copy);
    *in->copy = copy;
}

void input_end_copy(struct input *in)
{
    extend_copy(in, in->end);
    write_zeros(in->copy);

    struct input_copy copy = *in->copy;

    free(in->copy);
    in->copy = NULL;
    input_discard_padding(in);
    child_stop(in->unpacker_pid);
    in->unpacker_pid = 0;
    input_restart(in, scratch_rewind(&copy.file));
    in->seekable = true;
    in->origin = 0 - copy.start;
    in->buffer_offset = in->size = copy.end;
    input_seek(in, copy.start);
}

void input_make_seekable(struct input *in)
{
    if (in->seekable)
        return;
    input_begin_copy(in);
    input_discard(in, UINT64_MAX);
    input_end_copy(in);
}

void input_seek(struct input *in, uint64_t offset)
{
    offset = min_u64(offset, in->size);
    if (in->fd < 0) {
        in->start = (size_t)offset;
        return;
    }
    if (in->is_mapped) {
        if (offset < in->start)
            mapping_release(0, (size_t)in->size + INPUT_SLACK);
        in->start = in->end = (size_t)offset;
        in->ended = false;
        return;
    }
    if (lseek(in->fd, (off_t)(in->origin + offset), SEEK_SET) < 0)
        fail("%s: cannot seek to offset %" PRIu64 ": %s", in->name, offset, strerror(errno));
    in->buffer_offset = offset;
    in->start = in->end = 0;
    in->ended = false;
}

size_t input_read_at(const struct input *in, uint64_t offset, void *buffer, size_t size)
{
    if (offset >= in->size)
        return 0;
    size = (size_t)min_u64(size, in->size - offset);
    if (in->fd < 0) {
        memcpy(buffer, in->buffer + offset, size);
        return size;
    }

    const ssize_t got = descriptor_read_at(in->fd, buffer, size, in->origin + offset);

    if (got < 0)
        fail("%s: cannot read at offset %" PRIu64 ": %s", in->name, offset, strerror(errno));
    return (size_t)got;
}

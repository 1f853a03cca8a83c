#include "common/io/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/diag.h"
#include "common/base/memory.h"
#include "common/io/descriptor.h"
#include "common/io/mapping.h"
#include "common/io/splice.h"

enum {
    ROUND_SIZE = 128 << 10,
    REST_MAX = 8 << 10,
    BUFFER_SIZE = ROUND_SIZE + REST_MAX,
    /* A span of at least this size is written directly, without a copy into the buffer. */
    DIRECT_SIZE = 32 << 10,
    /* Likewise for a span of a mapped file, which the kernel need not copy either. */
    SPLICED_SIZE = 2 << 10,
};

struct output output_to_descriptor(int fd, const char *name)
{
    return (struct output){.fd = fd, .name = name};
}

void output_free(struct output *out)
{
    splicer_free(out->splicer);
    free(out->buffer);
    *out = (struct output){0};
}

static _Noreturn void fail_to_write(struct output *out)
{
    out->broken = true;
    /* The reader has closed the pipe, and SIGPIPE is being ignored. */
    if (errno == EPIPE)
        fail_silently();
    if (errno == EFAULT && out->splicer)
        mapping_refuse();
    fail("%s: cannot write: %s", out->name, strerror(errno));
}

/* The buffer and then `more`, in one call, since each call wakes a pipe's reader. */
static bool try_flush_with(struct output *out, struct span more)
{
    struct iovec pieces[] = {descriptor_piece(output_contents(out)), descriptor_piece(more)};
    const size_t size = out->used + more.length;

    if ((out->splicer && !splicer_flush(out->splicer)) ||
        (size > 0 && !descriptor_write_pieces(out->fd, pieces, COUNT_OF(pieces), &(bool){false})))
        return false;
    out->flushed += size;
    out->used = 0;
    return true;
}

bool output_try_flush(struct output *out)
{
    return try_flush_with(out, (struct span){0});
}

void output_flush(struct output *out)
{
    if (out->name && !output_try_flush(out))
        fail_to_write(out);
}

void output_set_lasting(struct output *out, struct span mapped)
{
    if (out->splicer) {
        output_flush(out);
        splicer_wait(out->splicer);
    }
    splicer_free(out->splicer);
    out->splicer = out->name && mapped.length > 0 ? splicer_new(out->fd) : NULL;
    out->lasting = mapped;
}

/* A file system takes a write sooner if it ends at a round offset, so the rest waits. */
static void flush_most(struct output *out)
{
    const size_t rest = (size_t)(output_offset(out) % ROUND_SIZE);

    if (!out->name || rest >= out->used || rest > REST_MAX)
        return;
    out->used -= rest;

    const uint8_t *left = out->buffer + out->used;

    output_flush(out);
    memmove(out->buffer, left, rest);
    out->used = rest;
}

void output_make_room(struct output *out, size_t size)
{
    flush_most(out);
    if (size >= out->capacity - out->used)
        output_flush(out);
    if (size < out->capacity - out->used)
        return;

    const uint64_t least = out->name ? BUFFER_SIZE : max_u64(out->capacity * (uint64_t)2, 64);
    const size_t capacity =
        (size_t)min_u64(max_u64(least, (uint64_t)out->used + size + 1), SIZE_MAX);

    out->buffer = reallocate(out->buffer, capacity, 1);
    out->capacity = capacity;
}

static void write_lasting(struct output *out, struct span bytes)
{
    if (out->used > SPLICE_COPY_MAX)
        output_flush(out);
    if (!splicer_add(out->splicer, output_contents(out), bytes))
        fail_to_write(out);
    out->flushed += out->used + bytes.length;
    out->used = 0;
}

void output_span(struct output *out, struct span bytes)
{
    if (bytes.length >= SPLICED_SIZE && out->splicer && span_is_inside(bytes, out->lasting)) {
        write_lasting(out, bytes);
    } else if (bytes.length >= DIRECT_SIZE && out->name) {
        if (!try_flush_with(out, bytes))
            fail_to_write(out);
    } else if (bytes.length > 0) {
        memcpy(output_reserve(out, bytes.length), bytes.data, bytes.length);
        out->used += bytes.length;
    }
}

void output_repeat(struct output *out, char c, size_t count)
{
    memset(output_reserve(out, count), c, count);
    out->used += count;
}

void output_decimal(struct output *out, uint64_t value)
{
    size_t length = 1;

    for (uint64_t rest = value; rest >= 10; rest /= 10)
        length++;

    uint8_t *digits = output_reserve(out, length);

    out->used += length;
    for (; length > 0; value /= 10)
        digits[--length] = (uint8_t)('0' + value % 10);
}

void output_signed(struct output *out, int64_t value)
{
    if (value < 0)
        output_char(out, '-');
    output_decimal(out, value < 0 ? 0 - (uint64_t)value : (uint64_t)value);
}

void output_format(struct output *out, const char *format, ...)
{
    for (size_t room = 128;;) {
        char *at = (char *)output_reserve(out, room);
        va_list values;

        va_start(values, format);
        const int length = vsnprintf(at, room, format, values);
        va_end(values);
        if (length < 0)
            fail("cannot format text: %s", strerror(errno));
        if ((size_t)length < room) {
            out->used += (size_t)length;
            return;
        }
        room = (size_t)length + 1;
    }
}

void output_escaped(struct output *out, struct span text, enum escape_style style)
{
    while (text.length > 0) {
        const size_t plain = escape_plain_length(text, style);

        output_span(out, (struct span){text.data, plain});
        text = span_after(text, plain);
        if (text.length > 0) {
            char *at = (char *)output_reserve(out, ESCAPE_SIZE);

            out->used += escape_character(&text, style, at);
        }
    }
}

void output_tsv_cell(struct output *out, struct span text)
{
    const int first = text.length > 0 ? text.data[0] : 0;

    if (first == '=' || first == '+' || first == '-' || first == '@' || first == '"') {
        output_format(out, "\\x%02x", (unsigned)first);
        text = span_after(text, 1);
    }
    output_escaped(out, text, ESCAPE_TSV);
}

void output_counted(struct output *out, struct span bytes)
{
    output_varint(out, bytes.length);
    output_span(out, bytes);
}

bool output_can_patch(const struct output *out)
{
    struct stat status;

    return out->name && fstat(out->fd, &status) == 0 && S_ISREG(status.st_mode) &&
           (fcntl(out->fd, F_GETFL) & O_APPEND) == 0 &&
           lseek(out->fd, 0, SEEK_CUR) == (off_t)out->flushed;
}

void output_patch(struct output *out, uint64_t offset, struct span bytes)
{
    output_flush(out);
    if (lseek(out->fd, (off_t)offset, SEEK_SET) < 0 ||
        !descriptor_write(out->fd, bytes.data, bytes.length) ||
        lseek(out->fd, (off_t)out->flushed, SEEK_SET) < 0)
        fail_to_write(out);
}

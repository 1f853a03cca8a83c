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

enum {
    BUFFER_SIZE = 128 << 10,
    /* A span of at least this size is written directly, without a copy into the buffer. */
    DIRECT_SIZE = 32 << 10,
};

struct output output_to_descriptor(int fd, const char *name)
{
    return (struct output){.fd = fd, .name = name};
}

void output_free(struct output *out)
{
    free(out->buffer);
    *out = (struct output){0};
}

static _Noreturn void fail_to_write(struct output *out)
{
    out->broken = true;
    /* The reader has closed the pipe, and SIGPIPE is being ignored. */
    if (errno == EPIPE)
        fail_silently();
    fail("%s: cannot write: %s", out->name, strerror(errno));
}

static void write_through(struct output *out, struct span bytes)
{
    if (!descriptor_write(out->fd, bytes.data, bytes.length))
        fail_to_write(out);
    out->flushed += bytes.length;
}

void output_flush(struct output *out)
{
    if (out->name) {
        write_through(out, output_contents(out));
        out->used = 0;
    }
}

void output_make_room(struct output *out, size_t size)
{
    output_flush(out);
    if (size < out->capacity - out->used)
        return;

    const uint64_t least = out->name ? BUFFER_SIZE : max_u64(out->capacity * (uint64_t)2, 64);
    const size_t capacity =
        (size_t)min_u64(max_u64(least, (uint64_t)out->used + size + 1), SIZE_MAX);

    out->buffer = reallocate(out->buffer, capacity, 1);
    out->capacity = capacity;
}

void output_span(struct output *out, struct span bytes)
{
    if (out->name && bytes.length >= DIRECT_SIZE) {
        output_flush(out);
        write_through(out, bytes);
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

void output_little_endian(struct output *out, uint64_t value, size_t size)
{
    store_u64(output_reserve(out, sizeof value), value, false);
    out->used += size;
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

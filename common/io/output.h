/*
 * The buffered writer. With a descriptor it writes when its buffer is full; without one it grows,
 * and serves to build a string or a record. A zeroed struct is an empty one in memory.
 * A failed write calls fail(), so callers check nothing.
 */
#ifndef UBT_IO_OUTPUT_H
#define UBT_IO_OUTPUT_H

#include "common/base/bytes.h"
#include "common/base/escape.h"

struct splicer;

struct output {
    uint8_t *buffer;
    size_t used;
    size_t capacity;
    uint64_t flushed; /* bytes that have left the buffer */
    const char *name; /* NULL in memory */
    int fd;
    bool broken;             /* a write has failed */
    struct span lasting;     /* see output_set_lasting() */
    struct splicer *splicer; /* what has left the buffer, but is not written yet; or NULL */
};

/* The caller keeps `fd` and `name`. */
struct output output_to_descriptor(int fd, const char *name);
/* Releases the buffer without flushing it. */
void output_free(struct output *out);
void output_flush(struct output *out);
/* The same, but returns false instead of calling fail(). It does not allocate. */
bool output_try_flush(struct output *out);
/*
 * Lets long spans of a mapped file be written without a copy. Call it with an empty span before the
 * file is closed: that waits for a pipe's reader, since the file may be overwritten afterwards.
 */
void output_set_lasting(struct output *out, struct span mapped);

void output_make_room(struct output *out, size_t size);

/* Room for up to `size` bytes; say where they ended with output_advance(). */
static inline uint8_t *output_reserve(struct output *out, size_t size)
{
    if (UNLIKELY(size >= out->capacity - out->used))
        output_make_room(out, size);
    return out->buffer + out->used;
}

static inline void output_advance(struct output *out, const uint8_t *end)
{
    out->used = (size_t)(end - out->buffer);
}

static inline uint64_t output_offset(const struct output *out)
{
    return out->flushed + out->used;
}

/* The contents of an output in memory; valid until the next write. */
static inline struct span output_contents(const struct output *out)
{
    return span_of_bytes(out->buffer, out->used);
}

static inline void output_clear(struct output *out)
{
    out->used = 0;
}

static inline void output_char(struct output *out, char c)
{
    *output_reserve(out, 1) = (uint8_t)c;
    out->used++;
}

static inline void output_varint(struct output *out, uint64_t value)
{
    output_advance(out, store_varint(output_reserve(out, VARINT_MAX), value));
}

void output_span(struct output *out, struct span bytes);

/* Inlined, a literal's length is known, and it is copied without a call. */
static ALWAYS_INLINE void output_text(struct output *out, const char *text)
{
    const struct span bytes = span_of(text);

    if (LIKELY(bytes.length > 0 && bytes.length < out->capacity - out->used)) {
        memcpy(out->buffer + out->used, bytes.data, bytes.length);
        out->used += bytes.length;
    } else {
        output_span(out, bytes);
    }
}

void output_repeat(struct output *out, char c, size_t count);
void output_decimal(struct output *out, uint64_t value);
void output_signed(struct output *out, int64_t value);
void output_format(struct output *out, const char *format, ...) PRINTF_LIKE(2, 3);
void output_escaped(struct output *out, struct span text, enum escape_style style);
/*
 * Text that starts a cell of TSV. Also escapes a first character that a spreadsheet would take for
 * the start of a formula or of a quoted cell.
 */
void output_tsv_cell(struct output *out, struct span text);

/* Binary: the low `size` bytes of `value`, little-endian. */
static inline void output_little_endian(struct output *out, uint64_t value, size_t size)
{
    store_u64(output_reserve(out, sizeof value), value, false);
    out->used += size;
}

/* Binary: a varint length, then the bytes. */
void output_counted(struct output *out, struct span bytes);

/* Whether output_patch() will work: true of a regular file written from its start. */
bool output_can_patch(const struct output *out);
/* Replaces bytes that were written earlier. */
void output_patch(struct output *out, uint64_t offset, struct span bytes);

#endif

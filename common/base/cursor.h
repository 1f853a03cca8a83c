/*
 * Bounds-checked reading of untrusted bytes. A read past the end gives zeros or an empty span and
 * sets `overrun` for good, so a parser reads a whole structure and then checks once.
 */
#ifndef UBT_BASE_CURSOR_H
#define UBT_BASE_CURSOR_H

#include "common/base/bytes.h"
#include "common/base/span.h"

struct cursor {
    const uint8_t *at;
    size_t left;
    bool big_endian;
    bool overrun;
};

static inline struct cursor cursor_over(struct span bytes, bool big_endian)
{
    return (struct cursor){(const uint8_t *)bytes.data, bytes.length, big_endian, false};
}

/* Marks the bytes as unusable, as if they had run out. */
static inline void cursor_spoil(struct cursor *cursor)
{
    cursor->overrun = true;
    cursor->left = 0;
}

static inline struct span cursor_bytes(struct cursor *cursor, uint64_t count)
{
    const struct span bytes = span_of_bytes(cursor->at, count <= cursor->left ? (size_t)count : 0);

    if (count > cursor->left) {
        cursor_spoil(cursor);
    } else if (count > 0) {
        cursor->at += count;
        cursor->left -= (size_t)count;
    }
    return bytes;
}

static inline void cursor_skip(struct cursor *cursor, uint64_t count)
{
    cursor_bytes(cursor, count);
}

/* `size` is 1, 2, 4 or 8. */
static inline uint64_t cursor_sized(struct cursor *cursor, size_t size)
{
    const struct span bytes = cursor_bytes(cursor, size);

    return bytes.length ? load_sized((const uint8_t *)bytes.data, size, cursor->big_endian) : 0;
}

static inline uint8_t cursor_u8(struct cursor *cursor)
{
    return (uint8_t)cursor_sized(cursor, 1);
}

static inline uint16_t cursor_u16(struct cursor *cursor)
{
    return (uint16_t)cursor_sized(cursor, 2);
}

static inline uint32_t cursor_u32(struct cursor *cursor)
{
    return (uint32_t)cursor_sized(cursor, 4);
}

static inline uint64_t cursor_u64(struct cursor *cursor)
{
    return cursor_sized(cursor, 8);
}

uint64_t cursor_long_varint(struct cursor *cursor);

/* One that needs more than 64 bits counts as an overrun. */
static inline uint64_t cursor_varint(struct cursor *cursor)
{
    if (cursor->left == 0 || *cursor->at >= 0x80)
        return cursor_long_varint(cursor);
    cursor->left--;
    return *cursor->at++;
}

/* A varint length, then that many bytes. */
static inline struct span cursor_counted(struct cursor *cursor)
{
    return cursor_bytes(cursor, cursor_varint(cursor));
}

/* Text that ends in a NUL, which is read but not returned. */
struct span cursor_string(struct cursor *cursor);

#endif

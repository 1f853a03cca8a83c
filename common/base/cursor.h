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
static inline void cursor_set_error(struct cursor *cursor)
{
    cursor->overrun = true;
    cursor->left = 0;
}

static inline struct span cursor_bytes(struct cursor *cursor, uint64_t count)
{
    const struct span bytes = span_of_bytes(cursor->at, count <= cursor->left ? (size_t)count : 0);

    if (count > cursor->left) {
        cursor_set_error(cursor);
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

struct varint {
    uint64_t value;
    size_t size; /* SIZE_MAX if it is cut or too long */
};

/* For cursor_varint(). It takes no cursor, so that a caller's can live in registers. */
struct varint varint_within(const uint8_t *at, size_t left);

/* One that needs more than 64 bits counts as an overrun. */
static ALWAYS_INLINE uint64_t cursor_varint(struct cursor *cursor)
{
    const uint8_t *at = cursor->at;

    if (cursor->left > 0 && at[0] < 0x80) {
        cursor_skip(cursor, 1);
        return at[0];
    }
    /*
     * Most longer varints are time deltas and ids of two or three bytes. A branch between the two
     * lengths would be unpredictable.
     */
    if (cursor->left >= 3 && (at[1] & at[2]) < 0x80) {
        const unsigned has_third = at[1] >> 7;

        cursor_skip(cursor, 2 + has_third);
        return (at[0] & 0x7fU) | (at[1] & 0x7fU) << 7 | (at[2] * has_third) << 14;
    }

    const struct varint varint = varint_within(at, cursor->left);

    cursor_skip(cursor, varint.size);
    return varint.value;
}

/* A varint length, then that many bytes. */
static inline struct span cursor_counted(struct cursor *cursor)
{
    return cursor_bytes(cursor, cursor_varint(cursor));
}

/* Text that ends in a NUL, which is read but not returned. */
struct span cursor_string(struct cursor *cursor);

#endif

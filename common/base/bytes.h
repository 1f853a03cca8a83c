/*
 * Numbers as bytes, the same on every host: fixed widths in either byte order, and varints (seven
 * bits a byte, least significant first). Nothing here checks bounds; see cursor.h for that.
 */
#ifndef UBT_BASE_BYTES_H
#define UBT_BASE_BYTES_H

#include <string.h>

#include "common/base/basics.h"

enum {
    VARINT_MAX = 10
};

/* Compilers turn this into a constant, and the shifts below into one instruction. */
static inline bool host_is_big_endian(void)
{
    const uint16_t probe = 1;
    uint8_t first;

    memcpy(&first, &probe, 1);
    return first == 0;
}

static inline uint16_t swap_u16(uint16_t value)
{
    return (uint16_t)(value << 8 | value >> 8);
}

static inline uint32_t swap_u32(uint32_t value)
{
    return value << 24 | (value & 0xff00) << 8 | (value >> 8 & 0xff00) | value >> 24;
}

static inline uint64_t swap_u64(uint64_t value)
{
    return (uint64_t)swap_u32((uint32_t)value) << 32 | swap_u32((uint32_t)(value >> 32));
}

static inline uint16_t load_u16(const uint8_t *at, bool big_endian)
{
    uint16_t value;

    memcpy(&value, at, sizeof value);
    return big_endian == host_is_big_endian() ? value : swap_u16(value);
}

static inline uint32_t load_u32(const uint8_t *at, bool big_endian)
{
    uint32_t value;

    memcpy(&value, at, sizeof value);
    return big_endian == host_is_big_endian() ? value : swap_u32(value);
}

static inline uint64_t load_u64(const uint8_t *at, bool big_endian)
{
    uint64_t value;

    memcpy(&value, at, sizeof value);
    return big_endian == host_is_big_endian() ? value : swap_u64(value);
}

/* `size` is 1, 2, 4 or 8. */
static inline uint64_t load_sized(const uint8_t *at, size_t size, bool big_endian)
{
    if (size == 4)
        return load_u32(at, big_endian);
    if (size == 8)
        return load_u64(at, big_endian);
    return size == 2 ? load_u16(at, big_endian) : at[0];
}

static inline void store_u16(uint8_t *at, uint16_t value, bool big_endian)
{
    value = big_endian == host_is_big_endian() ? value : swap_u16(value);
    memcpy(at, &value, sizeof value);
}

static inline void store_u32(uint8_t *at, uint32_t value, bool big_endian)
{
    value = big_endian == host_is_big_endian() ? value : swap_u32(value);
    memcpy(at, &value, sizeof value);
}

static inline void store_u64(uint8_t *at, uint64_t value, bool big_endian)
{
    value = big_endian == host_is_big_endian() ? value : swap_u64(value);
    memcpy(at, &value, sizeof value);
}

/* Returns the position after the varint. */
static inline uint8_t *store_varint(uint8_t *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at++ = (uint8_t)value;
    return at;
}

/* Reads up to VARINT_MAX bytes. Returns the position after them, or NULL if 64 bits are too few. */
static inline const uint8_t *load_varint(const uint8_t *at, uint64_t *value)
{
    uint64_t result = *at++;

    if (result >= 0x80) {
        uint64_t byte = result;

        result &= 0x7f;
        for (unsigned shift = 7; byte >= 0x80; shift += 7) {
            byte = *at++;
            if (shift == 63 && byte > 1) {
                *value = 0;
                return NULL;
            }
            result |= (byte & 0x7f) << shift;
        }
    }
    *value = result;
    return at;
}

/* Two's complement to and from 0, -1, 1, -2, ..., so that small negative numbers stay short. */
static inline uint64_t zigzag(uint64_t value)
{
    return value << 1 ^ (0 - (value >> 63));
}

static inline uint64_t unzigzag(uint64_t value)
{
    return value >> 1 ^ (0 - (value & 1));
}

#endif

/* The few types, constants and compiler hints that every module uses. */
#ifndef UBT_BASE_BASICS_H
#define UBT_BASE_BASICS_H

#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* An id, CPU, pid or tid that is absent or unknown. */
#define NONE UINT32_MAX

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#ifdef __GNUC__
#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define NEVER_INLINE __attribute__((noinline))
#define PREFETCH(address) __builtin_prefetch(address)
#else
#define PRINTF_LIKE(string, first)
#define LIKELY(condition) (condition)
#define UNLIKELY(condition) (condition)
#define ALWAYS_INLINE inline
#define NEVER_INLINE
#define PREFETCH(address) ((void)(address))
#endif

static inline uint64_t min_u64(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t max_u64(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static inline uint64_t distance_u64(uint64_t a, uint64_t b)
{
    return a > b ? a - b : b - a;
}

/* Stops at UINT64_MAX. For bounds, such as the end of a range of addresses. */
static inline uint64_t add_saturating(uint64_t a, uint64_t b)
{
    return a + min_u64(b, UINT64_MAX - a);
}

/* Calls fail(), for a sum that 64 bits cannot hold. */
_Noreturn void refuse_sum(void);

/* Adds with a check for overflow, for a figure that is shown. Fails if the sum does not fit. */
static inline void add_up(uint64_t *sum, uint64_t more)
{
    *sum += more;
    if (UNLIKELY(*sum < more))
        refuse_sum();
}

/* Returns the low half of the product. */
static inline uint64_t multiply_wide(uint64_t a, uint64_t b, uint64_t *high)
{
#ifdef __SIZEOF_INT128__
    __extension__ const unsigned __int128 product = (unsigned __int128)a * b;

    *high = (uint64_t)(product >> 64);
    return (uint64_t)product;
#else
    const uint64_t inner = (a >> 32) * (uint32_t)b + ((uint64_t)(uint32_t)a * (uint32_t)b >> 32);
    const uint64_t outer = (uint32_t)a * (b >> 32) + (uint32_t)inner;

    *high = (a >> 32) * (b >> 32) + (inner >> 32) + (outer >> 32);
    return a * b;
#endif
}

/* Extends a two's complement number of `bits` bits to 64 bits. */
static inline uint64_t sign_extend(uint64_t value, unsigned bits)
{
    const uint64_t sign = UINT64_C(1) << (bits - 1);

    return ((value & (2 * sign - 1)) ^ sign) - sign;
}

/* The index of the lowest bit that is set. There must be one. */
static inline unsigned lowest_bit(uint64_t bits)
{
    return (unsigned)__builtin_ctzll(bits);
}

/* -1, 0 or 1, for qsort. */
static inline int compare_u64(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

/* Two ids as one key of a map. */
static inline uint64_t pair_key(uint32_t high, uint32_t low)
{
    return high * (UINT64_C(1) << 32) | low;
}

#endif

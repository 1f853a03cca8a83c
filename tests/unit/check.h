/* What the unit tests share. Each is a program that prints nothing unless a check fails. */
#ifndef UBT_UNIT_CHECK_H
#define UBT_UNIT_CHECK_H

#include <stdio.h>
#include <stdlib.h>

#include "common/base/basics.h"

#define CHECK(condition) check(condition, __FILE__, __LINE__, #condition)

static inline void check(bool holds, const char *file, int line, const char *text)
{
    if (!holds) {
        fprintf(stderr, "%s:%d: not true: %s\n", file, line, text);
        exit(1);
    }
}

/* The same sequence in every run. */
static inline uint64_t random_bits(void)
{
    static uint64_t state = UINT64_C(0x243f6a8885a308d3);

    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return state;
}

static inline size_t random_below(size_t limit)
{
    return (size_t)((random_bits() >> 16) % limit);
}

/* Short numbers as often as long ones. */
static inline uint64_t random_number(void)
{
    const size_t shift = random_below(64);

    return random_bits() >> shift;
}

#endif

/* This machine's clocks. */
#ifndef UBT_BASE_CLOCK_H
#define UBT_BASE_CLOCK_H

#include <time.h>

#include "common/base/basics.h"

/* A time before 1970 counts as 0. */
static inline uint64_t clock_nanoseconds(struct timespec time)
{
    return time.tv_sec < 0 ? 0 : (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static inline uint64_t clock_read(clockid_t clock)
{
    struct timespec time = {0};

    clock_gettime(clock, &time);
    return clock_nanoseconds(time);
}

/* Nanoseconds, from no particular start. */
static inline uint64_t clock_now(void)
{
    return clock_read(CLOCK_MONOTONIC);
}

#endif

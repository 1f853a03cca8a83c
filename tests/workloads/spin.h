/* Work for perf to sample. Built without optimisation, so that every call keeps its frame. */
#ifndef UBT_WORKLOADS_SPIN_H
#define UBT_WORKLOADS_SPIN_H

#include <time.h>

/* Uses 20 ms of this thread's processor time, nearly all of it in the function that says this. */
#define SPIN()                                                             \
    do {                                                                   \
        for (const long long end = used_ns() + 20000000; used_ns() < end;) \
            for (volatile int turn = 0; turn < 100000; turn = turn + 1)    \
                continue;                                                  \
    } while (0)

static inline long long used_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

#endif

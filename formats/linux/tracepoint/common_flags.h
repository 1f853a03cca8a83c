/* The field common_flags, with which every tracepoint's record starts, after its type. */
#ifndef UBT_LINUX_TRACEPOINT_COMMON_FLAGS_H
#define UBT_LINUX_TRACEPOINT_COMMON_FLAGS_H

#include "common/stream/format.h"

enum {
    COMMON_FLAGS_AT = 2,
    COMMON_FLAG_HARDIRQ = 0x08,
    COMMON_FLAG_SOFTIRQ = 0x10,
    COMMON_FLAG_NMI = 0x40,
    COMMON_CONTEXT_FLAGS = COMMON_FLAG_HARDIRQ | COMMON_FLAG_SOFTIRQ | COMMON_FLAG_NMI,
};

/* A hard interrupt that interrupts a softirq has both flags. */
static inline uint8_t context_of_common_flags(uint64_t flags)
{
    if (flags & (COMMON_FLAG_HARDIRQ | COMMON_FLAG_NMI))
        return CONTEXT_HARDIRQ;
    return flags & COMMON_FLAG_SOFTIRQ ? CONTEXT_SOFTIRQ : CONTEXT_TASK;
}

static inline uint8_t common_flags_of_context(uint8_t context)
{
    if (context == CONTEXT_HARDIRQ)
        return COMMON_FLAG_HARDIRQ;
    return context == CONTEXT_SOFTIRQ ? COMMON_FLAG_SOFTIRQ : 0;
}

#endif

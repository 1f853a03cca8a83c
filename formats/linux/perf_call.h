/*
 * perf_event_open(2) and its ioctls, without the kernel's headers, so that their age does not
 * matter. On another system every call fails with ENOSYS.
 */
#ifndef UBT_LINUX_PERF_CALL_H
#define UBT_LINUX_PERF_CALL_H

#include <sys/types.h>

#include "formats/linux/perf_abi.h"

/* More of enum perf_attr_flag. */
enum perf_call_flag {
    ATTR_DISABLED = 1 << 0,
    ATTR_EXCLUDE_HYPERVISOR = 1 << 6,
    ATTR_MMAP = 1 << 8,
    ATTR_COMM = 1 << 9,
    ATTR_ENABLE_ON_EXEC = 1 << 12,
    ATTR_TASK = 1 << 13,
    ATTR_WATERMARK = 1 << 14,
    ATTR_EXCLUDE_KERNEL_CHAIN = 1 << 21,
    ATTR_MMAP2 = 1 << 23,
    ATTR_USE_CLOCK = 1 << 25,
    ATTR_KERNEL_SYMBOLS = 1 << 29,
};
#define ATTR_BUILD_ID (UINT64_C(1) << 34)

enum {
    CONFIG_CYCLES = 0,
    CONFIG_CPU_CLOCK = 0,
    CONFIG_TASK_CLOCK = 1,
    CONFIG_DUMMY = 9,
    EVERY_TASK = -1,
};

enum {
    LINUX_CLOCK_MONOTONIC = 1
};

/*
 * The kernel's struct perf_event_attr, as of Linux 4.1, but for the order of the bits in `flags`.
 */
struct perf_attr {
    uint32_t source;
    uint32_t size; /* filled in here */
    uint64_t config;
    uint64_t period; /* or frequency */
    uint64_t sample_type;
    uint64_t read_format;
    uint64_t flags;
    uint32_t watermark;
    uint32_t breakpoint_type;
    uint64_t config1;
    uint64_t config2;
    uint64_t branch_type;
    uint64_t user_registers;
    uint32_t user_stack;
    int32_t clock;
};

/* As the kernel, and a perf.data, have it. */
struct perf_attr perf_attr_encode(const struct perf_attr *attr);

/* These return -1 or false, with errno set. `cpu` is NONE for any. Exec closes the descriptor. */
int perf_call_open(const struct perf_attr *attr, pid_t task, uint32_t cpu);
bool perf_call_enable(int fd, bool enabled);
bool perf_call_share_ring(int fd, int owner);
bool perf_call_id(int fd, uint64_t *id);

/*
 * Opens it with a `read_format` of READ_LOST, or of 0 before Linux 6.0, and leaves that in `attr`.
 */
int perf_call_open_counting_lost(struct perf_attr *attr, pid_t task, uint32_t cpu);
/* How many records found no room, of an event with READ_LOST alone. */
uint64_t perf_call_lost(int fd);

/* 0 if the event can be opened, or else the error. It counts nothing meanwhile. */
int perf_call_try(struct perf_attr attr, pid_t task, uint32_t cpu);

#endif

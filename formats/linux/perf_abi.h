/*
 * The numbers of perf_event_open(2) and of perf.data. They are spelt out here, not taken from the
 * host's headers, because a file may come from any kernel and be read on any system.
 */
#ifndef UBT_LINUX_PERF_ABI_H
#define UBT_LINUX_PERF_ABI_H

#include "common/stream/format.h"

enum {
    PERF_HEADER_SIZE = 8 /* of a record: u32 type, u16 misc, u16 size */
};

enum perf_record {
    PERF_MMAP = 1,
    PERF_LOST = 2,
    PERF_COMM = 3,
    PERF_EXIT = 4,
    PERF_THROTTLE = 5,
    PERF_FORK = 7,
    PERF_SAMPLE = 9,
    PERF_MMAP2 = 10,
    PERF_LOST_SAMPLES = 13,
    PERF_SWITCH = 14,
    PERF_SWITCH_CPU_WIDE = 15,
    PERF_KSYMBOL = 17,
    PERF_CALLCHAIN_DEFERRED = 22,
    /* The rest are perf's own, not the kernel's. */
    PERF_ATTR = 64,
    PERF_EVENT_TYPE = 65,
    PERF_TRACING_DATA = 66,
    PERF_BUILD_ID = 67,
    PERF_FINISHED_ROUND = 68,
    PERF_AUXTRACE = 71,
    PERF_EVENT_UPDATE = 78,
    PERF_FEATURE = 80,
    PERF_COMPRESSED = 81,
    PERF_COMPRESSED2 = 83,
    SIMPLEPERF_TYPES = 1 << 15, /* those above keep the high half of their size in `misc` */
    PERF_TYPE_LIMIT = 1 << 16,
};

enum perf_misc {
    MISC_MODE_MASK = 7,
    MISC_KERNEL = 1,
    MISC_USER = 2,
    MISC_OTHER = 3, /* the hypervisor; guests follow */
    MISC_MMAP_DATA = 1 << 13,
    MISC_COMM_EXEC = 1 << 13,
    MISC_FORK_EXEC = 1 << 13,
    MISC_SWITCH_OUT = 1 << 13,
    MISC_SWITCH_PREEMPT = 1 << 14,
    MISC_MMAP_BUILD_ID = 1 << 14,
    MISC_BUILD_ID_SIZE = 1 << 15,
    MISC_LOST_BY_FILTER = 1 << 15,
};

enum perf_sample_field {
    HAS_IP = 1 << 0,
    HAS_TID = 1 << 1,
    HAS_TIME = 1 << 2,
    HAS_ADDR = 1 << 3,
    HAS_READ = 1 << 4,
    HAS_CALLCHAIN = 1 << 5,
    HAS_ID = 1 << 6,
    HAS_CPU = 1 << 7,
    HAS_PERIOD = 1 << 8,
    HAS_STREAM_ID = 1 << 9,
    HAS_RAW = 1 << 10,
    HAS_BRANCH_STACK = 1 << 11,
    HAS_REGS_USER = 1 << 12,
    HAS_STACK_USER = 1 << 13,
    HAS_IDENTIFIER = 1 << 16,
};

enum perf_read_field {
    READ_TIME_ENABLED = 1 << 0,
    READ_TIME_RUNNING = 1 << 1,
    READ_ID = 1 << 2,
    READ_GROUP = 1 << 3,
    READ_LOST = 1 << 4,
};

enum perf_attr_flag {
    ATTR_INHERIT = 1 << 1,
    ATTR_EXCLUDE_USER = 1 << 4,
    ATTR_EXCLUDE_KERNEL = 1 << 5,
    ATTR_FREQUENCY = 1 << 10,
    ATTR_SAMPLE_ID_ALL = 1 << 18,
    ATTR_CONTEXT_SWITCH = 1 << 26,
    ATTR_WRITE_BACKWARD = 1 << 27,
};

enum perf_source {
    SOURCE_HARDWARE,
    SOURCE_SOFTWARE,
    SOURCE_TRACEPOINT,
    SOURCE_CACHE,
    SOURCE_RAW,
};

enum {
    BRANCH_CALL_STACK = 1 << 11,
    BRANCH_HW_INDEX = 1 << 17,
    BRANCH_COUNTERS = 1 << 19,
};

/* `perf record --off-cpu` adds its sums at the end, as samples with times from this one on. */
#define OFF_CPU_TIME (UINT64_MAX << 32)

/* The last 4,095 values in a call chain are not addresses: they say whose addresses follow. */
#define CONTEXT_FIRST (UINT64_MAX - 4094)
#define CONTEXT_KERNEL (UINT64_MAX - 127)
#define CONTEXT_USER (UINT64_MAX - 511)
#define CONTEXT_USER_DEFERRED (UINT64_MAX - 639)

#endif

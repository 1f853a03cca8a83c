/* scxtop's types of record: where their members lie, and what each is called in the stream. */
#ifndef UBT_SCXTOP_TYPES_H
#define UBT_SCXTOP_TYPES_H

#include "common/base/bytes.h"
#include "common/base/span.h"

enum scxtop_type_number {
    SCXTOP_CPU_HP_ENTER,
    SCXTOP_CPU_HP_EXIT,
    SCXTOP_CPU_PERF_SET,
    SCXTOP_EXEC,
    SCXTOP_EXIT,
    SCXTOP_FORK,
    SCXTOP_WAIT,
    SCXTOP_GPU_MEM,
    SCXTOP_HW_PRESSURE,
    SCXTOP_IPI,
    SCXTOP_KPROBE,
    SCXTOP_PERF_SAMPLE,
    SCXTOP_SCHED_HANG,
    SCXTOP_SCHED_MIGRATE,
    SCXTOP_SCHED_REG,
    SCXTOP_SCHED_SWITCH,
    SCXTOP_SCHED_UNREG,
    SCXTOP_SCHED_WAKEUP,
    SCXTOP_SCHED_WAKING,
    SCXTOP_SOFTIRQ,
    SCXTOP_TRACE_STARTED,
    SCXTOP_TRACE_STOPPED,
    SCXTOP_TYPE_COUNT,
    /* Not in any file: the first of the two events that a softirq's record becomes. */
    SCXTOP_SOFTIRQ_ENTRY = SCXTOP_TYPE_COUNT,
    SCXTOP_SOFTIRQ_LONE_EXIT, /* nor is this: an exit whose entry was not sampled */
    SCXTOP_EVENT_COUNT,
};

enum {
    SCXTOP_HEADER_SIZE = 24,
    SCXTOP_RECORD_SIZE = 2096, /* of every record in the fixed layout; the most in the sized one */
    SCXTOP_COMM_SIZE = 16,
    SCXTOP_STACK_MAX = 127,
    SCXTOP_MEMBERS_MAX = 21,
};

/* The offsets of members that the reader itself uses. */
enum {
    SCXTOP_AT_TYPE = 0,
    SCXTOP_AT_SIZE = 4,
    SCXTOP_AT_TIME = 8,
    SCXTOP_AT_CPU = 16,
    SCXTOP_AT_PREEMPT = 28,
    SCXTOP_AT_ENTRY_TIME = 24,
    SCXTOP_AT_EXIT_TIME = 32,
    SCXTOP_AT_INSTRUCTION = 32,
    SCXTOP_AT_KERNEL_DEPTH = 52,
    SCXTOP_AT_USER_DEPTH = 56,
    SCXTOP_AT_KERNEL_STACK = 64,
    SCXTOP_AT_USER_STACK = 1080,
};

struct scxtop_layout {
    bool sized;
    bool big_endian;
};

enum scxtop_member_kind {
    SCXTOP_BOOL,
    SCXTOP_INT,
    SCXTOP_U32,
    SCXTOP_U64,
    SCXTOP_HEX,
    SCXTOP_COMM,
    SCXTOP_KERNEL_ADDRESS,
    SCXTOP_RUNNABLE, /* worked out from the task state at this offset, and `preempt` */
};

/*
 * Which task a member describes. It is the name if its kind is SCXTOP_COMM, the pid if
 * `is_process`, and otherwise the tid.
 */
enum scxtop_task {
    SCXTOP_NO_TASK,
    SCXTOP_RUNNING, /* the event's thread */
    SCXTOP_OTHER,
    SCXTOP_TASK_COUNT,
};

struct scxtop_member {
    const char *name;
    enum scxtop_member_kind kind;
    uint16_t offset;       /* in the fixed layout; 0 if that lacks the member */
    uint16_t sized_offset; /* 0 if it is the same */
    enum scxtop_task task;
    bool is_process;
};

/* Members that scxtop never writes hold leftover memory, and are not listed. */
struct scxtop_type {
    const char *name;
    uint16_t size; /* in the sized layout, without padding */
    bool lacks_cpu;
    const struct scxtop_member *members; /* ends with a zeroed row */
};

extern const struct scxtop_type SCXTOP_TYPES[SCXTOP_EVENT_COUNT];

/* 0 if the layout lacks the member. */
static inline size_t scxtop_offset(struct scxtop_layout layout, const struct scxtop_member *member)
{
    return layout.sized && member->sized_offset ? member->sized_offset : member->offset;
}

/* Whether run and waiting times depend on records of this type. */
static inline bool scxtop_is_scheduling(uint32_t type)
{
    return type == SCXTOP_SCHED_SWITCH || type == SCXTOP_SCHED_WAKEUP ||
           type == SCXTOP_SCHED_WAKING;
}

#endif

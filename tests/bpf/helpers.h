/* What the tests' BPF programs need of the kernel. A helper is called by its number. */
#ifndef UBT_TESTS_BPF_HELPERS_H
#define UBT_TESTS_BPF_HELPERS_H

#include <stdint.h>

#define SECTION(name) __attribute__((section(name), used))
#define OUT_OF_LINE __attribute__((noinline))
#define RELOCATED __attribute__((preserve_access_index))

/* The members of a map's definition. */
#define NUMBER(name, value) int(*name)[value]
#define TYPE(name, type) type *name

#define RING(name, size)           \
    struct {                       \
        NUMBER(type, 27);          \
        NUMBER(max_entries, size); \
    } name SECTION(".maps")

/* NOLINTBEGIN(performance-no-int-to-ptr) */
#define HELPER(number, result, name, ...)                              \
    static result (*const name)(__VA_ARGS__) __attribute__((unused)) = \
        (result(*)(__VA_ARGS__))number

HELPER(1, void *, map_lookup, void *map, const void *key);
HELPER(2, long, map_update, void *map, const void *key, const void *value, uint64_t flags);
HELPER(5, uint64_t, time_ns, void);
HELPER(8, uint32_t, current_cpu, void);
HELPER(14, uint64_t, current_pid_and_tid, void);
HELPER(16, long, current_comm, void *comm, uint32_t size);
HELPER(25, long, perf_output, void *context, void *map, uint64_t flags, const void *data,
       uint64_t size);
HELPER(27, long, stack_id, void *context, void *map, uint64_t flags);
HELPER(93, long, lock, void *lock);
HELPER(94, long, unlock, void *lock);
HELPER(113, long, read_kernel, void *to, uint32_t size, const void *from);
HELPER(130, long, ring_output, void *ring, const void *data, uint64_t size, uint64_t flags);
HELPER(131, void *, ring_reserve, void *ring, uint64_t size, uint64_t flags);
HELPER(132, void, ring_submit, void *record, uint64_t flags);
HELPER(133, void, ring_discard, void *record, uint64_t flags);
HELPER(148, long, copy_from_user, void *to, uint32_t size, const void *from);
HELPER(154, void *, on_this_cpu, const void *variable);
HELPER(156, void *, task_storage, void *map, void *task, void *value, uint64_t flags);
HELPER(158, void *, current_task, void);
HELPER(169, long, timer_init, void *timer, void *map, uint64_t clock);
HELPER(170, long, timer_set_callback, void *timer, int (*callback)(void));
HELPER(171, long, timer_start, void *timer, uint64_t nanoseconds, uint64_t flags);
HELPER(181, long, loop, uint32_t count, long (*step)(uint32_t, void *), void *context,
       uint64_t flags);
/* NOLINTEND(performance-no-int-to-ptr) */

char licence[] SECTION("license") = "GPL";

#endif

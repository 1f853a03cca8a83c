/* A program for each kind of section, which counts the sleeps of bpf-target. */
#include "tests/bpf/task.h"

struct {
    uint64_t typed, raw, entry, exit, call, call_return, optional, unwanted, sleeping,
        sleeping_return;
} counts;
uint64_t samples;

/* The verifier allows this helper only in a program that may sleep. */
static int may_sleep(void)
{
    char byte;

    return copy_from_user(&byte, 1, 0) != 0;
}

#define COUNTER(section, name, condition)                \
    SECTION(section) int name(const uint64_t *arguments) \
    {                                                    \
        (void)arguments;                                 \
        if (is_target() && (condition))                  \
            __sync_fetch_and_add(&counts.name, 1);       \
        return 0;                                        \
    }

COUNTER("tp_btf/sys_enter", typed, arguments[1] == SLEEP_CALL)
COUNTER("raw_tp/sys_enter", raw, arguments[1] == SLEEP_CALL)
COUNTER("fentry/placeholder", entry, 1)
COUNTER("fexit/hrtimer_nanosleep", exit, 1)
COUNTER("ksyscall/clock_nanosleep", call, 1)
COUNTER("kretsyscall/clock_nanosleep", call_return, 1)
COUNTER("?raw_tracepoint/sys_enter", optional, arguments[1] == SLEEP_CALL)
COUNTER("uprobe.s//bin/bpf-target:main", sleeping, may_sleep())
COUNTER("uretprobe.s//bin/bpf-target:main", sleeping_return, may_sleep())
COUNTER("?fentry/no_such_function", unwanted, 1)

SECTION("perf_event") int sample(void)
{
    __sync_fetch_and_add(&samples, 1);
    return 0;
}

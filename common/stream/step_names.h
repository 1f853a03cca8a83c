/* The names of the calls that ubt makes up, on which the stages that write and read them agree. */
#ifndef UBT_STREAM_STEP_NAMES_H
#define UBT_STREAM_STEP_NAMES_H

#include "common/base/span.h"

/* Main calls. */
#define BOOT_CALL "boot"
#define PATH_CALL "path"

/* Phases of a boot. */
#define UBOOT_PHASE "u-boot"
#define KERNEL_PHASE "kernel"
#define USERSPACE_PHASE "userspace"

/* The line before a silence follows this and ": ". */
#define SILENCE_STEP "silence after"

/* Arguments. */
#define ARGUMENT_FAILURE "failure" /* of a boot: the line that shows it */
#define ARGUMENT_RESULT "result"   /* of a unit that failed */
#define ARGUMENT_COMMAND_LINE "cmdline"
#define ARGUMENT_RAN "ran"
#define ARGUMENT_INTERRUPT "interrupt"
#define ARGUMENT_UNCERTAIN "uncertain"

/* What a task did during a stretch of time: the leaves of a critical path and of ubt-wall. */
enum time_state {
    STATE_UNKNOWN,
    STATE_RUNNING,
    STATE_RUNNABLE,
    STATE_SLEEP,
    STATE_IO,
    STATE_BLOCKED,
    STATE_COUNT,
};

static inline const char *time_state_name(enum time_state state)
{
    static const char *const names[STATE_COUNT] = {"[unknown]", "[running]", "[runnable]",
                                                   "[sleep]",   "[io]",      "[blocked]"};

    return names[state];
}

/* STATE_COUNT if the name is no state's. */
static inline enum time_state time_state_of(struct span name)
{
    enum time_state state = STATE_UNKNOWN;

    while (state < STATE_COUNT && !span_is(name, time_state_name(state)))
        state++;
    return state;
}

#endif

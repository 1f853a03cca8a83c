#include "formats/perfetto/kinds.h"

/* clang-format off */
#define FIELDS(...) (const struct kind_field[]){__VA_ARGS__, {0}}
#define TEXT(number, name) {number, PROTO_STRING, name}
#define INT(number, name) {number, PROTO_INT32, name}
#define LONG(number, name) {number, PROTO_INT64, name}
#define UNSIGNED(number, name) {number, PROTO_UNSIGNED, name}
#define BITS(number, name) {number, PROTO_BITS, name}

#define TASK FIELDS(TEXT(1, "comm"), INT(2, "pid"), INT(3, "prio"))
#define WAKE FIELDS(TEXT(WAKE_COMM, "comm"), INT(WAKE_PID, "pid"), INT(WAKE_PRIO, "prio"), \
                    INT(WAKE_TARGET_CPU, "target_cpu"))
#define POWER FIELDS(UNSIGNED(1, "state"), UNSIGNED(2, "cpu_id"))
/* Perfetto replaces the address in `work` by an opaque index. */
#define WORK FIELDS({WORK_FUNCTION, PROTO_SYMBOL, "function"})
#define HOTPLUG_STEP FIELDS(UNSIGNED(1, "cpu"), INT(4, "target"), INT(3, "idx"), BITS(2, "fun"))

/* The commonest come first. */
static const struct ftrace_kind KINDS[] = {
    {KIND_SWITCH, "sched:sched_switch",
     FIELDS(TEXT(SWITCH_PREV_COMM, "prev_comm"), INT(SWITCH_PREV_PID, "prev_pid"),
            INT(SWITCH_PREV_PRIO, "prev_prio"), LONG(SWITCH_PREV_STATE, "prev_state"),
            TEXT(SWITCH_NEXT_COMM, "next_comm"), INT(SWITCH_NEXT_PID, "next_pid"),
            INT(SWITCH_NEXT_PRIO, "next_prio"))},
    {KIND_WAKING, "sched:sched_waking", WAKE},
    {KIND_WAKEUP, "sched:sched_wakeup", WAKE},
    {13, "power:cpu_idle", POWER},
    {24, "irq:softirq_entry", FIELDS(UNSIGNED(1, "vec"))},
    {25, "irq:softirq_exit", FIELDS(UNSIGNED(1, "vec"))},
    {26, "irq:softirq_raise", FIELDS(UNSIGNED(1, "vec"))},
    {36, "irq:irq_handler_entry", FIELDS(INT(1, "irq"), TEXT(2, "name"))},
    {37, "irq:irq_handler_exit", FIELDS(INT(1, "irq"), INT(2, "ret"))},
    {3, "ftrace:print", FIELDS(TEXT(2, "buf"))},
    {329, "raw_syscalls:sys_enter", FIELDS(LONG(1, "id"))},
    {330, "raw_syscalls:sys_exit", FIELDS(LONG(1, "id"), LONG(2, "ret"))},
    {KIND_WORK_START, "workqueue:workqueue_execute_start", WORK},
    {KIND_WORK_END, "workqueue:workqueue_execute_end", WORK},
    {21, "ipi:ipi_entry", FIELDS(TEXT(1, "reason"))},
    {22, "ipi:ipi_exit", FIELDS(TEXT(1, "reason"))},
    {23, "ipi:ipi_raise", FIELDS(UNSIGNED(1, "target_cpus"), TEXT(2, "reason"))},
    {11, "power:cpu_frequency", POWER},
    {12, "power:cpu_frequency_limits",
     FIELDS(UNSIGNED(1, "min_freq"), UNSIGNED(2, "max_freq"), UNSIGNED(3, "cpu_id"))},
    {113, "power:suspend_resume", FIELDS(TEXT(1, "action"), INT(2, "val"), UNSIGNED(3, "start"))},
    {KIND_WAKEUP_NEW, "sched:sched_wakeup_new", WAKE},
    {491, "sched:sched_migrate_task",
     FIELDS(TEXT(1, "comm"), INT(2, "pid"), INT(3, "prio"), INT(4, "orig_cpu"),
            INT(5, "dest_cpu"))},
    {18, "sched:sched_blocked_reason", FIELDS(INT(1, "pid"), UNSIGNED(3, "io_wait"))},
    {353, "sched:sched_pi_setprio",
     FIELDS(TEXT(1, "comm"), INT(4, "pid"), INT(3, "oldprio"), INT(2, "newprio"))},
    {KIND_FORK, "sched:sched_process_fork",
     FIELDS(TEXT(1, "parent_comm"), INT(2, "parent_pid"), TEXT(FORK_CHILD_COMM, "child_comm"),
            INT(FORK_CHILD_PID, "child_pid"))},
    {237, "sched:sched_process_exec",
     FIELDS(TEXT(1, "filename"), INT(2, "pid"), INT(3, "old_pid"))},
    {KIND_EXIT, "sched:sched_process_exit",
     FIELDS(TEXT(EXIT_COMM, "comm"), INT(EXIT_PID, "pid"), INT(4, "prio"))},
    {240, "sched:sched_process_free", TASK},
    {241, "sched:sched_process_hang", FIELDS(TEXT(1, "comm"), INT(2, "pid"))},
    {242, "sched:sched_process_wait", TASK},
    {KIND_NEWTASK, "task:task_newtask",
     FIELDS(INT(NEWTASK_PID, "pid"), TEXT(NEWTASK_COMM, "comm"),
            BITS(NEWTASK_CLONE_FLAGS, "clone_flags"), INT(4, "oom_score_adj"))},
    {KIND_RENAME, "task:task_rename",
     FIELDS(INT(RENAME_PID, "pid"), TEXT(2, "oldcomm"), TEXT(RENAME_NEW_COMM, "newcomm"),
            INT(4, "oom_score_adj"))},
    {19, "sched:sched_cpu_hotplug",
     FIELDS(INT(1, "affected_cpu"), INT(2, "error"), INT(3, "status"))},
    {345, "cpuhp:cpuhp_enter", HOTPLUG_STEP},
    {344, "cpuhp:cpuhp_multi_enter", HOTPLUG_STEP},
    {343, "cpuhp:cpuhp_exit",
     FIELDS(UNSIGNED(1, "cpu"), INT(4, "state"), INT(2, "idx"), INT(3, "ret"))},
    {340, "gpu_mem:gpu_mem_total",
     FIELDS(UNSIGNED(1, "gpu_id"), UNSIGNED(2, "pid"), UNSIGNED(3, "size"))},
    {542, "kprobes:kprobe_event", FIELDS(TEXT(1, "name"), UNSIGNED(2, "type"))},
};
/* clang-format on */

const struct ftrace_kind *perfetto_kind(uint32_t number)
{
    for (size_t i = 0; i < COUNT_OF(KINDS); i++)
        if (KINDS[i].number == number)
            return &KINDS[i];
    return NULL;
}

#include "common/schedule/schedule_events.h"

static const struct {
    const char *name;
    enum schedule_role role;
    const char *tid;
    const char *comm;
} KNOWN[] = {
    {"sched:sched_switch", ROLE_SWITCH, "next_pid", "next_comm"},
    {"perf:switch", ROLE_HALF_SWITCH, "pid", "comm"},
    {"sched:sched_wakeup", ROLE_WAKEUP, "pid", "comm"},
    {"sched:sched_waking", ROLE_WAKING, "pid", "comm"},
    {"sched:sched_wakeup_new", ROLE_WAKEUP_NEW, "pid", "comm"},
    {"sched:sched_process_fork", ROLE_FORK, "child_pid", "child_comm"},
    {"task:task_newtask", ROLE_FORK, "pid", "comm"},
    {"irq:softirq_entry", ROLE_SOFTIRQ_ENTRY, "pid", "comm"},
    {"irq:softirq_exit", ROLE_SOFTIRQ_EXIT, "pid", "comm"},
    {"sched:sched_process_exec", ROLE_EXEC, "pid", "comm"},
    {"sched:sched_process_exit", ROLE_EXIT, "pid", "comm"},
};

uint32_t schedule_number_field(const struct event_type *type, const char *name)
{
    const uint32_t field = event_type_field(type, name);

    return field != NONE && type->fields[field].kind <= FIELD_HEX ? field : NONE;
}

static uint32_t text_field(const struct event_type *type, const char *name)
{
    const uint32_t field = event_type_field(type, name);

    return field != NONE && type->fields[field].kind == FIELD_TEXT ? field : NONE;
}

bool schedule_is_perf_event(const struct event_type *type, const char *name)
{
    struct span rest = type->name;

    return type->class == EVENT_SAMPLE && span_take_prefix(&rest, name) &&
           (rest.length == 0 || rest.data[0] == ':' || rest.data[0] == '/');
}

struct schedule_type schedule_type_of(const struct event_type *type)
{
    size_t row = 0;

    if (schedule_is_perf_event(type, "context-switches") || schedule_is_perf_event(type, "cs"))
        return (struct schedule_type){.role = ROLE_SWITCH_STACK};
    while (row < COUNT_OF(KNOWN) && !span_is(type->name, KNOWN[row].name))
        row++;
    if (row == COUNT_OF(KNOWN) || type->class == EVENT_COUNTER ||
        (KNOWN[row].role == ROLE_HALF_SWITCH && schedule_number_field(type, "out") == NONE))
        return (struct schedule_type){.role = ROLE_NONE};

    /* The kernel calls a thread's id its pid, and its process's the tgid. */
    return (struct schedule_type){
        .role = KNOWN[row].role,
        .tid = schedule_number_field(type, KNOWN[row].tid),
        .comm = text_field(type, KNOWN[row].comm),
        .pid = schedule_number_field(type, "next_tgid"),
        .prev_tid = schedule_number_field(type, "prev_pid"),
        .prev_comm = text_field(type, "prev_comm"),
        .prev_pid = schedule_number_field(type, "prev_tgid"),
        .prev_state = schedule_number_field(type, "prev_state"),
        .prev_runnable = schedule_number_field(type, "prev_runnable"),
        .prev_exited = schedule_number_field(type, "prev_exited"),
        .out = schedule_number_field(type, "out"),
        .preempt = schedule_number_field(type, "preempt"),
        .other_tid = schedule_number_field(type, "other_tid"),
        .target_cpu = schedule_number_field(type, "target_cpu"),
        .vector = schedule_number_field(type, "vec"),
    };
}

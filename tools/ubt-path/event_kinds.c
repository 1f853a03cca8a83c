#include "tools/ubt-path/event_kinds.h"

/* Without their systems, which ftrace's text does not give. */
static const struct {
    const char *name;
    enum event_kind kind;
    const char *text, *tid;
} KNOWN[] = {
    {"sched_process_exec", KIND_EXEC, "filename", "old_pid"},
    {"sched_process_exit", KIND_EXIT, "comm", "pid"},
    {"cmdline", KIND_COMMAND_LINE, "cmdline", ""},
    {"cgroup_attach_task", KIND_CGROUP, "dst_path", "pid"},
    {"irq_handler_entry", KIND_IRQ_ENTRY, "name", ""},
    {"irq_handler_exit", KIND_IRQ_EXIT, "", ""},
    {"hrtimer_expire_entry", KIND_TIMER_ENTRY, "function", ""},
    {"hrtimer_expire_exit", KIND_TIMER_EXIT, "", ""},
    {"initcall_start", KIND_INITCALL_START, "func", ""},
    {"initcall_finish", KIND_INITCALL_FINISH, "func", ""},
    {"milestone", KIND_MILESTONE, "name", ""},
    {"print", KIND_MILESTONE, "buf", ""},
};

static enum event_kind kind_of_role(enum schedule_role role)
{
    static const enum event_kind KINDS[] = {
        [ROLE_SWITCH] = KIND_SWITCH,
        [ROLE_HALF_SWITCH] = KIND_HALF_SWITCH,
        [ROLE_WAKEUP] = KIND_WAKEUP,
        [ROLE_WAKING] = KIND_WAKING,
        [ROLE_WAKEUP_NEW] = KIND_WAKEUP_NEW,
        [ROLE_FORK] = KIND_FORK,
        [ROLE_SOFTIRQ_ENTRY] = KIND_SOFTIRQ_ENTRY,
        [ROLE_SOFTIRQ_EXIT] = KIND_SOFTIRQ_EXIT,
        [ROLE_SWITCH_STACK] = KIND_SWITCH_STACK,
    };

    return role < COUNT_OF(KINDS) ? KINDS[role] : KIND_OTHER;
}

struct path_type path_type_of(const struct event_type *type)
{
    const struct schedule_type schedule = schedule_type_of(type);
    struct path_type result = {kind_of_role(schedule.role), NONE, schedule.tid, schedule};
    struct span system = type->name, name;

    if (result.kind != KIND_OTHER)
        return result;
    if (!span_take_last(&system, ":", &name))
        name = type->name;
    for (size_t i = 0; i < COUNT_OF(KNOWN); i++)
        if (span_is(name, KNOWN[i].name))
            return (struct path_type){KNOWN[i].kind, event_type_field(type, KNOWN[i].text),
                                      schedule_number_field(type, KNOWN[i].tid), schedule};
    if (type->class == EVENT_SAMPLE)
        result.kind = KIND_SAMPLE;
    return result;
}

struct span event_text(const struct trace *trace, const struct event *event, uint32_t field)
{
    if (field == NONE)
        return (struct span){0};

    const uint32_t kind = trace->part.types.items[event->type].fields[field].kind;
    const struct value value = event->values[field];

    if (kind == FIELD_FRAME)
        return trace_frame_label(trace, (uint32_t)value.number);
    return kind == FIELD_TEXT ? value_span(value) : (struct span){0};
}

#include "tools/ubt-pair/rules.h"

#include "common/base/diag.h"

static const struct {
    enum pair_kind pair;
    const char *start, *end, *key, *name;
} KERNEL_PAIRS[] = {
    {PAIR_INITCALL, "initcall_start", "initcall_finish", "func", "func"},
    {PAIR_RAW_SYSCALL, "sys_enter", "sys_exit", "id", "id"},
    {PAIR_IRQ, "irq_handler_entry", "irq_handler_exit", "irq", "name"},
    {PAIR_SOFTIRQ, "softirq_entry", "softirq_exit", "vec", "vec"},
    {PAIR_WORK, "workqueue_execute_start", "workqueue_execute_end", "work", "function"},
};

bool custom_pairs_add(struct custom_pairs *pairs, const char *text)
{
    struct span rest = span_of(text);
    struct custom_pair pair = {0};

    pair.start = span_take_until(&rest, ',');
    pair.end = span_take_until(&rest, ',');
    if (pair.start.length == 0 || pair.end.length == 0 || span_equal(pair.start, pair.end) ||
        span_ends_with(span_of(text), ",") || span_find(rest, ",") < rest.length)
        return false;
    pair.field = rest.length > 0 ? rest.data : NULL;
    array_push(&pairs->list, pair);
    return true;
}

void custom_pairs_warn_unmatched(const struct custom_pairs *pairs)
{
    for (size_t i = 0; i < pairs->list.count; i++) {
        const struct custom_pair *pair = &pairs->list.items[i];
        const struct span missing = pair->saw_start ? pair->end : pair->start;

        if (!pair->saw_start || !pair->saw_end)
            diag_warn("--pair: no event is named '%.*s'; ubt-dump shows the names",
                      SPAN_ARGS(missing));
    }
}

static struct span without_system(struct span name)
{
    const size_t colon = span_find(name, ":");

    return colon < name.length ? span_after(name, colon + 1) : name;
}

struct span short_event_name(const struct event_type *type)
{
    return without_system(type->name);
}

struct span syscall_of_type(const struct event_type *type)
{
    struct span name = short_event_name(type);

    if (span_take_prefix(&name, "sys_enter_") || span_take_prefix(&name, "sys_exit_"))
        return name;
    return (struct span){0};
}

static bool is_named(const struct event_type *type, struct span name)
{
    return span_equal(type->name, name) || span_equal(short_event_name(type), name);
}

uint32_t pair_text_field(const struct event_type *type, const char *name)
{
    const uint32_t field = event_type_field(type, name);

    return field != NONE && type->fields[field].kind >= FIELD_TEXT ? field : NONE;
}

static void find_custom_edges(struct pair_type *result, const struct event_type *type,
                              struct custom_pairs *pairs)
{
    for (uint32_t i = 0; i < pairs->list.count; i++) {
        struct custom_pair *pair = &pairs->list.items[i];
        const uint32_t field = pair->field ? event_type_field(type, pair->field) : NONE;
        const struct pair_edge edge = {PAIR_CUSTOM + i, field, field, without_system(pair->start)};

        if (is_named(type, pair->start)) {
            if (pair->field && field == NONE)
                fail("--pair: the event %.*s has no field '%s'; ubt-dump shows its fields",
                     SPAN_ARGS(type->name), pair->field);
            pair->saw_start = true;
            result->start = edge;
            result->start.start = short_event_name(type);
        } else if (is_named(type, pair->end)) {
            pair->saw_end = true;
            result->end = edge;
            result->end_names_call = !pair->field || field != NONE;
        }
    }
}

static void find_kernel_edges(struct pair_type *result, const struct event_type *type)
{
    const struct span name = short_event_name(type);

    for (size_t i = 0; i < COUNT_OF(KERNEL_PAIRS); i++) {
        const struct pair_edge edge = {
            KERNEL_PAIRS[i].pair, event_type_field(type, KERNEL_PAIRS[i].key),
            event_type_field(type, KERNEL_PAIRS[i].name), span_of(KERNEL_PAIRS[i].start)};

        if (span_is(name, KERNEL_PAIRS[i].start))
            result->start = edge;
        else if (span_is(name, KERNEL_PAIRS[i].end))
            result->end = edge;
    }
    result->end_names_call = result->end.name != NONE || result->end.pair == PAIR_WORK ||
                             span_starts_with(name, "sys_exit_");
    if (span_is(name, "sys_enter_exit") || span_is(name, "sys_enter_exit_group"))
        result->exit = EXIT_SYSCALL;
    else if (span_starts_with(name, "sys_enter_"))
        result->start.pair = PAIR_SYSCALL;
    else if (span_starts_with(name, "sys_exit_"))
        result->end.pair = PAIR_SYSCALL;
    else if (span_is(name, "print"))
        result->marker = pair_text_field(type, "buf");
    else if (span_is(name, "module_load"))
        result->module = pair_text_field(type, "name");
    else if (span_is(name, "suspend_resume"))
        result->power = POWER_PHASE;
    else if (span_is(name, "device_pm_callback_start"))
        result->power = POWER_CALLBACK_START;
    else if (span_is(name, "device_pm_callback_end"))
        result->power = POWER_CALLBACK_END;
}

struct pair_type pair_type_of(const struct event_type *type, struct custom_pairs *pairs,
                              bool uses_defaults)
{
    const struct schedule_type schedule = schedule_type_of(type);
    const enum schedule_role role = schedule.role;
    struct pair_type result = {.start = {NONE, NONE, .name = NONE},
                               .end = {NONE, NONE, .name = NONE},
                               .marker = NONE,
                               .module = NONE,
                               .result = schedule_number_field(type, "ret"),
                               .schedule = schedule,
                               .is_switch = role == ROLE_SWITCH || role == ROLE_HALF_SWITCH,
                               .is_kept = role != ROLE_NONE};

    find_custom_edges(&result, type, pairs);
    if (uses_defaults && result.start.pair == NONE && result.end.pair == NONE)
        find_kernel_edges(&result, type);
    if (is_named(type, span_of("sched_process_exit")))
        result.exit = EXIT_DONE;
    return result;
}

enum thread_exit thread_exit_of(const struct pair_type *type, const struct event *event)
{
    return type->schedule.role == ROLE_SWITCH && !schedule_stays_runnable(&type->schedule, event) &&
                   schedule_has_exited(&type->schedule, event)
               ? EXIT_DONE
               : type->exit;
}

static bool is_among(uint64_t number, const uint16_t *numbers, size_t count)
{
    while (count > 0 && numbers[count - 1] != number)
        count--;
    return count > 0;
}

bool syscall_number_may_exit(uint64_t number)
{
    /* x86-64; the generic table, as on arm64 and RISC-V; i386 and Arm. */
    static const uint16_t EXITS[] = {60, 231, 93, 94, 1, 252, 248};

    return is_among(number, EXITS, COUNT_OF(EXITS));
}

/* A new task returns 0 from a system call that it never made. */
static bool may_be_new_task(const struct pair_type *meaning, const struct event_type *type,
                            const struct event *event)
{
    /* clone, fork and vfork, in the same ABIs; clone3 in all. */
    static const uint16_t FORKS[] = {56, 57, 58, 220, 120, 2, 190, 435};
    const struct span name = syscall_of_type(type);

    if (!pair_is_syscall(meaning->end.pair) || schedule_number(event, meaning->result, 0) != 0)
        return false;
    if (meaning->end.pair == PAIR_RAW_SYSCALL)
        return is_among(schedule_number(event, meaning->end.key, 0), FORKS, COUNT_OF(FORKS));
    return span_starts_with(name, "clone") || span_ends_with(name, "fork");
}

bool end_stands_for_call(const struct pair_type *meaning, const struct event_type *type,
                         const struct event *event)
{
    return meaning->end_names_call && !may_be_new_task(meaning, type, event);
}

#include "formats/perfetto/read/events.h"

#include "common/schedule/schedule_events.h"

enum {
    CLONE_AS_THREAD = 0x10000,
    STATE_FIELDS = 2, /* prev_runnable and prev_exited */
};

void ftrace_events_describe_task(struct ftrace_events *events, uint32_t pid, uint32_t tid,
                                 struct span name)
{
    if (tid == 0 || tid == NONE)
        return;
    if (pid == 0 || pid == NONE || map_get(&events->processes, tid) != NONE)
        pid = NONE;
    else
        map_put(&events->processes, tid, pid);
    if (threads_comm(&events->threads, tid, NONE).length > 0)
        name = (struct span){0};
    threads_describe(&events->threads, pid, tid, NONE, span_until_nul(name));
}

static struct running_task *running_on(struct ftrace_events *events, uint32_t cpu)
{
    array_extend(&events->running, (size_t)cpu + 1);
    return &events->running.items[cpu];
}

static uint32_t task_in(const struct ftrace_event *event, uint32_t field)
{
    return perfetto_task_id(event->fields[field].value);
}

static void name_task(struct ftrace_events *events, const struct ftrace_event *event, uint32_t tid,
                      uint32_t comm_field)
{
    if (tid != NONE)
        threads_describe(&events->threads, NONE, tid, event->cpu, event->fields[comm_field].bytes);
}

/* These return the fields that are unknown, as a bit for each number. */
static unsigned follow_switch(struct ftrace_events *events, struct ftrace_event *event)
{
    struct running_task *running = running_on(events, event->cpu);
    const uint32_t next = task_in(event, SWITCH_NEXT_PID);
    unsigned unknown = 0;

    if (!event->compact) {
        event->tid = task_in(event, SWITCH_PREV_PID);
        name_task(events, event, event->tid, SWITCH_PREV_COMM);
    } else if (running->known) {
        event->fields[SWITCH_PREV_COMM].bytes =
            threads_comm(&events->threads, running->tid, event->cpu);
        event->fields[SWITCH_PREV_PID].value = running->tid;
        event->fields[SWITCH_PREV_PRIO].value = running->prio;
    } else {
        unknown = 1U << SWITCH_PREV_COMM | 1U << SWITCH_PREV_PID | 1U << SWITCH_PREV_PRIO;
    }
    name_task(events, event, next, SWITCH_NEXT_COMM);
    *running = (struct running_task){next != NONE, next, event->fields[SWITCH_NEXT_PRIO].value};
    return unknown;
}

/*
 * scxtop puts the woken task in place of the waker, and the waker's CPU in place of the target. A
 * task does wake itself, from an interrupt, but only while it is the one running.
 */
static unsigned follow_wake(struct ftrace_events *events, struct ftrace_event *event)
{
    const struct running_task *running = running_on(events, event->cpu);
    const uint32_t woken = task_in(event, WAKE_PID);

    name_task(events, event, woken, WAKE_COMM);
    if (event->compact || event->tid != woken || (running->known && running->tid == woken))
        return 0;
    event->tid = NONE;
    return 1U << WAKE_TARGET_CPU;
}

static void follow_new_task(struct ftrace_events *events, const struct ftrace_event *event)
{
    const uint32_t tid = task_in(event, NEWTASK_PID);
    uint32_t pid = tid;

    if (tid == 0 || tid == NONE)
        return;
    if (event->fields[NEWTASK_CLONE_FLAGS].value & CLONE_AS_THREAD)
        pid = map_get(&events->processes, event->tid);
    if (pid == NONE)
        pid = map_get(&events->processes, tid);
    else
        map_put(&events->processes, tid, pid);
    threads_create(&events->threads, pid, tid, event->fields[NEWTASK_COMM].bytes);
}

static unsigned name_work(const struct ftrace_events *events, struct ftrace_event *event)
{
    struct protobuf_field *function = &event->fields[WORK_FUNCTION];

    function->bytes = kernel_symbols_name(&events->symbols, event->symbol_scope, function->value);
    return function->bytes.length > 0 ? 0 : 1U << WORK_FUNCTION;
}

static unsigned follow(struct ftrace_events *events, struct ftrace_event *event)
{
    switch (event->kind->number) {
    case KIND_SWITCH:
        return follow_switch(events, event);
    case KIND_WAKEUP:
    case KIND_WAKING:
    case KIND_WAKEUP_NEW:
        return follow_wake(events, event);
    case KIND_WORK_START:
    case KIND_WORK_END:
        return name_work(events, event);
    case KIND_NEWTASK:
        follow_new_task(events, event);
        return 0;
    case KIND_RENAME:
        /* Newer kernels leave the pid out. */
        if (!event->fields[RENAME_PID].number && event->tid != NONE)
            event->fields[RENAME_PID].value = event->tid;
        name_task(events, event, task_in(event, RENAME_PID), RENAME_NEW_COMM);
        return 0;
    case KIND_FORK:
        name_task(events, event, task_in(event, FORK_CHILD_PID), FORK_CHILD_COMM);
        return 0;
    case KIND_EXIT:
        ftrace_events_describe_task(events, task_in(event, EXIT_TGID), task_in(event, EXIT_PID),
                                    event->fields[EXIT_COMM].bytes);
        return 0;
    default:
        return 0;
    }
}

/* Whether a switch's state would be misread without fields that explain it. */
static bool has_unusual_state(const struct ftrace_events *events, const struct ftrace_event *event)
{
    const uint64_t state = event->fields[SWITCH_PREV_STATE].value;

    return event->kind->number == KIND_SWITCH && events->states != STATES_REPORTED &&
           (task_state_is_runnable(events->states, state) !=
                task_state_is_runnable(STATES_REPORTED, state) ||
            task_state_has_exited(events->states, state) !=
                task_state_has_exited(STATES_REPORTED, state));
}

static uint32_t type_of(struct ftrace_events *events, const struct ftrace_kind *kind,
                        unsigned unknown, bool explains_state)
{
    static const uint32_t FIELD_KINDS[] = {
        [PROTO_STRING] = FIELD_TEXT,  [PROTO_INT32] = FIELD_SIGNED,
        [PROTO_INT64] = FIELD_SIGNED, [PROTO_UNSIGNED] = FIELD_UNSIGNED,
        [PROTO_BITS] = FIELD_HEX,     [PROTO_SYMBOL] = FIELD_TEXT,
    };
    const uint64_t key = pair_key(kind->number, unknown << 1 | explains_state);
    uint32_t id = map_get(&events->types, key);

    if (id != NONE)
        return id;

    struct field fields[KIND_FIELDS + STATE_FIELDS];
    struct event_type type = {.class = EVENT_PLAIN, .name = span_of(kind->name), .fields = fields};

    for (const struct kind_field *field = kind->fields; field->number; field++)
        if (!(unknown >> field->number & 1))
            fields[type.field_count++] =
                (struct field){span_of(field->name), FIELD_KINDS[field->type]};
    if (explains_state) {
        fields[type.field_count++] = (struct field){span_of("prev_runnable"), FIELD_UNSIGNED};
        fields[type.field_count++] = (struct field){span_of("prev_exited"), FIELD_UNSIGNED};
    }
    id = writer_event_type(events->writer, &type);
    map_put(&events->types, key, id);
    return id;
}

/* Checks each field's wire type, and converts its value for the stream. */
static bool convert_fields(struct ftrace_event *event)
{
    for (const struct kind_field *field = event->kind->fields; field->number; field++) {
        struct protobuf_field *found = &event->fields[field->number];

        if (!found->number)
            continue;
        if (found->wire != (field->type == PROTO_STRING ? PROTOBUF_COUNTED : PROTOBUF_VARINT))
            return false;
        if (field->type == PROTO_STRING)
            found->bytes = span_until_nul(found->bytes);
        else if (field->type == PROTO_INT32)
            found->value = sign_extend(found->value, 32);
    }
    return true;
}

bool ftrace_events_write(struct ftrace_events *events, struct ftrace_event *event)
{
    if (!convert_fields(event))
        return false;
    gaps_advance(&events->gaps, event->time, events->writer);
    if (event->compact) {
        const struct running_task *running = running_on(events, event->cpu);

        event->tid = running->known ? running->tid : NONE;
    }

    const unsigned unknown = follow(events, event);
    const bool explains_state = has_unusual_state(events, event);
    struct value values[KIND_FIELDS + STATE_FIELDS];
    struct event result = {.time = event->time,
                           .type = type_of(events, event->kind, unknown, explains_state),
                           .thread = NONE,
                           .cpu = event->cpu,
                           .stack = NONE,
                           .context = event->context,
                           .values = values};
    size_t count = 0;

    for (const struct kind_field *field = event->kind->fields; field->number; field++) {
        const struct protobuf_field *found = &event->fields[field->number];

        if (!(unknown >> field->number & 1))
            values[count++] = field->type == PROTO_STRING || field->type == PROTO_SYMBOL
                                  ? value_of_span(found->bytes)
                                  : (struct value){found->value, NULL};
    }
    if (explains_state) {
        const uint64_t state = event->fields[SWITCH_PREV_STATE].value;

        values[count++] = (struct value){task_state_is_runnable(events->states, state), NULL};
        values[count] = (struct value){task_state_has_exited(events->states, state), NULL};
    }
    if (event->tid != NONE)
        result.thread = threads_id(&events->threads, NONE, event->tid, event->cpu);
    writer_event(events->writer, &result);
    return true;
}

void ftrace_events_lose(struct ftrace_events *events, uint32_t cpu)
{
    running_on(events, cpu)->known = false;
    writer_loss(events->writer, cpu);
}

void ftrace_events_free(struct ftrace_events *events)
{
    threads_free(&events->threads);
    gaps_free(&events->gaps);
    kernel_symbols_free(&events->symbols);
    map_free(&events->processes);
    map_free(&events->types);
    array_free(&events->running);
}

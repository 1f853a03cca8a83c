#include "formats/scxtop/events.h"

#include "common/schedule/task_state.h"

static const enum field_kind FIELD_KINDS[] = {
    [SCXTOP_BOOL] = FIELD_UNSIGNED,
    [SCXTOP_INT] = FIELD_SIGNED,
    [SCXTOP_U32] = FIELD_UNSIGNED,
    [SCXTOP_U64] = FIELD_UNSIGNED,
    [SCXTOP_HEX] = FIELD_HEX,
    [SCXTOP_COMM] = FIELD_TEXT,
    [SCXTOP_KERNEL_ADDRESS] = FIELD_FRAME,
    [SCXTOP_RUNNABLE] = FIELD_UNSIGNED,
};

struct event_task {
    uint32_t tid, pid;
    struct span comm;
};

struct scxtop_events scxtop_events_start(struct writer *writer, struct scxtop_layout layout)
{
    struct scxtop_events events = {.writer = writer,
                                   .layout = layout,
                                   .threads.writer = writer,
                                   .stacks.writer = writer,
                                   .user_frames = {writer, .module = NONE},
                                   .kernel_frames = {writer, .module = NONE}};

    for (size_t i = 0; i < COUNT_OF(events.types); i++)
        events.types[i] = NONE;
    return events;
}

static uint32_t define_type(struct scxtop_events *events, uint32_t number)
{
    struct field fields[SCXTOP_MEMBERS_MAX];
    struct event_type type = {.name = span_of(SCXTOP_TYPES[number].name), .fields = fields};

    if (number == SCXTOP_PERF_SAMPLE) {
        type.class = EVENT_SAMPLE;
        type.unit = span_of("events");
    }
    for (const struct scxtop_member *member = SCXTOP_TYPES[number].members; member->name; member++)
        if (scxtop_offset(events->layout, member) > 0)
            fields[type.field_count++] =
                (struct field){span_of(member->name), FIELD_KINDS[member->kind]};
    return writer_event_type(events->writer, &type);
}

static uint32_t frame_at(struct scxtop_events *events, uint64_t address, bool is_kernel,
                         bool is_return)
{
    struct frame_table *frames = is_kernel ? &events->kernel_frames : &events->user_frames;

    if (is_kernel && frames->module == NONE)
        frames->module = writer_module(
            events->writer, &(struct module){.kind = MODULE_KERNEL, .path = span_of(KERNEL_PATH)});
    return frame_table_id(frames, is_return ? FRAME_RETURN : FRAME_INSTRUCTION, address);
}

/* The addresses are leaf first, and the leaf is where that side was interrupted. */
static uint32_t extend_stack(struct scxtop_events *events, uint32_t parent,
                             const uint8_t *addresses, size_t depth, bool is_kernel)
{
    uint32_t frames[SCXTOP_STACK_MAX];

    if (depth == 0)
        return parent;
    for (size_t i = 0; i < depth; i++) {
        const uint64_t address =
            load_u64(addresses + i * sizeof address, events->layout.big_endian);

        frames[depth - 1 - i] = frame_at(events, address, is_kernel, i > 0);
    }
    return stack_table_extend(&events->stacks, parent, frames, depth);
}

/*
 * scxtop may fill an empty kernel or user stack with the instruction pointer, even one of the other
 * side. `is_kernel` is no help: it only means that the user stack has at most one frame.
 */
static uint32_t stack_of_sample(struct scxtop_events *events, const uint8_t *record)
{
    const bool big_endian = events->layout.big_endian;
    size_t kernel_depth = load_u32(record + SCXTOP_AT_KERNEL_DEPTH, big_endian);
    size_t user_depth = load_u32(record + SCXTOP_AT_USER_DEPTH, big_endian);
    const uint8_t *kernel = record + SCXTOP_AT_KERNEL_STACK;
    const uint8_t *user = kernel + kernel_depth * sizeof(uint64_t);
    const uint8_t *instruction = record + SCXTOP_AT_INSTRUCTION;
    const uint64_t address = load_u64(instruction, big_endian);
    /* Kernel addresses have the top bit, except on s390. */
    const bool in_kernel = address >> 63 || kernel_depth > 1;

    if (in_kernel && user_depth == 1 && load_u64(user, big_endian) == address)
        user_depth = 0;
    if (!in_kernel && kernel_depth == 1 && load_u64(kernel, big_endian) == address)
        kernel_depth = 0;
    stack_table_trim(&events->stacks);

    uint32_t stack = extend_stack(events, NONE, user, user_depth, false);

    if (kernel_depth > 0)
        stack = extend_stack(events, stack, kernel, kernel_depth, true);
    else if ((in_kernel || user_depth == 0) && address != 0)
        stack = extend_stack(events, stack, instruction, 1, in_kernel);
    return stack;
}

static struct value value_at(struct scxtop_events *events, enum scxtop_member_kind kind,
                             const uint8_t *record, size_t offset)
{
    const bool big_endian = events->layout.big_endian;
    const uint8_t *at = record + offset;

    switch (kind) {
    case SCXTOP_BOOL:
        return (struct value){.number = *at != 0};
    case SCXTOP_INT:
        return (struct value){.number = sign_extend(load_u32(at, big_endian), 32)};
    case SCXTOP_U32:
        return (struct value){.number = load_u32(at, big_endian)};
    case SCXTOP_COMM:
        return value_of_span(span_until_nul(span_of_bytes(at, SCXTOP_COMM_SIZE)));
    case SCXTOP_KERNEL_ADDRESS:
        return (struct value){.number = frame_at(events, load_u64(at, big_endian), true, false)};
    case SCXTOP_RUNNABLE:
        /* A task that is preempted on its way to sleep stays on the run queue. */
        return (struct value){.number =
                                  record[SCXTOP_AT_PREEMPT] ||
                                  task_state_is_runnable(STATES_RAW, load_u64(at, big_endian))};
    default:
        return (struct value){.number = load_u64(at, big_endian)};
    }
}

static void note_task(struct event_task *task, const struct scxtop_member *member,
                      struct value value)
{
    if (member->kind == SCXTOP_COMM)
        task->comm = value_span(value);
    else if (!member->is_process)
        task->tid = (uint32_t)value.number;
    else if (value.number != 0)
        task->pid = (uint32_t)value.number;
}

/* The idle task has the same name in every format. */
static void describe_task(struct scxtop_events *events, const struct event_task *task, bool is_new)
{
    if (task->tid == NONE || task->tid == 0)
        return;
    if (is_new)
        threads_create(&events->threads, task->pid, task->tid, task->comm);
    else
        threads_describe(&events->threads, task->pid, task->tid, NONE, task->comm);
}

void scxtop_events_write(struct scxtop_events *events, uint32_t type, uint64_t time,
                         const uint8_t *record)
{
    struct value values[SCXTOP_MEMBERS_MAX];
    struct value *value = values;
    struct event_task tasks[SCXTOP_TASK_COUNT] = {
        [SCXTOP_RUNNING] = {NONE, .pid = NONE}, [SCXTOP_OTHER] = {NONE, .pid = NONE}};
    struct event event = {
        .time = time, .weight = 1, .thread = NONE, .cpu = NONE, .stack = NONE, .values = values};

    if (events->types[type] == NONE)
        events->types[type] = define_type(events, type);
    event.type = events->types[type];
    if (!SCXTOP_TYPES[type].lacks_cpu)
        event.cpu = load_u32(record + SCXTOP_AT_CPU, events->layout.big_endian);
    for (const struct scxtop_member *member = SCXTOP_TYPES[type].members; member->name; member++) {
        const size_t offset = scxtop_offset(events->layout, member);

        if (offset == 0)
            continue;
        *value = value_at(events, member->kind, record, offset);
        if (member->task != SCXTOP_NO_TASK)
            note_task(&tasks[member->task], member, *value);
        value++;
    }
    describe_task(events, &tasks[SCXTOP_RUNNING], false);
    describe_task(events, &tasks[SCXTOP_OTHER], type == SCXTOP_FORK);
    if (tasks[SCXTOP_RUNNING].tid != NONE)
        event.thread = threads_id(&events->threads, NONE, tasks[SCXTOP_RUNNING].tid, event.cpu);
    if (type == SCXTOP_PERF_SAMPLE)
        event.stack = stack_of_sample(events, record);
    writer_event(events->writer, &event);
}

void scxtop_events_free(struct scxtop_events *events)
{
    threads_free(&events->threads);
    stack_table_free(&events->stacks);
    frame_table_free(&events->user_frames);
    frame_table_free(&events->kernel_frames);
}

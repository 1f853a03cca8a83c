#include "formats/ftrace/read/events.h"

#include "common/source/stack_table.h"
#include "common/source/threads.h"
#include "formats/ftrace/read/graph.h"
#include "formats/ftrace/read/mask.h"
#include "formats/ftrace/read/repeats.h"
#include "formats/ftrace/read/types.h"

enum {
    STACK_DEPTH_MAX = DEPTH_MAX / 2,
};

static const struct finding_kind UNKNOWN_EVENTS = {
    "unknown_events", SEVERITY_DAMAGE, "events of a type that the file has no format for",
    "they were dropped"};
static const struct finding_kind SHORT_EVENTS = {"short_tracepoints", SEVERITY_DAMAGE,
                                                 "tracepoints shorter than their format",
                                                 "they were dropped, so counts are too low"};

struct callers {
    ARRAY(uint32_t) frames; /* root first */
};

struct dat_events {
    const struct dat_file *file;
    struct writer *writer;
    struct dat_frames *frames;
    struct dat_printk *printk;
    const struct heap *order;
    struct cpu_mask mask;
    struct threads threads;
    struct stack_table stacks;
    struct graph graph;
    ARRAY(struct dat_type *) types; /* by the file's id; NULL until one is met */
    ARRAY(struct value) values;
    struct callers kernel; /* of the current event */
    struct callers user;
};

static void name_saved_tasks(struct dat_events *events)
{
    for (struct span text = events->file->cmdlines; text.length > 0;) {
        struct span line = span_take_until(&text, '\n');
        uint64_t tid = 0;

        if (span_to_decimal(span_take_until(&line, ' '), &tid) && tid > 0 && tid < NONE &&
            !span_is(line, "<...>"))
            threads_describe(&events->threads, NONE, (uint32_t)tid, NONE, line);
    }
}

struct dat_events *dat_events_new(struct dat_frames *frames, struct dat_printk *printk,
                                  const struct heap *order)
{
    struct dat_events *events = allocate(1, sizeof *events);
    struct writer *writer = frames->writer;

    *events = (struct dat_events){.file = frames->file,
                                  .writer = writer,
                                  .frames = frames,
                                  .printk = printk,
                                  .order = order,
                                  .threads = {.writer = writer},
                                  .stacks = {.writer = writer},
                                  .graph = {.frames = frames, .calls = graph_calls_open(writer)}};
    dat_frames_begin_part(frames);
    /* The task names in the header do not apply to an instance from an earlier boot. */
    if (!frames->symbols.is_of_last_boot)
        name_saved_tasks(events);
    return events;
}

static void add_type(struct dat_events *events, size_t id)
{
    struct dat_type *type = dat_type_new(event_formats_find(events->file->formats, id));

    array_extend(&events->types, id + 1);
    events->types.items[id] = type;
    array_reserve(&events->values, type->fields.count);
}

static ALWAYS_INLINE struct dat_type *type_of(struct dat_events *events, struct span raw)
{
    const size_t id =
        load_u16((const uint8_t *)raw.data + COMMON_TYPE_AT, events->file->big_endian);

    if (UNLIKELY(id >= events->types.count || !events->types.items[id]))
        add_type(events, id);
    return events->types.items[id];
}

static uint32_t tid_of(const struct dat_events *events, struct span raw)
{
    return load_u32((const uint8_t *)raw.data + COMMON_PID_AT, events->file->big_endian);
}

/* One of the fields that the type's role uses, of the event last decoded. */
static struct value role_value(const struct dat_events *events, const struct dat_type *type,
                               size_t index)
{
    return events->values.items[type->places[index]];
}

/* From a stack event that has been decoded. The list ends at 0, or at -1 in older kernels. */
static void take_callers(struct dat_events *events, const struct dat_type *type)
{
    const bool is_kernel = type->role == DAT_ROLE_KERNEL_STACK;
    const size_t size = events->file->layout.commit_size;
    const struct value words = role_value(events, type, 0);
    const uint8_t *at = (const uint8_t *)words.data;
    const bool big_endian = events->file->big_endian;
    struct callers *callers = is_kernel ? &events->kernel : &events->user;
    uint64_t limit = min_u64(words.number / size, STACK_DEPTH_MAX);
    size_t count = 0;

    if (is_kernel && role_value(events, type, 1).number > 0)
        limit = min_u64(limit, role_value(events, type, 1).number);
    for (; count < limit; count++) {
        const uint64_t address = load_sized(at + count * size, size, big_endian);

        if (address == 0 || address == UINT64_MAX >> (64 - 8 * size))
            break;
    }
    for (callers->frames.count = 0; count > 0; count--) {
        const uint64_t address = load_sized(at + (count - 1) * size, size, big_endian);

        array_push(&callers->frames, is_kernel
                                         ? dat_kernel_frame(events->frames, FRAME_RETURN, address)
                                         : dat_user_frame(events->frames, address));
    }
}

static bool is_stack(const struct dat_type *type)
{
    return type->role == DAT_ROLE_KERNEL_STACK || type->role == DAT_ROLE_USER_STACK;
}

/* The kernel records an event's stacks after the event: the kernel stack, then the user stack. */
static void take_following_stacks(struct dat_events *events, struct page_walk *walk)
{
    for (enum dat_role last = DAT_ROLE_EVENT; walk->event.length > 0; page_walk_next(walk)) {
        const struct dat_type *type = type_of(events, walk->event);

        if (LIKELY(!is_stack(type)) || type->role <= last || walk->after_gap ||
            tid_of(events, walk->event) != tid_of(events, walk->kept) ||
            ((walk->event.data[COMMON_FLAGS_AT] ^ walk->kept.data[COMMON_FLAGS_AT]) &
             COMMON_CONTEXT_FLAGS) ||
            !event_format_decode(type->format, walk->event, events->values.items))
            return;
        take_callers(events, type);
        last = type->role;
    }
}

static void take_parent_and_function(struct dat_events *events, const struct dat_type *type)
{
    const uint64_t function = role_value(events, type, 0).number;
    const uint64_t parent = role_value(events, type, 1).number;

    if (parent != 0)
        array_push(&events->kernel.frames, dat_kernel_frame(events->frames, FRAME_RETURN, parent));
    array_push(&events->kernel.frames, dat_kernel_frame(events->frames, FRAME_FUNCTION, function));
}

static uint32_t stack_of_callers(struct dat_events *events)
{
    const struct callers *const sides[] = {&events->user, &events->kernel};
    uint32_t stack = NONE;

    stack_table_trim(&events->stacks);
    for (size_t i = 0; i < COUNT_OF(sides); i++)
        if (sides[i]->frames.count > 0)
            stack = stack_table_extend(&events->stacks, stack, sides[i]->frames.items,
                                       sides[i]->frames.count);
    return stack;
}

/* The role's field `index` is a tid, and the next is its name. Idle tasks are not renamed. */
static ALWAYS_INLINE void name_task(struct dat_events *events, const struct dat_type *type,
                                    size_t index)
{
    const uint64_t tid = role_value(events, type, index).number;

    if (tid > 0 && tid < NONE)
        threads_describe(&events->threads, NONE, (uint32_t)tid, NONE,
                         value_span(role_value(events, type, index + 1)));
}

static struct span printed_text(const struct dat_events *events, const struct dat_type *type)
{
    const uint64_t address = role_value(events, type, 0).number;

    if (type->role == DAT_ROLE_BPUTS)
        return dat_printk_string(events->printk, address);
    return dat_printk_format(events->printk, address, value_span(role_value(events, type, 1)));
}

static void write_repeats(struct dat_events *events, const struct dat_type *type,
                          struct event event)
{
    const uint64_t delta =
        role_value(events, type, 3).number << 32 | role_value(events, type, 4).number;

    write_function_repeats(events->writer, event,
                           min_u64(role_value(events, type, 2).number, UINT16_MAX),
                           event.time - min_u64(delta, event.time));
}

static void write_event(struct dat_events *events, struct dat_type *type, struct span raw,
                        struct moment moment)
{
    struct value *values = events->values.items;
    struct event event = {.time = moment.time,
                          .thread = moment.thread,
                          .cpu = moment.cpu,
                          .stack = NONE,
                          .context = context_of_common_flags((uint8_t)raw.data[COMMON_FLAGS_AT]),
                          .values = values};

    if ((type->role == DAT_ROLE_FUNCTION || type->role == DAT_ROLE_REPEATS) &&
        events->kernel.frames.count == 0)
        take_parent_and_function(events, type);
    else if (is_stack(type))
        take_callers(events, type);
    else if (type->role >= DAT_ROLE_BPRINT)
        values[type->fields.count - 1] = value_of_span(printed_text(events, type));
    if (events->kernel.frames.count + events->user.frames.count > 0)
        event.stack = stack_of_callers(events);
    for (size_t i = 0; i < type->frame_places.count; i++) {
        struct value *value = &values[type->frame_places.items[i]];

        value->number = dat_kernel_frame(events->frames, FRAME_INSTRUCTION, value->number);
    }
    if (UNLIKELY(type->id == NONE))
        dat_type_define(type, events->writer);
    event.type = type->id;
    if (UNLIKELY(type->role == DAT_ROLE_REPEATS))
        write_repeats(events, type, event);
    else
        writer_event(events->writer, &event);
}

/*
 * Writes an edge of a gap. Events that were lost, rather than never recorded, also get one loss
 * record at the gap's last edge, for the tools that show where a loss happened.
 */
static void mark_gap(struct dat_events *events, struct gap gap, bool is_last_edge)
{
    writer_gap(events->writer, &gap);
    if (is_last_edge && gap.cause == GAP_LOST)
        writer_loss(events->writer, gap.cpu);
    graph_note_gap(&events->graph, (enum gap_edge)gap.edge);
}

void dat_events_begin_gap(struct dat_events *events, const struct page_walk *walk)
{
    mark_gap(events, (struct gap){walk->cpu.number, walk->gap_cause, .edge = GAP_BEGINS},
             walk->event.length == 0);
}

static void end_gap(struct dat_events *events, struct page_walk *walk)
{
    mark_gap(events, (struct gap){walk->cpu.number, walk->gap_cause, .edge = GAP_ENDS}, true);
    walk->after_gap = false;
}

static bool places_a_task(const struct dat_type *type)
{
    return type->role >= DAT_ROLE_SWITCH && type->role <= DAT_ROLE_MIGRATE;
}

static void report_mask(struct dat_events *events)
{
    cpu_mask_report(&events->mask, events->writer);
    /* If the mask is only assumed, the nesting of the calls will show any exit that is missing. */
    if (events->mask.is_found)
        graph_note_gap(&events->graph, GAP_BEGINS);
    cpu_mask_free(&events->mask);
}

/* From an event that has been decoded. Begins a gap, if it shows that a CPU was not recorded. */
static ALWAYS_INLINE void watch_mask(struct dat_events *events, const struct dat_type *type,
                                     uint64_t time)
{
    struct cpu_mask *mask = &events->mask;
    const uint64_t tid = role_value(events, type, type->role == DAT_ROLE_SWITCH ? 2 : 0).number;
    const uint64_t cpu = role_value(events, type, 1).number;

    if (type->role == DAT_ROLE_SWITCH)
        cpu_mask_note_arrival(mask, tid, time);
    else if (type->role == DAT_ROLE_NAMES_LAST_CPU)
        cpu_mask_note_last_cpu(mask, tid, cpu, time);
    else
        cpu_mask_note_next_cpu(mask, tid, cpu, time);
    if (type->role == DAT_ROLE_MIGRATE)
        cpu_mask_note_last_cpu(mask, tid, role_value(events, type, 2).number, time);
    if (UNLIKELY(mask->is_found))
        report_mask(events);
}

void dat_events_look_ahead(struct dat_events *events, const struct page_walk *walks, size_t count)
{
    events->mask = cpu_mask_of(events->file->cpu_count);
    for (size_t i = 0; i < count; i++)
        if (walks[i].event.length > 0 || walks[i].after_gap)
            cpu_mask_note_data(&events->mask, walks[i].cpu.number);
    for (size_t i = 0; i < count; i++) {
        for (struct page_walk walk = page_walk_lookahead(&walks[i]);
             events->mask.is_possible && walk.event.length > 0; page_walk_next(&walk)) {
            const struct dat_type *type = type_of(events, walk.event);

            if (places_a_task(type) &&
                event_format_decode(type->format, walk.event, events->values.items))
                watch_mask(events, type, walk.time);
        }
    }
    if (cpu_mask_must_be_assumed(&events->mask))
        report_mask(events);
}

/* Whether the next record of another CPU has the time of the one being taken. */
static bool is_tied(const struct heap *order)
{
    const struct heap_entry *entries = order->entries.items;

    return (order->entries.count > 1 && entries[1].key == entries[0].key) ||
           (order->entries.count > 2 && entries[2].key == entries[0].key);
}

static void take_call(struct dat_events *events, const struct dat_type *type, struct moment moment)
{
    struct graph_record record = {moment, role_value(events, type, 0).number,
                                  .enters = type->role == DAT_ROLE_ENTRY};

    if (type->role != DAT_ROLE_EXIT)
        record.depth = (int64_t)role_value(events, type, 1).number;
    if (type->role == DAT_ROLE_TIMED_EXIT)
        record.duration =
            graph_duration(role_value(events, type, 2).number, role_value(events, type, 3).number);
    graph_take(&events->graph, &record, is_tied(events->order));
}

static void write_decoded(struct dat_events *events, struct dat_type *type, struct span raw,
                          struct moment moment)
{
    if (type->role == DAT_ROLE_SWITCH || type->role == DAT_ROLE_RENAME)
        name_task(events, type, 0);
    if (type->role == DAT_ROLE_SWITCH)
        name_task(events, type, 2);
    moment.thread = threads_id(&events->threads, NONE, tid_of(events, raw), moment.cpu);
    if (UNLIKELY(events->mask.is_possible) && places_a_task(type))
        watch_mask(events, type, moment.time);
    if (type->role >= DAT_ROLE_ENTRY && type->role <= DAT_ROLE_TIMED_EXIT)
        take_call(events, type, moment);
    else
        write_event(events, type, raw, moment);
}

void dat_events_take(struct dat_events *events, struct page_walk *walk)
{
    struct dat_type *type = type_of(events, walk->event);
    const struct moment moment = {.time = walk->time, .cpu = walk->cpu.number};

    graph_advance(&events->graph, moment.time);
    if (UNLIKELY(walk->after_gap))
        end_gap(events, walk);
    events->kernel.frames.count = events->user.frames.count = 0;
    walk->kept = walk->event;
    page_walk_next(walk);
    if (type->role < DAT_ROLE_ENTRY)
        take_following_stacks(events, walk);
    if (LIKELY(type->format &&
               event_format_decode(type->format, walk->kept, events->values.items))) {
        write_decoded(events, type, walk->kept, moment);
        return;
    }
    findings_add(&events->writer->findings, type->format ? &SHORT_EVENTS : &UNKNOWN_EVENTS, 1,
                 "first on CPU %" PRIu32 " at %" PRIu64 " ns", moment.cpu, moment.time);
    if (type->format)
        writer_loss(events->writer, moment.cpu);
}

void dat_events_finish(struct dat_events *events)
{
    graph_finish(&events->graph);
    dat_frames_end_part(events->frames);
    cpu_mask_free(&events->mask);
    threads_free(&events->threads);
    stack_table_free(&events->stacks);
    for (size_t i = 0; i < events->types.count; i++)
        dat_type_free(events->types.items[i]);
    array_free(&events->types);
    array_free(&events->values);
    array_free(&events->kernel.frames);
    array_free(&events->user.frames);
    free(events);
}

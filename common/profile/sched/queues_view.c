#include "common/profile/sched/queues_view.h"

#include "common/base/units.h"
#include "common/schedule/schedule_events.h"

enum queue_role {
    QUEUE_NONE,
    QUEUE_SWITCH,
    QUEUE_LATENCY,
    QUEUE_DEPTH,
};

struct queue_type {
    enum queue_role role;
    uint64_t queue; /* of a counter */
    uint32_t next_queue, next_layer, latency, depth, prev_queue, prev_layer, used, given;
};

struct queue_sums {
    uint64_t id;
    struct durations latencies;
    uint64_t depths, depth_sum, depth_max;
    uint64_t slices, used, given;
};

struct queues_view {
    const struct trace *trace;
    const struct intervals *cpus;
    bool by_layer;
    ARRAY(struct queue_type) types;
    ARRAY(struct queue_sums) sums;
    struct map places;
    ARRAY(struct queue_row) rows;
};

struct queues_view *queues_view_new(const struct trace *trace, const struct intervals *cpus,
                                    bool by_layer)
{
    struct queues_view *view = allocate(1, sizeof *view);

    *view = (struct queues_view){trace, cpus, .by_layer = by_layer};
    return view;
}

/* "DSQ 7 latency" or "DSQ 7 nr_queued". */
static struct queue_type type_of_counter(const struct event_type *type)
{
    struct queue_type result = {.role = QUEUE_NONE};
    struct span name = type->name;

    if (type->field_count == 0 || type->fields[0].kind > FIELD_HEX ||
        !span_take_prefix(&name, "DSQ ") ||
        !span_to_decimal(span_take_until(&name, ' '), &result.queue) || result.queue == DSQ_INVALID)
        return result;
    if (span_is(name, "latency"))
        result.role = QUEUE_LATENCY;
    else if (span_is(name, "nr_queued"))
        result.role = QUEUE_DEPTH;
    return result;
}

static struct queue_type type_of_switch(const struct event_type *type)
{
    return (struct queue_type){
        .role = schedule_type_of(type).role == ROLE_SWITCH ? QUEUE_SWITCH : QUEUE_NONE,
        .next_queue = schedule_number_field(type, "next_dsq_id"),
        .next_layer = schedule_number_field(type, "next_layer_id"),
        .latency = schedule_number_field(type, "next_dsq_lat_us"),
        .depth = schedule_number_field(type, "next_dsq_nr"),
        .prev_queue = schedule_number_field(type, "prev_dsq_id"),
        .prev_layer = schedule_number_field(type, "prev_layer_id"),
        .used = schedule_number_field(type, "prev_used_slice_ns"),
        .given = schedule_number_field(type, "prev_slice_ns"),
    };
}

static void begin_part(void *context)
{
    ((struct queues_view *)context)->types.count = 0;
}

static void take_record(void *context, const struct record *record)
{
    struct queues_view *view = context;

    if (record->type != RECORD_EVENT_TYPE)
        return;

    const struct event_type *type = &view->trace->part.types.items[record->id];

    array_push(&view->types,
               type->class == EVENT_COUNTER ? type_of_counter(type) : type_of_switch(type));
}

static struct queue_sums *sums_of(struct queues_view *view, uint64_t id)
{
    const uint32_t place = map_find_or_add(&view->places, id, view->sums.count);

    if (place == view->sums.count)
        array_push(&view->sums, (struct queue_sums){.id = id});
    return &view->sums.items[place];
}

/* The queue or layer of one side of a switch. DSQ_INVALID if its figures were not measured. */
static uint64_t id_of_side(const struct queues_view *view, const struct event *event,
                           uint32_t queue, uint32_t layer)
{
    const uint64_t id = schedule_number(event, queue, DSQ_INVALID);

    if (id == DSQ_INVALID || !view->by_layer)
        return id;
    return schedule_id(event, layer) == NONE ? DSQ_INVALID : schedule_id(event, layer);
}

/* The kernel gives a negative error for a queue that it cannot count. */
static void add_depth(struct queue_sums *sums, uint32_t depth)
{
    if (depth == NONE)
        return;
    sums->depths++;
    sums->depth_sum += depth;
    sums->depth_max = max_u64(sums->depth_max, depth);
}

static void take_switch(struct queues_view *view, const struct queue_type *type,
                        const struct event *event)
{
    const uint64_t next = id_of_side(view, event, type->next_queue, type->next_layer);
    const uint64_t previous = id_of_side(view, event, type->prev_queue, type->prev_layer);

    if (next != DSQ_INVALID) {
        struct queue_sums *sums = sums_of(view, next);
        const uint64_t microseconds = schedule_number(event, type->latency, UINT64_MAX);

        /* A greater one is a negative difference of two clocks. */
        if (microseconds <= TIME_MAX / 1000)
            durations_add(&sums->latencies, microseconds * 1000);
        add_depth(sums, schedule_id(event, type->depth));
    }
    if (previous == DSQ_INVALID)
        return;

    struct queue_sums *sums = sums_of(view, previous);

    if (schedule_number(event, type->used, UINT64_MAX) <= TIME_MAX) {
        sums->slices++;
        add_up(&sums->used, event->values[type->used].number);
        /* A slice without end is given as UINT64_MAX. */
        sums->given = add_saturating(sums->given, schedule_number(event, type->given, 0));
    }
}

static void take_event(void *context, const struct event *event)
{
    struct queues_view *view = context;
    const struct queue_type *type = &view->types.items[event->type];

    if (!intervals_admit(view->cpus, event->cpu))
        return;
    if (type->role == QUEUE_SWITCH)
        take_switch(view, type, event);
    else if (type->role == QUEUE_DEPTH && !view->by_layer)
        add_depth(sums_of(view, type->queue), schedule_id(event, 0));
    else if (type->role == QUEUE_LATENCY && !view->by_layer && event->values[0].number <= TIME_MAX)
        durations_add(&sums_of(view, type->queue)->latencies, event->values[0].number);
}

const struct stream_handlers QUEUES_VIEW_HANDLERS = {
    .begin_part = begin_part, .record = take_record, .event = take_event};

static uint64_t mean(uint64_t sum, uint64_t count)
{
    return count > 0 ? scale_u64(sum, 1, count) : 0;
}

static int compare_ids(const void *left, const void *right)
{
    return compare_u64(((const struct queue_row *)left)->id, ((const struct queue_row *)right)->id);
}

size_t queues_view_finish(struct queues_view *view)
{
    for (size_t i = 0; i < view->sums.count; i++) {
        struct queue_sums *sums = &view->sums.items[i];
        const struct duration_summary latency = durations_finish(&sums->latencies);
        const struct queue_row row = {
            .id = sums->id,
            .latency = latency,
            .latency_mean = mean(latency.sum, latency.count),
            .depths = sums->depths,
            .depth_mean = mean(sums->depth_sum, sums->depths),
            .depth_max = sums->depth_max,
            .slices = sums->slices,
            .used_mean = mean(sums->used, sums->slices),
            .used = sums->used,
            .given = sums->given,
        };

        array_push(&view->rows, row);
    }
    array_sort(&view->rows, compare_ids);
    return view->rows.count;
}

const struct queue_row *queues_view_row(const struct queues_view *view, size_t index)
{
    return &view->rows.items[index];
}

void queues_view_free(struct queues_view *view)
{
    if (!view)
        return;
    array_free(&view->types);
    array_free(&view->sums);
    array_free(&view->rows);
    map_free(&view->places);
    free(view);
}

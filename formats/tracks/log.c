#include "formats/tracks/log.h"

#include "common/stream/arguments.h"
#include "formats/tracks/nesting.h"
#include "formats/tracks/pairing.h"

enum {
    TIES_SIZE_MAX = 16 << 20 /* the bytes of records with one time that are put in order */
};

const struct finding_kind FINDING_LONG_ARGUMENTS = {"long_arguments", SEVERITY_NOTICE,
                                                    "events with over 64 KiB of arguments",
                                                    "the rest of their arguments were left out"};

/* The last whole slice that was added to a track. */
struct last_slice {
    int64_t start;
    int64_t end;
    bool inner_comes_first;
};

struct tied_record {
    struct track_record record;
    size_t arguments_start;
    size_t arguments_size;
};

struct track_log {
    struct track_stacks stacks;
    ARRAY(struct track_owner) owners;
    ARRAY(struct last_slice) last_slices; /* by track */
    struct sorter *edges;                 /* beginnings and ends */
    struct sorter *records;               /* all others */
    uint64_t count;
    int64_t first_time, last_time;

    struct writer *writer;
    struct track_nesting *nesting;
    uint64_t offset;
    ARRAY(struct tied_record) ties;
    struct output tied_arguments;
    struct names type_keys;
    ARRAY(uint32_t) types; /* by key */
    /* Of the current event. */
    struct output type_key;
    ARRAY(struct field) fields;
    ARRAY(struct value) values;
};

struct track_log *track_log_new(void)
{
    struct track_log *log = allocate(1, sizeof *log);

    log->edges = sorter_new();
    log->records = sorter_new();
    log->first_time = TRACK_TIME_LIMIT;
    log->last_time = -TRACK_TIME_LIMIT;
    return log;
}

struct track_stacks *track_log_stacks(struct track_log *log)
{
    return &log->stacks;
}

uint32_t track_log_name(struct track_log *log, struct span text)
{
    return names_intern(&log->stacks.names, text);
}

uint32_t track_log_add_track(struct track_log *log, uint32_t pid, uint32_t tid)
{
    array_push(&log->owners, (struct track_owner){pid, tid, NONE, .thread = NONE});
    array_push(&log->last_slices, (struct last_slice){-TRACK_TIME_LIMIT, -TRACK_TIME_LIMIT, false});
    return (uint32_t)log->owners.count - 1;
}

struct track_owner *track_log_owner(struct track_log *log, uint32_t track)
{
    return &log->owners.items[track];
}

/*
 * Only their order says which of two slices with the same times is the outer. Some writers, such as
 * clang, write a slice when it ends, which shows where one encloses the slice before it.
 */
static bool inner_comes_first(struct last_slice *last, const struct track_record *slice)
{
    const bool is_around = (slice->time <= last->start) & (slice->end >= last->end);
    const bool is_inside = (slice->time >= last->start) & (slice->end <= last->end);
    const bool tells =
        (is_around != is_inside) & (slice->end > slice->time) & (last->end > last->start);

    *last =
        (struct last_slice){slice->time, slice->end, tells ? is_around : last->inner_comes_first};
    return last->inner_comes_first;
}

void track_log_add(struct track_log *log, struct track_record *record, struct span arguments)
{
    int64_t end = record->time;

    record->rank = (int32_t)(log->count++ & INT32_MAX);
    if (record->kind == TRACK_RECORD_SLICE) {
        if (inner_comes_first(&log->last_slices.items[record->track], record))
            record->rank = -record->rank;
        end = record->end == TRACK_NO_END ? end : record->end;
    }
    log->first_time = record->time < log->first_time ? record->time : log->first_time;
    log->last_time = end > log->last_time ? end : log->last_time;
    track_record_put(record->kind <= TRACK_RECORD_END ? log->edges : log->records, record,
                     arguments);
}

bool track_log_is_empty(const struct track_log *log)
{
    return log->count == 0;
}

void track_log_start(struct track_log *log, struct writer *writer, int64_t offset)
{
    if (log->count > 0 && offset < -log->first_time)
        offset = -log->first_time;
    sorter_sort(log->edges);
    track_pair(log->edges, log->records);
    sorter_free(log->edges);
    log->edges = NULL;
    sorter_sort(log->records);
    log->writer = writer;
    log->offset = (uint64_t)offset;
    log->nesting = track_nesting_new(writer, &log->stacks, log->owners.items, log->owners.count,
                                     (struct track_clock){log->offset, log->last_time});
}

/* Events of one name have one type for each list of arguments. Leaves their values in `values`. */
static uint32_t type_of(struct track_log *log, const struct track_record *event,
                        struct span arguments)
{
    static const uint32_t CLASSES[] = {[TRACK_RECORD_INSTANT] = EVENT_PLAIN,
                                       [TRACK_RECORD_COUNTER] = EVENT_COUNTER,
                                       [TRACK_RECORD_SAMPLE] = EVENT_SAMPLE};
    const uint32_t head[] = {event->kind, event->name, event->unit};

    log->fields.count = log->values.count = 0;
    output_clear(&log->type_key);
    output_span(&log->type_key, span_of_bytes(head, sizeof head));
    for (struct argument argument; arguments_next(&arguments, &argument);) {
        array_push(&log->fields, argument.field);
        array_push(&log->values, argument.value);
        output_varint(&log->type_key, argument.field.kind);
        output_counted(&log->type_key, argument.field.name);
    }

    const uint32_t key = names_intern(&log->type_keys, output_contents(&log->type_key));

    if (key == log->types.count)
        array_push(&log->types,
                   writer_event_type(log->writer, &(struct event_type){
                                                      CLASSES[event->kind],
                                                      track_stacks_text(&log->stacks, event->name),
                                                      track_stacks_text(&log->stacks, event->unit),
                                                      log->fields.items, log->fields.count}));
    return log->types.items[key];
}

static void write_event(struct track_log *log, const struct track_record *event,
                        struct span arguments)
{
    const uint32_t type = type_of(log, event, arguments);
    const uint32_t thread = track_nesting_thread(log->nesting, event->track);
    const uint32_t stack = log->owners.items[event->track].holds_frames
                               ? track_nesting_stack(log->nesting, event)
                               : event->stack;

    writer_event(log->writer,
                 &(struct event){(uint64_t)event->time + log->offset, event->weight, type, thread,
                                 event->cpu, track_stacks_write(&log->stacks, log->writer, stack),
                                 event->repair != REPAIR_NONE, .values = log->values.items});
}

static void write_record(struct track_log *log, struct track_record *record, struct span arguments)
{
    if (record->kind <= TRACK_RECORD_SLICE)
        track_nesting_add(log->nesting, record, arguments);
    else if (record->kind != TRACK_RECORD_OMITTED)
        write_event(log, record, arguments);
    else
        writer_omitted(log->writer,
                       &(struct omitted_call){(uint64_t)record->time + log->offset, NONE, NONE,
                                              record->bound,
                                              .is_outermost = record->bound != BOUND_THROTTLED,
                                              .of_samples = record->bound == BOUND_THROTTLED});
}

static int compare_signed(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

static int outer_first(const void *left, const void *right)
{
    const struct track_record *a = left, *b = right;
    const bool a_is_slice = a->kind == TRACK_RECORD_SLICE;

    if (a->tick != b->tick)
        return compare_signed(a->tick, b->tick);
    if (a_is_slice != (b->kind == TRACK_RECORD_SLICE))
        return a_is_slice ? -1 : 1;
    if (a_is_slice && a->end != b->end)
        return compare_signed(b->end, a->end);
    if (a_is_slice && a->end_tick != b->end_tick)
        return compare_signed(b->end_tick, a->end_tick);
    return compare_signed(a->rank, b->rank);
}

static void write_ties(struct track_log *log)
{
    array_sort(&log->ties, outer_first);
    for (size_t i = 0; i < log->ties.count; i++) {
        struct tied_record *tie = &log->ties.items[i];
        const struct span rest =
            span_after(output_contents(&log->tied_arguments), tie->arguments_start);

        write_record(log, &tie->record, (struct span){rest.data, tie->arguments_size});
    }
    log->ties.count = 0;
    output_clear(&log->tied_arguments);
}

void track_log_write_until(struct track_log *log, uint64_t time)
{
    uint64_t key, next;

    for (bool more = sorter_peek(log->records, &key);
         more && (key - track_time_key(0) + log->offset <= time); key = next) {
        struct track_record record;
        const struct span arguments = track_record_take(log->records, key, &record);

        next = ~key;
        more = sorter_peek(log->records, &next);
        if (next != key && log->ties.count == 0) {
            write_record(log, &record, arguments);
            continue;
        }
        array_push(&log->ties,
                   (struct tied_record){record, log->tied_arguments.used, arguments.length});
        output_span(&log->tied_arguments, arguments);
        if (next != key ||
            log->ties.count * sizeof *log->ties.items + log->tied_arguments.used > TIES_SIZE_MAX)
            write_ties(log);
    }
}

void track_log_finish(struct track_log *log)
{
    if (log->nesting) {
        track_log_write_until(log, UINT64_MAX);
        track_nesting_finish(log->nesting);
    }
    track_stacks_free(&log->stacks);
    array_free(&log->owners);
    array_free(&log->last_slices);
    sorter_free(log->edges);
    sorter_free(log->records);
    array_free(&log->ties);
    output_free(&log->tied_arguments);
    names_free(&log->type_keys);
    array_free(&log->types);
    output_free(&log->type_key);
    array_free(&log->fields);
    array_free(&log->values);
    free(log);
}

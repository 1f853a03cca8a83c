#include "formats/perfetto/read/bundle_reader.h"

#include "formats/linux/tracepoint/common_flags.h"
#include "formats/perfetto/proto.h"

enum {
    EVENTS_REACH = 16 << 10,
    COLUMN_REACH = 2 << 10,
    VALUE_COLUMNS = 4,
};

#define ENDED UINT64_MAX

enum event_list {
    LIST_PLAIN,
    LIST_WAKING,
    LIST_SWITCH,
    LIST_COUNT,
};

/* The field of a plain event that each column holds. The first column has indexes of names. */
static const struct compact_layout {
    enum kind_number kind;
    enum compact_field time;
    struct {
        enum compact_field column;
        uint32_t field;
    } values[VALUE_COLUMNS];
} COMPACT_LAYOUTS[LIST_COUNT] = {
    [LIST_WAKING] = {KIND_WAKING,
                     COMPACT_WAKING_TIME,
                     {{COMPACT_WAKING_COMM, WAKE_COMM},
                      {COMPACT_WAKING_PID, WAKE_PID},
                      {COMPACT_WAKING_PRIO, WAKE_PRIO},
                      {COMPACT_WAKING_TARGET_CPU, WAKE_TARGET_CPU}}},
    [LIST_SWITCH] = {KIND_SWITCH,
                     COMPACT_SWITCH_TIME,
                     {{COMPACT_SWITCH_NEXT_COMM, SWITCH_NEXT_COMM},
                      {COMPACT_SWITCH_NEXT_PID, SWITCH_NEXT_PID},
                      {COMPACT_SWITCH_NEXT_PRIO, SWITCH_NEXT_PRIO},
                      {COMPACT_SWITCH_PREV_STATE, SWITCH_PREV_STATE}}},
};

struct bundle_column {
    struct read_cache cache;
    struct store_range left;
};

struct bundle_reader {
    struct bundle_context *context;
    uint32_t cpu;
    uint32_t symbol_scope;
    uint64_t next_start;
    uint64_t times[LIST_COUNT]; /* of the next event of each, or ENDED */
    bool lacks_switches;        /* a loss then lasts to the end of the bundle */
    struct bundle_column plain;
    struct event_envelope envelope; /* the next plain event */
    uint64_t envelope_address;
    struct bundle_column columns[COMPACT_FIELDS];
    ARRAY(uint32_t) comms;
};

static struct bundle_column column_over(struct store *store, struct store_range range,
                                        size_t read_ahead)
{
    return (struct bundle_column){{.store = store, .read_ahead = read_ahead, .limit = range.end},
                                  range};
}

static void drop_garbled(struct bundle_reader *reader, const char *what, uint64_t address)
{
    store_report(reader->context->store, &FINDING_GARBLED_RECORDS, what, address);
    ftrace_events_lose(reader->context->events, reader->cpu);
}

static void advance_plain(struct bundle_reader *reader)
{
    struct bundle_column *plain = &reader->plain;
    struct stored_field field;

    while (read_cache_next(&plain->cache, &plain->left, &field) == FIELD_STEP_WHOLE) {
        if (field.number != BUNDLE_EVENT)
            continue;
        reader->envelope_address = field.body.at;
        if (perfetto_open_envelope(&plain->cache, field.body, &reader->envelope)) {
            reader->times[LIST_PLAIN] = reader->envelope.time;
            return;
        }
        drop_garbled(reader, "an event", field.body.at);
    }
    reader->times[LIST_PLAIN] = ENDED;
}

static void write_plain(struct bundle_reader *reader)
{
    const struct event_envelope *envelope = &reader->envelope;
    struct ftrace_event event = {.kind = perfetto_kind(envelope->kind),
                                 .time = envelope->time,
                                 .cpu = reader->cpu,
                                 .tid = perfetto_task_id(envelope->pid),
                                 .symbol_scope = reader->symbol_scope,
                                 .context = envelope->context};

    if (!event.kind)
        skipped_count(reader->context->skipped, SKIPPED_EVENT, envelope->kind);
    else if (!protobuf_gather(envelope->body, event.fields, KIND_FIELDS) ||
             !ftrace_events_write(reader->context->events, &event))
        drop_garbled(reader, "an event", reader->envelope_address);
    advance_plain(reader);
}

/* Marks switches as lost from now until the CPU's next bundle. */
static void lose_switches(struct bundle_reader *reader)
{
    struct ftrace_events *events = reader->context->events;

    reader->lacks_switches = true;
    gaps_add(&events->gaps, reader->cpu, GAP_LOST, events->writer->part.event_time,
             reader->next_start);
}

/* After one bad value the columns no longer line up, so the rest of them is dropped. */
static void abandon_list(struct bundle_reader *reader, enum event_list list, uint64_t address)
{
    drop_garbled(reader, "in compact_sched", address);
    reader->times[list] = ENDED;
    if (list == LIST_SWITCH)
        lose_switches(reader);
}

static void advance_compact(struct bundle_reader *reader, enum event_list list)
{
    const struct compact_layout *layout = &COMPACT_LAYOUTS[list];
    struct bundle_column *times = &reader->columns[layout->time];
    uint64_t delta;

    if (range_size(times->left) == 0) {
        reader->times[list] = ENDED;
        for (size_t i = 0; i < VALUE_COLUMNS; i++) {
            const struct store_range left = reader->columns[layout->values[i].column].left;

            if (range_size(left) > 0) {
                abandon_list(reader, list, left.at);
                return;
            }
        }
    } else if (read_cache_varint(&times->cache, &times->left, &delta) &&
               reader->times[list] + delta <= TIME_MAX) {
        reader->times[list] += delta;
    } else {
        abandon_list(reader, list, times->left.at);
    }
}

static void write_compact(struct bundle_reader *reader, enum event_list list)
{
    const struct compact_layout *layout = &COMPACT_LAYOUTS[list];
    struct ftrace_event event = {.kind = perfetto_kind(layout->kind),
                                 .time = reader->times[list],
                                 .cpu = reader->cpu,
                                 .compact = true};
    struct protobuf_field *comm = &event.fields[layout->values[0].field];
    struct bundle_column *flags = &reader->columns[COMPACT_WAKING_FLAGS];
    uint64_t bits;

    for (size_t i = 0; i < VALUE_COLUMNS; i++) {
        struct bundle_column *column = &reader->columns[layout->values[i].column];
        struct protobuf_field *field = &event.fields[layout->values[i].field];

        field->number = layout->values[i].field;
        if (!read_cache_varint(&column->cache, &column->left, &field->value) ||
            comm->value >= reader->comms.count) {
            abandon_list(reader, list, column->left.at);
            return;
        }
    }
    if (list == LIST_WAKING && range_size(flags->left) > 0 &&
        read_cache_varint(&flags->cache, &flags->left, &bits))
        event.context = context_of_common_flags(bits);
    comm->wire = PROTOBUF_COUNTED;
    comm->bytes = names_text(&reader->context->comms, reader->comms.items[comm->value]);
    ftrace_events_write(reader->context->events, &event);
    advance_compact(reader, list);
}

/* A column must be packed, and in one piece, as every known producer writes it. */
static bool find_columns(struct bundle_reader *reader, struct store_range compact)
{
    struct read_cache *cache = &reader->plain.cache;
    struct stored_field field;
    enum field_step step;
    struct span name;

    for (size_t i = 0; i < COMPACT_FIELDS; i++)
        reader->columns[i].left = (struct store_range){compact.at, compact.at};
    while ((step = read_cache_next(cache, &compact, &field)) == FIELD_STEP_WHOLE) {
        if (field.number >= COMPACT_FIELDS)
            continue;
        if (field.wire != PROTOBUF_COUNTED || reader->columns[field.number].cache.store)
            return false;
        if (field.number != COMPACT_NAME)
            reader->columns[field.number] = column_over(cache->store, field.body, COLUMN_REACH);
        else if (read_cache_message(cache, field.body, &name))
            array_push(&reader->comms, names_intern(&reader->context->comms, name));
        else
            return false;
    }
    return step == FIELD_STEP_END;
}

struct bundle_reader *bundle_reader_open(struct bundle_context *context,
                                         const struct bundle *bundle)
{
    struct bundle_reader *reader = allocate(1, sizeof *reader);

    reader->context = context;
    reader->cpu = bundle->cpu;
    reader->symbol_scope = bundle->symbol_scope;
    reader->next_start = bundle->next_start;
    if (bundle->lacks_compact)
        lose_switches(reader);
    reader->plain = column_over(context->store, bundle->fields, EVENTS_REACH);
    if (find_columns(reader, bundle->compact)) {
        advance_compact(reader, LIST_WAKING);
        advance_compact(reader, LIST_SWITCH);
    } else {
        reader->times[LIST_WAKING] = ENDED;
        abandon_list(reader, LIST_SWITCH, bundle->compact.at);
    }
    advance_plain(reader);
    return reader;
}

/* At equal times, a sched_waking comes before its sched_wakeup, and that before the switch. */
static enum event_list earliest_list(const struct bundle_reader *reader)
{
    const enum event_list other =
        reader->times[LIST_SWITCH] < reader->times[LIST_PLAIN] ? LIST_SWITCH : LIST_PLAIN;

    return reader->times[other] < reader->times[LIST_WAKING] ? other : LIST_WAKING;
}

bool bundle_reader_time(const struct bundle_reader *reader, uint64_t *time)
{
    *time = reader->times[earliest_list(reader)];
    return *time != ENDED;
}

void bundle_reader_step(struct bundle_reader *reader)
{
    const enum event_list list = earliest_list(reader);

    if (list == LIST_PLAIN)
        write_plain(reader);
    else
        write_compact(reader, list);
}

void bundle_reader_close(struct bundle_reader *reader)
{
    if (reader->lacks_switches)
        ftrace_events_lose(reader->context->events, reader->cpu);
    read_cache_free(&reader->plain.cache);
    for (size_t i = 0; i < COMPACT_FIELDS; i++)
        read_cache_free(&reader->columns[i].cache);
    array_free(&reader->comms);
    free(reader);
}

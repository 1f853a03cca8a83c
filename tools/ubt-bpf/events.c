#include "tools/ubt-bpf/events.h"

#include "common/base/clock.h"
#include "common/base/diag.h"
#include "common/source/reorder.h"
#include "common/source/threads.h"
#include "common/stream/no_times.h"
#include "common/stream/summed.h"
#include "tools/ubt-bpf/processes.h"
#include "tools/ubt-bpf/record_types.h"
#include "tools/ubt-bpf/samples.h"

static const struct finding_kind FULL_RINGS = {
    "full_rings", SEVERITY_DAMAGE, "ring buffers that were full",
    "records may be missing; raise max_entries with --set, or record with -o FILE"};
static const struct finding_kind LONG_RECORDS = {
    "long_records", SEVERITY_NOTICE, "records that are longer than their struct",
    "the rest of each is left out; if they are of another struct, their fields are wrong"};
static const struct finding_kind FULL_MAPS = {
    "full_maps", SEVERITY_DAMAGE, "maps of samples that were full",
    "samples may be missing; raise max_entries with --set"};

/* What precedes a record's bytes in the queue. */
struct record_origin {
    uint32_t cpu, pid, tid;
};

struct wanted_map {
    struct bpf_entries entries;
    struct sample_fields fields;
};

struct map_writing {
    struct writer *writer;
    struct bpf_samples *samples; /* NULL if no map has any */
    struct wanted_map *map;
    struct event event;
    uint64_t count;
};

struct bpf_events {
    struct bpf_object *object;
    struct bpf_record_types types;
    struct map type_ids; /* in the stream, by map */
    ARRAY(struct wanted_map) maps;
    size_t sample_maps; /* how many of those */
    bool lacks_times;
    struct writer *writer;
    struct threads threads;
    struct reorder queue;
    struct output item;
};

struct bpf_events *bpf_events_prepare(struct bpf_object *object,
                                      const struct bpf_event_options *options)
{
    struct bpf_events *events = allocate(1, sizeof *events);

    events->object = object;
    events->types = bpf_record_types_choose(object, options->types.items, options->types.count);
    for (size_t i = 0; i < options->maps.count; i++) {
        struct wanted_map map = {.entries =
                                     bpf_entries_prepare(object, "--map", options->maps.items[i])};

        map.fields = sample_fields_choose(&map.entries, object);
        events->sample_maps += map.fields.stack_map != NONE;
        array_push(&events->maps, map);
    }
    events->lacks_times = events->sample_maps > 0 && events->sample_maps == events->maps.count;
    for (size_t i = 0; i < object->maps.count; i++)
        events->lacks_times &= !bpf_has_records(&object->maps.items[i]);
    return events;
}

static void take_record(void *context, const struct bpf_record *record)
{
    struct bpf_events *events = context;
    const struct record_origin origin = {record->ring->cpu, record->pid, record->tid};

    output_clear(&events->item);
    output_span(&events->item, span_of_bytes(&origin, sizeof origin));
    output_span(&events->item, record->bytes);
    reorder_push(&events->queue, record->time != 0 ? record->time : clock_now(), record->ring->map,
                 output_contents(&events->item));
}

static uint32_t type_id(struct bpf_events *events, uint32_t map)
{
    const struct bpf_record_type *type = &events->types.by_map[map];
    uint32_t id = map_get(&events->type_ids, map);

    if (id == NONE) {
        id = writer_event_type(events->writer,
                               &(struct event_type){.name = type->name,
                                                    .fields = type->decoder.fields.items,
                                                    .field_count = type->decoder.fields.count});
        map_put(&events->type_ids, map, id);
    }
    return id;
}

static void write_record(struct bpf_events *events, const struct reorder_item *item)
{
    const uint32_t map = (uint32_t)item->tag;
    const struct span ring = events->object->maps.items[map].name;
    struct bpf_record_type *type = &events->types.by_map[map];
    struct record_origin origin;
    const struct span bytes = span_after(span_of_bytes(item->bytes, item->size), sizeof origin);
    const struct value *values = bpf_decode(&type->decoder, bytes);

    memcpy(&origin, item->bytes, sizeof origin);
    if (!values)
        fail("a record in %.*s has %zu bytes, and struct %.*s needs %" PRIu64 "; check --type",
             SPAN_ARGS(ring), bytes.length, SPAN_ARGS(type->name), type->decoder.least_size);
    if (bytes.length > (uint64_t)type->size + (origin.cpu != NONE ? PERF_PADDING_MAX : 0))
        findings_add(&events->writer->findings, &LONG_RECORDS, 1,
                     "first in %.*s, %zu bytes for the %" PRIu32 " of %.*s", SPAN_ARGS(ring),
                     bytes.length, type->size, SPAN_ARGS(type->name));

    struct event event = {item->time,      .type = type_id(events, map), NONE, origin.cpu, NONE,
                          .values = values};

    if (origin.tid != NONE)
        event.thread = threads_id(&events->threads, origin.pid, origin.tid, origin.cpu);
    writer_event(events->writer, &event);
}

static void flush_records(void *context, uint64_t time)
{
    struct bpf_events *events = context;

    for (struct reorder_item item; reorder_peek(&events->queue, time, &item);) {
        write_record(events, &item);
        reorder_pop(&events->queue);
    }
    if (events->sample_maps > 0)
        processes_read();
    writer_end_block(events->writer);
    output_flush(events->writer->out);
}

struct bpf_consumer bpf_events_start(struct bpf_events *events, struct writer *writer)
{
    events->writer = events->threads.writer = writer;
    writer_fact(writer, "source", "ubt-bpf");
    if (events->lacks_times)
        writer_no_times(writer);
    if (events->sample_maps > 0) {
        writer_summed_samples(writer);
        processes_start(writer);
    }
    return (struct bpf_consumer){take_record, flush_records, events};
}

static void write_entry(void *context, const struct value *values, uint32_t cpu)
{
    struct map_writing *writing = context;
    const struct wanted_map *map = writing->map;
    struct event event = writing->event;

    event.values = values;
    event.cpu = cpu;
    if (map->fields.stack_map != NONE &&
        !bpf_samples_complete(writing->samples, &map->entries, &map->fields, &event))
        return;
    writer_event(writing->writer, &event);
    writing->count++;
}

static void write_map(struct map_writing *writing, const struct bpf_loader *loader)
{
    struct bpf_entries *entries = &writing->map->entries;
    const struct bpf_object *object = loader->plan->object;
    const struct bpf_map *map = &object->maps.items[entries->map];
    const bool has_samples = writing->map->fields.stack_map != NONE;

    writing->event.type = writer_event_type(
        writing->writer,
        &(struct event_type){has_samples ? EVENT_SAMPLE : EVENT_PLAIN, span_of(entries->name),
                             writing->map->fields.unit, entries->decoder.fields.items,
                             entries->decoder.fields.count});

    const uint64_t keys =
        bpf_entries_visit(entries, object, loader->maps.items[entries->map], write_entry, writing);

    if (has_samples && bpf_is_full(map, keys))
        findings_add(&writing->writer->findings, &FULL_MAPS, 1, "first %s, of %" PRIu64 " entries",
                     entries->name, keys);
}

/* Returns how many events it has written. */
static uint64_t write_maps(struct bpf_events *events, const struct bpf_loader *loader, uint64_t end)
{
    struct map_writing writing = {
        events->writer, .event = {events->lacks_times ? 0 : end, .thread = NONE, .stack = NONE}};

    if (events->sample_maps > 0) {
        processes_stop();
        writing.samples = bpf_samples_new(events->writer, loader);
    }
    for (size_t i = 0; i < events->maps.count; i++) {
        writing.map = &events->maps.items[i];
        write_map(&writing, loader);
    }
    bpf_samples_free(writing.samples);
    if (events->sample_maps > 0)
        processes_free();
    return writing.count;
}

void bpf_events_finish(struct bpf_events *events, const struct bpf_loader *loader)
{
    struct findings *findings = &events->writer->findings;
    const uint64_t end = clock_now();
    uint64_t count = 0;

    flush_records(events, TIME_MAX);
    for (size_t i = 0; i < loader->rings.count; i++) {
        const struct bpf_ring *ring = &loader->rings.items[i];

        count += ring->records;
        if (ring->lost > 0 || ring->was_full)
            findings_add(findings, ring->lost > 0 ? &FINDING_LOST_RECORDS : &FULL_RINGS,
                         max_u64(ring->lost, 1), "first in %.*s", SPAN_ARGS(ring->name));
    }
    count += write_maps(events, loader, end);
    if (count == 0)
        findings_add(findings, &FINDING_EMPTY, 1, NULL);
}

void bpf_events_free(struct bpf_events *events)
{
    for (size_t i = 0; i < events->maps.count; i++)
        bpf_entries_free(&events->maps.items[i].entries);
    bpf_record_types_free(&events->types);
    map_free(&events->type_ids);
    array_free(&events->maps);
    threads_free(&events->threads);
    reorder_free(&events->queue);
    output_free(&events->item);
    free(events);
}

#include "formats/perf/session/events.h"

#include "common/base/cursor.h"
#include "common/base/diag.h"
#include "formats/linux/perf_call.h"

enum {
    ATTR_KNOWN_SIZE = 96,
    CLOCK_CONFIGS = 2, /* cpu-clock and task-clock */
    CONFIG_BPF_OUTPUT = 10,
};

static const char *const HARDWARE_NAMES[] = {"cycles",
                                             "instructions",
                                             "cache-references",
                                             "cache-misses",
                                             "branches",
                                             "branch-misses",
                                             "bus-cycles",
                                             "stalled-cycles-frontend",
                                             "stalled-cycles-backend",
                                             "ref-cycles"};
static const char *const SOFTWARE_NAMES[] = {
    "cpu-clock",        "task-clock",   "page-faults",  "context-switches",
    "cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
    "emulation-faults", "dummy",        "bpf-output",   "cgroup-switches"};

/* They are C bit-fields, which a big-endian compiler lays out from the top of each byte. */
static uint64_t load_flags(const uint8_t *bytes, bool big_endian)
{
    uint64_t flags = 0;

    for (unsigned bit = 0; bit < 64; bit++)
        flags |= (uint64_t)(bytes[bit / 8] >> (big_endian ? 7 - bit % 8 : bit % 8) & 1) << bit;
    return flags;
}

uint32_t perf_events_add(struct perf_events *events, struct span attr)
{
    const bool big_endian = events->big_endian;
    uint8_t bytes[ATTR_KNOWN_SIZE] = {0};

    if (attr.length > 0)
        memcpy(bytes, attr.data, (size_t)min_u64(attr.length, sizeof bytes));

    const uint64_t flags = load_flags(bytes + 40, big_endian);

    if (events->list.count == PERF_EVENTS_MAX)
        fail("the recording has more than %d events, which is the limit", PERF_EVENTS_MAX);
    events->has_overwritten |= (flags & ATTR_WRITE_BACKWARD) != 0;
    events->has_switch_records |= (flags & ATTR_CONTEXT_SWITCH) != 0;
    events->has_other_clock |=
        (flags & ATTR_USE_CLOCK) == 0 || load_u32(bytes + 92, big_endian) != LINUX_CLOCK_MONOTONIC;
    array_push(&events->list,
               (struct perf_event){
                   .source = load_u32(bytes, big_endian),
                   .config = load_u64(bytes + 8, big_endian),
                   .period = flags & ATTR_FREQUENCY ? 1 : load_u64(bytes + 16, big_endian),
                   .sample_type = load_u64(bytes + 24, big_endian),
                   .read_format = load_u64(bytes + 32, big_endian),
                   .flags = flags,
                   .branch_type = load_u64(bytes + 72, big_endian),
                   .user_registers = load_u64(bytes + 80, big_endian),
               });
    return (uint32_t)events->list.count - 1;
}

void perf_events_add_id(struct perf_events *events, uint32_t index, uint64_t id)
{
    if (index < events->list.count && map_get(&events->by_id, id) != index)
        events->list.items[index].id_count++;
    map_put(&events->by_id, id, index);
    if (events->by_id.count > PERF_IDS_MAX)
        fail("the recording's events have more than %d ids, which is the limit", PERF_IDS_MAX);
}

void perf_events_set_name(struct perf_events *events, uint32_t index, struct span name)
{
    if (index >= events->list.count)
        return;

    struct perf_event *event = &events->list.items[index];

    event->name = pool_copy(&events->old_names.pool, name);
    event->has_raw_off_cpu = event->source == SOURCE_SOFTWARE &&
                             event->config == CONFIG_BPF_OUTPUT && (event->sample_type & HAS_RAW) &&
                             span_starts_with(name, "offcpu-time");
}

void perf_events_add_old_name(struct perf_events *events, uint64_t config, struct span name)
{
    map_put(&events->old_name_ids, config, names_intern(&events->old_names, name));
}

/*
 * A hybrid processor counts one event on each kind of core: cpu_core/cycles/ and cpu_atom/cycles/.
 */
void perf_put_given_name(struct output *out, struct span name)
{
    struct span rest = name;
    const struct span counter = span_take_until(&rest, '/');
    const struct span event = span_take_until(&rest, '/');
    const bool of_cores = span_starts_with(counter, "cpu_") || span_starts_with(counter, "armv") ||
                          span_starts_with(counter, "apple_");

    if (!of_cores || event.length == 0 || span_find(event, "=") < event.length) {
        output_span(out, name);
        return;
    }
    output_span(out, event);
    if (rest.length > 0 && rest.data[0] != ':' && span_find(event, ":") == event.length)
        output_char(out, ':');
    output_span(out, rest);
}

static void put_made_name(struct output *out, const struct perf_events *events,
                          const struct perf_event *event)
{
    const uint32_t old_name = map_get(&events->old_name_ids, event->config);
    const uint64_t excluded = event->flags & (ATTR_EXCLUDE_USER | ATTR_EXCLUDE_KERNEL);
    const uint32_t generic = (uint32_t)event->config; /* the upper half names a kind of core */

    if (event->source == SOURCE_HARDWARE && generic < COUNT_OF(HARDWARE_NAMES))
        output_text(out, HARDWARE_NAMES[generic]);
    else if (event->source == SOURCE_SOFTWARE && event->config < COUNT_OF(SOFTWARE_NAMES))
        output_text(out, SOFTWARE_NAMES[event->config]);
    else if (old_name != NONE)
        output_span(out, names_text(&events->old_names, old_name));
    else if (event->source == SOURCE_TRACEPOINT)
        output_format(out, "tracepoint-%" PRIu64, event->config);
    else if (event->source == SOURCE_RAW)
        output_format(out, "r%" PRIx64, event->config);
    else
        output_format(out, "type-%" PRIu32 "-0x%" PRIx64, event->source, event->config);
    if (event->source <= SOURCE_SOFTWARE && excluded == ATTR_EXCLUDE_KERNEL)
        output_text(out, ":u");
    if (event->source <= SOURCE_SOFTWARE && excluded == ATTR_EXCLUDE_USER)
        output_text(out, ":k");
}

/* The name without its modifiers or settings: "cycles:ppp" counts cycles. */
static struct span unit_of(const struct perf_event *event, struct span name)
{
    /* These are the only kernel tracepoints whose samples are weighted by a time. */
    if (event->source == SOURCE_TRACEPOINT)
        return span_of(span_starts_with(name, "sched:sched_stat_") ? "ns" : "events");
    if (event->source == SOURCE_SOFTWARE &&
        (event->config < CLOCK_CONFIGS || span_starts_with(name, "offcpu-time")))
        return span_of("ns");
    if (event->source == SOURCE_HARDWARE && (uint32_t)event->config < COUNT_OF(HARDWARE_NAMES))
        return span_of(HARDWARE_NAMES[(uint32_t)event->config]);
    return span_take_until(&name, ':');
}

static const struct event_format *format_of(const struct perf_events *events,
                                            const struct perf_event *event)
{
    return event->source == SOURCE_TRACEPOINT && events->formats
               ? event_formats_find(events->formats, event->config)
               : NULL;
}

uint32_t perf_events_find_tracepoint(const struct perf_events *events, const char *name)
{
    for (uint32_t i = 0; i < events->list.count; i++) {
        const struct event_format *format = format_of(events, &events->list.items[i]);

        if (format && span_is(event_format_type(format)->name, name))
            return i;
    }
    return NONE;
}

uint32_t perf_events_find_switches(const struct perf_events *events)
{
    uint32_t found = perf_events_find_tracepoint(events, "sched:sched_switch");

    for (uint32_t i = 0; found == NONE && i < events->list.count; i++)
        if (events->list.items[i].flags & ATTR_CONTEXT_SWITCH)
            found = i;
    return found;
}

static void define(struct perf_events *events, struct perf_event *event, struct writer *writer)
{
    static const struct field address = {{"addr", 4}, FIELD_HEX};
    const struct event_format *format = format_of(events, event);
    struct event_type type = {.class = EVENT_SAMPLE};
    struct output name = {0};

    if (format)
        output_span(&name, event_format_type(format)->name);
    else if (event->name.length > 0)
        perf_put_given_name(&name, event->name);
    else
        put_made_name(&name, events, event);
    if (format && (event->sample_type & HAS_RAW)) {
        event->format = format;
        type.fields = event_format_type(format)->fields;
        type.field_count = event_format_type(format)->field_count;
    } else if (event->sample_type & HAS_ADDR) {
        type.fields = &address;
        type.field_count = 1;
    }
    type.name = output_contents(&name);
    type.unit = unit_of(event, type.name);
    event->type = writer_event_type(writer, &type);
    events->fields_max = (size_t)max_u64(events->fields_max, type.field_count);
    output_free(&name);
}

void perf_events_define(struct perf_events *events, struct writer *writer)
{
    if (events->defined == 0 && events->list.count > 0 && !events->has_other_clock)
        writer_fact(writer, FACT_MONOTONIC, "1");
    for (; events->defined < events->list.count; events->defined++)
        define(events, &events->list.items[events->defined], writer);
}

void perf_events_free(struct perf_events *events)
{
    array_free(&events->list);
    map_free(&events->by_id);
    event_formats_free(events->formats);
    names_free(&events->old_names);
    map_free(&events->old_name_ids);
}

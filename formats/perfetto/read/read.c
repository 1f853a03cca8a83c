/* The second pass: merges the bundles, counters and tracks by time, a part for each machine. */
#include "formats/perfetto/read/read.h"

#include "formats/perfetto/read/bundle_reader.h"
#include "formats/perfetto/read/cpu_gaps.h"
#include "formats/perfetto/read/packets.h"

enum {
    /* One for each CPU is usual. Any more than this are opened later, and their events are late. */
    OPEN_BUNDLES_MAX = 8192
};

static const struct finding_kind LOST_EVENTS = {
    "lost_events", SEVERITY_DAMAGE, "events that the kernel reports as lost",
    "counts are too low; record fewer kinds of event, or raise buffer_size_kb in ftrace_config"};

/* Each heap holds indexes of bundles, by the time of their next event. */
struct bundle_merge {
    struct perfetto_machine *machine;
    struct perfetto_recording recording;
    struct bundle_context context;
    struct heap waiting;
    struct heap open;
};

static int by_cpu_and_time(const void *left, const void *right)
{
    const struct bundle *a = left, *b = right;

    if (a->cpu != b->cpu)
        return compare_u64(a->cpu, b->cpu);
    return a->start != b->start ? compare_u64(a->start, b->start)
                                : compare_u64(a->fields.at, b->fields.at);
}

static void write_tracks_until(struct perfetto_machine *machine, uint64_t limit)
{
    const struct counter_reading *reading;

    while ((reading = readings_peek(&machine->counters.readings))) {
        uint64_t time = reading->time + machine->bundles.clock_offset;

        if (time > TIME_MAX) /* before ftrace's clock began */
            time = 0;
        if (time > limit)
            break;
        track_log_write_until(machine->timeline.log, time);
        counters_write(&machine->counters, &machine->events.threads, reading, time);
        readings_pop(&machine->counters.readings);
    }
    track_log_write_until(machine->timeline.log, limit);
}

static bool must_open(const struct bundle_merge *merge)
{
    if (heap_is_empty(&merge->waiting) || heap_is_empty(&merge->open))
        return !heap_is_empty(&merge->waiting);

    const struct heap_entry waiting = heap_top(&merge->waiting), open = heap_top(&merge->open);

    return (waiting.key < open.key || (waiting.key == open.key && waiting.value < open.value)) &&
           merge->open.entries.count < OPEN_BUNDLES_MAX;
}

static void close_bundle(struct bundle_merge *merge, struct bundle *bundle, uint64_t end)
{
    bundle_reader_close(bundle->reader);
    bundle->reader = NULL;
    cpu_gaps_add_after_bundle(&merge->machine->bundles, &merge->recording, bundle, end,
                              &merge->machine->events);
}

static void open_next(struct bundle_merge *merge)
{
    const uint64_t index = heap_top(&merge->waiting).value;
    struct bundle *bundle = &merge->machine->bundles.list.items[index];
    uint64_t time;

    heap_pop(&merge->waiting);
    if (bundle->lost_before)
        ftrace_events_lose(&merge->machine->events, bundle->cpu);
    bundle->reader = bundle_reader_open(&merge->context, bundle);
    if (bundle_reader_time(bundle->reader, &time))
        heap_push(&merge->open, time, index);
    else
        close_bundle(merge, bundle, bundle->start);
}

static void write_next(struct bundle_merge *merge)
{
    const struct heap_entry top = heap_top(&merge->open);
    struct bundle *bundle = &merge->machine->bundles.list.items[top.value];
    uint64_t time;

    write_tracks_until(merge->machine, top.key);
    bundle_reader_step(bundle->reader);
    if (bundle_reader_time(bundle->reader, &time)) {
        heap_rekey_top(&merge->open, time);
    } else {
        heap_pop(&merge->open);
        close_bundle(merge, bundle, top.key);
    }
}

static void write_events(struct perfetto_trace *trace, struct perfetto_machine *machine)
{
    struct bundle_merge merge = {.machine = machine,
                                 .recording = trace->recording,
                                 .context = {.store = &trace->store,
                                             .events = &machine->events,
                                             .skipped = &trace->skipped}};

    if (machine->id != 0) /* `started` is on another machine's clock */
        merge.recording.started = 0;
    cpu_gaps_add_initial(&machine->bundles, &merge.recording, &machine->events);
    readings_sort(&machine->counters.readings);
    array_sort(&machine->bundles.list, by_cpu_and_time);
    for (size_t i = 0; i < machine->bundles.list.count; i++)
        heap_push(&merge.waiting, machine->bundles.list.items[i].start, i);
    while (!heap_is_empty(&merge.waiting) || !heap_is_empty(&merge.open)) {
        if (must_open(&merge))
            open_next(&merge);
        else
            write_next(&merge);
    }
    write_tracks_until(machine, TIME_MAX);
    heap_free(&merge.waiting);
    heap_free(&merge.open);
    names_free(&merge.context.comms);
}

/* The kernel's statistics say how many events were lost, and only the bundles say when. */
static void report_overruns(struct perfetto_machine *machine)
{
    for (uint32_t cpu = 0; cpu < machine->bundles.cpus.count; cpu++) {
        const uint64_t lost = bundles_overruns(&machine->bundles, cpu);

        findings_add(&machine->events.writer->findings, &LOST_EVENTS, lost, "first on CPU %" PRIu32,
                     cpu);
        if (lost > 0 && !machine->bundles.cpus.items[cpu].has_placed_losses)
            ftrace_events_lose(&machine->events, cpu);
    }
}

static void write_part(struct perfetto_trace *trace, struct perfetto_machine *machine,
                       struct writer *writer)
{
    struct ftrace_events *events = &machine->events;

    events->writer = events->threads.writer = writer;
    /* scxtop names no kernel, and writes the file itself, in plain events. */
    if (events->states == STATES_UNKNOWN && !trace->by_service && !machine->bundles.has_compact)
        events->states = STATES_RAW;
    writer_fact(writer, "source", "Perfetto trace");
    writer_fact(writer, "format", "perfetto");
    writer_fact(writer, "layout", "%s%s%s",
                machine->bundles.has_compact ? "compact_sched" : "plain events",
                trace->has_zlib ? ", zlib" : "", trace->has_zstd ? ", zstd" : "");
    if (trace->machines.count > 1)
        writer_fact(writer, "machine", "%" PRIu32, machine->id);
    counters_describe_tasks(&machine->counters, events);
    perfetto_timeline_name_tracks(&machine->timeline, &machine->counters, &events->threads,
                                  machine->bundles.list.count > 0);
    track_log_start(machine->timeline.log, writer, (int64_t)machine->bundles.clock_offset);
    write_events(trace, machine);
    report_overruns(machine);
}

static void free_machine(struct perfetto_machine *machine)
{
    perfetto_timeline_free(&machine->timeline);
    clocks_free(&machine->clocks);
    bundles_free(&machine->bundles);
    counters_free(&machine->counters);
    ftrace_events_free(&machine->events);
}

static void read_file(struct input *in, struct writer *writer, const struct read_options *options)
{
    struct perfetto_trace trace = {.store = {.in = in, .findings = &writer->findings},
                                   .skipped.store = &trace.store};
    size_t parts = 0;

    (void)options;
    input_make_seekable(in);
    perfetto_scan_packets(&trace);
    if (trace.machines.count == 0)
        array_push(&trace.machines, (struct perfetto_machine){.timeline = perfetto_timeline_new()});
    for (size_t i = 0; i < trace.machines.count; i++) {
        struct perfetto_machine *machine = &trace.machines.items[i];

        if (machine->bundles.list.count > 0 || machine->counters.readings.held.count > 0 ||
            !track_log_is_empty(machine->timeline.log) ||
            (parts == 0 && i + 1 == trace.machines.count)) {
            if (parts++ > 0)
                writer_next_part(writer);
            write_part(&trace, machine, writer);
        }
        free_machine(machine);
    }
    skipped_finish(&trace.skipped, &writer->findings);
    array_free(&trace.machines);
    store_free(&trace.store);
}

const struct reader PERFETTO_READER = {"perfetto", CONTENT_PERFETTO, read_file};

#include "formats/ftrace/write/write.h"

#include "common/base/diag.h"
#include "common/io/descriptor.h"
#include "common/io/secrets.h"
#include "formats/ftrace/dat.h"
#include "formats/ftrace/write/header.h"
#include "formats/ftrace/write/pages.h"
#include "formats/ftrace/write/pids.h"
#include "formats/ftrace/write/symbols.h"

enum {
    CPU_MAX = DAT_CPU_COUNT_MAX - 1,
};

struct dat_site {
    struct dat_place function;
    struct dat_place caller;
};

struct dat_task {
    uint32_t pid;
    uint32_t comm; /* a label */
};

/* Starts afresh in each part. */
struct dat_part {
    ARRAY(uint32_t) sites;   /* the file's, for each of the part's */
    ARRAY(uint32_t) orphans; /* by thread: the exits so far from frames beneath its roots */
    ARRAY(uint32_t) threads; /* of each track from `first_track` on */
    struct map tracks;       /* by CPU and thread */
    size_t first_track;
};

struct dat_writer {
    const struct trace *trace;
    struct dat_style style;
    struct spool spool;
    struct dat_symbols symbols;
    struct dat_part part;
    struct names sites; /* the bytes of each struct dat_site */
    ARRAY(struct dat_track) tracks;
    ARRAY(struct dat_task) tasks;
    struct map task_indexes; /* by pid */
    struct dat_pids pids;
};

struct dat_writer *dat_writer_new(const struct trace *trace, struct dat_style style)
{
    struct dat_writer *writer = allocate(1, sizeof *writer);

    writer->trace = trace;
    writer->style = style;
    return writer;
}

void dat_writer_add_symbol(struct dat_writer *writer, uint64_t address, struct span name)
{
    if (name.length > 0)
        dat_symbols_add(&writer->symbols, address, name);
}

static struct dat_place place_of(struct dat_writer *writer, uint32_t frame_id)
{
    if (frame_id == NONE)
        return (struct dat_place){NONE, 0};

    const struct frame *frame = &writer->trace->part.frames.items[frame_id];

    if (frame->linked != 0 && trace_frame_is_kernel(writer->trace, frame_id))
        secrets_note();
    return dat_symbols_use(&writer->symbols, frame->linked, frame->named ? frame->offset : 0,
                           trace_label(writer->trace, frame->label));
}

static void add_new_sites(struct dat_writer *writer)
{
    const struct trace_part *part = &writer->trace->part;

    for (size_t i = writer->part.sites.count; i < part->sites.count; i++) {
        const struct site *site = &part->sites.items[i];
        const struct dat_place function = place_of(writer, site->function);
        const struct dat_site places = {
            function, place_of(writer, writer->style.tracer == DAT_FUNCTION ? site->caller : NONE)};

        array_push(&writer->part.sites,
                   names_intern(&writer->sites, span_of_bytes(&places, sizeof places)));
    }
}

static uint32_t track_of(struct dat_writer *writer, const struct call_run *run)
{
    const uint32_t cpu = run->cpu == NONE ? 0 : run->cpu;
    const size_t next = writer->spool.tracks.count;
    const uint32_t id = map_find_or_add(&writer->part.tracks, pair_key(cpu, run->thread), next);

    if (id == next) {
        spool_add_track(&writer->spool);
        array_push(&writer->tracks, (struct dat_track){.id = id, .cpu = cpu});
        array_push(&writer->part.threads, run->thread);
        array_extend(&writer->pids.activities, (size_t)run->thread + 1);

        struct dat_activity *activity = &writer->pids.activities.items[run->thread];

        if (activity->cpu_count++ == 0) {
            activity->first = run->calls[0].time;
            activity->cpu = cpu;
        }
    }
    writer->pids.activities.items[run->thread].last = run->calls[run->count - 1].time;
    return id;
}

/* Leaves the calls that get a `function` record, each as a bare entry. */
static void keep_function_records(struct call_run *run, bool with_exits)
{
    size_t kept = 0;

    for (size_t i = 0; i < run->count; i++) {
        const struct call call = run->calls[i];

        run->calls[kept] = (struct call){.time = call.time, .site = call.site, .kind = CALL_ENTER};
        kept += (call.kind == CALL_ENTER) | (with_exits & (call.repair == REPAIR_NONE));
    }
    run->count = kept;
}

/*
 * An orphan exit at the root lowers the thread's depth by one permanently, and the exits of frames
 * that were open at the end are left out. Depths count from the thread's first root until the part
 * ends.
 */
static void spool_as_proftool(struct dat_writer *writer, const struct call_run *run, uint32_t track,
                              struct spool_mapping mapping)
{
    uint32_t *orphans = &writer->part.orphans.items[run->thread];
    size_t first = 0;

    mapping.depth_shift = 0 - *orphans;
    for (size_t i = 0; i < run->count; i++) {
        const struct call *call = &run->calls[i];
        const bool sinks = call->kind == CALL_ORPHAN && call->level == 0;

        if (sinks || call->repair == REPAIR_OPEN) {
            spool_add_calls(&writer->spool, track, run->calls + first, i - first, mapping);
            first = sinks ? i : i + 1;
            *orphans += sinks;
            mapping.depth_shift = 0 - *orphans;
        }
    }
    spool_add_calls(&writer->spool, track, run->calls + first, run->count - first, mapping);
}

void dat_writer_add_calls(struct dat_writer *writer, struct call_run *run)
{
    const struct trace *trace = writer->trace;
    const uint64_t start = trace->part.start;
    const uint32_t track = track_of(writer, run);

    if (trace_timeline(trace, run->calls[run->count - 1].time) > TIME_MAX)
        fail("laid end to end, the parts last beyond 2^63 ns; convert them one by one");
    /* As in trace_timeline(), no call precedes the start of its part. */
    for (size_t i = 0; i < run->count && run->calls[i].time < start; i++)
        run->calls[i].time = start;
    add_new_sites(writer);
    array_extend(&writer->part.orphans, trace->part.threads.count);

    const struct spool_mapping mapping = {.sites = writer->part.sites.items,
                                          .time_shift = trace_timeline(trace, start) - start};

    if (writer->style.tracer == DAT_FUNCTION)
        keep_function_records(run, writer->style.proftool);
    if (writer->style.tracer == DAT_FUNCGRAPH && writer->style.proftool)
        spool_as_proftool(writer, run, track, mapping);
    else
        spool_add_calls(&writer->spool, track, run->calls, run->count, mapping);
}

/* A pid has one name in the file: its last. */
static void name_task(struct dat_writer *writer, uint32_t pid, uint32_t comm)
{
    if (comm == NONE || span_trim(trace_label(writer->trace, comm)).length == 0)
        return;

    const uint32_t index = map_find_or_add(&writer->task_indexes, pid, writer->tasks.count);

    if (index == writer->tasks.count)
        array_push(&writer->tasks, (struct dat_task){.pid = pid});
    writer->tasks.items[index].comm = comm;
}

void dat_writer_end_part(struct dat_writer *writer)
{
    const struct trace_part *source = &writer->trace->part;
    struct dat_part *part = &writer->part;
    uint32_t *pids = dat_pids_end_part(&writer->pids, source);

    for (size_t i = 0; i < source->threads.count; i++)
        name_task(writer, pids[i], source->threads.items[i].comm);
    for (size_t i = 0; i < part->threads.count; i++) {
        struct dat_track *track = &writer->tracks.items[part->first_track + i];

        track->pid = pids[part->threads.items[i]];
        track->first_depth = part->orphans.items[part->threads.items[i]];
    }
    free(pids);
    array_free(&part->sites);
    array_free(&part->orphans);
    array_free(&part->threads);
    map_free(&part->tracks);
    part->first_track = writer->tracks.count;
}

static int compare_tracks(const void *left, const void *right)
{
    const struct dat_track *a = left;
    const struct dat_track *b = right;

    return compare_u64(pair_key(a->cpu, a->id), pair_key(b->cpu, b->id));
}

/*
 * The file has a row for every CPU up to the highest, so CPUs with very high numbers are renumbered
 * to the lowest free ones.
 */
static void sort_tracks_by_cpu(struct dat_writer *writer)
{
    bool taken[CPU_MAX + 1] = {false};
    uint32_t previous = 0;
    uint32_t next_free = 0;
    uint64_t renumbered = 0;

    array_sort(&writer->tracks, compare_tracks);
    for (size_t i = 0; i < writer->tracks.count; i++) {
        struct dat_track *track = &writer->tracks.items[i];

        if (track->cpu <= CPU_MAX) {
            taken[track->cpu] = true;
            continue;
        }
        if (track->cpu != previous) {
            while (next_free <= CPU_MAX && taken[next_free])
                next_free++;
            next_free++;
            renumbered++;
        }
        previous = track->cpu;
        track->cpu = next_free - 1;
    }
    if (renumbered > 0)
        diag_warn("CPUs with numbers beyond %d were given the lowest free ones: %" PRIu64
                  " in all, and the highest, %" PRIu32 ", is CPU %" PRIu32 " in the file",
                  CPU_MAX, renumbered, previous, next_free - 1);
    array_sort(&writer->tracks, compare_tracks);
}

static void put_cmdlines(const struct dat_writer *writer, struct output *out)
{
    for (size_t i = 0; i < writer->tasks.count; i++) {
        output_decimal(out, writer->tasks.items[i].pid);
        output_char(out, ' ');
        output_escaped(out, trace_label(writer->trace, writer->tasks.items[i].comm),
                       ESCAPE_TERMINAL);
        output_char(out, '\n');
    }
}

static struct dat_addresses *site_addresses(const struct dat_writer *writer)
{
    struct dat_addresses *addresses = allocate(names_count(&writer->sites), sizeof *addresses);

    for (uint32_t id = 0; id < names_count(&writer->sites); id++) {
        struct dat_site site;

        memcpy(&site, names_text(&writer->sites, id).data, sizeof site);
        addresses[id].function = dat_symbols_address(&writer->symbols, site.function);
        addresses[id].caller = dat_symbols_address(&writer->symbols, site.caller);
    }
    return addresses;
}

/* Only counts if `out` is NULL. */
static void put_cpus(struct dat_writer *writer, struct output *out, uint64_t *page_counts)
{
    struct dat_addresses *addresses = site_addresses(writer);
    const struct dat_calls calls = {writer->style, &writer->spool, addresses};
    const struct dat_track *tracks = writer->tracks.items;

    for (size_t first = 0, end = 0; first < writer->tracks.count; first = end) {
        while (end < writer->tracks.count && tracks[end].cpu == tracks[first].cpu)
            end++;
        page_counts[tracks[first].cpu] = dat_put_pages(out, &calls, tracks + first, end - first);
    }
    free(addresses);
}

/* A little more than the pages take, unless most steps in time are long. */
static uint64_t estimate_pages_size(const struct dat_writer *writer)
{
    const uint64_t mean = writer->style.tracer == DAT_FUNCTION
                              ? FUNCTION_SIZE
                              : (GRAPH_ENTRY_SIZE + GRAPH_EXIT_SIZE) / 2;

    return writer->spool.call_count * (RING_WORD_SIZE + mean + 1) +
           (uint64_t)writer->tracks.count * DAT_PAGE_SIZE;
}

static void put_file(struct dat_writer *writer, struct output *out, struct dat_header header)
{
    const bool patches = output_can_patch(out);
    uint64_t *page_counts = allocate(header.cpu_count, sizeof *page_counts);
    struct output bytes = {0};

    header.page_counts = page_counts;
    if (!patches)
        put_cpus(writer, NULL, page_counts);
    dat_put_header(&bytes, &header);
    if (patches)
        descriptor_reserve_space(out->fd, bytes.used + estimate_pages_size(writer));
    output_span(out, output_contents(&bytes));
    put_cpus(writer, out, page_counts);
    if (patches) {
        output_clear(&bytes);
        dat_put_header(&bytes, &header);
        output_patch(out, 0, output_contents(&bytes));
        descriptor_return_space(out->fd);
    }
    output_free(&bytes);
    free(page_counts);
}

void dat_writer_finish(struct dat_writer *writer, struct output *out)
{
    struct output kallsyms = {0};
    struct output cmdlines = {0};

    if (writer->pids.renumbered > 0)
        diag_warn(
            "threads whose ids would mix up their calls were given numbers from %d up: %" PRIu64
            " in all",
            DAT_FIRST_SYNTHETIC_PID, writer->pids.renumbered);
    sort_tracks_by_cpu(writer);
    dat_symbols_lay_out(&writer->symbols, &kallsyms);
    put_cmdlines(writer, &cmdlines);
    put_file(writer, out,
             (struct dat_header){
                 .kallsyms = output_contents(&kallsyms),
                 .cmdlines = output_contents(&cmdlines),
                 .tick = writer->style.proftool ? PROFTOOL_TICK : 1,
                 .cpu_count = writer->tracks.count > 0 ? array_last(&writer->tracks)->cpu + 1 : 1,
             });
    output_free(&kallsyms);
    output_free(&cmdlines);
    spool_free(&writer->spool);
    dat_symbols_free(&writer->symbols);
    names_free(&writer->sites);
    array_free(&writer->tracks);
    array_free(&writer->tasks);
    map_free(&writer->task_indexes);
    free(writer);
}

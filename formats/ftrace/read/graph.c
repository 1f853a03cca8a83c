#include "formats/ftrace/read/graph.h"

enum {
    HELD_MAX = 256,           /* limits the work of ordering records of equal time */
    SEARCHED_FRAMES_MAX = 256 /* for an exit's entry; the kernel traces at most 50 */
};

const struct finding_kind GRAPH_DOUBTFUL_CALLS = {
    "calls_across_gaps", SEVERITY_DAMAGE, "calls during which records are missing",
    "their times may be too long, and include those of missing calls; record every CPU, with a "
    "buffer that holds the whole trace"};

static uint32_t site_of(struct graph *graph, uint64_t function)
{
    const uint32_t frame = dat_kernel_frame(graph->frames, FRAME_FUNCTION, function);

    array_extend(&graph->sites, (size_t)frame + 1);
    if (graph->sites.items[frame] == 0)
        graph->sites.items[frame] = writer_site(graph->frames->writer, frame, NONE) + 1;
    return graph->sites.items[frame] - 1;
}

static bool spans_gap(const struct graph *graph, const struct graph_frame *frame)
{
    return frame->gap_edges != graph->gap_edges || graph->open_gaps > 0;
}

static ALWAYS_INLINE void write_call(struct graph *graph, struct graph_thread *thread,
                                     struct graph_call call)
{
    thread->written++;
    thread->time = max_u64(thread->time, call.moment.time);
    graph_calls_write(&graph->calls, &call);
}

/* The call is known to have lasted until the thread's last record, and no longer. */
static void lose_exit(struct graph *graph, struct graph_thread *thread, struct moment moment)
{
    moment.time = thread->time;
    write_call(graph, thread,
               (struct graph_call){moment, NONE, CALL_EXIT, REPAIR_LOST, .bound = BOUND_LOST});
    thread->open.count--;
    graph->doubtful_calls++;
}

static ALWAYS_INLINE struct graph_place place_of(const struct graph *graph,
                                                 const struct graph_thread *thread,
                                                 const struct graph_record *record)
{
    return (struct graph_place){
        .thread = record->moment.thread,
        .level = thread->open.count,
        .depth = record->depth,
        .next_depth =
            thread->open.count > 0 ? (int64_t)((uint64_t)array_last(&thread->open)->depth + 1) : 0,
        .position = thread->written,
        .last_time = thread->time,
        .gap_edges = graph->gap_edges};
}

/*
 * Depths show which calls ended in a gap. Without a gap an equal depth does not: an interrupt just
 * before an exit is recorded has the same depth as the exiting function.
 */
static void end_calls_at_depth(struct graph *graph, struct graph_thread *thread,
                               const struct graph_record *entry)
{
    while (thread->open.count > 0) {
        struct graph_frame *top = array_last(&thread->open);

        if (top->depth < entry->depth)
            return;
        if (top->depth == entry->depth && !spans_gap(graph, top)) {
            top->may_have_ended = true;
            return;
        }
        lose_exit(graph, thread, entry->moment);
    }
    thread->root_depth = entry->depth;
}

static ALWAYS_INLINE void write_entry(struct graph *graph, struct graph_thread *thread,
                                      const struct graph_record *entry)
{
    const uint32_t site = site_of(graph, entry->function);

    end_calls_at_depth(graph, thread, entry);

    const struct graph_place place = place_of(graph, thread, entry);

    graph_calls_note_entry(&graph->calls, &place, entry->moment.time);
    write_call(graph, thread, (struct graph_call){entry->moment, site, .kind = CALL_ENTER});
    array_push(&thread->open,
               (struct graph_frame){entry->function, entry->depth, graph->gap_edges, site, false});
}

/* After a gap, a deeper exit of the same function is that of a call whose entry was lost. */
static ALWAYS_INLINE bool is_exit_of(const struct graph *graph, const struct graph_frame *frame,
                                     const struct graph_record *exit)
{
    return frame->function == exit->function &&
           (exit->duration == 0 || frame->depth >= exit->depth || !spans_gap(graph, frame));
}

/*
 * Ends the open calls that can be neither the exit's call nor its callers. Returns whether the
 * exit's call is open.
 */
static bool find_entry(struct graph *graph, struct graph_thread *thread,
                       const struct graph_record *exit)
{
    const size_t least =
        thread->open.count - (size_t)min_u64(thread->open.count, SEARCHED_FRAMES_MAX);
    size_t count = thread->open.count;

    while (count > least && !is_exit_of(graph, &thread->open.items[count - 1], exit))
        count--;
    /* The kernel has no longjmp, so the exits of the calls above this one are missing. */
    while (count > least ? thread->open.count > count
                         : exit->duration > 0 && thread->open.count > 0 &&
                               array_last(&thread->open)->depth >= exit->depth)
        lose_exit(graph, thread, exit->moment);
    return count > least;
}

static void write_exit_without_entry(struct graph *graph, struct graph_thread *thread,
                                     const struct graph_record *exit)
{
    struct graph_call call = {exit->moment, site_of(graph, exit->function), .kind = CALL_ORPHAN};

    if (exit->duration > 0) {
        const struct graph_place place = place_of(graph, thread, exit);
        const uint64_t end = exit->moment.time;
        const uint64_t start = graph_calls_insert_entry(&graph->calls, &place, call.site,
                                                        end - min_u64(exit->duration, end));

        call.kind = CALL_EXIT;
        call.bound = start > end || end - start < exit->duration ? BOUND_LOST : BOUND_NONE;
    }
    write_call(graph, thread, call);
}

static ALWAYS_INLINE void write_record(struct graph *graph, struct graph_thread *thread,
                                       const struct graph_record *record)
{
    thread->cpu_plus_one = record->moment.cpu + 1;
    if (record->enters) {
        write_entry(graph, thread, record);
    } else if (LIKELY(thread->open.count > 0 &&
                      is_exit_of(graph, array_last(&thread->open), record)) ||
               find_entry(graph, thread, record)) {
        write_call(graph, thread, (struct graph_call){record->moment, NONE, .kind = CALL_EXIT});
        graph->doubtful_calls += spans_gap(graph, array_last(&thread->open));
        thread->open.count--;
    } else {
        write_exit_without_entry(graph, thread, record);
    }
}

/* Whether the record can be the thread's next one. */
static bool follows(const struct graph_thread *thread, const struct graph_record *record)
{
    if (thread->open.count == 0)
        return !record->enters || record->depth <= thread->root_depth;

    const struct graph_frame *top = array_last(&thread->open);

    return record->enters ? (uint64_t)record->depth - (uint64_t)top->depth == 1
                          : record->function == top->function;
}

static bool is_on_same_cpu(const struct graph_thread *thread, const struct graph_record *record)
{
    return thread->cpu_plus_one == record->moment.cpu + 1;
}

/*
 * The index of the next record for the thread of the first held record. Among that thread's first
 * records on each CPU, it picks one that can follow, preferring the thread's current CPU.
 */
static size_t choose_held(const struct graph *graph)
{
    const struct graph_record *held = graph->held.items;
    const struct graph_thread *thread = &graph->threads.items[held[0].moment.thread];
    size_t chosen = 0;
    unsigned best = 0;

    for (size_t i = 0, last = 0; i < graph->held.count; i++) {
        if (held[i].moment.thread != held[0].moment.thread ||
            (i > 0 && held[i].moment.cpu == held[last].moment.cpu))
            continue;
        last = i;

        /* An exit without an entry is the least likely to be next. */
        const bool is_orphan = !held[i].enters && thread->open.count == 0;
        const unsigned rank =
            follows(thread, &held[i]) ? 1U + !is_orphan + 2U * is_on_same_cpu(thread, &held[i]) : 0;

        if (rank > best) {
            best = rank;
            chosen = i;
        }
    }
    return chosen;
}

void graph_release_held(struct graph *graph)
{
    while (graph->held.count > 0) {
        const size_t index = choose_held(graph);
        struct graph_record *record = &graph->held.items[index];
        struct graph_thread *thread = &graph->threads.items[record->moment.thread];

        write_record(graph, thread, record);
        thread->held--;
        memmove(record, record + 1, (--graph->held.count - index) * sizeof *record);
    }
}

/* Records with equal times arrive in CPU order, which may be wrong for a thread that migrates. */
void graph_take(struct graph *graph, const struct graph_record *record, bool is_tied)
{
    array_extend(&graph->threads, (size_t)record->moment.thread + 1);

    struct graph_thread *thread = &graph->threads.items[record->moment.thread];

    if (LIKELY(thread->held == 0 &&
               (!is_tied || (is_on_same_cpu(thread, record) && follows(thread, record))))) {
        write_record(graph, thread, record);
        return;
    }
    thread->held++;
    array_push(&graph->held, *record);
    if (graph->held.count == HELD_MAX)
        graph_release_held(graph);
}

void graph_note_gap(struct graph *graph, enum gap_edge edge)
{
    graph_release_held(graph);
    graph->gap_edges++;
    if (edge == GAP_BEGINS)
        graph->open_gaps++;
    else
        graph->open_gaps--;
}

void graph_finish(struct graph *graph)
{
    graph_release_held(graph);
    graph_calls_finish(&graph->calls);
    for (size_t i = 0; i < graph->threads.count; i++) {
        struct graph_thread *thread = &graph->threads.items[i];

        for (size_t k = 0; k < thread->open.count; k++)
            graph->doubtful_calls +=
                thread->open.items[k].may_have_ended || spans_gap(graph, &thread->open.items[k]);
        array_free(&thread->open);
    }
    findings_add(&graph->frames->writer->findings, &GRAPH_DOUBTFUL_CALLS, graph->doubtful_calls,
                 NULL);
    array_free(&graph->threads);
    array_free(&graph->sites);
    array_free(&graph->held);
}

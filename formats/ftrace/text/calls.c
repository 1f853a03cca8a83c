#include "formats/ftrace/text/calls.h"

#include "formats/encoding/text/findings.h"
#include "formats/ftrace/read/graph.h"
#include "formats/ftrace/text/line.h"

enum {
    HELD_MAX = 2048 /* entries and exits of one thread that can still be moved */
};

enum held_kind {
    HELD_ENTRY,
    HELD_EXIT,
    HELD_LOST_EXIT,
    HELD_OPEN_EXIT,
    HELD_LONE_EXIT, /* whose entry has been inserted */
    HELD_ORPHAN,
};

static const struct {
    uint8_t kind, repair;
} CALLS[] = {
    [HELD_ENTRY] = {CALL_ENTER, REPAIR_NONE},    [HELD_EXIT] = {CALL_EXIT, REPAIR_NONE},
    [HELD_LOST_EXIT] = {CALL_EXIT, REPAIR_LOST}, [HELD_OPEN_EXIT] = {CALL_EXIT, REPAIR_OPEN},
    [HELD_LONE_EXIT] = {CALL_EXIT, REPAIR_NONE}, [HELD_ORPHAN] = {CALL_ORPHAN, REPAIR_NONE},
};

struct graph_text_call {
    uint64_t time;
    uint64_t duration; /* of an exit whose entry was held */
    uint32_t site;
    uint32_t cpu;
    enum held_kind kind;
    enum bound_cause bound;
};

struct text_open_call {
    uint64_t start;
    uint64_t in_callees;
    uint64_t gap_edges; /* the count of gap edges when the call was entered */
    uint32_t site;
    uint32_t depth;
};

struct text_thread {
    ARRAY(struct text_open_call) open;
    ARRAY(struct graph_text_call) held;
    uint64_t position; /* how many entries and exits it has had */
    uint32_t cpu;      /* these two are of the last */
    uint64_t time;
    uint64_t written; /* of the last that is no longer held */
};

static struct text_thread *thread_of(struct text_calls *calls, uint32_t id)
{
    array_extend(&calls->threads, (size_t)id + 1);
    return &calls->threads.items[id];
}

static uint32_t site_of(struct text_calls *calls, uint32_t frame)
{
    array_extend(&calls->sites, (size_t)frame + 1);
    if (calls->sites.items[frame] == 0)
        calls->sites.items[frame] = writer_site(calls->out.writer, frame, NONE) + 1;
    return calls->sites.items[frame] - 1;
}

static void write_held(struct text_calls *calls, uint32_t id, size_t count)
{
    struct text_thread *thread = thread_of(calls, id);
    struct graph_text_call *held = thread->held.items;

    for (size_t i = 0; i < count; i++) {
        const struct moment moment = {max_u64(held[i].time, thread->written), id, held[i].cpu};

        thread->written = moment.time;
        graph_calls_write(&calls->out,
                          &(struct graph_call){moment, held[i].site, CALLS[held[i].kind].kind,
                                               CALLS[held[i].kind].repair,
                                               .bound = (uint8_t)held[i].bound});
    }
    thread->held.count -= count;
    if (thread->held.count > 0)
        memmove(held, held + count, thread->held.count * sizeof *held);
}

static void hold(struct text_calls *calls, uint32_t id, struct graph_text_call call)
{
    struct text_thread *thread = thread_of(calls, id);

    thread->position++;
    thread->cpu = call.cpu;
    thread->time = call.time;
    array_push(&thread->held, call);
    if (thread->open.count == 0)
        write_held(calls, id, thread->held.count);
    else if (thread->held.count == HELD_MAX)
        write_held(calls, id, HELD_MAX / 2);
}

/* Moves the innermost open call's last callees earlier, just enough that they end by `limit`. */
static void fit_callees(struct text_calls *calls, struct text_thread *thread, uint64_t limit)
{
    calls->starts.count = 0;
    for (size_t i = thread->held.count; i > 0; i--) {
        struct graph_text_call *call = &thread->held.items[i - 1];

        if (calls->starts.count == 0 && (call->time <= limit || call->kind == HELD_ENTRY))
            return;
        if (call->kind == HELD_ENTRY)
            call->time = calls->starts.items[--calls->starts.count];
        limit = call->time = min_u64(call->time, limit);
        if (call->kind != HELD_ENTRY && call->kind < HELD_LONE_EXIT)
            array_push(&calls->starts, call->time - min_u64(call->duration, call->time));
    }
}

static uint64_t time_of(const struct text_thread *thread, const struct printed_call *call)
{
    return call->moment.time == NO_TIME ? thread->time : max_u64(call->moment.time, thread->time);
}

static enum bound_cause bound_of(const struct printed_call *call, enum held_kind kind)
{
    if (kind != HELD_EXIT)
        return kind == HELD_LOST_EXIT ? BOUND_LOST : BOUND_OPEN;
    return call->duration == NO_TIME && (call->is_leaf || call->moment.time == NO_TIME)
               ? BOUND_NO_DURATION
               : BOUND_NONE;
}

/* Without its exit, a call is known to have lasted until the thread's last line, and no longer. */
static void end_call(struct text_calls *calls, const struct printed_call *call, enum held_kind kind)
{
    struct text_thread *thread = thread_of(calls, call->moment.thread);
    const struct text_open_call open = *array_last(&thread->open);
    uint64_t end = kind == HELD_EXIT ? time_of(thread, call) : thread->time;

    if (kind == HELD_EXIT && call->duration != NO_TIME) {
        end = min_u64(open.start + max_u64(call->duration, open.in_callees), TIME_MAX / 2);
        fit_callees(calls, thread, end);
    }
    end = max_u64(end, open.start);
    if (--thread->open.count > 0)
        array_last(&thread->open)->in_callees += end - open.start;
    if (kind == HELD_LOST_EXIT || (kind == HELD_EXIT && open.gap_edges != calls->gap_edges))
        findings_add_line(&calls->out.writer->findings, &GRAPH_DOUBTFUL_CALLS, 1, call->line);
    hold(calls, call->moment.thread,
         (struct graph_text_call){end, end - open.start, open.site, call->moment.cpu, kind,
                                  bound_of(call, kind)});
}

static struct graph_place place_of(const struct text_calls *calls, const struct text_thread *thread,
                                   const struct printed_call *call)
{
    return (struct graph_place){
        .thread = call->moment.thread,
        .level = thread->open.count,
        .depth = call->depth,
        .next_depth = thread->open.count > 0 ? (int64_t)array_last(&thread->open)->depth + 1 : 1,
        .position = thread->position,
        .last_time = thread->time,
        .gap_edges = calls->gap_edges};
}

/*
 * An equal depth shows that a call has ended only after a gap: an interrupt just before an exit is
 * recorded has the same depth as the exiting function.
 */
void text_calls_enter(struct text_calls *calls, const struct printed_call *call)
{
    struct text_thread *thread = thread_of(calls, call->moment.thread);
    const uint32_t site = site_of(calls, call->frame);

    while (thread->open.count > 0 && (array_last(&thread->open)->depth > call->depth ||
                                      (array_last(&thread->open)->depth == call->depth &&
                                       array_last(&thread->open)->gap_edges != calls->gap_edges)))
        end_call(calls, call, HELD_LOST_EXIT);

    const uint64_t start = time_of(thread, call);
    const struct graph_place place = place_of(calls, thread, call);

    graph_calls_note_entry(&calls->out, &place, start);
    if (!calls->out.is_spooling)
        writer_start(calls->out.writer, start);
    array_push(&thread->open,
               (struct text_open_call){start, 0, calls->gap_edges, site, call->depth});
    hold(calls, call->moment.thread,
         (struct graph_text_call){start, 0, site, call->moment.cpu, HELD_ENTRY, BOUND_NONE});
}

/* U-Boot's proftool gives each exit one level more than its entry. */
static bool ends_one_deeper(const struct text_calls *calls, const struct text_open_call *top,
                            uint32_t depth, uint32_t site)
{
    return depth == top->depth + 1 && top->gap_edges == calls->gap_edges &&
           (site == NONE || site == top->site);
}

/* U-Boot's proftool gives such an exit a duration of 0. */
static void exit_without_entry(struct text_calls *calls, struct text_thread *thread,
                               const struct printed_call *call, uint32_t site)
{
    struct graph_text_call exit = {time_of(thread, call), 0,           site,
                                   call->moment.cpu,      HELD_ORPHAN, BOUND_NONE};
    const uint64_t duration = call->duration == NO_TIME ? call->raw_duration : call->duration;

    if (duration > 0) {
        const struct graph_place place = place_of(calls, thread, call);
        const uint64_t start = graph_calls_insert_entry(&calls->out, &place, site,
                                                        exit.time - min_u64(duration, exit.time));

        exit.kind = HELD_LONE_EXIT;
        exit.time = min_u64(start + duration, TIME_MAX / 2);
        exit.time = max_u64(exit.time, thread->time);
        if (thread->open.count > 0)
            array_last(&thread->open)->in_callees += exit.time - max_u64(start, thread->time);
    }
    hold(calls, call->moment.thread, exit);
}

bool text_calls_exit(struct text_calls *calls, const struct printed_call *call)
{
    struct text_thread *thread = thread_of(calls, call->moment.thread);
    const uint32_t site = call->frame == NONE ? NONE : site_of(calls, call->frame);

    if (thread->open.count > 0 &&
        ends_one_deeper(calls, array_last(&thread->open), call->depth, site)) {
        end_call(calls, call, HELD_EXIT);
        return true;
    }
    while (thread->open.count > 0 && array_last(&thread->open)->depth >= call->depth) {
        const struct text_open_call *top = array_last(&thread->open);
        const bool matches = top->depth == call->depth && (site == NONE || site == top->site);

        end_call(calls, call, matches ? HELD_EXIT : HELD_LOST_EXIT);
        if (matches)
            return true;
    }
    if (site == NONE)
        return false;
    exit_without_entry(calls, thread, call, site);
    return true;
}

uint32_t text_calls_thread_at(const struct text_calls *calls, uint32_t depth)
{
    uint32_t found = NONE;

    for (uint32_t id = 0; id < calls->threads.count; id++) {
        const struct text_thread *thread = &calls->threads.items[id];

        if (thread->open.count == 0 || array_last(&thread->open)->depth + 1 != depth)
            continue;
        if (found != NONE)
            return NONE;
        found = id;
    }
    return found;
}

uint64_t text_calls_time(struct text_calls *calls, uint32_t thread)
{
    return thread_of(calls, thread)->time;
}

void text_calls_finish(struct text_calls *calls)
{
    for (uint32_t id = 0; id < calls->threads.count; id++) {
        const struct printed_call end = {.moment = {NO_TIME, id, calls->threads.items[id].cpu}};

        /*
         * Without times each thread has its own clock, so another thread's end time does not apply.
         */
        while (calls->lacks_times && calls->threads.items[id].open.count > 0)
            end_call(calls, &end, HELD_OPEN_EXIT);
        write_held(calls, id, calls->threads.items[id].held.count);
        array_free(&calls->threads.items[id].open);
        array_free(&calls->threads.items[id].held);
    }
    graph_calls_finish(&calls->out);
    array_free(&calls->threads);
    array_free(&calls->sites);
    array_free(&calls->starts);
}

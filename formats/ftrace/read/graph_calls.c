#include "formats/ftrace/read/graph_calls.h"

#include "common/io/input.h"
#include "common/io/scratch.h"

/* Consecutive calls whose caller has not been seen to enter. */
struct callee_run {
    struct graph_place first; /* with the minimum depth of the run's calls */
    uint64_t start;
};

struct inserted_entry {
    uint64_t position;
    uint64_t time;
    size_t order; /* of two at one position, the later is the caller */
    uint32_t site;
};

struct graph_calls_thread {
    ARRAY(struct callee_run) runs; /* by rising level, and then depth */
    ARRAY(struct inserted_entry) entries;
    size_t entries_written;
    uint64_t position; /* of the next call to be written */
    uint64_t time;     /* of the last */
};

struct graph_calls graph_calls_open(struct writer *writer)
{
    return (struct graph_calls){writer, repair_new(writer), .earliest = TIME_MAX};
}

static ALWAYS_INLINE struct graph_calls_thread *thread_of(struct graph_calls *calls, uint32_t id)
{
    array_extend(&calls->threads, (size_t)id + 1);
    return &calls->threads.items[id];
}

static void begin_spooling(struct graph_calls *calls, uint64_t time)
{
    if (!calls->is_spooling)
        calls->spool = scratch_open();
    calls->is_spooling = true;
    calls->earliest = min_u64(calls->earliest, time);
}

/* The last run that is deeper than `place`, at its level, or NULL. It is taken off the list. */
static const struct callee_run *take_deeper_run(struct graph_calls_thread *thread,
                                                const struct graph_place *place)
{
    while (thread->runs.count > 0 && array_last(&thread->runs)->first.level > place->level)
        thread->runs.count--;
    if (thread->runs.count == 0 || array_last(&thread->runs)->first.level < place->level ||
        array_last(&thread->runs)->first.depth <= place->depth)
        return NULL;
    return &thread->runs.items[--thread->runs.count];
}

/* `run` starts with the current call, or with an earlier one that has the same missing callers. */
static void add_run(struct graph_calls_thread *thread, const struct graph_place *place,
                    struct callee_run run)
{
    const struct callee_run *last = thread->runs.count > 0 ? array_last(&thread->runs) : NULL;

    if (place->depth <= place->next_depth ||
        (last && last->first.level == place->level && last->first.depth == place->depth &&
         last->first.gap_edges == run.first.gap_edges))
        return;
    run.first.depth = place->depth;
    array_push(&thread->runs, run);
}

void graph_calls_note_place(struct graph_calls *calls, const struct graph_place *place,
                            uint64_t time)
{
    struct graph_calls_thread *thread = thread_of(calls, place->thread);
    struct callee_run run = {*place, time};

    begin_spooling(calls, time);
    for (const struct callee_run *deeper; (deeper = take_deeper_run(thread, place));)
        run = *deeper;
    add_run(thread, place, run);
}

/* Calls from before a gap may have had another caller, so they must also lie within this one. */
uint64_t graph_calls_insert_entry(struct graph_calls *calls, const struct graph_place *place,
                                  uint32_t site, uint64_t start)
{
    struct graph_calls_thread *thread = thread_of(calls, place->thread);
    struct callee_run run = {*place, start};

    for (const struct callee_run *deeper; (deeper = take_deeper_run(thread, place));)
        if (deeper->first.gap_edges == place->gap_edges || deeper->start >= start)
            run = *deeper;
    run.start = max_u64(min_u64(run.start, start), run.first.last_time);
    begin_spooling(calls, run.start);
    array_push(&thread->entries,
               (struct inserted_entry){run.first.position, run.start, thread->entries.count, site});
    add_run(thread, place, run);
    return run.start;
}

/* A call of unknown duration is not written, but is marked so that no limit check passes it. */
static void write_orphan(struct graph_calls *calls, const struct graph_call *call)
{
    const bool is_outermost = repair_depth(calls->repair, call->moment.thread) == 0;

    repair_orphan(calls->repair, call->moment, call->site);
    writer_omitted(calls->writer,
                   &(struct omitted_call){call->moment.time, call->moment.thread, call->site,
                                          BOUND_NO_ENTRY, .is_outermost = is_outermost});
}

static ALWAYS_INLINE void write_now(struct graph_calls *calls, struct graph_calls_thread *thread,
                                    const struct graph_call *call)
{
    thread->position++;
    thread->time = call->moment.time;
    if (call->kind == CALL_ENTER)
        repair_enter(calls->repair, call->moment, call->site, call->site);
    else if (LIKELY(call->kind == CALL_EXIT))
        repair_close(calls->repair, call->moment,
                     (struct call){.repair = call->repair, .bound = call->bound});
    else
        write_orphan(calls, call);
}

void graph_calls_write(struct graph_calls *calls, const struct graph_call *call)
{
    if (LIKELY(!calls->is_spooling))
        write_now(calls, thread_of(calls, call->moment.thread), call);
    else
        output_span(&calls->spool, span_of_bytes(call, sizeof *call));
}

static int compare_entries(const void *left, const void *right)
{
    const struct inserted_entry *a = left;
    const struct inserted_entry *b = right;

    return a->position != b->position ? compare_u64(a->position, b->position)
                                      : compare_u64(b->order, a->order);
}

static void write_entries_before(struct graph_calls *calls, struct graph_calls_thread *thread,
                                 struct moment next)
{
    for (; thread->entries_written < thread->entries.count; thread->entries_written++) {
        const struct inserted_entry *entry = &thread->entries.items[thread->entries_written];
        struct moment moment = next;

        if (entry->position != thread->position)
            return;
        moment.time = thread->time = max_u64(min_u64(entry->time, next.time), thread->time);
        repair_enter(calls->repair, moment, entry->site, entry->site);
    }
}

static void write_spooled(struct graph_calls *calls)
{
    struct input *in = input_from_descriptor(scratch_rewind(&calls->spool), SCRATCH_NAME);
    struct graph_call call;

    for (size_t i = 0; i < calls->threads.count; i++)
        array_sort(&calls->threads.items[i].entries, compare_entries);
    writer_start(calls->writer, calls->earliest);
    for (; input_fill(in, sizeof call) >= sizeof call; input_skip(in, sizeof call)) {
        memcpy(&call, input_data(in), sizeof call);

        struct graph_calls_thread *thread = thread_of(calls, call.moment.thread);

        write_entries_before(calls, thread, call.moment);
        write_now(calls, thread, &call);
    }
    input_close(in);
}

void graph_calls_finish(struct graph_calls *calls)
{
    if (calls->is_spooling)
        write_spooled(calls);
    repair_finish(calls->repair);
    for (size_t i = 0; i < calls->threads.count; i++) {
        array_free(&calls->threads.items[i].runs);
        array_free(&calls->threads.items[i].entries);
    }
    array_free(&calls->threads);
}

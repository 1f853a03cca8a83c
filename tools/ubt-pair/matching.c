#include "tools/ubt-pair/matching.h"

#include "tools/ubt-pair/rules.h"

enum {
    OPEN_MAX = 1024 /* on one thread */
};

/* In `by_task`: all its events so far were dropped. */
static const uint32_t FILTERED_UNSEEN = NONE - 1;

static const struct finding_kind INTERRUPTED_PAIRS = {
    "interrupted_pairs", SEVERITY_NOTICE, "calls that were open when events went missing",
    "they end there, and their times are lower bounds"};
static const struct finding_kind UNPAIRED_STARTS = {
    "unpaired_starts", SEVERITY_NOTICE, "start events without an end",
    "their lengths are unknown; is the end event recorded too?"};
static const struct finding_kind UNPAIRED_ENDS = {
    "unpaired_ends", SEVERITY_NOTE, "end events without a start",
    "they stay events, and the times of their calls are lower bounds"};
static const struct finding_kind UNFINISHED_PAIRS = {
    "unfinished_pairs", SEVERITY_NOTE, "calls that had not ended when the trace did",
    "they are marked, and their times are lower bounds"};
static const struct finding_kind MARKER_WRITES = {
    "marker_writes", SEVERITY_NOTE, "system calls that wrote a marker",
    "they are left out, since the marker's call begins or ends inside them"};

static void count(struct matching *matching, const struct finding_kind *kind, uint32_t type)
{
    const struct span name = matching->rewriter->trace->part.types.items[type].name;

    findings_add(&matching->rewriter->writer->findings, kind, 1, "first: %.*s", SPAN_ARGS(name));
}

static const struct open_gaps *gaps_of(const struct matching *matching)
{
    return &matching->rewriter->trace->part.gaps;
}

/* Leaves `depth` calls open. The others have ended, at times that are unknown. */
static void abandon(struct matching *matching, struct nesting *nesting, size_t depth)
{
    while (nesting->open.count > depth) {
        const struct started_call *call = array_last(&nesting->open);

        count(matching, &UNPAIRED_STARTS, call->type);
        recorded_note_end(&matching->recorded, call, END_MISSED);
        if (recorded_has_end_type(&matching->recorded, call))
            nesting_end_at_start(nesting, matching->rewriter->writer);
        else
            nesting_leave_out(nesting, matching->rewriter->writer);
    }
}

/* Ends every open call with `exit`, as a lower bound. */
static void end_open_calls(struct matching *matching, struct nesting *nesting,
                           struct held_call exit, const struct finding_kind *why)
{
    while (nesting->open.count > 0) {
        const struct started_call *call = array_last(&nesting->open);

        if (recorded_may_end(&matching->recorded, call)) {
            count(matching, why, call->type);
            nesting_exit(nesting, matching->rewriter->writer, exit);
        } else {
            abandon(matching, nesting, nesting->open.count - 1);
        }
    }
}

struct pair_thread *matching_thread(struct matching *matching, uint32_t thread)
{
    while (matching->threads.count <= thread) {
        const uint32_t id = (uint32_t)matching->threads.count;

        array_push(&matching->threads,
                   (struct pair_thread){.tracks.thread = id, .nesting.thread = NONE});
    }
    return &matching->threads.items[thread];
}

static uint64_t key_of_task(uint32_t tid, uint32_t cpu)
{
    return pair_key(tid, tid == 0 ? cpu : 0);
}

/*
 * Called at a gap. The thread was observed until now, unless another gap came since it was last
 * seen.
 */
static void end_observation(const struct matching *matching, struct pair_thread *thread)
{
    if (thread->is_recent && !thread->has_own_gap)
        thread->observed_until = matching->rewriter->trace->part.event_time;
}

void matching_take_gap(struct matching *matching, const struct gap *gap)
{
    if (!gap->of_one_task) {
        for (size_t i = 0; i < matching->recent.count; i++) {
            struct pair_thread *thread = &matching->threads.items[matching->recent.items[i]];

            end_observation(matching, thread);
            thread->is_recent = false;
        }
        matching->recent.count = 0;
    } else if (gap->lacks_own_events) {
        const uint32_t id =
            map_find_or_add(&matching->by_task, key_of_task(gap->tid, gap->cpu), FILTERED_UNSEEN);

        if (id == FILTERED_UNSEEN)
            return;
        end_observation(matching, &matching->threads.items[id]);
        matching->threads.items[id].has_own_gap = true;
    }
}

static bool is_observed(const struct matching *matching, const struct pair_thread *thread,
                        uint32_t cpu)
{
    const struct started_calls *open = &thread->nesting.open;
    const bool is_pinned =
        trace_thread(matching->rewriter->trace, thread->tracks.thread)->tid == 0 ||
        (open->count > 0 && pair_is_interrupt(array_last(open)->pair));

    return !thread->has_own_gap &&
           was_observed(gaps_of(matching), &matching->switches, &thread->last, cpu, is_pinned);
}

/* The thread is seen again, at `time`, after a gap that may hide events of its own. */
static void interrupt(struct matching *matching, struct pair_thread *thread, uint64_t time)
{
    struct nesting *nesting = &thread->nesting;

    if (nesting->open.count > 0)
        thread->interrupted.count = 0;
    for (size_t i = 0; i < nesting->open.count; i++)
        array_push(&thread->interrupted, nesting->open.items[i]);
    end_open_calls(matching, nesting,
                   (struct held_call){thread->observed_until, .cpu = thread->last.cpu,
                                      .repair = REPAIR_LOST, .bound = BOUND_LOST},
                   &INTERRUPTED_PAIRS);
    thread->observed_since =
        thread->has_own_gap || gaps_of(matching)->all.open > 0 ? time : matching->after_edge;
    thread->begun_pairs = 0;
    thread->module = (struct span){0};
    thread->has_own_gap = thread->is_writing_marker = false;
}

static void introduce(struct matching *matching, struct pair_thread *thread,
                      const struct event *event)
{
    const uint64_t key =
        key_of_task(trace_thread(matching->rewriter->trace, event->thread)->tid, event->cpu);

    thread->is_seen = true;
    thread->has_own_gap = map_get(&matching->by_task, key) == FILTERED_UNSEEN;
    map_put(&matching->by_task, key, event->thread);
    interrupt(matching, thread, event->time);
}

struct pair_thread *matching_see(struct matching *matching, const struct event *event)
{
    const struct open_gaps *gaps = gaps_of(matching);
    struct pair_thread *thread = matching_thread(matching, event->thread);

    if (UNLIKELY(matching->edges != gaps->all.last_edge)) {
        matching->edges = gaps->all.last_edge;
        matching->after_edge = event->time;
    }
    if (UNLIKELY(!thread->is_seen))
        introduce(matching, thread, event);
    else if (!is_observed(matching, thread, event->cpu))
        interrupt(matching, thread, event->time);
    thread->last = last_seen_at(gaps, &matching->switches, event);
    thread->observed_until = event->time;
    if (!thread->is_recent && gaps->all.open == 0) {
        thread->is_recent = true;
        array_push(&matching->recent, event->thread);
    }
    return thread;
}

/* How many of the calls there are up to the innermost of this pair and key; 0 if there is none. */
static size_t find_call(const struct started_calls *calls, const struct started_call *call)
{
    size_t depth = calls->count;

    for (; depth > 0; depth--) {
        const struct started_call *open = &calls->items[depth - 1];

        if (open->pair == call->pair &&
            (!open->has_key || !call->has_key || open->key == call->key))
            break;
    }
    return depth;
}

/* The same, for a call that cannot still be open when this one starts. */
static size_t find_ended(const struct nesting *nesting, struct started_call call)
{
    if (call.pair >= PAIR_MARKER)
        return 0;
    /* The handler of a multiplexed interrupt calls other interrupts' handlers; phases nest. */
    call.has_key &= call.pair == PAIR_IRQ || call.pair == PAIR_POWER_PHASE;
    return find_call(&nesting->open, &call);
}

/* Pairs from 63 up share one bit. */
static uint64_t bit_of_pair(uint32_t pair)
{
    return UINT64_C(1) << min_u64(pair, 63);
}

static void enter(struct matching *matching, struct pair_thread *thread, struct started_call call,
                  struct held_call entry)
{
    struct nesting *nesting = &thread->nesting;

    if (nesting->thread == NONE)
        nesting->thread = track_of_calls(&thread->tracks, matching->rewriter, TRACK_PAIRED_CALLS);
    thread->begun_pairs |= bit_of_pair(call.pair);
    entry.cpu = thread->last.cpu;
    nesting_enter(nesting, matching->rewriter->writer, call, entry);
}

void matching_start(struct matching *matching, struct pair_thread *thread, struct started_call call,
                    uint32_t site)
{
    struct nesting *nesting = &thread->nesting;
    const size_t ended = nesting->open.count == OPEN_MAX ? 1 : find_ended(nesting, call);

    if (ended > 0)
        abandon(matching, nesting, ended - 1);
    if (pair_is_syscall(call.pair))
        thread->is_writing_marker = false;
    recorded_note_start(&matching->recorded, call.pair, thread->last.time);
    enter(matching, thread, call, (struct held_call){thread->last.time, .site = site});
}

/* Kernel pairs always nest, so an apparent overlap means a lost end. Other pairs may overlap. */
static bool overlaps_later_calls(const struct nesting *nesting, size_t level)
{
    if (level + 1 == nesting->open.count || nesting->open.items[level].place == NONE)
        return false;
    for (; level < nesting->open.count; level++)
        if (nesting->open.items[level].pair >= PAIR_CUSTOM)
            return true;
    return false;
}

static enum end_outcome take_unmatched_end(struct matching *matching, struct pair_thread *thread,
                                           const struct started_call *call)
{
    const size_t place = find_call(&thread->interrupted, call);

    count(matching, &UNPAIRED_ENDS, call->type);
    /* This may be the end of a call that a gap cut short, which must not count twice. */
    if (place > 0) {
        thread->interrupted.count = place - 1;
        return END_UNMATCHED;
    }
    /*
     * After a pair's first edge, only a kernel pair is sure to have had a start, and only if its
     * starts were recorded.
     */
    return !(thread->begun_pairs & bit_of_pair(call->pair)) ||
                   (call->pair < PAIR_MARKER &&
                    recorded_first_start(&matching->recorded, call->pair) < TIME_MAX)
               ? END_OF_UNSEEN_CALL
               : END_UNMATCHED;
}

enum end_outcome matching_end(struct matching *matching, struct pair_thread *thread,
                              struct started_call call)
{
    struct writer *writer = matching->rewriter->writer;
    struct nesting *nesting = &thread->nesting;
    const struct held_call exit = {thread->last.time, .cpu = thread->last.cpu, .kind = CALL_EXIT};
    const size_t depth = find_call(&nesting->open, &call);

    recorded_note_end(&matching->recorded, &call, END_SEEN);
    if (call.pair == PAIR_RAW_SYSCALL && syscall_number_may_exit(call.key))
        map_put(&matching->returned, call.key, 0);
    if (pair_is_syscall(call.pair) && thread->is_writing_marker) {
        thread->is_writing_marker = false;
        return END_MATCHED;
    }
    if (depth == 0)
        return take_unmatched_end(matching, thread, &call);
    if (overlaps_later_calls(nesting, depth - 1)) {
        const struct held_call entry = nesting_remove(nesting, depth - 1);
        const uint32_t track =
            track_of_overlap(&thread->tracks, matching->rewriter, entry.time, exit.time);

        held_call_write(&entry, writer, track);
        held_call_write(&exit, writer, track);
    } else {
        abandon(matching, nesting, depth);
        nesting_exit(nesting, writer, exit);
    }
    return END_MATCHED;
}

void matching_add_unstarted(struct matching *matching, struct pair_thread *thread,
                            struct started_call call, uint32_t site)
{
    const uint64_t now = thread->last.time;
    const bool was_lost = thread->begun_pairs & bit_of_pair(call.pair);
    const bool precedes_trace =
        !was_lost && thread->observed_since == 0 && thread->nesting.open.count == 0;
    /* Otherwise it was open for as long as its start would have been recorded. */
    const uint64_t since = was_lost ? now
                                    : max_u64(thread->observed_since,
                                              recorded_first_start(&matching->recorded, call.pair));
    const uint64_t start = max_u64(min_u64(since, now), nesting_last(&thread->nesting).time);

    enter(matching, thread, call, (struct held_call){start, site, .repair = REPAIR_LOST});
    nesting_exit(&thread->nesting, matching->rewriter->writer,
                 (struct held_call){now, .cpu = thread->last.cpu,
                                    .bound = precedes_trace ? BOUND_NO_ENTRY : BOUND_LOST});
}

void matching_drop_marker_write(struct matching *matching, struct pair_thread *thread)
{
    struct nesting *nesting = &thread->nesting;

    if (nesting->open.count > 0 && pair_is_syscall(array_last(&nesting->open)->pair)) {
        count(matching, &MARKER_WRITES, array_last(&nesting->open)->type);
        nesting_leave_out(nesting, matching->rewriter->writer);
        thread->is_writing_marker = true;
    }
}

static void end_unfinished(struct matching *matching, struct pair_thread *thread, uint64_t time)
{
    end_open_calls(matching, &thread->nesting,
                   (struct held_call){time, .cpu = thread->last.cpu, .repair = REPAIR_OPEN,
                                      .bound = BOUND_OPEN},
                   &UNFINISHED_PAIRS);
}

/* A system call number that has been seen to return is not exit in this process's ABI. */
static bool may_be_exiting(const struct matching *matching, const struct nesting *nesting)
{
    const struct started_call *call = nesting->open.count > 0 ? array_last(&nesting->open) : NULL;

    return call && call->pair == PAIR_RAW_SYSCALL && syscall_number_may_exit(call->key) &&
           map_get(&matching->returned, call->key) == NONE;
}

void matching_end_thread(struct matching *matching, struct pair_thread *thread, bool starts_syscall)
{
    struct nesting *nesting = &thread->nesting;
    const size_t ended = find_ended(nesting, (struct started_call){.pair = PAIR_SYSCALL});

    if (starts_syscall && ended > 0)
        abandon(matching, nesting, ended - 1);
    else if (!starts_syscall && may_be_exiting(matching, nesting) &&
             recorded_may_end(&matching->recorded, array_last(&nesting->open)))
        nesting_exit(nesting, matching->rewriter->writer,
                     (struct held_call){thread->last.time, .cpu = thread->last.cpu});
    end_unfinished(matching, thread, thread->last.time);
}

/* The last time at which the thread's open calls are known to have been open. */
static uint64_t open_until(const struct matching *matching, const struct pair_thread *thread)
{
    if (may_be_exiting(matching, &thread->nesting))
        return thread->last.time;
    return is_observed(matching, thread, thread->last.cpu)
               ? matching->rewriter->trace->part.event_time
               : thread->observed_until;
}

void matching_end_part(struct matching *matching)
{
    for (size_t i = 0; i < matching->threads.count; i++) {
        struct pair_thread *thread = &matching->threads.items[i];

        end_unfinished(matching, thread, open_until(matching, thread));
        nesting_free(&thread->nesting);
        array_free(&thread->interrupted);
        array_free(&thread->tracks.list);
    }
    array_free(&matching->threads);
    array_free(&matching->recent);
    map_free(&matching->by_task);
    map_free(&matching->returned);
    recorded_free(&matching->recorded);
    switch_counts_free(&matching->switches);
    *matching = (struct matching){.rewriter = matching->rewriter};
}

#include "common/source/repair.h"

#include "common/base/diag.h"
#include "common/stream/bounds.h"

static const struct finding_kind LOST_EXITS = {
    "lost_exits", SEVERITY_NOTE, "calls whose exit is missing",
    "after a longjmp each ends when a caller does; at an old release's depth limit it takes no "
    "time, which goes to its caller"};
static const struct finding_kind ORPHAN_EXITS = {
    "orphan_exits", SEVERITY_NOTE, "exits without an entry",
    "their entries came before the trace began, or were lost, so stacks lack them as parents"};
static const struct finding_kind OPEN_AT_END = {"open_at_end", SEVERITY_NOTE,
                                                "calls still open at the end",
                                                "they count up to the last timestamp"};
static const struct finding_kind CLOCK_WRAPS = {
    "clock_wraps", SEVERITY_NOTE, "times the clock wrapped", "times run on correctly"};
static const struct finding_kind CLOCK_STEPS = {
    "clock_steps", SEVERITY_DAMAGE, "times the clock stepped back",
    "each step counts as no time, and times before it may be in another scale, as when the timer "
    "driver changes"};

struct repair_thread {
    ARRAY(struct repair_frame) frames;
    ARRAY(uint32_t) indexed_keys; /* the stack as it was when it was last indexed */
    uint64_t time;
    uint32_t cpu;
    size_t bounded_frames; /* this many outermost frames are lower bounds because of a callee */
    uint8_t bound;
};

struct repair {
    struct writer *writer;
    ARRAY(struct repair_thread) threads; /* by id */
    struct map open_counts;              /* by thread and key, for the indexed frames */
    uint64_t last_time;
    uint64_t lost_exits;
    uint64_t orphan_exits;
    uint64_t open_at_end;
    enum bound_cause end_cause;
};

struct repair *repair_new(struct writer *writer)
{
    struct repair *repair = allocate(1, sizeof *repair);

    repair->writer = writer;
    repair->end_cause = BOUND_OPEN;
    return repair;
}

void repair_set_end_cause(struct repair *repair, enum bound_cause cause)
{
    repair->end_cause = cause;
}

static ALWAYS_INLINE struct repair_thread *thread_state(struct repair *repair, uint32_t thread)
{
    array_extend(&repair->threads, (size_t)thread + 1);
    return &repair->threads.items[thread];
}

static void write_call(struct repair *repair, struct moment moment, struct call call)
{
    struct repair_thread *state = thread_state(repair, moment.thread);

    if (moment.time < state->time || moment.time > TIME_MAX)
        findings_add(&repair->writer->findings, &CLOCK_STEPS, 1, "first after %" PRIu64 " ns",
                     state->time);
    else
        state->time = moment.time;
    state->cpu = moment.cpu;
    call.time = state->time;
    repair->last_time = max_u64(repair->last_time, call.time);
    writer_calls(repair->writer, &(struct call_run){moment.thread, moment.cpu, &call, 1});
}

void repair_close(struct repair *repair, struct moment moment, struct call exit)
{
    struct repair_thread *state = thread_state(repair, moment.thread);

    if (--state->frames.count < state->bounded_frames)
        exit.bound = (uint8_t)bound_combine(exit.bound, state->bound);
    if (exit.bound != BOUND_NONE && bound_affects_callers(exit.bound)) {
        state->bounded_frames = state->frames.count;
        state->bound = exit.bound;
    }
    repair->lost_exits += exit.repair == REPAIR_LOST;
    repair->open_at_end += exit.repair == REPAIR_OPEN;
    exit.kind = CALL_EXIT;
    write_call(repair, moment, exit);
}

void repair_open(struct repair *repair, struct moment moment, uint32_t key, struct call entry)
{
    struct repair_thread *state = thread_state(repair, moment.thread);
    const char *subject = repair->writer->findings.subject;

    if (state->frames.count == DEPTH_MAX)
        fail("%s: calls nest deeper than the limit of 65,536 at %" PRIu64 " ns; are exits missing?",
             subject ? subject : "the trace", moment.time);
    array_push(&state->frames, (struct repair_frame){key, 0});
    entry.kind = CALL_ENTER;
    write_call(repair, moment, entry);
}

void repair_enter(struct repair *repair, struct moment moment, uint32_t key, uint32_t site)
{
    repair_open(repair, moment, key, (struct call){.site = site});
}

static uint32_t open_count(const struct repair *repair, uint32_t thread, uint32_t key)
{
    const uint32_t count = map_get(&repair->open_counts, pair_key(thread, key));

    return count == NONE ? 0 : count;
}

/*
 * Searching a deep stack for each stray exit would take quadratic time, and counting every entry
 * would slow the common case. So the counts are brought up to date only when they are needed: a
 * frame still marked as indexed has not been popped since, and nor has any beneath it.
 */
static void index_frames(struct repair *repair, uint32_t thread)
{
    struct repair_thread *state = thread_state(repair, thread);
    size_t kept = state->frames.count;

    while (kept > 0 && !state->frames.items[kept - 1].indexed)
        kept--;
    for (; state->indexed_keys.count > kept; state->indexed_keys.count--) {
        const uint32_t key = *array_last(&state->indexed_keys);

        map_put(&repair->open_counts, pair_key(thread, key), open_count(repair, thread, key) - 1);
    }
    for (size_t i = kept; i < state->frames.count; i++) {
        const uint32_t key = state->frames.items[i].key;

        state->frames.items[i].indexed = 1;
        array_push(&state->indexed_keys, key);
        map_put(&repair->open_counts, pair_key(thread, key), open_count(repair, thread, key) + 1);
    }
}

void repair_lose_exit(struct repair *repair, struct moment moment)
{
    repair_close(repair, moment, (struct call){.repair = REPAIR_LOST});
}

bool repair_exit(struct repair *repair, struct moment moment, uint32_t key)
{
    const struct repair_thread *state = thread_state(repair, moment.thread);

    if (state->frames.count == 0)
        return false;
    if (array_last(&state->frames)->key != key) {
        index_frames(repair, moment.thread);
        if (open_count(repair, moment.thread, key) == 0)
            return false;
        while (array_last(&state->frames)->key != key)
            repair_lose_exit(repair, moment);
    }
    repair_close(repair, moment, (struct call){0});
    return true;
}

void repair_orphan(struct repair *repair, struct moment moment, uint32_t site)
{
    repair->orphan_exits++;
    write_call(repair, moment, (struct call){.site = site, .kind = CALL_ORPHAN});
}

size_t repair_depth(struct repair *repair, uint32_t thread)
{
    return thread_state(repair, thread)->frames.count;
}

uint32_t repair_key_at(struct repair *repair, uint32_t thread, size_t level)
{
    return thread_state(repair, thread)->frames.items[level].key;
}

void repair_finish(struct repair *repair)
{
    struct findings *findings = &repair->writer->findings;
    const uint64_t end = max_u64(repair->last_time, repair->writer->part.event_time);

    for (uint32_t thread = 0; thread < repair->threads.count; thread++) {
        struct repair_thread *state = &repair->threads.items[thread];

        while (state->frames.count > 0)
            repair_close(repair, (struct moment){end, thread, state->cpu},
                         (struct call){.repair = REPAIR_OPEN, .bound = (uint8_t)repair->end_cause});
        array_free(&state->frames);
        array_free(&state->indexed_keys);
    }
    findings_add(findings, &LOST_EXITS, repair->lost_exits, NULL);
    findings_add(findings, &ORPHAN_EXITS, repair->orphan_exits, NULL);
    findings_add(findings, &OPEN_AT_END, repair->open_at_end, NULL);
    array_free(&repair->threads);
    map_free(&repair->open_counts);
    free(repair);
}

uint64_t repair_clock(struct repair *repair, struct counter_clock *clock, uint32_t reading,
                      uint64_t offset)
{
    const bool fell = clock->started && reading < clock->reading;
    const uint32_t forward = (reading - clock->reading) & clock->mask;
    const bool stepped = fell && forward > clock->mask / 2;

    if (fell)
        findings_add(&repair->writer->findings, stepped ? &CLOCK_STEPS : &CLOCK_WRAPS, 1,
                     "first at offset %" PRIu64 ", from %" PRIu32 " to %" PRIu32 " us, %" PRIu64
                     "us into the trace",
                     offset, clock->reading, reading, (clock->time - clock->first_time) / 1000);
    if (!stepped)
        clock->time = min_u64(clock->time + (uint64_t)forward * 1000, TIME_MAX / 2);
    if (!clock->started)
        clock->first_time = clock->time;
    clock->reading = reading;
    clock->started = true;
    return clock->time;
}

struct fast_calls fast_calls_open(struct repair *repair, uint32_t thread, uint32_t cpu,
                                  const struct counter_clock *clock, size_t count, uint64_t deepest)
{
    struct repair_thread *state = thread_state(repair, thread);

    array_reserve(&state->frames, 1);

    struct repair_frame *frames = state->frames.items;

    deepest = min_u64(deepest, min_u64(state->frames.capacity, DEPTH_MAX));
    return (struct fast_calls){writer_calls_room(repair->writer, thread, cpu, clock->time, count),
                               frames + state->frames.count, frames, frames + deepest,
                               clock->reading};
}

void fast_calls_close(struct repair *repair, uint32_t thread, struct counter_clock *clock,
                      struct fast_calls fast)
{
    struct repair_thread *state = thread_state(repair, thread);

    clock->time += (fast.reading - clock->reading) * 1000;
    clock->reading = (uint32_t)fast.reading;
    state->frames.count = (size_t)(fast.top - fast.bottom);
    state->time = repair->writer->block_time = clock->time;
    repair->last_time = max_u64(repair->last_time, clock->time);
    output_advance(&repair->writer->block, fast.at);
}

/*
 * Clips calls to windows of time. A thread's open calls are held until it does something in a
 * window or after one; only then is it known which of them spent any time there.
 */
#include "common/stream/bounds.h"
#include "tools/ubt-filter/stage.h"

/* An exit on a window's last edge still belongs to it. */
static bool is_past(struct interval window, const struct call *call)
{
    return call->time > window.to || (call->time == window.to && call->kind != CALL_EXIT);
}

static void inherit(uint8_t *bound, enum bound_cause cause)
{
    if (bound_affects_callers(cause))
        *bound = (uint8_t)bound_combine(*bound, cause);
}

static void leave_window(struct stage *stage, struct stage_thread *thread, struct interval window)
{
    size_t inside = thread->passed;

    while (window.from < window.to && inside < thread->open.count &&
           thread->open.items[inside].call.time < window.to)
        inside++;
    stage_release(stage, thread, inside, window.from);

    /* This thread may have run ahead of the one that set the window's end. */
    const uint64_t end = max_u64(window.to, thread->time);

    while (thread->passed > 0) {
        struct open_entry *entry = &thread->open.items[--thread->passed];

        entry->was_clipped = true;
        if (thread->passed > 0)
            inherit(&entry[-1].kept_callee_bound, entry->kept_callee_bound);
        stage_emit(stage, thread, thread->cpu,
                   (struct call){.time = end,
                                 .duration = end - entry->call.time,
                                 .site = entry->call.site,
                                 .level = (uint16_t)thread->passed,
                                 .kind = CALL_EXIT,
                                 .bound = entry->kept_callee_bound});
    }
}

/* A lower bound inherited from a callee outside the windows does not apply to the clipped call. */
static void close_call(struct stage *stage, struct stage_thread *thread, struct call exit,
                       uint32_t cpu, bool has_window_left)
{
    struct open_entry *entry = array_last(&thread->open);
    const bool is_passed = thread->passed == thread->open.count;
    const bool is_open_ended = bound_is_open_ended(exit.bound);
    const uint8_t input_bound = exit.bound;

    if (is_open_ended ? !has_window_left
                      : exit.bound == entry->callee_bound || !(is_passed || entry->was_clipped))
        exit.bound = BOUND_NONE;
    exit.bound = (uint8_t)bound_combine(exit.bound, entry->kept_callee_bound);
    if (thread->open.count > 1) {
        inherit(&entry[-1].callee_bound, input_bound);
        inherit(&entry[-1].kept_callee_bound, exit.bound);
    }
    exit.failed &= is_passed;
    if (!is_passed && exit.bound != BOUND_NONE)
        omitted_take(stage->omitted, stage->matches, stage_omission(stage, thread, &exit));
    stage_close(stage, thread, &exit, cpu);
}

static void clip(struct stage *stage, struct stage_thread *thread, const struct intervals *windows,
                 const struct call *call, uint32_t cpu)
{
    const struct interval *list = windows->list.items;

    while (thread->window < windows->list.count && is_past(list[thread->window], call))
        leave_window(stage, thread, list[thread->window++]);
    thread->cpu = cpu;

    const uint64_t from = thread->window < windows->list.count ? list[thread->window].from : NEVER;

    if (call->kind == CALL_ENTER)
        stage_thread_hold(thread, call, cpu);
    /* An exit exactly at the window's start spends no time in the window. */
    if (call->time > from || (call->time == from && call->kind == CALL_ENTER))
        stage_release(stage, thread, thread->open.count, from);
    if (call->kind == CALL_EXIT)
        close_call(stage, thread, *call, cpu, thread->window < windows->list.count);
    else if (call->kind == CALL_ORPHAN && call->time >= from)
        stage_emit(stage, thread, cpu, *call);
}

void clip_to_marks(struct stage *stage, struct stage_thread *thread, struct call_run *run)
{
    for (const struct call *call = run->calls; call < run->calls + run->count; call++) {
        const unsigned matched = stage_matched(stage, call);

        if ((matched & (MATCH_FROM | MATCH_UNTIL)) && call->kind == CALL_ENTER)
            matches_move_marks(stage->matches, matched, call->time);
        clip(stage, thread, &stage->matches->marked, call, run->cpu);
    }
    run->count = 0;
}

void clip_to_ranges(struct stage *stage, struct stage_thread *thread, struct call_run *run)
{
    for (size_t i = 0; i < run->count; i++)
        clip(stage, thread, &stage->matches->ranges, &run->calls[i], run->cpu);
    run->count = 0;
}

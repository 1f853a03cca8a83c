/* The stages that remove calls. Those that hold nothing back compact the run in place. */
#include "common/stream/bounds.h"
#include "tools/ubt-filter/stage.h"

/* The entry decides, so that a call stays whole when its thread migrates or is renamed. */
void select_calls(struct stage *stage, struct stage_thread *thread, struct call_run *run)
{
    const bool admitted = matches_admit(stage->matches, run->thread, run->cpu);
    size_t kept = 0;

    for (size_t i = 0; i < run->count; i++) {
        struct call call = run->calls[i];

        if (call.kind == CALL_ENTER)
            array_push(&thread->open, (struct open_entry){.kept = admitted});
        if (!(call.kind == CALL_EXIT ? thread->open.items[--thread->open.count].kept : admitted))
            continue;
        thread->depth -= call.kind == CALL_EXIT;
        call.level = (uint16_t)thread->depth;
        thread->depth += call.kind == CALL_ENTER;
        run->calls[kept++] = call;
    }
    run->count = kept;
}

/*
 * Keeps what is in the calls that have a bit of `matched`, or what is not. `depth` counts the calls
 * open from the outermost of them on.
 */
static void split_subtrees(const struct stage *stage, struct stage_thread *thread,
                           struct call_run *run, unsigned matched, bool keep_inside)
{
    size_t depth = thread->depth;
    size_t kept = 0;

    for (size_t i = 0; i < run->count; i++) {
        struct call call = run->calls[i];
        const bool inside = depth > 0 || (stage_matched(stage, &call) & matched);

        if (inside && call.kind == CALL_ENTER)
            depth++;
        else if (inside && call.kind == CALL_EXIT)
            depth--;
        else if (inside && depth == 0)
            continue; /* a matching orphan has no subtree to focus on */
        if (inside)
            call.level = (uint16_t)depth;
        if (inside == keep_inside)
            run->calls[kept++] = call;
    }
    thread->depth = depth;
    run->count = kept;
}

void focus_calls(struct stage *stage, struct stage_thread *thread, struct call_run *run)
{
    split_subtrees(stage, thread, run, MATCH_FOCUS, true);
}

void prune_calls(struct stage *stage, struct stage_thread *thread, struct call_run *run)
{
    split_subtrees(stage, thread, run, MATCH_PRUNE, false);
}

/* The missing part of the call may contain a call that matches. */
static void omit_from_function(struct stage *stage, const struct stage_thread *thread,
                               const struct call *exit)
{
    struct omitted_call call = stage_omission(stage, thread, exit);

    call.failed = call.is_outermost = false;
    if (!(stage_matched(stage, exit) & MATCH_HIDE))
        omitted_add(stage->omitted, call);
}

void keep_paths(struct stage *stage, struct stage_thread *thread, struct call_run *run)
{
    for (const struct call *call = run->calls; call < run->calls + run->count; call++) {
        if (call->kind == CALL_EXIT) {
            if (thread->passed < thread->open.count && bound_affects_callers(call->bound))
                omit_from_function(stage, thread, call);
            stage_close(stage, thread, call, run->cpu);
        } else if (call->kind == CALL_ENTER) {
            stage_thread_hold(thread, call, run->cpu);
            if (stage_matched(stage, call) & MATCH_PATH)
                stage_release(stage, thread, thread->open.count, 0);
        }
    }
    run->count = 0;
}

static void hide_outermost(struct stage *stage, const struct call *call)
{
    const struct trace *trace = stage->matches->trace;
    const struct omitted_call omitted = {call->time - min_u64(call->duration, call->time),
                                         stage->emitted.thread,
                                         call->site,
                                         call->bound,
                                         call->failed,
                                         .is_outermost = true,
                                         .was_main = trace->part.sites.items[call->site].is_main};

    if (has_mark(call) || omitted.was_main)
        omitted_add(stage->omitted, omitted_without_site(trace, omitted));
}

/* An exit has its entry's site, so this needs no state. */
void hide_calls(struct stage *stage, struct stage_thread *thread, struct call_run *run)
{
    const uint8_t *const sites = stage->matches->sites.items;
    const struct call *const end = run->calls + run->count;
    struct call *kept = run->calls;

    (void)thread;
    for (const struct call *call = run->calls; call < end; call++) {
        const bool stays = !(sites[call->site] & MATCH_HIDE);

        if (UNLIKELY(call->level == 0) && !stays)
            hide_outermost(stage, call);
        *kept = *call;
        kept += stays;
    }
    run->count = (size_t)(kept - run->calls);
}

void limit_depth(struct stage *stage, struct stage_thread *thread, struct call_run *run)
{
    const size_t limit = stage->matches->rules->depth;
    size_t depth = thread->depth;
    size_t kept = 0;

    for (size_t i = 0; i < run->count; i++) {
        const struct call call = run->calls[i];

        depth -= call.kind == CALL_EXIT;
        run->calls[kept] = call;
        kept += depth < limit;
        depth += call.kind == CALL_ENTER;
    }
    thread->depth = depth;
    run->count = kept;
}

/*
 * The callers of a long enough call are long enough too. An unmatched exit has no duration, so -t
 * drops it.
 */
void drop_short_calls(struct stage *stage, struct stage_thread *thread, struct call_run *run)
{
    const uint64_t least = stage->matches->rules->min_time;

    for (const struct call *call = run->calls; call < run->calls + run->count; call++) {
        if (call->kind == CALL_ENTER) {
            stage_thread_hold(thread, call, run->cpu);
        } else if (call->kind == CALL_EXIT) {
            if (call->time - array_last(&thread->open)->call.time >= least)
                stage_release(stage, thread, thread->open.count, 0);
            else if (has_mark(call))
                omitted_add(stage->omitted, stage_omission(stage, thread, call));
            stage_close(stage, thread, call, run->cpu);
        }
    }
    run->count = 0;
}

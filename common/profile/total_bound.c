#include "common/profile/total_bound.h"

static struct outermost_calls *calls_of_thread(struct total_bound *total, uint32_t thread)
{
    array_extend(&total->threads, (size_t)thread + 1);
    return &total->threads.items[thread];
}

void total_bound_add_outermost(struct total_bound *total, uint32_t thread, bool is_main,
                               struct marks marks)
{
    struct outermost_calls *calls = calls_of_thread(total, thread);

    if (is_main) {
        total->has_main = true;
        marks_merge(&total->of_main, marks);
    } else {
        calls->has_any = true;
        calls->bound = (uint8_t)bound_combine(calls->bound, marks.bound);
        total->replaces_main |= calls->replace_main;
    }
}

void total_bound_add_calls(struct total_bound *total, const struct trace *trace,
                           const struct call_run *run)
{
    for (const struct call *call = run->calls; call < run->calls + run->count; call++)
        if (call->level == 0 && call->kind == CALL_EXIT)
            total_bound_add_outermost(total, run->thread,
                                      trace->part.sites.items[call->site].is_main,
                                      (struct marks){call->bound, .failed = call->failed});
}

void total_bound_add_record(struct total_bound *total, const struct trace *trace,
                            const struct record *record)
{
    const struct omitted_call *call = &record->omitted;

    if (record->type != RECORD_OMITTED)
        return;
    if (call->of_samples)
        total->of_samples = (uint8_t)bound_combine(total->of_samples, call->bound);
    if (call->was_main)
        marks_add(&total->of_hidden_main, call->bound, call->failed);
    else if (call->is_outermost)
        marks_add(&total->of_omitted, call->bound,
                  call->failed &&
                      (call->site == NONE || trace->part.sites.items[call->site].is_main));
    if (call->was_main && call->thread != NONE) {
        struct outermost_calls *calls = calls_of_thread(total, call->thread);

        calls->replace_main = true;
        total->replaces_main |= calls->has_any;
    }
}

void total_bound_clear(struct total_bound *total)
{
    array_free(&total->threads);
    *total = (struct total_bound){0};
}

static bool has_main_time(const struct total_bound *total)
{
    return total->has_main || total->replaces_main;
}

bool total_bound_is_beside(const struct total_bound *total, uint32_t thread, bool is_main)
{
    return has_main_time(total) && !is_main && !total->threads.items[thread].replace_main;
}

static struct marks marks_of_present_calls(const struct total_bound *total)
{
    struct marks marks = total->of_main;

    for (uint32_t thread = 0; thread < total->threads.count; thread++)
        if (!total_bound_is_beside(total, thread, false))
            marks_add(&marks, total->threads.items[thread].bound, false);
    return marks;
}

struct marks total_bound_marks(const struct total_bound *total)
{
    struct marks marks = total->of_hidden_main;

    if (!has_main_time(total))
        marks_merge(&marks, total->of_omitted);
    marks_merge(&marks, marks_of_present_calls(total));
    return marks;
}

enum bound_cause total_bound_unshown(const struct total_bound *total)
{
    const enum bound_cause cause = total_bound_marks(total).bound;

    return cause == BOUND_NONE || marks_of_present_calls(total).bound != BOUND_NONE
               ? total->of_samples
               : cause;
}

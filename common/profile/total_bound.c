#include "common/profile/total_bound.h"

static void add_cause(uint8_t *kept, enum bound_cause cause)
{
    *kept = (uint8_t)bound_combine(*kept, cause);
}

void total_bound_add_calls(struct total_bound *total, const struct trace *trace,
                           const struct call_run *run)
{
    for (const struct call *call = run->calls; call < run->calls + run->count; call++) {
        if (call->level > 0 || call->kind != CALL_EXIT)
            continue;

        const bool is_main = trace->part.sites.items[call->site].is_main;

        total->has_main |= is_main;
        if (call->bound != BOUND_NONE)
            add_cause(is_main ? &total->of_main : &total->of_others, call->bound);
    }
}

void total_bound_add_record(struct total_bound *total, const struct record *record)
{
    if (record->type != RECORD_OMITTED)
        return;
    if (record->omitted.is_outermost)
        add_cause(&total->of_omitted, record->omitted.bound);
    if (record->omitted.of_samples)
        add_cause(&total->of_samples, record->omitted.bound);
}

enum bound_cause total_bound_of_calls(const struct total_bound *total)
{
    return total->has_main ? total->of_main : bound_combine(total->of_others, total->of_omitted);
}

enum bound_cause total_bound_unshown(const struct total_bound *total)
{
    return total->has_main || total->of_others != BOUND_NONE || total->of_omitted == BOUND_NONE
               ? total->of_samples
               : total->of_omitted;
}

#include "tools/ubt-filter/omitted.h"

#include "common/stream/bounds.h"

/* One entry stands for all the calls of a site on a thread, so that the list stays short. */
void omitted_add(struct omitted_calls *calls, struct omitted_call call)
{
    const uint32_t kind = call.site == NONE ? NONE - call.of_samples : call.site;
    const uint32_t place =
        map_find_or_add(&calls->places, pair_key(call.thread, kind), calls->list.count);

    if (place == calls->list.count) {
        array_push(&calls->list, call);
        return;
    }

    struct omitted_call *known = &calls->list.items[place];

    known->time = min_u64(known->time, call.time);
    known->bound = (uint8_t)bound_combine(known->bound, call.bound);
    known->failed |= call.failed;
    known->was_main |= call.was_main;
    known->is_outermost |= call.is_outermost;
}

struct omitted_call omitted_without_site(const struct trace *trace, struct omitted_call call)
{
    call.failed &= trace->part.sites.items[call.site].is_main;
    call.site = NONE;
    return call;
}

void omitted_take(struct omitted_calls *calls, struct rule_matches *matches,
                  struct omitted_call call)
{
    const struct trace_part *part = &matches->trace->part;
    const unsigned in_use = rules_in_use(matches->rules);
    const unsigned matched =
        call.site == NONE ? 0 : matches_of_frame(matches, part->sites.items[call.site].function);

    if (!call.of_samples && (patterns_given(&matches->rules->events) || (matched & MATCH_PRUNE) ||
                             (call.thread != NONE && !matches->threads.items[call.thread])))
        return;
    /* The callers of such a call have no mark, and hiding them may make it an outermost one. */
    if ((in_use & MATCH_HIDE) && !(matched & MATCH_HIDE) && call.bound != BOUND_NONE &&
        call.bound != BOUND_HIDDEN_CALLS && !bound_affects_callers(call.bound))
        call.is_outermost = true;
    if (in_use & MATCH_FOCUS)
        call.is_outermost = matched & MATCH_FOCUS;
    else if (in_use & MATCH_PATH)
        call.is_outermost =
            (matched & MATCH_PATH) && (call.is_outermost || bound_affects_callers(call.bound));
    if (matched & MATCH_HIDE)
        call = omitted_without_site(matches->trace, call);
    if (call.site != NONE || call.is_outermost || call.of_samples)
        omitted_add(calls, call);
}

static bool begins_after(const struct intervals *windows, uint64_t time)
{
    return windows->list.count > 0 && time >= array_last(&windows->list)->to;
}

void omitted_write(struct omitted_calls *calls, const struct rule_matches *matches,
                   struct writer *writer)
{
    for (size_t i = 0; i < calls->list.count; i++) {
        const struct omitted_call *call = &calls->list.items[i];

        if (!begins_after(&matches->marked, call->time) &&
            !begins_after(&matches->ranges, call->time))
            writer_omitted(writer, call);
    }
    array_free(&calls->list);
    map_free(&calls->places);
}

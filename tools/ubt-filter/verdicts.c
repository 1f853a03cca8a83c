#include "tools/ubt-filter/verdicts.h"

void verdicts_begin_part(struct verdicts *verdicts)
{
    const bool waits = patterns_given(&verdicts->rules->functions[RULE_FROM]);

    verdicts->sites.count = verdicts->judged_sites = 0;
    verdicts->threads.count = verdicts->types.count = 0;
    verdicts->ranges.list.count = verdicts->marked.list.count = 0;
    array_push(&verdicts->marked.list, (struct interval){waits ? NEVER : 0, NEVER});
}

static void place_ranges(struct verdicts *verdicts, uint64_t start)
{
    const struct intervals *ranges = &verdicts->rules->ranges;

    for (size_t i = 0; i < ranges->list.count; i++) {
        const struct interval range = ranges->list.items[i];

        /* A call from before the start is at no elapsed time, as trace_elapsed() has it. */
        array_push(&verdicts->ranges.list,
                   (struct interval){range.from > 0 ? add_saturating(start, range.from) : 0,
                                     add_saturating(start, range.to)});
    }
}

void verdicts_note_record(struct verdicts *verdicts, const struct record *record)
{
    const struct trace_part *part = &verdicts->trace->part;

    if (record->type == RECORD_THREAD || record->type == RECORD_RENAME) {
        array_extend(&verdicts->threads, part->threads.count);
        verdicts->threads.items[record->id] =
            rules_admit_thread(verdicts->rules, verdicts->trace, record->id);
    } else if (record->type == RECORD_EVENT_TYPE) {
        array_push(&verdicts->types,
                   rules_admit_event(verdicts->rules, &part->types.items[record->id]));
    } else if (record->type == RECORD_START) {
        place_ranges(verdicts, part->start);
    }
}

static uint8_t of_label(struct verdicts *verdicts, uint32_t label)
{
    array_extend(&verdicts->labels, (size_t)label + 1);
    if (verdicts->labels.items[label] == 0)
        verdicts->labels.items[label] =
            rules_judge_function(verdicts->rules, trace_label(verdicts->trace, label).data);
    return verdicts->labels.items[label];
}

void verdicts_judge_run(struct verdicts *verdicts, const struct call_run *run)
{
    const size_t site_count = verdicts->trace->part.sites.count;

    if (verdicts->judged_sites == site_count)
        return;
    array_extend(&verdicts->sites, site_count);

    uint8_t *const sites = verdicts->sites.items;
    const struct call *const end = run->calls + run->count;

    for (const struct call *call = run->calls; call < end; call++) {
        if (UNLIKELY(sites[call->site] == 0)) {
            sites[call->site] = of_label(verdicts, trace_site_label(verdicts->trace, call->site));
            verdicts->judged_sites++;
        }
    }
}

uint8_t verdicts_of_frame(struct verdicts *verdicts, uint32_t frame)
{
    return of_label(verdicts, verdicts->trace->part.frames.items[frame].label);
}

bool verdicts_admit(const struct verdicts *verdicts, uint32_t thread, uint32_t cpu)
{
    return rules_admit_cpu(verdicts->rules, cpu) &&
           (thread == NONE ? rules_admit_thread(verdicts->rules, verdicts->trace, NONE)
                           : verdicts->threads.items[thread]);
}

void verdicts_move_marks(struct verdicts *verdicts, unsigned verdict, uint64_t time)
{
    struct interval *window = verdicts->marked.list.items;

    if (window->from == NEVER && (verdict & VERDICT_FROM))
        window->from = time;
    else if (window->to == NEVER && (verdict & VERDICT_UNTIL) && time >= window->from)
        window->to = time;
}

void verdicts_free(struct verdicts *verdicts)
{
    array_free(&verdicts->labels);
    array_free(&verdicts->sites);
    array_free(&verdicts->threads);
    array_free(&verdicts->types);
    array_free(&verdicts->ranges.list);
    array_free(&verdicts->marked.list);
}

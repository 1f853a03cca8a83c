#include "tools/ubt-filter/matches.h"

void matches_begin_part(struct rule_matches *matches)
{
    const bool waits = patterns_given(&matches->rules->functions[RULE_FROM]);

    matches->sites.count = matches->known_sites = 0;
    matches->threads.count = matches->types.count = 0;
    matches->ranges.list.count = matches->marked.list.count = 0;
    array_push(&matches->marked.list, (struct interval){waits ? NEVER : 0, NEVER});
}

static void place_ranges(struct rule_matches *matches, uint64_t start)
{
    const struct intervals *ranges = &matches->rules->ranges;

    for (size_t i = 0; i < ranges->list.count; i++) {
        const struct interval range = ranges->list.items[i];

        /* A call from before the start has an elapsed time of 0, as in trace_elapsed(). */
        array_push(&matches->ranges.list,
                   (struct interval){range.from > 0 ? add_saturating(start, range.from) : 0,
                                     add_saturating(start, range.to)});
    }
}

void matches_note_record(struct rule_matches *matches, const struct record *record)
{
    const struct trace_part *part = &matches->trace->part;

    if (record->type == RECORD_THREAD || record->type == RECORD_RENAME) {
        array_extend(&matches->threads, part->threads.count);
        matches->threads.items[record->id] =
            rules_admit_thread(matches->rules, matches->trace, record->id);
    } else if (record->type == RECORD_EVENT_TYPE) {
        array_push(&matches->types,
                   rules_admit_event(matches->rules, &part->types.items[record->id]));
    } else if (record->type == RECORD_START) {
        place_ranges(matches, part->start);
    }
}

static uint8_t of_label(struct rule_matches *matches, uint32_t label)
{
    array_extend(&matches->labels, (size_t)label + 1);
    if (matches->labels.items[label] == 0)
        matches->labels.items[label] =
            rules_match_function(matches->rules, trace_label(matches->trace, label).data);
    return matches->labels.items[label];
}

void matches_add_run(struct rule_matches *matches, const struct call_run *run)
{
    const size_t site_count = matches->trace->part.sites.count;

    if (matches->known_sites == site_count)
        return;
    array_extend(&matches->sites, site_count);

    uint8_t *const sites = matches->sites.items;
    const struct call *const end = run->calls + run->count;

    for (const struct call *call = run->calls; call < end; call++) {
        if (UNLIKELY(sites[call->site] == 0)) {
            sites[call->site] = of_label(matches, trace_site_label(matches->trace, call->site));
            matches->known_sites++;
        }
    }
}

uint8_t matches_of_frame(struct rule_matches *matches, uint32_t frame)
{
    return of_label(matches, matches->trace->part.frames.items[frame].label);
}

bool matches_admit(const struct rule_matches *matches, uint32_t thread, uint32_t cpu)
{
    return rules_admit_cpu(matches->rules, cpu) &&
           (thread == NONE ? rules_admit_thread(matches->rules, matches->trace, NONE)
                           : matches->threads.items[thread]);
}

void matches_move_marks(struct rule_matches *matches, unsigned matched, uint64_t time)
{
    struct interval *window = matches->marked.list.items;

    if (window->from == NEVER && (matched & MATCH_FROM))
        window->from = time;
    else if (window->to == NEVER && (matched & MATCH_UNTIL) && time >= window->from)
        window->to = time;
}

void matches_free(struct rule_matches *matches)
{
    array_free(&matches->labels);
    array_free(&matches->sites);
    array_free(&matches->threads);
    array_free(&matches->types);
    array_free(&matches->ranges.list);
    array_free(&matches->marked.list);
}

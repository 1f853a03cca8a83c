#include "tools/ubt-pair/observed.h"

void switch_counts_add(struct switch_counts *switches, uint32_t cpu)
{
    const uint32_t place = map_find_or_add(&switches->places, cpu, switches->counts.count);

    array_extend(&switches->counts, (size_t)place + 1);
    switches->counts.items[place]++;
}

static uint64_t switches_on(const struct switch_counts *switches, uint32_t cpu)
{
    const uint32_t place = map_get(&switches->places, cpu);

    return place == NONE ? 0 : switches->counts.items[place];
}

void switch_counts_free(struct switch_counts *switches)
{
    map_free(&switches->places);
    array_free(&switches->counts);
}

struct last_seen last_seen_at(const struct open_gaps *gaps, const struct switch_counts *switches,
                              const struct event *event)
{
    return (struct last_seen){event->time, gaps->all.last_edge, switches_on(switches, event->cpu),
                              event->cpu};
}

bool was_observed(const struct open_gaps *gaps, const struct switch_counts *switches,
                  const struct last_seen *last, uint32_t cpu, bool is_pinned)
{
    if (no_gap_since(gaps->all, last->edges))
        return true;
    return cpu != NONE && cpu == last->cpu && no_gap_since(open_gaps_of(gaps, cpu), last->edges) &&
           no_gap_since(open_gaps_of(gaps, NONE), last->edges) &&
           (is_pinned ||
            (switches->counts.count > 0 && switches_on(switches, cpu) == last->switches));
}

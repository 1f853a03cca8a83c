#include "formats/perf/session/unobserved.h"

void unobserved_note_record(struct unobserved *unobserved, uint32_t cpu, uint64_t time)
{
    const uint32_t place = map_find_or_add(&unobserved->places, cpu, unobserved->cpus.count);

    if (place == unobserved->cpus.count)
        array_push(&unobserved->cpus, (struct perf_cpu_state){cpu, time, time});

    struct perf_cpu_state *seen = &unobserved->cpus.items[place];

    seen->first = min_u64(seen->first, time);
    seen->last = max_u64(seen->last, time);
}

/* A buffer that is overwritten is stored newest first, so what came before is not yet known. */
void unobserved_note_loss(struct unobserved *unobserved, const struct perf_event *event,
                          uint32_t cpu, uint64_t time, uint64_t count)
{
    const uint32_t place = map_get(&unobserved->places, cpu);
    const bool has_start = place != NONE && !(event->flags & ATTR_WRITE_BACKWARD);

    unobserved->reported_losses = add_saturating(unobserved->reported_losses, count);
    if (time > 0)
        gaps_add(&unobserved->gaps, cpu, GAP_LOST,
                 has_start ? unobserved->cpus.items[place].last : 0, time);
}

/* An event is opened, and gets an id, once for each CPU that is recorded. */
static bool has_only_some_cpus(const struct unobserved *unobserved,
                               const struct perf_event *switches)
{
    return !unobserved->per_thread && switches->id_count > 0 &&
           switches->id_count < unobserved->online_cpus &&
           switches->id_count >= unobserved->cpus.count;
}

/* One gap represents all the CPUs without records, since the file may not list them. */
static void add_absent_cpu(struct unobserved *unobserved, enum gap_cause cause, uint64_t start)
{
    uint32_t cpu = 0;

    while (map_get(&unobserved->places, cpu) != NONE)
        cpu++;
    gaps_add(&unobserved->gaps, cpu, cause, start, TIME_MAX);
}

void unobserved_check_cpus(struct unobserved *unobserved, const struct perf_event *switches)
{
    if (!unobserved->has_checked_cpus && has_only_some_cpus(unobserved, switches))
        add_absent_cpu(unobserved, GAP_NOT_RECORDED, 0);
    unobserved->has_checked_cpus = true;
}

bool unobserved_needs_all_records(const struct unobserved *unobserved,
                                  const struct perf_event *switches)
{
    return (switches->flags & ATTR_WRITE_BACKWARD) || has_only_some_cpus(unobserved, switches);
}

bool unobserved_all_cpus_reach(const struct unobserved *unobserved, uint64_t time)
{
    for (size_t i = 0; i < unobserved->cpus.count; i++)
        if (unobserved->cpus.items[i].last < time)
            return false;
    return unobserved->online_cpus > 0 && unobserved->cpus.count == unobserved->online_cpus;
}

uint64_t unobserved_known_until(struct unobserved *unobserved, const struct perf_event *switches,
                                uint64_t limit)
{
    const uint64_t expected = unobserved->online_cpus > 0
                                  ? min_u64(switches->id_count, unobserved->online_cpus)
                                  : switches->id_count;

    if (unobserved->cpus.count < max_u64(expected, 1) && !unobserved->has_checked_cpus)
        return 0;
    unobserved_check_cpus(unobserved, switches);
    while (unobserved->cpus_at_target < unobserved->cpus.count &&
           unobserved->cpus.items[unobserved->cpus_at_target].last >= unobserved->target)
        unobserved->cpus_at_target++;
    if (unobserved->cpus_at_target == unobserved->cpus.count) {
        unobserved->reached = unobserved->target;
        if (limit > unobserved->target) {
            unobserved->target = limit;
            unobserved->cpus_at_target = 0;
        }
    }
    return min_u64(unobserved->reached, limit);
}

void unobserved_finish(struct unobserved *unobserved, const struct perf_event *switches,
                       uint64_t whole_until)
{
    /* The kernel reports a loss with the next record, so a last loss is only in the totals. */
    const bool ends_in_loss = unobserved->total_losses > unobserved->reported_losses;
    const bool is_cut = whole_until < TIME_MAX;

    unobserved_check_cpus(unobserved, switches);
    for (size_t i = 0; i < unobserved->cpus.count; i++) {
        const struct perf_cpu_state *cpu = &unobserved->cpus.items[i];

        if (switches->flags & ATTR_WRITE_BACKWARD)
            gaps_add(&unobserved->gaps, cpu->number, GAP_NOT_RECORDED, 0, cpu->first);
        if (is_cut || ends_in_loss)
            gaps_add(&unobserved->gaps, cpu->number, GAP_LOST,
                     ends_in_loss ? cpu->last : max_u64(cpu->last, whole_until), TIME_MAX);
    }
    if (is_cut && unobserved->cpus.count != switches->id_count)
        add_absent_cpu(unobserved, GAP_LOST, whole_until);
    unobserved->is_finished = true;
}

void unobserved_free(struct unobserved *unobserved)
{
    gaps_free(&unobserved->gaps);
    map_free(&unobserved->places);
    array_free(&unobserved->cpus);
}

#include "formats/perfetto/read/cpu_gaps.h"

static const struct finding_kind MISSING_BUNDLES = {
    "missing_bundles", SEVERITY_DAMAGE, "places where bundles of a CPU's events are missing",
    "counts are too low; raise size_kb in the trace's buffers"};

/* Whether the start of a sequence is missing. Before v44, the bundles themselves do not say. */
static bool lacks_start(const struct bundles *bundles, const struct perfetto_recording *recording,
                        const struct bundle_sequence *sequence)
{
    if (sequence->origin.start != SEQUENCE_START_UNKNOWN)
        return sequence->origin.start == SEQUENCE_START_MISSING;
    /* Only the service's statistics can show that its buffer did not wrap. */
    if (sequence->origin.by_service && !recording->has_stats)
        return true;
    /* The service itself is switched in before `started`, so a whole trace has an event by then. */
    return recording->overwrote || (recording->started > 0 && !bundles->has_own_clock &&
                                    sequence->earliest > recording->started);
}

/*
 * The time from which a sequence that lacks its start is complete. The missing events were read
 * before the file's first round, and the third round's events happened after the second was read.
 */
static uint64_t complete_from(const struct bundle_sequence *sequence)
{
    return sequence->origin.by_service && sequence->rounds >= 3 ? sequence->third_round : TIME_MAX;
}

static bool lacks_end(const struct perfetto_recording *recording,
                      const struct bundle_sequence *sequence)
{
    return recording->cut || recording->discarded ||
           (sequence->origin.by_service && !recording->closed);
}

static enum gap_cause cause_at_end(const struct perfetto_recording *recording)
{
    return recording->cut ? GAP_LOST : GAP_NOT_RECORDED;
}

static void add_first_gap(const struct bundles *bundles, const struct perfetto_recording *recording,
                          const struct bundle_series *series, struct gaps *gaps)
{
    const struct bundle_sequence *sequence = &bundles->sequences.items[series->sequence];

    if (!sequence->has_schedule)
        return;
    if (series->starts_with_loss)
        gaps_add(gaps, series->cpu, GAP_LOST, 0, series->start);
    else if (series->previous_end > 0)
        gaps_add(gaps, series->cpu, GAP_NOT_RECORDED, 0, series->previous_end + 1);
    else if (!series->has_previous_end && series->last_plus_one > 0 &&
             lacks_start(bundles, recording, sequence))
        gaps_add(gaps, series->cpu, GAP_NOT_RECORDED, 0,
                 min_u64(series->start, complete_from(sequence)));
}

/* The lowest CPU that has no bundle in the sequence. */
static uint32_t absent_cpu(const struct bundles *bundles, uint32_t sequence)
{
    uint32_t cpu = 0;

    while (map_get(&bundles->series_places, pair_key(sequence, cpu)) != NONE)
        cpu++;
    return cpu;
}

static void add_absent_cpu(const struct bundles *bundles,
                           const struct perfetto_recording *recording, uint32_t place,
                           struct ftrace_events *events)
{
    struct gaps *gaps = &events->gaps;
    const struct bundle_sequence *sequence = &bundles->sequences.items[place];
    const uint32_t cpu = absent_cpu(bundles, place);

    if (!sequence->has_schedule)
        return;
    /*
     * A CPU mask leaves a CPU in the kernel's statistics, and switches alone cannot rule one out.
     */
    if (!sequence->has_wakeups && cpu < bundles->cpus_in_stats) {
        gaps_add(gaps, cpu, GAP_NOT_RECORDED, 0, TIME_MAX);
        findings_add(&events->writer->findings, &FINDING_CPUS_WITHOUT_EVENTS, 1, "CPU %" PRIu32,
                     cpu);
    }
    /* If the start is missing, the first round lacks the CPUs that were read first. */
    if (sequence->origin.by_service && cpu < sequence->first_cpu &&
        lacks_start(bundles, recording, sequence))
        gaps_add(gaps, cpu, GAP_NOT_RECORDED, 0, complete_from(sequence));
    /* Where the CPUs come one after another, as scxtop writes them, whole CPUs may be missing. */
    if (!sequence->interleaves && (recording->losses > 0 || lacks_end(recording, sequence)))
        gaps_add(gaps, cpu, recording->losses > 0 ? GAP_LOST : cause_at_end(recording), 0,
                 TIME_MAX);
}

void cpu_gaps_add_initial(const struct bundles *bundles, const struct perfetto_recording *recording,
                          struct ftrace_events *events)
{
    for (size_t i = 0; i < bundles->series.count; i++)
        add_first_gap(bundles, recording, &bundles->series.items[i], &events->gaps);
    for (uint32_t i = 0; i < bundles->sequences.count; i++)
        add_absent_cpu(bundles, recording, i, events);
}

void cpu_gaps_add_after_bundle(const struct bundles *bundles,
                               const struct perfetto_recording *recording,
                               const struct bundle *bundle, uint64_t end,
                               struct ftrace_events *events)
{
    const struct bundle_series *series = &bundles->series.items[bundle->series];
    const struct bundle_sequence *sequence = &bundles->sequences.items[series->sequence];
    const bool is_last = bundle->next_start == TIME_MAX;
    const bool flagged = bundle->lost_after || (is_last && series->losses != recording->losses);

    if (flagged || bundle->stated_end > end) {
        ftrace_events_lose(events, bundle->cpu);
        findings_add(&events->writer->findings, &MISSING_BUNDLES, !flagged,
                     "first on CPU %" PRIu32 " after time %" PRIu64 " ns", bundle->cpu, end);
        if (sequence->has_schedule)
            gaps_add(&events->gaps, bundle->cpu, GAP_LOST, end,
                     flagged ? bundle->next_start : bundle->stated_end + 1);
    } else if (is_last && sequence->has_schedule && lacks_end(recording, sequence)) {
        /* A CPU that had no bundle in a whole round had no events until then. */
        const uint64_t read_until = sequence->origin.by_service ? sequence->previous_round : 0;

        gaps_add(&events->gaps, bundle->cpu, cause_at_end(recording), max_u64(end, read_until),
                 TIME_MAX);
    }
}

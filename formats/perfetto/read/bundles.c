#include "formats/perfetto/read/bundles.h"

#include "formats/linux/tracepoint/common_flags.h"
#include "formats/perfetto/kinds.h"
#include "formats/perfetto/proto.h"

enum {
    FTRACE_EVENT_TIME = 1,
    FTRACE_EVENT_PID = 2,
    FTRACE_EVENT_FLAGS = 5,
    STATS_PHASE = 1,
    STATS_CPU = 2,
    PHASE_START = 1,
    CPU_STATS_CPU = 1,
    CPU_STATS_OVERRUN = 3,
    CPU_STATS_COMMIT_OVERRUN = 4,
    CPU_STATS_DROPPED = 8,
    CPU_STATS_FIELDS,
};

#define NO_TIME UINT64_MAX

static const struct finding_kind LOSSES = {
    "losses", SEVERITY_DAMAGE, "places where the kernel's events were lost",
    "counts are too low; record fewer kinds of event, or raise buffer_size_kb in ftrace_config"};
static const struct finding_kind IMPOSSIBLE_CPUS = {
    "impossible_cpus", SEVERITY_DAMAGE, "bundles of events on a CPU numbered 65,536 or more",
    "they were dropped, so counts are too low"};

/* A bundle's fields other than its events, and the time of its first event. */
struct bundle_summary {
    struct bundle bundle;
    struct stored_field numbers[BUNDLE_FIELDS];
    bool has_error;
    bool has_schedule;
    bool has_wakeups; /* if already true, the events are not searched */
};

bool perfetto_open_envelope(struct read_cache *cache, struct store_range event,
                            struct event_envelope *envelope)
{
    struct protobuf_field field;
    struct span bytes;

    *envelope = (struct event_envelope){.time = NO_TIME};
    if (!read_cache_message(cache, event, &bytes))
        return false;

    struct cursor cursor = cursor_over(bytes, false);

    while (protobuf_next(&cursor, &field)) {
        if (field.wire == PROTOBUF_COUNTED) {
            envelope->kind = field.number;
            envelope->body = field.bytes;
        } else if (field.number == FTRACE_EVENT_TIME) {
            envelope->time = field.value;
        } else if (field.number == FTRACE_EVENT_PID) {
            envelope->pid = field.value;
        } else if (field.number == FTRACE_EVENT_FLAGS) {
            envelope->context = context_of_common_flags(field.value);
        }
    }
    return !cursor.overrun && envelope->kind > FTRACE_EVENT_PID && envelope->time <= TIME_MAX;
}

static uint64_t compact_start(struct bundle_summary *summary, struct read_cache *cache)
{
    struct store_range compact = summary->bundle.compact;
    struct stored_field field;
    uint64_t start = NO_TIME, time;
    enum field_step step;

    while ((step = read_cache_next(cache, &compact, &field)) == FIELD_STEP_WHOLE)
        if ((field.number == COMPACT_SWITCH_TIME || field.number == COMPACT_WAKING_TIME) &&
            field.value > 0) {
            start = min_u64(start, read_cache_varint(cache, &field.body, &time) ? time : 0);
            summary->has_wakeups |= field.number == COMPACT_WAKING_TIME;
        }
    /* Malformed data is reported later, by the bundle's reader. */
    return step == FIELD_STEP_END ? start : 0;
}

static void note_kind(struct bundle_summary *summary, uint32_t kind)
{
    summary->has_wakeups |= kind == KIND_WAKING || kind == KIND_WAKEUP;
    summary->has_schedule |= kind == KIND_SWITCH || summary->has_wakeups;
}

static enum field_step summarise_bundle(struct bundle_summary *summary, struct read_cache *cache,
                                        struct store_range message)
{
    struct bundle *bundle = &summary->bundle;
    struct event_envelope envelope;
    uint64_t first = NO_TIME;
    struct stored_field field;
    bool has_events = false;
    enum field_step step;

    bundle->fields = message;
    while ((step = read_cache_next(cache, &message, &field)) == FIELD_STEP_WHOLE) {
        if (field.number == BUNDLE_EVENT) {
            has_events = true;
            if ((first == NO_TIME || !summary->has_wakeups) &&
                perfetto_open_envelope(cache, field.body, &envelope)) {
                first = first == NO_TIME ? envelope.time : first;
                note_kind(summary, envelope.kind);
            }
        } else if (field.number == BUNDLE_COMPACT) {
            bundle->compact = field.body;
        } else if (field.number == BUNDLE_ERROR) {
            summary->has_error = true;
        } else if (field.number < BUNDLE_FIELDS && field.wire == PROTOBUF_VARINT) {
            summary->numbers[field.number] = field;
        }
    }
    bundle->fields.end = message.at;
    bundle->start = compact_start(summary, cache);
    summary->has_schedule |= bundle->start != NO_TIME;
    bundle->start = min_u64(bundle->start, first);
    if (has_events && bundle->start == NO_TIME)
        bundle->start = 0;
    return step;
}

static struct bundle_cpu *cpu_of(struct bundles *bundles, uint32_t cpu)
{
    array_extend(&bundles->cpus, (size_t)cpu + 1);
    return &bundles->cpus.items[cpu];
}

static uint32_t place_of_sequence(struct bundles *bundles, struct sequence_origin origin)
{
    const uint32_t place =
        map_find_or_add(&bundles->sequence_places, origin.id, bundles->sequences.count);

    if (place == bundles->sequences.count)
        array_push(&bundles->sequences, (struct bundle_sequence){origin, .earliest = NO_TIME});
    return place;
}

static uint32_t place_of_series(struct bundles *bundles, struct store *store, uint32_t sequence,
                                uint32_t cpu)
{
    const uint32_t place =
        map_find_or_add(&bundles->series_places, pair_key(sequence, cpu), bundles->series.count);

    if (place == bundles->series.count) {
        store_count(store, LIMIT_DEFINITIONS, 1);
        array_push(&bundles->series, (struct bundle_series){.cpu = cpu, .sequence = sequence});
    }
    return place;
}

/* Marks the bundles on both sides of a loss, so that no duration is measured across it. */
static void mark_loss(struct bundles *bundles, struct bundle_series *series)
{
    series->losing = cpu_of(bundles, series->cpu)->has_placed_losses = true;
    if (series->last_plus_one > 0)
        bundles->list.items[series->last_plus_one - 1].lost_after = true;
}

static void note_previous_end(struct bundles *bundles, struct bundle_series *series,
                              const struct bundle_summary *summary)
{
    const struct stored_field *end = &summary->numbers[BUNDLE_PREVIOUS_END];
    const uint64_t latest = min_u64(summary->bundle.start, TIME_MAX - 1);

    if (series->last_plus_one > 0) {
        bundles->list.items[series->last_plus_one - 1].stated_end = min_u64(end->value, latest);
    } else if (!series->has_previous_end) {
        if (!end->number)
            end = &summary->numbers[BUNDLE_LAST_READ];
        series->has_previous_end = end->number != 0;
        series->previous_end = min_u64(end->value, latest);
    }
}

static void follow_rounds(struct bundle_sequence *sequence, const struct bundle *bundle)
{
    if (sequence->rounds == 0)
        sequence->first_cpu = bundle->cpu;
    if (sequence->rounds == 0 || bundle->cpu < sequence->last_cpu) {
        sequence->previous_round = sequence->last_round;
        sequence->last_round = bundle->start;
        if (++sequence->rounds == 3)
            sequence->third_round = bundle->start;
    }
    sequence->last_cpu = bundle->cpu;
    sequence->last_round = min_u64(sequence->last_round, bundle->start);
    sequence->earliest = min_u64(sequence->earliest, bundle->start);
}

static void append(struct bundles *bundles, struct bundle *bundle)
{
    struct bundle_series *series = &bundles->series.items[bundle->series];
    struct bundle_sequence *sequence = &bundles->sequences.items[series->sequence];

    if (series->last_plus_one > 0) {
        bundles->list.items[series->last_plus_one - 1].next_start = bundle->start;
        sequence->interleaves |= sequence->last_cpu != bundle->cpu;
    } else {
        series->start = bundle->start;
        series->starts_with_loss = series->losing;
    }
    follow_rounds(sequence, bundle);
    bundle->lost_before = series->losing;
    bundle->next_start = TIME_MAX;
    bundles->has_compact |= range_size(bundle->compact) > 0;
    array_push(&bundles->list, *bundle);
    series->losing = false;
    series->last_plus_one = bundles->list.count;
}

static void note_clock(struct bundles *bundles, const struct stored_field *numbers)
{
    if (bundles->has_own_clock || numbers[BUNDLE_CLOCK].value == 0)
        return;
    bundles->has_own_clock = true;
    bundles->clock_offset = numbers[BUNDLE_FTRACE_TIME].value - numbers[BUNDLE_BOOT_TIME].value;
}

void bundles_add(struct bundles *bundles, struct perfetto_recording *recording,
                 struct sequence_origin origin, struct read_cache *cache,
                 struct store_range message, bool cut)
{
    const uint32_t place = place_of_sequence(bundles, origin);
    struct bundle_sequence *sequence = &bundles->sequences.items[place];
    struct bundle_summary summary = {.has_schedule = sequence->has_schedule,
                                     .has_wakeups = sequence->has_wakeups};
    struct bundle *bundle = &summary.bundle;
    const bool broken = summarise_bundle(&summary, cache, message) != FIELD_STEP_END || cut;

    if (broken && !cut)
        store_report(cache->store, &FINDING_GARBLED_RECORDS, "in a bundle", bundle->fields.end);
    if (summary.numbers[BUNDLE_CPU].value >= PERFETTO_CPU_LIMIT) {
        store_report(cache->store, &IMPOSSIBLE_CPUS, "one", message.at);
        recording->losses++;
        return;
    }
    if (broken && !summary.numbers[BUNDLE_CPU].number) {
        recording->losses++;
        return;
    }
    bundle->cpu = (uint32_t)summary.numbers[BUNDLE_CPU].value;
    bundle->symbol_scope = origin.symbol_scope;
    bundle->series = place_of_series(bundles, cache->store, place, bundle->cpu);
    sequence->has_schedule = summary.has_schedule;
    sequence->has_wakeups = summary.has_wakeups;

    struct bundle_series *series = &bundles->series.items[bundle->series];
    const bool flagged = summary.numbers[BUNDLE_LOST_EVENTS].value || summary.has_error;

    if (flagged)
        store_report(cache->store, &LOSSES, "one", message.at);
    bundle->lacks_compact = broken && bundles->has_compact && range_size(bundle->compact) == 0;
    if (flagged || bundle->lacks_compact || series->losses != recording->losses)
        mark_loss(bundles, series);
    series->losses = recording->losses;
    note_clock(bundles, summary.numbers);
    note_previous_end(bundles, series, &summary);
    if (bundle->start != NO_TIME) {
        store_count(cache->store, LIMIT_BUNDLES, 1);
        append(bundles, bundle);
    }
    if (broken)
        mark_loss(bundles, series);
}

bool bundles_add_stats(struct bundles *bundles, struct span message)
{
    struct protobuf_field head[STATS_PHASE + 1], stats[CPU_STATS_FIELDS], field;
    struct cursor cursor = cursor_over(message, false);

    if (!protobuf_gather(message, head, COUNT_OF(head)))
        return false;
    while (protobuf_next(&cursor, &field)) {
        if (field.number != STATS_CPU)
            continue;
        if (!protobuf_gather(field.bytes, stats, COUNT_OF(stats)) ||
            stats[CPU_STATS_CPU].value >= PERFETTO_CPU_LIMIT)
            return false;

        struct bundle_cpu *cpu = cpu_of(bundles, (uint32_t)stats[CPU_STATS_CPU].value);

        bundles->cpus_in_stats =
            (uint32_t)max_u64(bundles->cpus_in_stats, stats[CPU_STATS_CPU].value + 1);
        cpu->overruns[head[STATS_PHASE].value != PHASE_START] =
            stats[CPU_STATS_OVERRUN].value + stats[CPU_STATS_COMMIT_OVERRUN].value +
            stats[CPU_STATS_DROPPED].value;
    }
    return true;
}

uint64_t bundles_overruns(const struct bundles *bundles, uint32_t cpu)
{
    const uint64_t *overruns = bundles->cpus.items[cpu].overruns;

    return overruns[1] - min_u64(overruns[0], overruns[1]);
}

void bundles_free(struct bundles *bundles)
{
    array_free(&bundles->list);
    array_free(&bundles->cpus);
    array_free(&bundles->sequences);
    array_free(&bundles->series);
    map_free(&bundles->sequence_places);
    map_free(&bundles->series_places);
}

#include "formats/perfetto/bundles.h"

#include "formats/perfetto/proto.h"

enum {
    FTRACE_EVENT_TIME = 1,
    FTRACE_EVENT_PID = 2,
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

/* What a bundle says of itself. */
struct survey {
    struct bundle bundle;
    struct stored_field numbers[BUNDLE_ERROR];
    bool has_error;
};

bool perfetto_open_envelope(struct window *window, struct extent event,
                            struct event_envelope *envelope)
{
    struct protobuf_field field;
    struct span bytes;

    *envelope = (struct event_envelope){.time = NO_TIME};
    if (!window_message(window, event, &bytes))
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
        }
    }
    return !cursor.overrun && envelope->kind > FTRACE_EVENT_PID && envelope->time <= TIME_MAX;
}

static uint64_t compact_start(struct window *window, struct extent compact)
{
    struct stored_field field;
    uint64_t start = NO_TIME, time;
    enum field_step step;

    while ((step = window_next(window, &compact, &field)) == FIELD_STEP_WHOLE)
        if ((field.number == COMPACT_SWITCH_TIME || field.number == COMPACT_WAKING_TIME) &&
            field.value > 0)
            start = min_u64(start, window_varint(window, &field.body, &time) ? time : 0);
    /* What is malformed is left for the bundle's reader to meet and report. */
    return step == FIELD_STEP_END ? start : 0;
}

static enum field_step survey_bundle(struct survey *survey, struct window *window,
                                     struct extent message)
{
    struct bundle *bundle = &survey->bundle;
    struct event_envelope first = {0};
    struct stored_field field;
    bool has_events = false, timed = false;
    enum field_step step;

    bundle->fields = message;
    while ((step = window_next(window, &message, &field)) == FIELD_STEP_WHOLE) {
        if (field.number == BUNDLE_EVENT) {
            has_events = true;
            timed = timed || perfetto_open_envelope(window, field.body, &first);
        } else if (field.number == BUNDLE_COMPACT) {
            bundle->compact = field.body;
        } else if (field.number == BUNDLE_ERROR) {
            survey->has_error = true;
        } else if (field.number < BUNDLE_ERROR && field.wire == PROTOBUF_VARINT) {
            survey->numbers[field.number] = field;
        }
    }
    bundle->fields.end = message.at;
    bundle->start = min_u64(compact_start(window, bundle->compact), timed ? first.time : NO_TIME);
    if (has_events && bundle->start == NO_TIME)
        bundle->start = 0;
    return step;
}

static struct bundle_cpu *cpu_of(struct bundles *bundles, uint32_t cpu)
{
    array_extend(&bundles->cpus, (size_t)cpu + 1);
    return &bundles->cpus.items[cpu];
}

/* A loss is marked at both its ends, so that nothing is measured into it or out of it. */
static void mark_loss(struct bundles *bundles, struct bundle_cpu *cpu)
{
    cpu->losing = cpu->has_placed_losses = true;
    if (cpu->last_plus_one > 0)
        bundles->list.items[cpu->last_plus_one - 1].lost_after = true;
}

static void note_clock(struct bundles *bundles, const struct stored_field *numbers)
{
    if (bundles->has_own_clock || numbers[BUNDLE_CLOCK].value == 0)
        return;
    bundles->has_own_clock = true;
    bundles->clock_offset = numbers[BUNDLE_FTRACE_TIME].value - numbers[BUNDLE_BOOT_TIME].value;
}

void bundles_add(struct bundles *bundles, struct window *window, struct extent message, bool cut)
{
    struct survey survey = {0};
    struct bundle *bundle = &survey.bundle;
    const bool broken = survey_bundle(&survey, window, message) != FIELD_STEP_END || cut;

    if (broken && !cut)
        store_report(window->store, &FINDING_GARBLED_RECORDS, "in a bundle", bundle->fields.end);
    if (survey.numbers[BUNDLE_CPU].value >= PERFETTO_CPU_LIMIT) {
        store_report(window->store, &IMPOSSIBLE_CPUS, "one", message.at);
        bundles->gaps++;
        return;
    }
    if (broken && !survey.numbers[BUNDLE_CPU].number) {
        bundles->gaps++;
        return;
    }
    bundle->cpu = (uint32_t)survey.numbers[BUNDLE_CPU].value;

    struct bundle_cpu *cpu = cpu_of(bundles, bundle->cpu);
    const bool flagged = survey.numbers[BUNDLE_LOST_EVENTS].value || survey.has_error;

    if (flagged)
        store_report(window->store, &LOSSES, "one", message.at);
    if (flagged || cpu->gaps != bundles->gaps)
        mark_loss(bundles, cpu);
    cpu->gaps = bundles->gaps;
    note_clock(bundles, survey.numbers);
    if (bundle->start != NO_TIME) {
        bundle->lost_before = cpu->losing;
        bundles->has_compact |= extent_size(bundle->compact) > 0;
        array_push(&bundles->list, *bundle);
        cpu->losing = false;
        cpu->last_plus_one = bundles->list.count;
    }
    if (broken)
        mark_loss(bundles, cpu);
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
}

#include "tools/ubt-merge/merge.h"

#include "common/base/units.h"
#include "common/schedule/schedule_events.h"
#include "common/stream/no_times.h"
#include "common/stream/rewrite.h"
#include "tools/ubt-merge/gaps.h"

static const struct finding_kind MOVED_BASE = {
    "moved_base", SEVERITY_NOTICE, "streams moved later, since the other would begin before time 0",
    "times now count from the start of OTHER"};
/* A trace and units differ by a tenth of a second, so this is usual for --auto. */
static const struct finding_kind MOVED_BASE_BY_AUTO = {
    "other_clock", SEVERITY_NOTE, "streams put on the other's clock, which starts sooner",
    "times now count from the start of OTHER"};
static const struct finding_kind TWO_SCHEDULES = {
    "two_schedules", SEVERITY_NOTICE, "merges of two streams that both have task switches",
    "ubt-sched takes equal CPU numbers and task ids for the same; give it the streams unmerged"};

struct side {
    struct input *in;
    struct stream_reader *reader;
    struct trace trace;
    struct rewriter rewriter;
    const struct side *opposite;
    bool is_base, has_ended, has_switches;
    bool has_start;
    int64_t shift;
    const struct survey *survey; /* or NULL */

    /* Of the block last read, whose bytes stay where they are until the next record is read. */
    ARRAY(struct event) events;
    ARRAY(struct value) values;
    size_t next_event, next_value;
    struct held_gaps gaps;
};

static uint64_t shifted(const struct side *side, uint64_t time)
{
    const uint64_t result = time + (uint64_t)side->shift;

    if (UNLIKELY(result > TIME_MAX))
        fail("%s: the shift takes the time %" PRIu64 " ns %s", side->in->name, time,
             side->shift < 0 ? "below 0" : "past 2^63 ns");
    return result;
}

void merge_refuse_parts(const char *name)
{
    fail("%s: the stream has several parts, each with a clock of its own; "
         "merge one recording or boot at a time",
         name);
}

static void remove_dropped_steps(const struct survey *survey, struct call_run *run)
{
    size_t kept = 0;

    for (size_t i = 0; i < run->count; i++) {
        struct call call = run->calls[i];
        const struct step *step = survey_find_step(survey, run->thread, &call);

        call.failed |= step && step->failed && call.kind == CALL_EXIT;
        if (!step || !step->is_dropped)
            run->calls[kept++] = call;
    }
    run->count = kept;
}

static void take_calls(void *context, struct call_run *run)
{
    struct side *side = context;

    if (side->survey)
        remove_dropped_steps(side->survey, run);
    if (run->count == 0)
        return;
    rewrite_calls(&side->rewriter, run);
    for (size_t i = 0; i < run->count; i++)
        run->calls[i].time = shifted(side, run->calls[i].time);
    writer_calls(side->rewriter.writer, run);
}

static void take_event(void *context, const struct event *event)
{
    struct side *side = context;

    array_push(&side->events, *event);
    array_last(&side->events)->time = shifted(side, event->time);
    for (size_t i = 0; i < side->trace.part.types.items[event->type].field_count; i++)
        array_push(&side->values, event->values[i]);
}

/* If both streams have a fact with the same key, BASE's wins. A merge has no one clock. */
static bool keeps_fact(const struct side *side, const struct fact *fact)
{
    if (trace_lacks_times(&side->trace))
        fail("%s: the trace has no times, so it has no place on a clock; cat joins such streams",
             side->in->name);
    if (span_is(fact->key, FACT_MONOTONIC))
        return false;
    return side->is_base || trace_fact(&side->opposite->trace, fact->key.data).length == 0;
}

/* Its time may be before the part's start, and so below 0 when shifted. */
static void take_omitted(struct side *side, struct record record)
{
    const struct trace_part *part = &side->trace.part;

    record.omitted.time =
        part->started ? shifted(side, max_u64(record.omitted.time, part->start)) : 0;
    rewrite_record(&side->rewriter, &record);
}

static void take_record(void *context, const struct record *record)
{
    struct side *side = context;
    const struct trace_part *part = &side->trace.part;

    if (record->type == RECORD_EVENT_TYPE)
        side->has_switches |= schedule_type_of(&part->types.items[record->id]).role == ROLE_SWITCH;
    if (record->type == RECORD_GAP)
        array_push(&side->gaps.list, record->gap);
    else if (record->type == RECORD_OMITTED)
        take_omitted(side, *record);
    else if (record->type == RECORD_START && side->has_start)
        merge_refuse_parts(side->in->name);
    else if (record->type == RECORD_START)
        side->has_start = true;
    else if (record->type != RECORD_FACT || keeps_fact(side, &part->facts.items[record->id]))
        rewrite_record(&side->rewriter, record);
}

static void begin_part(void *context)
{
    rewrite_begin_part(&((struct side *)context)->rewriter);
}

static void read_record(struct side *side)
{
    side->events.count = side->values.count = side->next_event = side->next_value = 0;
    side->has_ended = !stream_next(side->reader);
    if (side->has_ended)
        held_gaps_write(&side->gaps, side->rewriter.writer);
}

static bool has_event(const struct side *side)
{
    return side->next_event < side->events.count;
}

static void write_event(struct side *side, struct side *opposite)
{
    struct writer *writer = side->rewriter.writer;
    struct event event = side->events.items[side->next_event++];
    const size_t field_count = side->trace.part.types.items[event.type].field_count;

    event.values = field_count > 0 ? side->values.items + side->next_value : NULL;
    side->next_value += field_count;
    held_gaps_begin(&opposite->gaps, writer);
    held_gaps_write(&side->gaps, writer);
    event = rewrite_event(&side->rewriter, &event);
    writer_event(writer, &event);
}

/* Reads each side up to its start, settles the shifts, and writes the earlier start. */
static void start(struct side sides[SIDES], struct writer *writer)
{
    struct side *base = &sides[BASE], *other = &sides[OTHER];
    uint64_t earliest = UINT64_MAX;

    for (struct side *side = sides; side < sides + SIDES; side++)
        while (!side->has_start && !side->has_ended)
            read_record(side);
    if (other->has_start && other->shift < -(int64_t)other->trace.part.start) {
        base->shift = -(other->shift + (int64_t)other->trace.part.start);
        other->shift += base->shift;
        findings_add(&writer->findings, base->survey ? &MOVED_BASE_BY_AUTO : &MOVED_BASE, 1,
                     "BASE, by %s", format_duration((uint64_t)base->shift).text);
    }
    for (const struct side *side = sides; side < sides + SIDES; side++)
        if (side->has_start)
            earliest = min_u64(earliest, shifted(side, side->trace.part.start));
    if (earliest != UINT64_MAX)
        writer_start(writer, earliest);
}

/* When the side's next event is, or else how far it has been read. */
static uint64_t position(const struct side *side)
{
    const struct trace_part *part = &side->trace.part;

    if (has_event(side))
        return side->events.items[side->next_event].time;
    if (side->has_ended)
        return UINT64_MAX;
    return part->started ? shifted(side, max_u64(part->end, part->start)) : 0;
}

/* An event is written only when the other side's next is known. Calls need not wait. */
static void interleave(struct side sides[SIDES])
{
    while (!sides[BASE].has_ended || !sides[OTHER].has_ended) {
        const bool other_is_first = position(&sides[OTHER]) < position(&sides[BASE]);
        struct side *first = &sides[other_is_first], *second = &sides[!other_is_first];

        if (!has_event(first))
            read_record(first);
        else if (!has_event(second) && !second->has_ended)
            read_record(second);
        else
            write_event(first, second);
    }
}

static void describe(const struct side sides[SIDES], struct writer *writer)
{
    const struct span base = trace_fact(&sides[BASE].trace, "source");
    const struct span other = trace_fact(&sides[OTHER].trace, "source");

    if (base.length > 0 && other.length > 0)
        writer_fact(writer, "source", "%.*s and %.*s", SPAN_ARGS(base), SPAN_ARGS(other));
    if (sides[BASE].has_switches && sides[OTHER].has_switches)
        findings_add(&writer->findings, &TWO_SCHEDULES, 1, NULL);
}

void merge_streams(struct tool *tool, struct input *const inputs[SIDES], int64_t shift,
                   const struct survey *surveys)
{
    static const struct stream_handlers handlers = {.begin_part = begin_part,
                                                    .record = take_record,
                                                    .calls = take_calls,
                                                    .event = take_event,
                                                    .wants_orphans = true,
                                                    .allows_large_sums = true};
    struct side sides[SIDES] = {[BASE].is_base = true, [OTHER].shift = shift};

    writer_next_part(tool->writer);
    for (size_t i = 0; i < SIDES; i++) {
        struct side *side = &sides[i];

        side->in = inputs[i];
        side->survey = surveys ? &surveys[i] : NULL;
        side->opposite = &sides[!i];
        side->rewriter = (struct rewriter){.writer = tool->writer, .trace = &side->trace};
        side->reader = stream_open(side->in, &side->trace, &handlers, side);
    }
    start(sides, tool->writer);
    interleave(sides);
    describe(sides, tool->writer);
    for (struct side *side = sides; side < sides + SIDES; side++) {
        tool_judge_input(tool, &side->trace, side->in->name);
        stream_close(side->reader);
        rewriter_free(&side->rewriter);
        array_free(&side->events);
        array_free(&side->values);
        array_free(&side->gaps.list);
        trace_free(&side->trace);
    }
}

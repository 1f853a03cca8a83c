#include "tools/ubt-filter/filter.h"

#include "common/stream/copy_calls.h"
#include "common/tool/timed.h"
#include "tools/ubt-filter/gap_marker.h"
#include "tools/ubt-filter/stage.h"

static const char FILTERED[] = "filtered";

struct filter {
    struct writer *writer;
    struct trace trace;
    struct rule_matches matches;
    struct stage *stages;
    struct event_filter *events;
    struct gap_marker gaps;
    struct omitted_calls omitted;
    uint64_t event_time; /* of the last in this part, without overhead */
    bool matches_functions;
    bool wrote_orphans;
    bool wrote_data; /* anything that a sink would show */
};

static void write_calls(struct stage *stage, struct stage_thread *thread, struct call_run *run)
{
    struct filter *filter = stage->context;

    (void)thread;
    for (size_t i = 0; i < run->count && !filter->wrote_data; i++) {
        filter->wrote_orphans |= run->calls[i].kind == CALL_ORPHAN;
        filter->wrote_data |= run->calls[i].kind != CALL_ORPHAN;
    }
    writer_calls(filter->writer, run);
}

static void drop_calls(struct stage *stage, struct stage_thread *thread, struct call_run *run)
{
    (void)stage;
    (void)thread;
    run->count = 0;
}

static struct stage *chain_stages(struct filter *filter, const struct rules *rules)
{
    const unsigned in_use = rules_in_use(rules);
    const struct {
        bool wanted;
        stage_function *take;
    } order[] = {
        {rules->overhead > 0, remove_overhead},
        {in_use & (MATCH_FROM | MATCH_UNTIL), clip_to_marks},
        {rules->ranges.list.count > 0, clip_to_ranges},
        {patterns_given(&rules->events), drop_calls},
        {rules_select_threads(rules), select_calls},
        {in_use & MATCH_FOCUS, focus_calls},
        {in_use & MATCH_PRUNE, prune_calls},
        {in_use & MATCH_PATH, keep_paths},
        {in_use & MATCH_HIDE, hide_calls},
        {rules->depth != NONE, limit_depth},
        {rules->min_time > 0, drop_short_calls},
    };
    struct stage *first = stage_new(write_calls, &filter->matches, NULL);

    first->context = filter;
    first->omitted = &filter->omitted;
    for (size_t i = COUNT_OF(order); i-- > 0;)
        if (order[i].wanted)
            first = stage_new(order[i].take, &filter->matches, first);
    return first;
}

static void begin_part(void *context)
{
    struct filter *filter = context;

    writer_next_part(filter->writer);
    if (filter->matches.rules->any)
        writer_fact(filter->writer, FILTERED, "1");
    filter->event_time = 0;
    matches_begin_part(&filter->matches);
    gap_marker_begin_part(&filter->gaps);
    stage_begin_part(filter->stages);
    event_filter_forget_stacks(filter->events);
}

static bool keeps_fact(const struct rules *rules, struct span key)
{
    if (span_is(key, FACT_MONOTONIC))
        return rules->overhead == 0;
    return !rules->any || !span_is(key, FILTERED);
}

static bool is_copied(struct filter *filter, const struct record *record)
{
    switch (record->type) {
    case RECORD_CALLS:
    case RECORD_EVENTS:
    case RECORD_OMITTED:
        return false;
    case RECORD_STACK:
        return !event_filter_owns_stacks(filter->events);
    case RECORD_COUNT:
        return event_filter_keeps_count(filter->events, record->id);
    case RECORD_FACT:
        return keeps_fact(filter->matches.rules, filter->trace.part.facts.items[record->id].key);
    default:
        return true;
    }
}

static void take_record(void *context, const struct record *record)
{
    struct filter *filter = context;

    /* So the output does not depend on how the input arrives, and live data does not wait. */
    writer_end_block(filter->writer);
    matches_note_record(&filter->matches, record);
    gap_marker_note_record(&filter->gaps, record);
    if (record->type == RECORD_OMITTED)
        omitted_take(&filter->omitted, &filter->matches, record->omitted);
    if (!is_copied(filter, record))
        return;
    writer_copy(filter->writer, record->type, record->body);
    if (record->type == RECORD_EVENT_TYPE) {
        writer_adopt_event_type(filter->writer, &filter->trace.part.types.items[record->id]);
    } else if (record->type == RECORD_STACK_RESET) {
        filter->writer->part.stacks = 0;
        event_filter_forget_stacks(filter->events);
    } else if (record->type == RECORD_COUNT) {
        filter->wrote_data = true;
    }
}

static void take_calls(void *context, struct call_run *run)
{
    struct filter *filter = context;

    if (filter->matches_functions)
        matches_add_run(&filter->matches, run);
    stage_run(filter->stages, run);
}

static void copy_bytes(void *context, struct call_bytes *bytes)
{
    struct filter *filter = context;
    const struct site_selection selection = {filter->matches.sites.items,
                                             filter->matches.sites.count, MATCH_KNOWN};

    if (filter->wrote_data)
        copy_calls(&selection, bytes, &filter->trace, filter->writer);
}

static void take_event(void *context, const struct event *event)
{
    struct filter *filter = context;
    struct event moved = *event;

    /* Threads have different overhead removed, but all events must stay in one order. */
    if (filter->stages->take == remove_overhead) {
        moved.time = max_u64(time_without_overhead(filter->stages, event), filter->event_time);
        filter->event_time = moved.time;
    }

    const enum event_selection selection = event_filter_take(filter->events, &moved);

    gap_marker_before_event(&filter->gaps, &moved, selection);
    if (selection == KEPT) {
        writer_event(filter->writer, &moved);
        filter->wrote_data = true;
    }
    gap_marker_after_event(&filter->gaps, &moved, selection);
}

static void end_part(void *context)
{
    struct filter *filter = context;

    omitted_write(&filter->omitted, &filter->matches, filter->writer);
}

static void warn_of_result(const struct filter *filter, const struct rules *rules)
{
    if (trace_is_empty(&filter->trace) || !rules->any)
        return;
    rules_warn_unmatched(rules);
    if (filter->matches_functions)
        tool_suggest_symbolize(&filter->trace);
    /* The next stage would treat a block of only orphans as data, and not report empty input. */
    if (filter->wrote_orphans && !filter->wrote_data) {
        filter->writer->findings.subject = "after filtering";
        findings_add(&filter->writer->findings, &FINDING_EMPTY, 1, NULL);
    }
}

/* The name of one that is given and needs times, or NULL. */
static const char *option_of_time(const struct rules *rules)
{
    if (rules->overhead > 0)
        return "--overhead";
    if (rules_in_use(rules) & (MATCH_FROM | MATCH_UNTIL))
        return rules_in_use(rules) & MATCH_FROM ? "--from" : "--until";
    if (rules->ranges.list.count > 0)
        return "--range";
    return rules->min_time > 0 ? "--min-time" : NULL;
}

void filter_streams(struct tool *tool, struct rules *rules)
{
    struct stream_handlers handlers = {.begin_part = begin_part,
                                       .record = take_record,
                                       .calls = take_calls,
                                       .event = take_event,
                                       .end_part = end_part,
                                       .wants_orphans = true,
                                       .allows_large_sums = true};
    struct filter filter = {.writer = tool->writer, .matches_functions = rules_in_use(rules) != 0};

    filter.matches = (struct rule_matches){.rules = rules, .trace = &filter.trace};
    filter.stages = chain_stages(&filter, rules);
    filter.events = event_filter_new(&filter.matches, tool->writer);
    filter.gaps = gap_marker_of(&filter.trace, &filter.matches.ranges, tool->writer);
    /* Hiding keeps no state, so when it is the only stage, most calls need not be decoded. */
    if (filter.stages->take == hide_calls && filter.stages->next->take == write_calls)
        handlers.call_bytes = copy_bytes;
    tool_read_timed(tool, &filter.trace, &handlers, &filter, option_of_time(rules));
    warn_of_result(&filter, rules);
    gap_marker_free(&filter.gaps);
    event_filter_free(filter.events);
    stage_free(filter.stages);
    matches_free(&filter.matches);
    trace_free(&filter.trace);
}

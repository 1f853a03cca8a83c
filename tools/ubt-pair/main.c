/* ubt-pair: turns start and end events into calls. */
#include "common/base/diag.h"
#include "common/stream/no_times.h"
#include "common/tool/tool.h"
#include "formats/linux/tracepoint/atrace_marker.h"
#include "tools/ubt-pair/power.h"

static const struct option_spec OPTIONS[] = {
    {OPTION_LONG_ONLY, "pair", "START,END[,FIELD]", "also pair these events; FIELD names the call"},
    {0},
};

static const struct tool_spec SPEC = {
    .name = "ubt-pair",
    .summary = "Turn start and end events into calls: initcalls, system calls, interrupts,\n"
               "softirqs, work items, suspend and resume, and atrace's markers. Other events\n"
               "pass through.",
    .example = "ubt-read trace.dat | ubt-pair | ubt-report",
    .options = OPTIONS,
    .product = PRODUCT_STREAM,
};

/* Some events are kept with their calls, so a second ubt-pair would duplicate those calls. */
static const char FACT_PAIRED[] = "paired";

struct pairer {
    struct trace trace;
    struct rewriter rewriter;
    struct custom_pairs custom;
    struct matching matching;
    struct pair_sites sites;
    struct names modules;

    /* Of the current part. */
    ARRAY(struct pair_type) types;
    struct power_cycle power;
    struct names counters;
    struct map counter_types; /* by name, and whether the value is real */
    uint32_t syscall_pair;    /* whichever of the two kinds came first, or NONE */
    bool lacks_times;
    bool has_default_types;
};

static struct started_call call_of(const struct pairer *pairer, const struct event *event,
                                   const struct pair_edge *edge)
{
    const struct event_type *type = &pairer->trace.part.types.items[event->type];
    struct started_call call = {.pair = edge->pair, .type = event->type, .has_key = true};

    if (edge->pair == PAIR_SYSCALL)
        call.key = hash_bytes(syscall_of_type(type));
    else if (edge->key == NONE)
        call.has_key = false;
    else if (type->fields[edge->key].kind >= FIELD_TEXT)
        call.key = hash_bytes(value_span(event->values[edge->key]));
    else
        call.key = event->values[edge->key].number;
    /* rt_sigreturn returns with the number -1. */
    if (edge->pair == PAIR_RAW_SYSCALL && call.key == UINT64_MAX)
        call.has_key = false;
    return call;
}

/* A recording may have each system call twice: in raw_syscalls, and in syscalls. */
static bool is_in_use(struct pairer *pairer, uint32_t pair)
{
    if (!pair_is_syscall(pair))
        return pair != NONE;
    if (pairer->syscall_pair == NONE)
        pairer->syscall_pair = pair;
    return pair == pairer->syscall_pair;
}

static void write_counter(struct pairer *pairer, struct pair_thread *thread,
                          const struct event *event, const struct marker *marker)
{
    struct writer *writer = pairer->rewriter.writer;
    const uint64_t key = pair_key(names_intern(&pairer->counters, marker->name), marker->is_real);
    const struct field field = {span_of("value"), marker->is_real ? FIELD_REAL : FIELD_SIGNED};
    const struct event_type type = {EVENT_COUNTER, marker->name, .fields = &field,
                                    .field_count = 1};
    struct event counter = {.time = event->time,
                            .type = map_get(&pairer->counter_types, key),
                            .cpu = event->cpu,
                            .stack = NONE,
                            .values = &(struct value){marker->value, NULL}};

    if (counter.type == NONE) {
        counter.type = writer_event_type(writer, &type);
        map_put(&pairer->counter_types, key, counter.type);
    }
    counter.thread = track_of_counter(&thread->tracks, &pairer->rewriter, marker->pid);
    writer_event(writer, &counter);
}

/* These return whether the event has been replaced by other output. */
static bool take_marker(struct pairer *pairer, struct pair_thread *thread,
                        const struct event *event, struct span text)
{
    const struct marker marker = marker_parse(text);
    const struct started_call call = {.pair = PAIR_MARKER, .type = event->type};

    if (marker.kind == MARKER_COUNTER)
        write_counter(pairer, thread, event, &marker);
    else if (marker.kind == MARKER_OTHER)
        power_take_marker(&pairer->power, thread, event, text);
    if (marker.kind == MARKER_COUNTER || marker.kind == MARKER_OTHER)
        return marker.kind == MARKER_COUNTER;
    matching_drop_marker_write(&pairer->matching, thread);
    if (marker.kind == MARKER_END)
        return matching_end(&pairer->matching, thread, call) == END_MATCHED;
    matching_start(
        &pairer->matching, thread, call,
        site_of_name(&pairer->sites, marker.name.length > 0 ? marker.name : span_of("[unnamed]")));
    return true;
}

static bool take_end(struct pairer *pairer, struct pair_thread *thread, const struct event *event,
                     const struct pair_type *type)
{
    const struct started_call call = call_of(pairer, event, &type->end);
    const enum end_outcome outcome = matching_end(&pairer->matching, thread, call);

    if (outcome == END_OF_UNSEEN_CALL && (call.has_key || call.pair != PAIR_RAW_SYSCALL) &&
        end_stands_for_call(type, &pairer->trace.part.types.items[event->type], event))
        matching_add_unstarted(&pairer->matching, thread, call,
                               site_of_edge(&pairer->sites, event, &type->end, thread->module));
    return outcome == END_MATCHED;
}

static bool pair_event(struct pairer *pairer, const struct event *event,
                       const struct pair_type *type)
{
    struct pair_thread *thread = matching_see(&pairer->matching, event);
    const enum thread_exit exit = thread_exit_of(type, event);
    bool is_paired = false;

    if (type->marker != NONE)
        return take_marker(pairer, thread, event, value_span(event->values[type->marker]));
    if (type->power != POWER_NONE)
        return power_take_event(&pairer->power, thread, event, type->power);
    if (type->module != NONE) {
        const struct span name = value_span(event->values[type->module]);

        thread->module = names_text(&pairer->modules, names_intern(&pairer->modules, name));
    }
    if (is_in_use(pairer, type->end.pair))
        is_paired = take_end(pairer, thread, event, type);
    if (is_in_use(pairer, type->start.pair)) {
        const struct started_call call = call_of(pairer, event, &type->start);

        matching_start(&pairer->matching, thread, call,
                       site_of_edge(&pairer->sites, event, &type->start, thread->module));
        if (type->start.pair == PAIR_INITCALL)
            thread->module = (struct span){0};
        is_paired = recorded_has_end_type(&pairer->matching.recorded, &call);
    }
    if (UNLIKELY(exit != EXIT_NONE))
        matching_end_thread(&pairer->matching, thread, exit == EXIT_SYSCALL);
    return is_paired && !type->is_kept;
}

static void take_event(void *context, const struct event *event)
{
    struct pairer *pairer = context;
    const struct pair_type *type = &pairer->types.items[event->type];
    /* Without a CPU, one idle task cannot be told from another. */
    const bool has_thread =
        event->thread != NONE &&
        (event->cpu != NONE || trace_thread(&pairer->trace, event->thread)->tid != 0);

    if (!has_thread || pairer->lacks_times || !pair_event(pairer, event, type)) {
        const struct event output = rewrite_event(&pairer->rewriter, event);

        writer_event(pairer->rewriter.writer, &output);
    }
    if (type->is_switch)
        switch_counts_add(&pairer->matching.switches, event->cpu);
}

static void take_calls(void *context, struct call_run *run)
{
    struct pairer *pairer = context;
    struct pair_tracks *tracks = &matching_thread(&pairer->matching, run->thread)->tracks;

    rewrite_calls(&pairer->rewriter, run);
    run->thread = track_of_calls(tracks, &pairer->rewriter, TRACK_INPUT_CALLS);
    writer_calls(pairer->rewriter.writer, run);
}

static void note_default_type(struct pairer *pairer, bool was_paired)
{
    if (pairer->has_default_types)
        return;
    pairer->has_default_types = true;
    if (!was_paired)
        writer_fact(pairer->rewriter.writer, FACT_PAIRED, "defaults");
    else if (pairer->custom.list.count == 0)
        diag_warn("the stream has been through ubt-pair, so nothing more is paired; if it is a "
                  "merged one, put ubt-pair before ubt-merge");
}

static void add_type(struct pairer *pairer, const struct event_type *type)
{
    const bool was_paired = trace_fact(&pairer->trace, FACT_PAIRED).length > 0;
    const struct pair_type usual = pair_type_of(type, &(struct custom_pairs){0}, true);
    const struct pair_type meaning = pair_type_of(type, &pairer->custom, !was_paired);
    const struct started_call call = {hash_bytes(syscall_of_type(type)), .pair = meaning.end.pair};

    if (usual.start.pair != NONE || usual.end.pair != NONE || usual.marker != NONE ||
        usual.power != POWER_NONE)
        note_default_type(pairer, was_paired);
    array_push(&pairer->types, meaning);
    if (meaning.power == POWER_PHASE || meaning.power == POWER_CALLBACK_END)
        recorded_note_end(&pairer->matching.recorded,
                          &(struct started_call){.pair = meaning.power == POWER_PHASE
                                                             ? PAIR_POWER_PHASE
                                                             : PAIR_POWER_CALLBACK},
                          END_DEFINED);
    if (meaning.end.pair != NONE)
        recorded_note_end(&pairer->matching.recorded, &call, END_DEFINED);
}

static void take_record(void *context, const struct record *record)
{
    struct pairer *pairer = context;

    /* The fact that add_type may write must come before the type. */
    if (record->type == RECORD_EVENT_TYPE)
        add_type(pairer, &pairer->trace.part.types.items[record->id]);
    rewrite_record(&pairer->rewriter, record);
    if (record->type == RECORD_START)
        pairer->lacks_times = trace_lacks_times(&pairer->trace);
    else if (record->type == RECORD_GAP)
        matching_take_gap(&pairer->matching, &record->gap);
    else if (record->type == RECORD_RENAME)
        pair_tracks_rename(&matching_thread(&pairer->matching, record->id)->tracks,
                           &pairer->rewriter);
}

static void begin_part(void *context)
{
    struct pairer *pairer = context;

    writer_next_part(pairer->rewriter.writer);
    rewrite_begin_part(&pairer->rewriter);
    pairer->power = (struct power_cycle){.matching = &pairer->matching, .sites = &pairer->sites};
    pairer->syscall_pair = NONE;
    pairer->lacks_times = pairer->has_default_types = false;
}

static void end_part(void *context)
{
    struct pairer *pairer = context;

    matching_end_part(&pairer->matching);
    pair_sites_free(&pairer->sites);
    array_free(&pairer->types);
    names_free(&pairer->modules);
    names_free(&pairer->counters);
    map_free(&pairer->counter_types);
}

int main(int argc, char *argv[])
{
    static const struct stream_handlers handlers = {.begin_part = begin_part,
                                                    .record = take_record,
                                                    .calls = take_calls,
                                                    .event = take_event,
                                                    .end_part = end_part,
                                                    .wants_orphans = true,
                                                    .allows_large_sums = true};
    struct tool *tool = tool_start(&SPEC, argc, argv);
    struct pairer pairer = {.rewriter.writer = tool->writer};

    pairer.rewriter.trace = &pairer.trace;
    pairer.matching.rewriter = pairer.sites.rewriter = &pairer.rewriter;
    for (const struct given_option *option; (option = tool_next_option(tool));)
        if (!custom_pairs_add(&pairer.custom, option->value))
            option_refuse(option, "two different events and perhaps a field, as START,END[,FIELD]");
    tool_read(tool, &pairer.trace, &handlers, &pairer);
    if (!trace_is_empty(&pairer.trace))
        custom_pairs_warn_unmatched(&pairer.custom);
    array_free(&pairer.custom.list);
    rewriter_free(&pairer.rewriter);
    trace_free(&pairer.trace);
    return tool_finish(tool, STATUS_DONE);
}

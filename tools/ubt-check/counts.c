#include "tools/ubt-check/counts.h"

#include "common/io/output.h"
#include "common/stream/no_times.h"
#include "common/tool/gate.h"

static void label_counts_add(struct label_counts *list, uint32_t label, uint64_t count)
{
    array_extend(&list->by_label, (size_t)label + 1);
    list->by_label.items[label].label = label;
    add_up(&list->by_label.items[label].count, count);
    add_up(&list->sum, count);
}

int label_count_compare(const void *a, const void *b)
{
    const struct label_count *left = a;
    const struct label_count *right = b;

    return left->count != right->count ? compare_u64(right->count, left->count)
                                       : compare_u64(left->label, right->label);
}

static void label_counts_sort(struct label_counts *list)
{
    array_sort(&list->by_label, label_count_compare);
    while (list->by_label.count > 0 && array_last(&list->by_label)->count == 0)
        list->by_label.count--;
}

static void note_place(struct trace_counts *counts, uint32_t thread, uint32_t cpu)
{
    if (thread != NONE) {
        const struct thread *known = &counts->profile.trace.part.threads.items[thread];

        map_put(&counts->threads, pair_key(known->pid, known->tid), 0);
    }
    if (cpu != NONE)
        map_put(&counts->cpus, cpu, 0);
}

static void take_record(void *context, const struct record *record)
{
    struct trace_counts *counts = context;

    profile_record(context, record);
    counts->lacks_times |= record->type == RECORD_FACT && trace_lacks_times(&counts->profile.trace);
    if (record->type == RECORD_COUNT) {
        const uint32_t label = counts->profile.trace.part.frames.items[record->id].label;

        array_push(&counts->list, (struct label_count){label, record->number});
        add_up(&counts->listed_calls, record->number);
    }
}

static void take_calls(void *context, struct call_run *run)
{
    struct trace_counts *counts = context;

    profile_calls(context, run);
    note_place(counts, run->thread, run->cpu);
    array_extend(&counts->site_entries, counts->profile.trace.part.sites.count);
    for (size_t i = 0; i < run->count; i++) {
        const struct call *call = &run->calls[i];

        if (call->kind == CALL_ENTER) {
            counts->site_entries.items[call->site]++;
            if (call->level >= counts->depth)
                counts->depth = call->level + 1U;
        }
    }
}

static void take_event(void *context, const struct event *event)
{
    struct trace_counts *counts = context;
    const struct trace_part *part = &counts->profile.trace.part;

    profile_event(context, event);
    note_place(counts, event->thread, event->cpu);
    array_extend(&counts->type_events, part->types.count);
    counts->type_events.items[event->type]++;
    if (part->types.items[event->type].class == EVENT_SAMPLE) {
        counts->samples++;
        stack_quality_take(&counts->stacks, &counts->profile.trace, event);
        counts->unnamed_samples +=
            event->stack == NONE ||
            !part->frames.items[part->stacks.items[event->stack].frame].named;
    }
}

static void describe_part(struct trace_counts *counts, struct part_description *description)
{
    static const struct {
        const char *key;
        const char *lead;
    } facts[] = {{"format", ""},
                 {"capture", ""},
                 {"layout", ""},
                 {"text_base", "text base "},
                 {"clock", "clock: "}};
    const struct trace *trace = &counts->profile.trace;
    struct output text = {0};

    for (size_t i = 0; i < COUNT_OF(facts); i++) {
        const struct span value = trace_fact(trace, facts[i].key);

        if (value.length > 0) {
            output_format(&text, "%s%s", text.used > 0 ? "; " : "", facts[i].lead);
            output_span(&text, value);
        }
    }
    description->source = pool_copy(&counts->texts, trace_fact(trace, "source"));
    description->layout = pool_copy(&counts->texts, output_contents(&text));
    output_free(&text);
}

/* Function by function, so that extra calls of one cannot hide missing calls of another. */
static void find_hidden_calls(struct trace_counts *counts)
{
    const struct trace *trace = &counts->profile.trace;

    array_extend(&counts->unlogged, names_count(&trace->labels));

    uint64_t *unlogged = counts->unlogged.items;

    for (size_t i = 0; i < counts->list.count; i++) {
        add_up(&unlogged[counts->list.items[i].label], counts->list.items[i].count);
        add_up(&counts->compared_calls, counts->list.items[i].count);
    }
    for (uint32_t site = 0; site < counts->site_entries.count; site++) {
        uint64_t *left = &unlogged[trace_site_label(trace, site)];

        *left -= min_u64(*left, counts->site_entries.items[site]);
    }
    for (size_t i = 0; i < counts->list.count; i++) {
        const uint32_t label = counts->list.items[i].label;

        label_counts_add(&counts->hidden, label, unlogged[label]);
        unlogged[label] = 0;
    }
}

static void end_part(void *context)
{
    struct trace_counts *counts = context;
    struct trace *trace = &counts->profile.trace;
    const struct trace_part *part = &trace->part;
    const bool filtered = trace_fact(trace, "filtered").length > 0;

    profile_end_part(context);
    if (counts->has_runs)
        part_log_end_part(&counts->runs, &counts->profile);
    stack_quality_end_part(&counts->stacks, trace);
    boot_facts_end_part(&counts->boot, trace);
    if (trace->part_count <= PARTS_DESCRIBED)
        describe_part(counts, &counts->parts[trace->part_count - 1]);
    for (size_t site = 0; site < counts->site_entries.count; site++) {
        counts->entries += counts->site_entries.items[site];
        if (!part->frames.items[part->sites.items[site].function].named)
            counts->unnamed_entries += counts->site_entries.items[site];
    }
    for (size_t type = 0; type < counts->type_events.count; type++)
        label_counts_add(&counts->events,
                         names_intern(&trace->labels, part->types.items[type].name),
                         counts->type_events.items[type]);
    if (!filtered && counts->site_entries.count > 0)
        find_hidden_calls(counts);
    counts->site_entries.count = counts->type_events.count = counts->list.count = 0;
}

const struct stream_handlers COUNTS_HANDLERS = {
    .begin_part = profile_begin_part,
    .record = take_record,
    .calls = take_calls,
    .event = take_event,
    .end_part = end_part,
};

void counts_finish(struct trace_counts *counts)
{
    struct profile *profile = &counts->profile;

    profile_finish(profile);
    label_counts_sort(&counts->events);
    label_counts_sort(&counts->hidden);
    counts->span = trace_elapsed(&profile->trace, profile->trace.part.end);
    for (size_t i = 0; i < profile->measures.count; i++) {
        const struct measure *measure = &profile->measures.items[i];

        counts->has_summed_samples |= measure->lacks_counts;
        /* Calls come first among the measures; without them, samples of a clock will do. */
        if (!counts->times && measure_is_time(measure) && tree_total(&measure->tree) > 0)
            counts->times = measure;
        if (measure->kind == MEASURE_LIST) {
            counts->listed_functions = measure->tree.nodes.count - 1;
        } else if (measure->kind == MEASURE_CALLS) {
            struct flat flat = flat_from_tree(&measure->tree);

            counts->functions = flat.rows.count;
            counts->traced_time = measure_total(measure);
            counts->traced_bound = measure_marks(measure).bound;
            counts->failed = measure_marks(measure).failed;
            counts->beside_time = measure->beside;
            flat_free(&flat);
        }
    }
    if (counts->has_runs && counts->times)
        counts->medians = medians_of_runs(&counts->runs, profile, counts->times);
}

bool counts_shows_damage(const struct trace_counts *counts)
{
    return gate_find_damage(&counts->profile.trace) != NULL;
}

void counts_free(struct trace_counts *counts)
{
    profile_free(&counts->profile);
    part_log_free(&counts->runs);
    medians_free(&counts->medians);
    pool_free(&counts->texts);
    map_free(&counts->threads);
    map_free(&counts->cpus);
    array_free(&counts->events.by_label);
    array_free(&counts->hidden.by_label);
    array_free(&counts->site_entries);
    array_free(&counts->type_events);
    array_free(&counts->list);
    array_free(&counts->unlogged);
}

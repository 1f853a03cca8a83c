#include "common/stream/upgrade.h"

#include "common/stream/reading.h"
#include "common/stream/writer.h"

/*
 * A tool that forwards blocks undecoded cannot upgrade them, so it passes this fact on with them.
 */
static const char FACT_NOT_UPGRADED[] = "not_upgraded";

enum {
    FIRST_MINOR_WITH_MARKS = 2
};

void upgrade_free(struct upgrade *upgrade)
{
    map_free(&upgrade->bounds);
    array_free(&upgrade->entries);
    array_free(&upgrade->listed);
    array_free(&upgrade->dropped);
    output_free(&upgrade->body);
    *upgrade = (struct upgrade){0};
}

static struct output *begin_record(struct stream_reader *reader)
{
    output_clear(&reader->upgrade.body);
    return &reader->upgrade.body;
}

static void insert_record(struct stream_reader *reader, enum record_type type)
{
    struct record record = {.type = type, .body = output_contents(&reader->upgrade.body)};

    stream_take_definition(reader, &record);
}

static void insert_fact(struct stream_reader *reader, const char *key)
{
    struct output *body = begin_record(reader);

    output_counted(body, span_of(key));
    output_counted(body, span_of("1"));
    insert_record(reader, RECORD_FACT);
}

static void insert_omitted(struct stream_reader *reader, struct omitted_call call)
{
    encode_omitted(begin_record(reader), &call);
    insert_record(reader, RECORD_OMITTED);
}

void upgrade_begin_part(struct stream_reader *reader, unsigned minor)
{
    upgrade_free(&reader->upgrade);
    if (minor < FIRST_MINOR_WITH_MARKS)
        insert_fact(reader, FACT_NOT_UPGRADED);
}

static uint8_t cause_of_word(struct span word)
{
    if (span_is(word, "open"))
        return BOUND_LOG_CUT;
    for (unsigned cause = BOUND_NONE + 1; cause < BOUND_CAUSE_COUNT; cause++)
        if (span_is(word, bound_key(cause)))
            return (uint8_t)cause;
    return BOUND_CAUSE_MAX;
}

/* False if marks take the fact's place. */
static bool take_fact(struct upgrade *upgrade, struct trace *trace, struct fact fact)
{
    uint64_t site;

    upgrade->is_uboot |= span_is(fact.key, "format") && span_is(fact.value, "uboot");
    upgrade->is_boot |= span_is(fact.key, "format") && span_is(fact.value, "boot");
    upgrade->is_filtered |= span_is(fact.key, "filtered");
    if (span_is(fact.key, "log_end"))
        upgrade->ends_at_limit |= span_is(fact.value, "depth limit");
    else if (span_is(fact.key, "lower_bound"))
        upgrade->total_bound = cause_of_word(fact.value);
    else if (span_take_prefix(&fact.key, "lower_bound:"))
        map_put(&upgrade->bounds, names_intern(&trace->labels, fact.key),
                cause_of_word(fact.value));
    else if (span_take_prefix(&fact.key, "dropped_open:") && span_to_decimal(fact.key, &site) &&
             site < trace->part.sites.count)
        array_push(&upgrade->dropped,
                   (struct omitted_call){.thread = NONE,
                                         .site = (uint32_t)site,
                                         .bound = BOUND_DEPTH_LIMIT,
                                         .is_outermost = span_is(fact.value, "root")});
    else
        return true;
    return false;
}

static void find_main_site(struct stream_reader *reader, struct record *record)
{
    const struct trace *trace = reader->trace;
    struct site *site = &trace->part.sites.items[record->id];
    const struct frame *function = &trace->part.frames.items[site->function];

    if (!function->named || !span_is(trace_label(trace, function->label), "boot"))
        return;

    struct output *body = begin_record(reader);

    output_varint(body, site->function);
    output_varint(body, (uint32_t)(site->caller + 1));
    output_varint(body, SITE_MAIN);
    record->body = output_contents(body);
    site->is_main = true;
}

/* Only perf sources knew the mappings. This needs no decoded blocks, so it runs in every tool. */
static void state_mappings(struct stream_reader *reader, struct fact fact)
{
    if (span_is(fact.key, "format") && span_is(fact.value, "perf") &&
        trace_fact(reader->trace, FACT_NOT_UPGRADED).length > 0 &&
        trace_fact(reader->trace, FACT_MAPPINGS).length == 0)
        insert_fact(reader, FACT_MAPPINGS);
}

bool upgrade_definition(struct stream_reader *reader, struct record *record)
{
    struct upgrade *upgrade = &reader->upgrade;
    struct trace *trace = reader->trace;

    if (record->type == RECORD_FACT)
        state_mappings(reader, trace->part.facts.items[record->id]);
    if (handlers_forward_blocks(reader->handlers))
        return true;
    if (record->type == RECORD_FACT &&
        span_is(trace->part.facts.items[record->id].key, FACT_NOT_UPGRADED)) {
        upgrade->is_needed = true;
        return false;
    }
    if (!upgrade->is_needed)
        return true;
    if (record->type == RECORD_FACT)
        return take_fact(upgrade, trace, trace->part.facts.items[record->id]);
    if (record->type == RECORD_SITE && upgrade->is_boot) {
        find_main_site(reader, record);
    } else if (record->type == RECORD_FINDING) {
        upgrade->was_throttled |= span_is(record->text, FINDING_THROTTLES.key);
    } else if (record->type == RECORD_COUNT) {
        array_extend(&upgrade->listed, (size_t)record->id + 1);
        upgrade->listed.items[record->id] =
            add_saturating(upgrade->listed.items[record->id], record->number);
    }
    return true;
}

/* A part that was merged may also have a boot's calls, whose frames are in no module. */
static bool is_uboot_call(const struct stream_reader *reader, uint32_t site)
{
    const struct trace_part *part = &reader->trace->part;
    const uint32_t module = part->frames.items[part->sites.items[site].function].module;

    return reader->upgrade.is_uboot && module != NONE &&
           part->modules.items[module].kind == MODULE_IMAGE;
}

bool upgrade_awaits_stop(const struct stream_reader *reader, uint32_t thread)
{
    const struct thread *known = trace_thread(reader->trace, thread);

    return reader->upgrade.is_needed && !reader->upgrade.has_stop && known->open.count > 0 &&
           is_uboot_call(reader, known->open.items[0].site);
}

void upgrade_add_stop(struct stream_reader *reader, uint32_t thread)
{
    const struct thread *known = trace_thread(reader->trace, thread);
    uint32_t *functions = allocate(known->open.count, sizeof *functions);

    for (size_t i = 0; i < known->open.count; i++)
        functions[i] = reader->trace->part.sites.items[known->open.items[i].site].function;
    encode_stop(begin_record(reader), &(struct log_stop){thread, span_of(UBOOT_STOP_FUNCTION),
                                                         functions, known->open.count});
    free(functions);
    reader->upgrade.has_stop = true;
    insert_record(reader, RECORD_STOP);
}

static uint8_t cause_of_exit(const struct stream_reader *reader, const struct call *exit)
{
    const struct upgrade *upgrade = &reader->upgrade;
    const uint32_t stated = map_get(&upgrade->bounds, trace_site_label(reader->trace, exit->site));

    if (stated != NONE)
        return (uint8_t)stated;
    if (exit->repair == REPAIR_NONE)
        return BOUND_NONE;
    if (!is_uboot_call(reader, exit->site))
        return exit->repair == REPAIR_OPEN ? BOUND_OPEN : BOUND_NONE;
    if (exit->repair == REPAIR_LOST)
        return exit->duration == 0 ? BOUND_NO_EXIT : BOUND_NONE;
    if (upgrade->ends_at_limit)
        return BOUND_DEPTH_LIMIT;
    return upgrade->is_filtered ? BOUND_OLDER_STREAM : BOUND_LOG_FULL;
}

void upgrade_calls(struct stream_reader *reader, struct call_run *run)
{
    struct upgrade *upgrade = &reader->upgrade;

    array_extend(&upgrade->entries, reader->trace->part.sites.count);
    for (struct call *call = run->calls; call < run->calls + run->count; call++) {
        if (call->kind != CALL_EXIT)
            continue;
        if (call->bound == BOUND_NONE)
            call->bound = bound_unless_stopped(trace_thread(reader->trace, run->thread),
                                               cause_of_exit(reader, call));
        upgrade->entries.items[call->site]++;
        upgrade->has_calls = true;
        upgrade->has_bounded_root |= call->level == 0 && call->bound != BOUND_NONE;
    }
}

/* The calls that a fact names and a filter has dropped, and those that only a function list has. */
static void insert_missing_calls(struct stream_reader *reader)
{
    struct upgrade *upgrade = &reader->upgrade;
    const struct trace_part *part = &reader->trace->part;

    trace_label_frames(reader->trace);
    array_extend(&upgrade->entries, part->sites.count);
    array_extend(&upgrade->listed, part->frames.count);
    for (uint32_t site = 0; site < part->sites.count; site++) {
        uint64_t *unlogged = &upgrade->listed.items[part->sites.items[site].function];

        *unlogged -= min_u64(*unlogged, upgrade->entries.items[site]);
    }
    for (uint32_t site = 0; site < part->sites.count; site++) {
        uint32_t cause = NONE;

        if (upgrade->entries.items[site] == 0)
            cause = map_get(&upgrade->bounds, part->sites.items[site].label);
        else if (!upgrade->is_filtered &&
                 upgrade->listed.items[part->sites.items[site].function] > 0)
            cause = BOUND_HIDDEN_CALLS;
        if (cause != NONE)
            insert_omitted(reader, (struct omitted_call){0, NONE, site, .bound = (uint8_t)cause});
    }
}

void upgrade_end_part(struct stream_reader *reader)
{
    const struct upgrade *upgrade = &reader->upgrade;
    struct omitted_call rest = {reader->trace->part.end, NONE, NONE, .is_outermost = true};

    if (!upgrade->is_needed)
        return;
    insert_missing_calls(reader);
    for (size_t i = 0; i < upgrade->dropped.count; i++)
        insert_omitted(reader, upgrade->dropped.items[i]);
    if (upgrade->is_uboot && upgrade->has_calls && !upgrade->has_stop && !upgrade->is_filtered)
        rest.bound = BOUND_LOG_FULL;
    else if (!upgrade->has_bounded_root)
        rest.bound = upgrade->total_bound;
    if (rest.bound != BOUND_NONE)
        insert_omitted(reader, rest);
    if (upgrade->was_throttled)
        insert_omitted(reader, omitted_samples(0));
}

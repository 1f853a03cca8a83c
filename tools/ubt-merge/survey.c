#include "tools/ubt-merge/survey.h"

#include "common/schedule/schedule_events.h"
#include "common/stream/arguments.h"
#include "tools/ubt-merge/align.h"
#include "tools/ubt-merge/merge.h"

enum {
    /* These bound the memory. A boot has far fewer. */
    MOMENTS_MAX = 1 << 18,
    CALLS_OF_A_STEP_MAX = 32,
};

/* The moment that the events of a type are, if `field` is not NONE. */
struct moment_type {
    enum moment_kind kind;
    uint32_t field;
};

struct surveyor {
    struct survey survey;
    struct trace trace;
    const char *name;
    bool has_start;
    ARRAY(struct moment_type) types;
    ARRAY(bool) in_main_call; /* by thread */
    struct output key;
};

static void add_moment(struct surveyor *surveyor, enum moment_kind kind, struct span text,
                       uint64_t time)
{
    struct survey *survey = &surveyor->survey;
    const char prefix = (char)kind;

    output_clear(&surveyor->key);
    output_span(&surveyor->key, span_of_bytes(&prefix, 1));
    output_span(&surveyor->key, text);

    const uint32_t known = names_find(&survey->moment_keys, output_contents(&surveyor->key));

    if (known != NONE) {
        survey->moments.items[known] = MOMENT_REPEATED;
    } else if (survey->moments.count < MOMENTS_MAX) {
        names_intern(&survey->moment_keys, output_contents(&surveyor->key));
        array_push(&survey->moments, time);
    }
}

static bool has_ordering(const struct call *exit)
{
    struct span list = call_arguments(exit);

    for (struct argument argument; arguments_next(&list, &argument);)
        if (span_is(argument.field.name, UNIT_AFTER))
            return true;
    return false;
}

static void take_exit(struct surveyor *surveyor, uint32_t thread, const struct call *exit)
{
    struct survey *survey = &surveyor->survey;
    const struct trace *trace = &surveyor->trace;
    const struct span name = trace_label(trace, trace_site_label(trace, exit->site));

    array_extend(&survey->site_names, (size_t)exit->site + 1);
    if (survey->site_names.items[exit->site] == 0)
        survey->site_names.items[exit->site] = names_intern(&survey->step_names, name) + 1;
    array_extend(&survey->steps, names_count(&survey->step_names));

    struct steps *steps = &survey->steps.items[survey->site_names.items[exit->site] - 1];
    const struct step step = {.start = exit->time - exit->duration,
                              .end = exit->time,
                              .thread = thread,
                              .tid = trace_thread(trace, thread)->tid,
                              .in_main_call = surveyor->in_main_call.items[thread],
                              .has_ordering = has_ordering(exit),
                              .failed = exit->failed};

    if (steps->are_too_many)
        return;
    /* Sources differ on where a boot and its phases begin. */
    if (exit->bound == BOUND_NONE && !(step.in_main_call && exit->level <= 1))
        add_moment(surveyor, MOMENT_STEP, name, step.start);
    array_push(&steps->list, step);
    if (steps->list.count > CALLS_OF_A_STEP_MAX) {
        array_free(&steps->list);
        steps->are_too_many = true;
    }
}

static void take_calls(void *context, struct call_run *run)
{
    struct surveyor *surveyor = context;

    units_take_calls(&surveyor->survey.units, &surveyor->trace, run);
    array_extend(&surveyor->in_main_call, (size_t)run->thread + 1);
    for (const struct call *call = run->calls; call < run->calls + run->count; call++) {
        if (call->kind == CALL_ENTER && call->level == 0)
            surveyor->in_main_call.items[run->thread] =
                surveyor->trace.part.sites.items[call->site].is_main;
        else if (call->kind == CALL_EXIT)
            take_exit(surveyor, run->thread, call);
    }
}

static struct moment_type moment_type_of(const struct event_type *type)
{
    static const struct {
        const char *name, *field;
        enum moment_kind kind;
    } named[] = {
        {"initcall:initcall_start", "func", MOMENT_STEP},
        {"milestone", "name", MOMENT_MARK},
        {"log", "text", MOMENT_MARK},
        {"ftrace:print", "buf", MOMENT_MARK},
    };
    const struct schedule_type schedule = schedule_type_of(type);

    if (schedule.role == ROLE_FORK)
        return (struct moment_type){MOMENT_FORK, schedule.tid};
    for (size_t i = 0; i < COUNT_OF(named); i++)
        if (span_is(type->name, named[i].name))
            return (struct moment_type){named[i].kind, event_type_field(type, named[i].field)};
    return (struct moment_type){MOMENT_KINDS, NONE};
}

static void take_fork(struct surveyor *surveyor, const struct event *event, uint32_t child)
{
    const uint32_t ids[] = {trace_thread(&surveyor->trace, event->thread)->tid, child};

    add_moment(surveyor, MOMENT_FORK, span_of_bytes(ids, sizeof ids), event->time);
    if (ids[0] == 1 && surveyor->survey.init_forks.count < MOMENTS_MAX)
        array_push(&surveyor->survey.init_forks, (struct init_fork){event->time, child});
}

static void take_event(void *context, const struct event *event)
{
    struct surveyor *surveyor = context;
    const struct trace *trace = &surveyor->trace;

    while (surveyor->types.count <= event->type)
        array_push(&surveyor->types,
                   moment_type_of(&trace->part.types.items[surveyor->types.count]));

    const struct moment_type type = surveyor->types.items[event->type];

    if (type.field == NONE || event->repaired)
        return;

    const uint32_t kind = trace->part.types.items[event->type].fields[type.field].kind;
    const struct value value = event->values[type.field];

    if (type.kind == MOMENT_FORK) {
        take_fork(surveyor, event, schedule_id(event, type.field));
    } else if (kind == FIELD_FRAME) {
        add_moment(surveyor, type.kind, trace_frame_label(trace, (uint32_t)value.number),
                   event->time);
    } else if (kind == FIELD_TEXT) {
        struct span text = value_span(value);

        add_moment(surveyor, type.kind, span_take_until(&text, '\n'), event->time);
    }
}

static void take_record(void *context, const struct record *record)
{
    struct surveyor *surveyor = context;

    if (record->type == RECORD_START && surveyor->has_start)
        merge_refuse_parts(surveyor->name);
    surveyor->has_start |= record->type == RECORD_START;
}

struct survey survey_stream(struct input *in)
{
    static const struct stream_handlers handlers = {
        .record = take_record, .calls = take_calls, .event = take_event, .allows_large_sums = true};
    struct surveyor surveyor = {.name = in->name};

    read_and_rewind(in, &surveyor.trace, &handlers, &surveyor);
    array_free(&surveyor.types);
    array_free(&surveyor.in_main_call);
    output_free(&surveyor.key);
    trace_free(&surveyor.trace);
    return surveyor.survey;
}

const struct step *survey_find_step(const struct survey *survey, uint32_t thread,
                                    const struct call *call)
{
    if (call->kind == CALL_ORPHAN || call->site >= survey->site_names.count ||
        survey->site_names.items[call->site] == 0)
        return NULL;

    const struct steps *steps = &survey->steps.items[survey->site_names.items[call->site] - 1];
    const uint64_t start = call->time - (call->kind == CALL_EXIT ? call->duration : 0);

    for (size_t i = 0; i < steps->list.count; i++)
        if (steps->list.items[i].thread == thread && steps->list.items[i].start == start)
            return &steps->list.items[i];
    return NULL;
}

void survey_free(struct survey *survey)
{
    for (size_t i = 0; i < survey->steps.count; i++)
        array_free(&survey->steps.items[i].list);
    names_free(&survey->moment_keys);
    array_free(&survey->moments);
    names_free(&survey->step_names);
    array_free(&survey->steps);
    array_free(&survey->site_names);
    array_free(&survey->init_forks);
    units_free(&survey->units);
}

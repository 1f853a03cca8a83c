#include "formats/linux/tracepoint/printed_fields.h"

#include "common/schedule/schedule_events.h"
#include "formats/encoding/text/scan.h"

enum {
    /* Beyond this many types, an event is treated as free text whose words only look like names. */
    TYPES_PER_KIND_MAX = 64,
    SWITCH_STATE = 3, /* the place of prev_state in every layout of a switch */
    SWITCH_RUNNABLE = 7,
};

static void learn_kind(struct text_fields *fields, struct span name)
{
    struct text_kind kind = {.name = name, .event = name, .bare_type = NONE};
    const size_t colon = span_find(name, ":");
    const char *system = event_system(name);

    if (colon < name.length) {
        kind.event = span_after(name, colon + 1);
    } else if (system) {
        char *whole = format_string("%s:%.*s", system, SPAN_ARGS(name));

        kind.name = pool_copy(&fields->pool, span_of(whole));
        free(whole);
    }
    kind.is_switch = span_is(kind.name, "sched:sched_switch");
    array_push(&fields->kinds, kind);
    for (const struct event_layout *layout = NULL;
         (layout = event_layout_next(kind.event, layout));)
        array_push(&array_last(&fields->kinds)->layouts,
                   (struct text_layout){pattern_compile(layout->pattern), NONE, false});
}

struct text_kind *text_fields_kind(struct text_fields *fields, struct span name)
{
    uint32_t *recent =
        &fields->recent[(name.length * 7 + (uint8_t)name.data[name.length - 1]) % RECENT_KINDS];

    if (LIKELY(*recent > 0 && span_equal(name, names_text(&fields->names, *recent - 1))))
        return &fields->kinds.items[*recent - 1];

    const uint32_t id = names_intern(&fields->names, name);

    *recent = id + 1;
    if (UNLIKELY(id == fields->kinds.count))
        learn_kind(fields, names_text(&fields->names, id));
    return &fields->kinds.items[id];
}

/* With the fields of the list. */
static uint32_t define_type(struct text_fields *fields, struct text_kind *kind)
{
    kind->type_count++;
    return writer_event_type(fields->frames->writer,
                             &(struct event_type){kind->unit.length ? EVENT_SAMPLE : EVENT_PLAIN,
                                                  kind->name, kind->unit, fields->list.fields.items,
                                                  fields->list.fields.count});
}

static void clear_list(struct text_fields *fields)
{
    fields->list.fields.count = fields->list.values.count = 0;
}

static enum field_kind field_kind_of(enum pattern_kind kind)
{
    switch (kind) {
    case PATTERN_COMM:
    case PATTERN_TEXT:
    case PATTERN_LINE:
        return FIELD_TEXT;
    case PATTERN_FUNCTION:
        return FIELD_FRAME;
    case PATTERN_UNSIGNED:
        return FIELD_UNSIGNED;
    case PATTERN_HEX:
        return FIELD_HEX;
    default:
        return FIELD_SIGNED;
    }
}

static struct value runnable_value(uint64_t state)
{
    return (struct value){.number = task_state_is_runnable(STATES_UNKNOWN, state)};
}

static void add_runnable(struct text_fields *fields, uint64_t state)
{
    field_list_add(&fields->list, span_of("prev_runnable"), FIELD_UNSIGNED, runnable_value(state));
}

/* A dropped value is always the last. */
static void define_layout(struct text_fields *fields, struct text_kind *kind,
                          struct text_layout *layout)
{
    clear_list(fields);
    layout->is_plain = true;
    for (const struct pattern_step *step = layout->pattern.steps; step->kind != PATTERN_END;
         step++) {
        if (!span_is(step->name, "-"))
            field_list_add(&fields->list, step->name, field_kind_of(step->kind), (struct value){0});
        layout->is_plain &= step->kind != PATTERN_FUNCTION && step->kind != PATTERN_LINE;
    }
    if (kind->is_switch)
        add_runnable(fields, 0);
    layout->type = define_type(fields, kind);
}

static void convert_values(struct text_fields *fields, const struct line_pattern *pattern)
{
    for (size_t i = 0; pattern->steps[i].kind != PATTERN_END; i++) {
        struct value *value = &fields->values[i];

        if (pattern->steps[i].kind == PATTERN_FUNCTION) {
            const struct span text = value_span(*value);

            value->number = text_kernel_frame(fields->frames, FRAME_INSTRUCTION, text);
        } else if (pattern->steps[i].kind == PATTERN_LINE) {
            output_clear(&fields->line);
            output_span(&fields->line, value_span(*value));
            output_char(&fields->line, '\n');
            *value = value_of_span(output_contents(&fields->line));
        }
    }
}

/* The type of the fields in the list; NONE if it would be one too many. */
static uint32_t type_of_list(struct text_fields *fields, struct text_kind *kind, bool may_refuse)
{
    struct output *signature = &fields->signature;

    output_clear(signature);
    output_varint(signature, (uint64_t)(kind - fields->kinds.items));
    for (size_t i = 0; i < fields->list.fields.count; i++) {
        output_char(signature, (char)fields->list.fields.items[i].kind);
        output_counted(signature, fields->list.fields.items[i].name);
    }

    const uint32_t id = names_find(&fields->signatures, output_contents(signature));

    if (id != NONE)
        return fields->types.items[id];
    if (may_refuse && kind->type_count >= TYPES_PER_KIND_MAX)
        return NONE;
    names_intern(&fields->signatures, output_contents(signature));
    array_push(&fields->types, define_type(fields, kind));
    return *array_last(&fields->types);
}

static void split(struct text_fields *fields, const struct text_kind *kind, struct span text)
{
    struct value result = {0};

    if (span_starts_with(kind->event, "sys_exit_") && span_to_hex(text, &result.number)) {
        field_list_add(&fields->list, span_of("ret"), FIELD_SIGNED, result);
    } else if (!span_starts_with(kind->event, "sys_enter_") ||
               !split_arguments(text, &fields->list)) {
        clear_list(fields);
        split_named_values(text, &fields->list);
    }
}

static bool parse_without_layout(struct text_fields *fields, struct text_kind *kind,
                                 struct span text, struct event *event)
{
    clear_list(fields);
    if (text.length == 0) {
        if (kind->bare_type == NONE)
            kind->bare_type = define_type(fields, kind);
        event->type = kind->bare_type;
        return true;
    }
    split(fields, kind, text);
    if (kind->is_switch) {
        const struct value *state = text_fields_value(fields, "prev_state");

        if (!state || !text_fields_value(fields, "next_pid"))
            return false;
        add_runnable(fields, state->number);
    }
    event->type = type_of_list(fields, kind, true);
    if (event->type == NONE) {
        clear_list(fields);
        field_list_add(&fields->list, span_of("text"), FIELD_TEXT, value_of_span(text));
        event->type = type_of_list(fields, kind, false);
    }
    event->values = fields->list.values.items;
    return true;
}

bool text_fields_parse(struct text_fields *fields, struct text_kind *kind, struct span text,
                       struct event *event)
{
    text = without_last_blanks(text);
    for (size_t i = 0; i < kind->layouts.count && text.length > 0; i++) {
        struct text_layout *layout = &kind->layouts.items[i];

        if (!pattern_match(&layout->pattern, text, fields->values))
            continue;
        if (UNLIKELY(layout->type == NONE))
            define_layout(fields, kind, layout);
        if (kind->is_switch)
            fields->values[SWITCH_RUNNABLE] = runnable_value(fields->values[SWITCH_STATE].number);
        if (!layout->is_plain)
            convert_values(fields, &layout->pattern);
        fields->matched = layout;
        event->type = layout->type;
        event->values = fields->values;
        return true;
    }
    fields->matched = NULL;
    return parse_without_layout(fields, kind, text, event);
}

const struct value *text_fields_value(const struct text_fields *fields, const char *name)
{
    if (fields->matched) {
        for (size_t i = 0; i < PATTERN_STEPS_MAX; i++)
            if (span_is(fields->matched->pattern.steps[i].name, name))
                return &fields->values[i];
        return NULL;
    }
    for (size_t i = 0; i < fields->list.fields.count; i++)
        if (span_is(fields->list.fields.items[i].name, name))
            return &fields->list.values.items[i];
    return NULL;
}

/* A priority has at most three digits, and a CPU's number is padded to as many. */
bool ends_with_whole_field(struct span line)
{
    const struct span start = {line.data, line.length - (size_t)min_u64(line.length, 3)};
    uint64_t number;

    return span_ends_with(line, "]") ||
           (span_to_decimal(span_after(line, start.length), &number) &&
            (span_ends_with(start, "next_prio=") || span_ends_with(start, "target_cpu=") ||
             span_ends_with(start, " CPU:")));
}

void text_fields_free(struct text_fields *fields)
{
    for (size_t i = 0; i < fields->kinds.count; i++)
        array_free(&fields->kinds.items[i].layouts);
    array_free(&fields->kinds);
    names_free(&fields->names);
    names_free(&fields->signatures);
    array_free(&fields->types);
    output_free(&fields->signature);
    output_free(&fields->line);
    pool_free(&fields->pool);
    array_free(&fields->list.fields);
    array_free(&fields->list.values);
}

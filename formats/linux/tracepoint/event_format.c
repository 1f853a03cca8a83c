#include "formats/linux/tracepoint/event_format.h"

#include "common/base/bytes.h"
#include "formats/linux/tracepoint/format_text.h"

enum {
    /* Far more than the kernel allows; it bounds the work that one event can ask for. */
    FIELD_COUNT_MAX = 1024,
    LOCATION_SIZE = 4,
    OLD_LOCATION_SIZE = 2,
    USUAL_EXIT_MASK = 0x30, /* the states X and Z */
};

enum operation {
    TAKE_NUMBER,
    TAKE_ANY_SET,   /* 1 if some bit of `operand` is set in the number */
    TAKE_ALL_CLEAR, /* 1 if no bit of `operand` is set in the number */
    TAKE_ARRAY,
    TAKE_REST,
    TAKE_LOCATED,
    TAKE_FROM_OFFSET, /* a __data_loc from before it had a length */
};

/* How to get one value out of an event. */
struct field_step {
    uint64_t operand;  /* a number's sign bit or 0; the base of a location's offset */
    size_t length_min; /* of an event that has the field; never 0 */
    uint32_t offset;
    uint32_t size;
    uint8_t operation;
    bool is_text;
    bool is_symbol;
};

struct event_format {
    struct span name;
    struct span text;
    bool big_endian;
    bool parsed;
    struct event_type type;
    ARRAY(struct field) fields;
    ARRAY(struct field_step) steps;
};

struct event_formats {
    bool big_endian;
    ARRAY(struct event_format *) list;
    struct map indexes; /* by ID */
    struct pool pool;
};

struct event_formats *event_formats_new(bool big_endian)
{
    struct event_formats *formats = allocate(1, sizeof *formats);

    formats->big_endian = big_endian;
    return formats;
}

void event_formats_free(struct event_formats *formats)
{
    if (!formats)
        return;
    for (size_t i = 0; i < formats->list.count; i++) {
        array_free(&formats->list.items[i]->fields);
        array_free(&formats->list.items[i]->steps);
    }
    array_free(&formats->list);
    map_free(&formats->indexes);
    pool_free(&formats->pool);
    free(formats);
}

uint32_t event_formats_add(struct event_formats *formats, struct span system, struct span text)
{
    const struct span name = format_text_line(text, "name:");
    uint64_t id = 0;

    if (name.length == 0 || !span_to_decimal(format_text_line(text, "ID:"), &id) || id >= NONE)
        return NONE;

    struct event_format *format = pool_allocate(&formats->pool, sizeof *format);
    char *full_name = format_string("%.*s:%.*s", SPAN_ARGS(system), SPAN_ARGS(name));

    *format = (struct event_format){.name = pool_copy(&formats->pool, span_of(full_name)),
                                    .text = pool_copy(&formats->pool, text),
                                    .big_endian = formats->big_endian};
    free(full_name);
    map_put(&formats->indexes, id, (uint32_t)formats->list.count);
    array_push(&formats->list, format);
    return (uint32_t)id;
}

static enum operation choose_operation(const struct event_format *format,
                                       const struct declaration *field)
{
    const uint32_t size = field->size;

    if (field->place != PLACE_FIXED) {
        if (size == OLD_LOCATION_SIZE)
            return TAKE_FROM_OFFSET;
        return size == LOCATION_SIZE ? TAKE_LOCATED : TAKE_ARRAY;
    }
    /* ftrace's own stack events declare eight callers, and hold as many as there were. */
    if (size == 0 || (field->is_array && span_is(field->name, "caller") &&
                      span_starts_with(format->name, "ftrace:")))
        return TAKE_REST;
    if (!field->is_array && (size == 1 || size == 2 || size == 4 || size == 8))
        return TAKE_NUMBER;
    return TAKE_ARRAY;
}

/* Arrays of unsigned char hold binary data, such as addresses. */
static bool holds_text(const struct declaration *field, enum operation operation)
{
    struct span type = field->type;

    span_take_prefix(&type, "const ");
    if (field->place == PLACE_FIXED)
        return span_is(type, "char");
    return operation != TAKE_ARRAY &&
           (type.length == 0 || span_is(type, "char[]") || span_is(type, "char"));
}

/* A signed number stays one even if it is printed in hex: it may be an error code. */
static enum field_kind number_kind(const struct declaration *field, const struct names *hex_fields)
{
    if (span_find(field->type, "*") < field->type.length)
        return FIELD_HEX;
    if (field->is_signed)
        return FIELD_SIGNED;
    return names_find(hex_fields, field->name) != NONE ? FIELD_HEX : FIELD_UNSIGNED;
}

static void add_field(struct event_format *format, const struct declaration *field,
                      const struct names *hex_fields)
{
    const enum operation operation = choose_operation(format, field);
    struct field_step step = {.offset = field->offset,
                              .size = operation == TAKE_REST ? 0 : field->size,
                              .operation = (uint8_t)operation};
    enum field_kind kind;

    step.length_min = (size_t)max_u64(step.offset + step.size, 1);
    if (operation == TAKE_NUMBER) {
        kind = number_kind(field, hex_fields);
        if (kind == FIELD_SIGNED)
            step.operand = UINT64_C(1) << (8 * field->size - 1);
    } else {
        step.is_text = holds_text(field, operation);
        kind = step.is_text ? FIELD_TEXT : FIELD_BYTES;
        if (field->place == PLACE_REL_LOC)
            step.operand = (uint64_t)field->offset + field->size;
    }
    array_push(&format->fields, (struct field){field->name, kind});
    array_push(&format->steps, step);
}

/* Before Linux 4.14 an exit is the state x, whose bit later means parked. */
static void add_prev_exited(struct event_format *format, struct field_step state, struct span print)
{
    state.operation = TAKE_ANY_SET;
    state.operand = print_format_exit_mask(print);
    if (state.operand == 0 || state.operand == USUAL_EXIT_MASK)
        return;
    array_push(&format->fields, (struct field){span_of("prev_exited"), FIELD_UNSIGNED});
    array_push(&format->steps, state);
}

static void add_prev_runnable(struct event_format *format, struct span print)
{
    for (size_t i = 0; i < format->fields.count; i++) {
        struct field_step step = format->steps.items[i];

        if (step.operation == TAKE_NUMBER && span_is(format->fields.items[i].name, "prev_state")) {
            step.operation = TAKE_ALL_CLEAR;
            step.operand = print_format_sleep_mask(print);
            array_push(&format->fields, (struct field){span_of("prev_runnable"), FIELD_UNSIGNED});
            array_push(&format->steps, step);
            add_prev_exited(format, step, print);
            return;
        }
    }
}

static void mark_symbols(struct event_format *format, struct span print)
{
    struct names symbols = {0};

    print_format_symbol_fields(print, &symbols);
    for (size_t i = 0; i < format->fields.count; i++)
        format->steps.items[i].is_symbol =
            format->fields.items[i].kind == FIELD_HEX &&
            names_find(&symbols, format->fields.items[i].name) != NONE;
    names_free(&symbols);
}

static void parse(struct event_format *format)
{
    const struct span print = format_text_line(format->text, "print fmt:");
    struct names hex_fields = {0};
    struct declaration field;

    print_format_hex_fields(print, &hex_fields);
    for (struct span rest = format->text;
         format->fields.count <= FIELD_COUNT_MAX && format_text_take_field(&rest, &field);)
        if (!span_starts_with(field.name, "common_"))
            add_field(format, &field, &hex_fields);
    names_free(&hex_fields);
    mark_symbols(format, print);
    if (span_is(format->name, "sched:sched_switch"))
        add_prev_runnable(format, print);
    format->type = (struct event_type){.class = EVENT_PLAIN,
                                       .name = format->name,
                                       .fields = format->fields.items,
                                       .field_count = format->fields.count};
    format->parsed = true;
}

const struct event_format *event_formats_find(struct event_formats *formats, uint64_t id)
{
    const uint32_t index = map_get(&formats->indexes, id);

    if (index == NONE)
        return NULL;

    struct event_format *format = formats->list.items[index];

    if (!format->parsed)
        parse(format);
    return format->fields.count <= FIELD_COUNT_MAX ? format : NULL;
}

const struct event_type *event_format_type(const struct event_format *format)
{
    return &format->type;
}

bool event_format_is_symbol(const struct event_format *format, size_t place)
{
    return format->steps.items[place].is_symbol;
}

/* The step's own bytes must be in `raw`. False if those that they point to are not. */
static bool take_bytes(const struct field_step *step, struct span raw, bool big_endian,
                       struct value *value)
{
    const uint8_t *at = (const uint8_t *)raw.data + step->offset;
    uint64_t start = step->offset;
    uint64_t length = step->size;

    if (step->operation == TAKE_LOCATED) {
        const uint32_t location = load_u32(at, big_endian);

        start = step->operand + (location & 0xffff);
        length = location >> 16;
    } else if (step->operation != TAKE_ARRAY) {
        if (step->operation == TAKE_FROM_OFFSET)
            start = load_u16(at, big_endian);
        length = raw.length - min_u64(start, raw.length);
    }
    if (start + length > raw.length)
        return false;

    const char *data = raw.data + start;
    const char *end = step->is_text ? memchr(data, '\0', (size_t)length) : NULL;

    *value = (struct value){end ? (uint64_t)(end - data) : length, data};
    return true;
}

static ALWAYS_INLINE uint64_t load_step(const struct field_step *step, struct span raw,
                                        bool big_endian)
{
    return load_sized((const uint8_t *)raw.data + step->offset, step->size, big_endian);
}

bool event_format_decode(const struct event_format *format, struct span raw, struct value *values)
{
    const struct field_step *steps = format->steps.items;
    const size_t count = format->steps.count;
    const bool big_endian = format->big_endian;
    bool whole = true;

    for (size_t i = 0; i < count; i++) {
        const struct field_step *step = &steps[i];

        values[i] = (struct value){0, ""};
        if (UNLIKELY(raw.length < step->length_min)) {
            whole = false;
        } else if (LIKELY(step->operation == TAKE_NUMBER)) {
            values[i].number = (load_step(step, raw, big_endian) ^ step->operand) - step->operand;
        } else if (step->operation <= TAKE_ALL_CLEAR) {
            values[i].number = ((load_step(step, raw, big_endian) & step->operand) == 0) ==
                               (step->operation == TAKE_ALL_CLEAR);
        } else {
            whole &= take_bytes(step, raw, big_endian, &values[i]);
        }
    }
    return whole;
}

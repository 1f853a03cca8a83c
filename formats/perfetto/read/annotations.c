#include "formats/perfetto/read/annotations.h"

#include "common/stream/arguments.h"

enum annotation_field {
    ANNOTATION_NAME_ID = 1,
    ANNOTATION_BOOLEAN,
    ANNOTATION_UNSIGNED,
    ANNOTATION_SIGNED,
    ANNOTATION_REAL,
    ANNOTATION_TEXT,
    ANNOTATION_POINTER,
    ANNOTATION_JSON = 9,
    ANNOTATION_NAME,
    ANNOTATION_MEMBER,
    ANNOTATION_ELEMENT,
    ANNOTATION_TEXT_ID = 17,
};

enum {
    NESTING_MAX = 100
};

/* False if the field is no value. */
static bool value_of(struct interned *interned, const struct protobuf_field *field,
                     struct argument *argument)
{
    static const uint32_t NUMBERS[] = {[ANNOTATION_UNSIGNED] = FIELD_UNSIGNED,
                                       [ANNOTATION_SIGNED] = FIELD_SIGNED,
                                       [ANNOTATION_REAL] = FIELD_REAL,
                                       [ANNOTATION_POINTER] = FIELD_HEX};

    argument->field.kind = FIELD_TEXT;
    if (field->number == ANNOTATION_TEXT || field->number == ANNOTATION_JSON)
        argument->value = value_of_span(field->bytes);
    else if (field->number == ANNOTATION_TEXT_ID)
        argument->value =
            value_of_span(interned_bytes(interned, INTERNED_ARGUMENT_TEXT, field->value));
    else if (field->number == ANNOTATION_BOOLEAN)
        argument->value = value_of_span(span_of(field->value ? "true" : "false"));
    else if (field->number >= ANNOTATION_UNSIGNED && field->number <= ANNOTATION_POINTER)
        *argument = (struct argument){{.kind = NUMBERS[field->number]}, {field->value, NULL}};
    else
        return false;
    return true;
}

static void add_value(struct annotations *annotations, struct argument argument)
{
    const uint64_t size = argument.field.kind == FIELD_TEXT ? argument.value.number : 0;

    argument.field.name = output_contents(&annotations->path);
    if (annotations->list.used + annotations->path.used + size > TRACK_ARGUMENTS_MAX)
        annotations->truncated = true;
    else
        arguments_add(&annotations->list, argument);
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than NESTING_MAX */
static bool add_nested(struct annotations *annotations, struct interned *interned,
                       struct span message, size_t depth)
{
    struct output *path = &annotations->path;
    struct protobuf_field fields[ANNOTATION_NAME + 1];
    struct cursor cursor = cursor_over(message, false);
    struct argument argument;
    uint64_t index = 0;
    bool valid = depth < NESTING_MAX && protobuf_gather(message, fields, COUNT_OF(fields));

    if (!valid)
        return false;

    const struct span name =
        fields[ANNOTATION_NAME].number
            ? fields[ANNOTATION_NAME].bytes
            : interned_bytes(interned, INTERNED_ARGUMENT_NAME, fields[ANNOTATION_NAME_ID].value);

    output_text(path, path->used > 0 && name.length > 0 ? "." : "");
    output_span(path, (struct span){name.data, (size_t)min_u64(name.length, TRACK_ARGUMENTS_MAX)});

    const size_t length = path->used;

    for (struct protobuf_field field; valid && protobuf_next(&cursor, &field);
         path->used = length) {
        if (field.number == ANNOTATION_ELEMENT)
            output_format(path, "[%" PRIu64 "]", index++);
        if (field.number == ANNOTATION_ELEMENT || field.number == ANNOTATION_MEMBER)
            valid = add_nested(annotations, interned, field.bytes, depth + 1);
        else if (value_of(interned, &field, &argument))
            add_value(annotations, argument);
    }
    return valid;
}

bool annotations_add(struct annotations *annotations, struct interned *interned,
                     struct span message)
{
    output_clear(&annotations->path);
    return add_nested(annotations, interned, message, 0);
}

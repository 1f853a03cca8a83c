#include "formats/chrome/read/arguments.h"

enum {
    NUMBER_SIZE = 64
};

/* Leaves an empty string if the text is too long. */
static void copy_number(char copy[NUMBER_SIZE], struct span text)
{
    const size_t length = text.length < NUMBER_SIZE ? text.length : 0;

    if (length > 0)
        memcpy(copy, text.data, length);
    copy[length] = '\0';
}

bool chrome_number_in_text(struct span text, struct json_number *number)
{
    char copy[NUMBER_SIZE];
    bool valid;

    copy_number(copy, text);
    return json_number_parse(copy, number, &valid) == copy + text.length && valid;
}

struct argument chrome_number_argument(struct json_number number, struct span text)
{
    uint64_t bits = number.digits;
    char copy[NUMBER_SIZE];

    if (number.exponent == 0 && bits <= (uint64_t)INT64_MAX + number.negative)
        return (struct argument){{.kind = FIELD_SIGNED}, {number.negative ? 0 - bits : bits, NULL}};
    if (number.exponent == 0 && !number.negative)
        return (struct argument){{.kind = FIELD_UNSIGNED}, {bits, NULL}};
    if (text.length >= NUMBER_SIZE)
        return (struct argument){{.kind = FIELD_TEXT}, value_of_span(text)};
    copy_number(copy, text);
    memcpy(&bits, &(double){strtod(copy, NULL)}, sizeof bits);
    return (struct argument){{.kind = FIELD_REAL}, {bits, NULL}};
}

static void add_scalar(struct chrome_arguments *arguments, struct span name,
                       const struct json_value *value)
{
    struct argument argument =
        value->kind == JSON_NUMBER
            ? chrome_number_argument(value->number, value->text)
            : (struct argument){{.kind = FIELD_TEXT}, value_of_span(value->text)};

    argument.field.name = name;
    if (arguments->list.used + name.length + value->text.length > TRACK_ARGUMENTS_MAX)
        arguments->truncated = true;
    else
        arguments_add(&arguments->list, argument);
}

/* NOLINTBEGIN(misc-no-recursion): no deeper than JSON_DEPTH_MAX */
static void take_value(struct chrome_arguments *arguments, struct json *json,
                       struct v8_chunk *chunk, const struct json_value *value);

void chrome_read_arguments(struct chrome_arguments *arguments, struct json *json,
                           struct v8_chunk *chunk)
{
    struct output *path = &arguments->path;
    const size_t length = path->used;
    const bool in_data = span_is(output_contents(path), "data");
    struct json_value value;

    for (struct span key; json_read_member(json, &key, &value); path->used = length) {
        if (length == 0 && value.kind != JSON_OBJECT && value.kind != JSON_ARRAY) {
            add_scalar(arguments, key, &value);
        } else if (length + key.length > TRACK_ARGUMENTS_MAX) {
            arguments->truncated = true;
            json_pass(json, &value);
        } else if (!in_data || !v8_read_event_data(chunk, json, key, value.kind)) {
            if (length > 0)
                output_char(path, '.');
            output_span(path, key);
            take_value(arguments, json, chunk, &value);
        }
    }
}

static void read_elements(struct chrome_arguments *arguments, struct json *json,
                          struct v8_chunk *chunk)
{
    struct output *path = &arguments->path;
    const size_t length = path->used;
    struct json_value value;

    for (uint64_t index = 0; json_read(json, &value) != JSON_END; index++, path->used = length) {
        output_char(path, '[');
        output_decimal(path, index);
        output_char(path, ']');
        take_value(arguments, json, chunk, &value);
    }
}

static void take_value(struct chrome_arguments *arguments, struct json *json,
                       struct v8_chunk *chunk, const struct json_value *value)
{
    if (value->kind == JSON_OBJECT)
        chrome_read_arguments(arguments, json, chunk);
    else if (value->kind == JSON_ARRAY)
        read_elements(arguments, json, chunk);
    else
        add_scalar(arguments, output_contents(&arguments->path), value);
}
/* NOLINTEND(misc-no-recursion) */

struct argument chrome_find_argument(const struct chrome_arguments *arguments, const char *name)
{
    struct span list = output_contents(&arguments->list);

    for (struct argument argument; arguments_next(&list, &argument);)
        if (span_is(argument.field.name, name))
            return argument;
    return (struct argument){.field.kind = FIELD_TEXT};
}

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

static void add_scalar(struct chrome_arguments *arguments, const struct json_value *value)
{
    struct argument argument =
        value->kind == JSON_NUMBER
            ? chrome_number_argument(value->number, value->text)
            : (struct argument){{.kind = FIELD_TEXT}, value_of_span(value->text)};

    argument.field.name = output_contents(&arguments->path);
    if (arguments->list.used + arguments->path.used + value->text.length > TRACK_ARGUMENTS_MAX)
        arguments->truncated = true;
    else
        arguments_add(&arguments->list, argument);
}

static bool read_value(struct chrome_arguments *arguments, struct json *json,
                       struct v8_chunk *chunk);

static void read_members(struct chrome_arguments *arguments, struct json *json,
                         struct v8_chunk *chunk)
{
    struct output *path = &arguments->path;
    const size_t length = path->used;
    const bool in_data = span_is(output_contents(path), "data");

    for (struct span key; json_read_key(json, &key); path->used = length) {
        if (in_data && v8_read_member(chunk, json, key))
            continue;
        if (length + key.length > TRACK_ARGUMENTS_MAX) {
            arguments->truncated = true;
            json_skip(json);
            continue;
        }
        if (length > 0)
            output_char(path, '.');
        output_span(path, key);
        read_value(arguments, json, chunk);
    }
}

static void read_elements(struct chrome_arguments *arguments, struct json *json,
                          struct v8_chunk *chunk)
{
    struct output *path = &arguments->path;
    const size_t length = path->used;
    bool more = true;

    for (uint64_t index = 0; more; index++, path->used = length) {
        output_char(path, '[');
        output_decimal(path, index);
        output_char(path, ']');
        more = read_value(arguments, json, chunk);
    }
}

/* The parser limits the depth of this recursion. False at the end of an array. */
static bool read_value(struct chrome_arguments *arguments, struct json *json,
                       struct v8_chunk *chunk)
{
    struct json_value value;

    if (json_read(json, &value) == JSON_OBJECT)
        read_members(arguments, json, chunk);
    else if (value.kind == JSON_ARRAY)
        read_elements(arguments, json, chunk);
    else if (value.kind != JSON_END)
        add_scalar(arguments, &value);
    return value.kind != JSON_END;
}

void chrome_read_arguments(struct chrome_arguments *arguments, struct json *json,
                           struct v8_chunk *chunk)
{
    if (json_enter(json, JSON_OBJECT))
        read_members(arguments, json, chunk);
}

struct argument chrome_find_argument(const struct chrome_arguments *arguments, const char *name)
{
    struct span list = output_contents(&arguments->list);

    for (struct argument argument; arguments_next(&list, &argument);)
        if (span_is(argument.field.name, name))
            return argument;
    return (struct argument){.field.kind = FIELD_TEXT};
}

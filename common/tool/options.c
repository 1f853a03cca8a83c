#include "common/tool/options.h"

#include "common/base/diag.h"
#include "common/base/units.h"

struct parser {
    const struct option_spec *const *tables;
    char *const *next;
    char *const *end;
    struct command_line line;
};

static void note_error(struct parser *parser, const char *dashes, struct span name,
                       const char *problem)
{
    if (!parser->line.error)
        parser->line.error = format_string("%s%.*s %s", dashes, SPAN_ARGS(name), problem);
}

static const struct option_spec *find(const struct parser *parser, struct span name, bool is_long)
{
    for (const struct option_spec *const *table = parser->tables; *table; table++)
        for (const struct option_spec *spec = *table; spec->name; spec++)
            if (is_long ? span_is(name, spec->name) : spec->key == (uint8_t)name.data[0])
                return spec;
    return NULL;
}

/* `attached` is the rest of the argument, or NULL. Returns whether that was its value. */
static bool take_option(struct parser *parser, struct span name, bool is_long, const char *attached)
{
    const struct option_spec *spec = find(parser, name, is_long);
    const char *dashes = is_long ? "--" : "-";

    if (!spec)
        note_error(parser, dashes, name, "is not an option");
    else if (!spec->value && is_long && attached)
        note_error(parser, dashes, name, "takes no value");
    else if (!spec->value)
        array_push(&parser->line.options, (struct given_option){spec, NULL});
    else if (!attached && parser->next == parser->end)
        note_error(parser, dashes, name, "needs a value");
    else
        array_push(&parser->line.options,
                   (struct given_option){spec, attached ? attached : *parser->next++});
    return !spec || spec->value;
}

static void take_options(struct parser *parser, const char *argument)
{
    if (argument[1] == '-') {
        const char *name = argument + 2;
        const size_t length = strcspn(name, "=");

        take_option(parser, (struct span){name, length}, true,
                    name[length] ? name + length + 1 : NULL);
        return;
    }
    for (const char *letter = argument + 1; *letter; letter++)
        if (take_option(parser, (struct span){letter, 1}, false, letter[1] ? letter + 1 : NULL))
            return;
}

struct command_line options_parse(const struct option_spec *const tables[], int argc,
                                  char *const argv[], bool operand_ends_options)
{
    struct parser parser = {.tables = tables, .next = argv + (argc > 0), .end = argv + argc};
    bool ended = false;

    while (parser.next < parser.end) {
        const char *argument = *parser.next++;

        if (ended || argument[0] != '-' || argument[1] == '\0') {
            array_push(&parser.line.operands, argument);
            ended |= operand_ends_options;
        } else if (strcmp(argument, "--") == 0) {
            ended = true;
        } else {
            take_options(&parser, argument);
        }
    }
    return parser.line;
}

void options_free(struct command_line *line)
{
    array_free(&line->options);
    array_free(&line->operands);
    free(line->error);
}

static size_t syntax_width(const struct option_spec *spec)
{
    return strlen(spec->name) + (spec->value ? 1 + strlen(spec->value) : 0);
}

void options_print_help(struct output *out, const struct option_spec *const tables[])
{
    size_t width = 0;

    for (const struct option_spec *const *table = tables; *table; table++)
        for (const struct option_spec *spec = *table; spec->name; spec++)
            width = (size_t)max_u64(width, syntax_width(spec));
    for (const struct option_spec *const *table = tables; *table; table++) {
        for (const struct option_spec *spec = *table; spec->name; spec++) {
            if (spec->key < OPTION_LONG_ONLY)
                output_format(out, "  -%c, ", spec->key);
            else
                output_text(out, "      ");
            output_format(out, "--%s%s%s", spec->name, spec->value ? " " : "",
                          spec->value ? spec->value : "");
            output_repeat(out, ' ', width - syntax_width(spec) + 2);
            output_format(out, "%s\n", spec->help);
        }
    }
}

void option_refuse(const struct given_option *option, const char *expected)
{
    fail("--%s: expected %s, not '%s'", option->spec->name, expected, option->value);
}

uint64_t option_duration(const struct given_option *option)
{
    uint64_t nanoseconds;

    if (!parse_duration(span_of(option->value), &nanoseconds))
        option_refuse(option, "a duration with its unit, such as 250us, 1.5ms or 2s");
    return nanoseconds;
}

void option_ids(const struct given_option *option, struct intervals *ids)
{
    if (!intervals_add_list(ids, span_of(option->value)))
        option_refuse(option, "a list of numbers, such as 1,3-5");
}

uint64_t option_number(const struct given_option *option, uint64_t least, uint64_t most)
{
    uint64_t number;

    if (!span_to_decimal(span_of(option->value), &number) || number < least || number > most)
        option_refuse(option,
                      format_string("a whole number from %" PRIu64 " to %" PRIu64, least, most));
    return number;
}

uint64_t option_address(const struct given_option *option)
{
    uint64_t address;

    if (!span_to_hex(span_of(option->value), &address))
        option_refuse(option, "a hexadecimal address, such as 0x40400000");
    return address;
}

const char *option_after_pattern(const struct given_option *option, struct patterns *patterns)
{
    const char *equals = strrchr(option->value, '=');

    if (!equals)
        return option->value;
    if (equals == option->value)
        return NULL;

    char *expression = copy_span((struct span){option->value, (size_t)(equals - option->value)});
    char *name = format_string("--%s", option->spec->name);

    patterns_add(patterns, expression, PATTERN_EXTENDED, name);
    free(name);
    free(expression);
    return equals + 1;
}

unsigned option_choice(const struct given_option *option, const char *const choices[])
{
    struct output list = {0};

    for (unsigned i = 0; choices[i]; i++)
        if (strcmp(option->value, choices[i]) == 0)
            return i;
    for (unsigned i = 0; choices[i]; i++) {
        if (i > 0)
            output_text(&list, choices[i + 1] ? ", " : " or ");
        output_text(&list, choices[i]);
    }
    output_char(&list, '\0');
    option_refuse(option, output_contents(&list).data);
}

uint64_t option_time_unit(const struct given_option *option)
{
    static const char *const units[] = {"us", "ns", NULL};

    return option_choice(option, units) == 0 ? 1000 : 1;
}

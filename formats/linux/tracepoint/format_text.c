#include "formats/linux/tracepoint/format_text.h"

#include "common/schedule/task_state.h"
#include "formats/encoding/text/scan.h"

enum {
    NESTING_MAX = 32,
};

static bool is_one_of(char c, const char *set)
{
    return c != '\0' && strchr(set, c) != NULL;
}

static bool is_name_character(char c)
{
    return is_digit(c) || c == '_' || is_letter(c);
}

static struct span take_name(struct span *text)
{
    struct span name = {text->data, 0};

    while (name.length < text->length && is_name_character(text->data[name.length]))
        name.length++;
    *text = span_after(*text, name.length);
    return name;
}

static void skip_any_of(struct span *text, const char *set)
{
    while (text->length > 0 && is_one_of(text->data[0], set))
        *text = span_after(*text, 1);
}

struct span format_text_line(struct span text, const char *key)
{
    while (text.length > 0) {
        struct span line = span_take_until(&text, '\n');

        if (span_take_prefix(&line, key))
            return span_trim(line);
    }
    return span_of(NULL);
}

static bool find_number(struct span line, const char *key, uint32_t *value)
{
    uint64_t number = 0;

    if (!scan_past(&line, key) ||
        !span_to_decimal(span_trim(span_take_until(&line, ';')), &number) || number > INT32_MAX)
        return false;
    *value = (uint32_t)number;
    return true;
}

/* Before Linux 2.6.33 a field has no "signed:" attribute. */
static bool type_looks_signed(struct span type)
{
    static const char *const SIGNED[] = {"int",   "long",   "short",   "signed",  "char",
                                         "s8",    "s16",    "s32",     "s64",     "__s8",
                                         "__s16", "__s32",  "__s64",   "int32_t", "int64_t",
                                         "pid_t", "loff_t", "ssize_t", "off_t"};
    const bool is_unsigned = span_find(type, "unsigned") < type.length;

    span_take_prefix(&type, "const ");

    const struct span word = span_take_word(&type);

    for (size_t i = 0; i < COUNT_OF(SIGNED); i++)
        if (span_is(word, SIGNED[i]))
            return !is_unsigned;
    return false;
}

static void parse_declarator(struct span text, struct declaration *field)
{
    if (span_take_prefix(&text, "__data_loc "))
        field->place = PLACE_DATA_LOC;
    else if (span_take_prefix(&text, "__rel_loc "))
        field->place = PLACE_REL_LOC;

    /* The bounds may be any expression, with brackets of its own. */
    for (size_t depth = 0; text.length > 0 && (depth > 0 || span_ends_with(text, "]"));) {
        const char last = text.data[--text.length];

        depth = depth + (last == ']') - (last == '[');
        field->is_array = true;
    }
    text = span_trim(text);

    size_t start = text.length;

    while (start > 0 && is_name_character(text.data[start - 1]))
        start--;
    field->name = span_after(text, start);
    field->type = span_trim((struct span){text.data, start});
}

static bool parse_field(struct span line, struct declaration *field)
{
    uint32_t is_signed = 0;

    *field = (struct declaration){0};
    if (!span_take_prefix(&line, "field:") && !span_take_prefix(&line, "field special:"))
        return false;
    parse_declarator(span_trim(span_take_until(&line, ';')), field);
    field->is_signed =
        find_number(line, "signed:", &is_signed) ? is_signed != 0 : type_looks_signed(field->type);
    return field->name.length > 0 && find_number(line, "offset:", &field->offset) &&
           find_number(line, "size:", &field->size);
}

bool format_text_take_field(struct span *text, struct declaration *field)
{
    while (text->length > 0)
        if (parse_field(span_trim(span_take_until(text, '\n')), field))
            return true;
    return false;
}

/* Up to the next comma that is outside all brackets and quotes. */
static struct span take_argument(struct span *text)
{
    struct span argument = {text->data, 0};
    size_t depth = 0;
    bool escaped = false;
    char quote = '\0';

    for (; argument.length < text->length; argument.length++) {
        const char c = text->data[argument.length];

        if (escaped || c == '\\')
            escaped = !escaped;
        else if (quote != '\0')
            quote = (char)(c == quote ? '\0' : quote);
        else if (is_one_of(c, "\"'"))
            quote = c;
        else if (is_one_of(c, "({["))
            depth++;
        else if (is_one_of(c, ")}]") && depth > 0)
            depth--;
        else if (c == ',' && depth == 0)
            break;
    }
    *text = span_after(*text, argument.length);
    span_take_prefix(text, ",");
    return argument;
}

/* The name in "(void *)REC->ip"; empty if anything is computed from the field. */
static struct span plain_field(struct span argument)
{
    do
        skip_any_of(&argument, " ()*");
    while (!span_starts_with(argument, "REC->") && take_name(&argument).length > 0);
    if (!span_take_prefix(&argument, "REC->"))
        return span_of(NULL);

    const struct span name = take_name(&argument);

    skip_any_of(&argument, " )");
    return argument.length == 0 ? name : span_of(NULL);
}

static bool is_hex(struct span conversion)
{
    return is_one_of(conversion.data[0], "xXp");
}

/* Before Linux 5.5 there are also %pf and %pF. */
static bool is_symbol(struct span conversion)
{
    return conversion.length > 1 && conversion.data[0] == 'p' &&
           is_one_of(conversion.data[1], "sSfFB");
}

static void add_printed_fields(struct span print, bool (*wanted)(struct span conversion),
                               struct names *fields)
{
    struct span pattern = take_argument(&print);

    while (scan_past(&pattern, "%")) {
        static const char MODIFIERS[] = "#+-. 0123456789hlLzZtj";

        if (span_take_prefix(&pattern, "%"))
            continue;
        skip_any_of(&pattern, MODIFIERS);
        while (span_take_prefix(&pattern, "*")) {
            take_argument(&print);
            skip_any_of(&pattern, MODIFIERS);
        }

        const struct span name = plain_field(take_argument(&print));

        if (name.length > 0 && pattern.length > 0 && wanted(pattern))
            names_intern(fields, name);
    }
}

void print_format_hex_fields(struct span print, struct names *fields)
{
    add_printed_fields(print, is_hex, fields);
}

void print_format_symbol_fields(struct span print, struct names *fields)
{
    add_printed_fields(print, is_symbol, fields);
}

/* The value so far inside one pair of parentheses, and what joins the next operand to it. */
struct partial_value {
    uint64_t value;
    char operation;
};

static void combine(struct partial_value *partial, uint64_t operand)
{
    if (partial->operation == '+')
        partial->value += operand;
    else if (partial->operation == '-')
        partial->value -= operand;
    else if (partial->operation == '<')
        partial->value = operand < 64 ? partial->value << operand : 0;
    else
        partial->value |= operand;
}

/*
 * The value of a number, or of an expression in parentheses; 0 if it has none. Macros put every
 * step in parentheses of its own, so operators need no precedence.
 */
static uint64_t evaluate_operand(struct span text)
{
    struct partial_value open[NESTING_MAX] = {{0}};
    size_t depth = 0;

    while (skip_any_of(&text, " "), text.length > 0) {
        uint64_t operand = 0;

        if (depth + 1 < NESTING_MAX && span_take_prefix(&text, "(")) {
            open[++depth] = (struct partial_value){0};
            continue;
        }
        if (is_one_of(text.data[0], "+-|<")) {
            open[depth].operation = text.data[0];
            text = span_after(text, 1);
            continue;
        }
        if (depth > 0 && span_take_prefix(&text, ")")) {
            operand = open[depth--].value;
        } else {
            const struct span number = take_name(&text);

            if (!span_to_number(number, &operand))
                return 0;
        }
        if (depth == 0)
            return operand;
        combine(&open[depth], operand);
    }
    return 0;
}

/* The bits of the states in the table of __print_flags(): `{ 0x01, "S" }`. NULL stands for all. */
static uint64_t bits_of_states(struct span print, const char *letters)
{
    uint64_t bits = 0;

    while (scan_past(&print, "{")) {
        struct span row = span_take_until(&print, '}');
        const uint64_t value = evaluate_operand(span_take_until(&row, ','));

        if (scan_past(&row, "\"") && row.length > 0 &&
            (!letters || is_one_of(row.data[0], letters)))
            bits |= value;
    }
    return bits;
}

uint64_t print_format_exit_mask(struct span print)
{
    return bits_of_states(print, "XZx");
}

/* The first use of the field is the test that chooses between a state's letter and "R". */
uint64_t print_format_sleep_mask(struct span print)
{
    uint64_t mask = 0;

    if (scan_past(&print, "REC->prev_state")) {
        skip_any_of(&print, " ");
        if (span_take_prefix(&print, "?"))
            return UINT64_MAX;
        if (span_take_prefix(&print, "&"))
            mask = evaluate_operand(print);
    }
    /* The test may name a constant that the file does not define. */
    if (!(mask & 1))
        mask = bits_of_states(print, NULL);
    return mask & 1 ? mask : STATE_ASLEEP_BITS;
}

#include "formats/linux/tracepoint/split.h"

#include "formats/encoding/text/scan.h"
#include "formats/linux/tracepoint/pattern.h"

enum {
    FIELDS_MAX = 64, /* the last keeps the rest of the line */
    POINTER_DIGITS = 16,
    MODE_DIGITS_MAX = 7,
};

static size_t name_length(struct span text)
{
    size_t length = 0;

    while (length < text.length && (is_letter(text.data[length]) || text.data[length] == '_' ||
                                    (length > 0 && is_digit(text.data[length]))))
        length++;
    return length;
}

/* Where the next "NAME=" or "[NAME=" starts a word, outside quotes; else the text's length. */
static size_t find_name(struct span text, bool may_be_first)
{
    size_t at = 0;

    if (!may_be_first && span_starts_with(text, "\""))
        at = 1 + span_find(span_after(text, 1), "\"");
    for (; at < text.length; at++) {
        if (at == 0 ? !may_be_first : text.data[at - 1] != ' ')
            continue;

        const struct span rest = span_after(text, at + (text.data[at] == '['));
        const size_t length = name_length(rest);

        if (length > 0 && length < rest.length && rest.data[length] == '=')
            return at;
    }
    return text.length;
}

/* The kernel prints a pointer as 16 digits without 0x. A decimal number does not start with 0. */
static bool is_hex(struct span word, uint64_t *number)
{
    uint64_t decimal;

    return (span_starts_with(word, "0x") ||
            (word.length == POINTER_DIGITS &&
             (word.data[0] == '0' || !span_to_decimal(word, &decimal)))) &&
           span_to_hex(word, number);
}

/* A file's mode is printed in octal, after a 0. Other numbers with a leading 0 are only padded. */
static bool is_octal_mode(struct span name, struct span word, uint64_t *number)
{
    if (!span_ends_with(name, "mode") || !scan_char(&word, '0') || word.length == 0 ||
        word.length > MODE_DIGITS_MAX)
        return false;
    *number = 0;
    for (size_t i = 0; i < word.length; i++) {
        if (word.data[i] < '0' || word.data[i] > '7')
            return false;
        *number = *number * 8 + (uint64_t)(word.data[i] - '0');
    }
    return true;
}

static enum field_kind parse_value(struct span name, struct span text, struct value *value)
{
    struct span rest = text;
    struct span word = scan_word(&rest);
    const bool has_unit = span_starts_with(rest, " [") && span_ends_with(rest, "]");

    /* The option "fields" prints a number twice: "0xffffffff (-1)". */
    if (span_starts_with(word, "0x") && span_starts_with(rest, " (") && span_ends_with(rest, ")")) {
        word = (struct span){rest.data + strlen(" ("), rest.length - strlen(" ()")};
        rest.length = 0;
    }
    if (span_is(name, "prev_state") && parse_task_state(word, PATTERN_STATE, &value->number))
        return FIELD_SIGNED;
    if ((rest.length == 0 || has_unit) && !span_ends_with(name, "comm") &&
        !span_ends_with(name, "name")) {
        if (is_hex(word, &value->number))
            return FIELD_HEX;
        if (is_octal_mode(name, word, &value->number))
            return FIELD_SIGNED;

        const bool is_negative = scan_char(&word, '-');

        if (span_to_decimal(word, &value->number) && (!is_negative || value->number <= INT64_MAX)) {
            const bool is_large = value->number > INT64_MAX;

            value->number = is_negative ? 0 - value->number : value->number;
            return is_large ? FIELD_UNSIGNED : FIELD_SIGNED;
        }
    }
    if (text.length >= 2 && text.data[0] == '"' && span_ends_with(text, "\""))
        text = (struct span){text.data + 1, text.length - 2};
    *value = value_of_span(text);
    return FIELD_TEXT;
}

void split_named_values(struct span text, struct field_list *list)
{
    const size_t first = find_name(text, true);

    if (first > 0)
        field_list_add(list, span_of("text"), FIELD_TEXT,
                       value_of_span(without_last_blanks((struct span){text.data, first})));
    for (text = span_after(text, first); text.length > 0;) {
        const bool is_bracketed = scan_char(&text, '[');
        const struct span name = span_take_until(&text, '=');
        const size_t length =
            list->fields.count + 1 < FIELDS_MAX ? find_name(text, false) : text.length;
        struct span printed = without_last_blanks((struct span){text.data, length});
        struct value value = {0};

        text = span_after(text, length);
        if (span_ends_with(printed, is_bracketed ? "]" : ",") && (is_bracketed || text.length > 0))
            printed.length--;

        const enum field_kind kind = parse_value(name, printed, &value);

        field_list_add(list, name, kind, value);
    }
}

bool split_arguments(struct span text, struct field_list *list)
{
    while (text.length > 0 && list->fields.count < FIELDS_MAX) {
        const struct span name = {text.data, name_length(text)};
        struct value value = {0};

        scan_skip(&text, name.length);
        if (name.length == 0 || !span_take_prefix(&text, ": ") || !scan_hex(&text, &value.number))
            return false;
        field_list_add(list, name, FIELD_HEX, value);
        span_take_prefix(&text, ", ");
    }
    return text.length == 0;
}

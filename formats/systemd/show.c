#include "formats/systemd/show.h"

#include "common/base/diag.h"
#include "common/io/lines.h"
#include "formats/encoding/text/findings.h"

enum {
    SNIFF_SIZE = 16 << 10
};

static const char *const KEYS[SHOW_KEY_COUNT] = {
    [SHOW_FIRMWARE] = "FirmwareTimestampMonotonic",
    [SHOW_LOADER] = "LoaderTimestampMonotonic",
    [SHOW_INITRD] = "InitRDTimestampMonotonic",
    [SHOW_USERSPACE] = "UserspaceTimestampMonotonic",
    [SHOW_SECURITY] = "SecurityStartTimestampMonotonic",
    [SHOW_FINISH] = "FinishTimestampMonotonic",
    [SHOW_INACTIVE_EXIT] = "InactiveExitTimestampMonotonic",
    [SHOW_ACTIVE_ENTER] = "ActiveEnterTimestampMonotonic",
    [SHOW_INACTIVE_ENTER] = "InactiveEnterTimestampMonotonic",
    [SHOW_CONDITION] = "ConditionTimestampMonotonic",
    [SHOW_EXEC_START] = "ExecMainStartTimestampMonotonic",
    [SHOW_MAIN_PID] = "ExecMainPID",
    [SHOW_ID] = "Id",
    [SHOW_NAMES] = "Names",
    [SHOW_AFTER] = "After",
    [SHOW_RESULT] = "Result",
};

struct show_parser {
    struct show show;
    struct show_block unit; /* the one being read */
    struct lines lines;
    struct findings *findings;
    struct output text;
};

/* Leaves the value in `line`. Empty if the line is no property. */
static struct span take_key(struct span *line)
{
    size_t length = 0;

    while (length < line->length && (is_letter(line->data[length]) || is_digit(line->data[length])))
        length++;
    if (length == line->length || line->data[length] != '=')
        return (struct span){0};
    return span_take_until(line, '=');
}

static enum show_key find_key(struct span name)
{
    enum show_key key = 0;

    while (key < SHOW_KEY_COUNT && !span_is(name, KEYS[key]))
        key++;
    return key;
}

bool show_recognise(struct input *in)
{
    const struct span bytes = input_peek(in, SNIFF_SIZE);

    if (!looks_like_text(bytes))
        return false;

    struct input *start = input_from_memory(bytes, in->name);
    struct lines lines = lines_open(start);
    size_t properties = 0, others = 0;
    bool is_systemd = false;

    for (struct span line; lines_next(&lines, &line);) {
        line = span_trim(line);

        const struct span name = take_key(&line);

        is_systemd |= find_key(name) <= SHOW_ID;
        properties += name.length > 0;
        others += name.length == 0 && line.length > 0;
    }
    lines_close(&lines);
    input_close(start);
    return is_systemd && properties > others;
}

/* systemctl quotes a name in a list as a shell would need it: "dev-disk-by\\x2duuid.device". */
static struct span unquote_list(struct show_parser *parser, struct span list)
{
    bool is_quoted = false;

    output_clear(&parser->text);
    for (size_t i = 0; i < list.length; i++) {
        if (list.data[i] == '"') {
            is_quoted = !is_quoted;
            continue;
        }
        i += is_quoted && list.data[i] == '\\' && i + 1 < list.length;
        output_span(&parser->text, span_of_bytes(list.data + i, 1));
    }
    return pool_copy(&parser->show.texts, output_contents(&parser->text));
}

static _Noreturn void refuse_second_boot(const struct show_parser *parser, struct span subject)
{
    fail("%s:%" PRIu64 ": %.*s comes twice, with different times; save each boot's 'systemctl "
         "show' in a file of its own",
         parser->lines.in->name, parser->lines.number, SPAN_ARGS(subject));
}

static void end_unit(struct show_parser *parser)
{
    struct show *show = &parser->show;
    const struct show_block unit = parser->unit;

    parser->unit = (struct show_block){0};
    if (unit.id.length == 0) {
        if (unit.numbers[SHOW_INACTIVE_EXIT] != 0)
            findings_add_line(parser->findings, &FINDING_GARBLED_RECORDS, 1, parser->lines.number);
        return;
    }

    const uint32_t index = names_intern(&show->ids, unit.id);

    if (index == show->units.count)
        array_push(&show->units, unit);
    else if (show->units.items[index].numbers[SHOW_INACTIVE_EXIT] !=
             unit.numbers[SHOW_INACTIVE_EXIT])
        refuse_second_boot(parser, unit.id);
}

static bool take_number(struct show_parser *parser, struct show_block *block, enum show_key key,
                        struct span value)
{
    const bool is_time = key < SHOW_MAIN_PID;
    uint64_t number;

    /* The firmware's time is added to the others, so each has half of the range. */
    if (!span_to_decimal(value, &number) || number > (is_time ? TIME_MAX / 2000 : INT32_MAX))
        return false;
    number *= is_time ? 1000 : 1;
    if (show_has(block, key) && block->numbers[key] != number)
        refuse_second_boot(parser, span_of(KEYS[key]));
    block->numbers[key] = number;
    return true;
}

/* False if the value is not valid. */
static bool take_property(struct show_parser *parser, enum show_key key, struct span value)
{
    struct show_block *block = key < SHOW_INACTIVE_EXIT ? &parser->show.manager : &parser->unit;

    /* No empty line separates the outputs of two commands. */
    if (show_has(&parser->unit, key))
        end_unit(parser);
    if (key == SHOW_ID)
        block->id = pool_copy(&parser->show.texts, value);
    else if (key == SHOW_RESULT)
        block->result = pool_copy(&parser->show.texts, value);
    else if (key == SHOW_NAMES)
        block->names = unquote_list(parser, value);
    else if (key == SHOW_AFTER)
        block->after = unquote_list(parser, value);
    else if (!take_number(parser, block, key, value))
        return false;
    block->keys |= UINT32_C(1) << key;
    return true;
}

struct show show_parse(struct input *in, struct findings *findings)
{
    struct show_parser parser = {.lines = lines_open(in), .findings = findings};
    uint64_t last_property = 0;

    for (struct span line; lines_next(&parser.lines, &line);) {
        line = span_trim(line);

        const struct span name = take_key(&line);
        const enum show_key key = find_key(name);

        lines_check_distance(&parser.lines, last_property);
        if (key < SHOW_KEY_COUNT)
            last_property = parser.lines.number;
        if (name.length == 0 && line.length == 0)
            end_unit(&parser);
        else if (parser.lines.unfinished)
            findings_add_cut_line(findings, parser.lines.number);
        else if (name.length == 0 || (key < SHOW_KEY_COUNT && !take_property(&parser, key, line)))
            findings_add_line(findings, &TEXT_FOREIGN_LINES, 1, parser.lines.number);
    }
    end_unit(&parser);
    lines_close(&parser.lines);
    output_free(&parser.text);
    return parser.show;
}

void show_free(struct show *show)
{
    array_free(&show->units);
    names_free(&show->ids);
    pool_free(&show->texts);
}

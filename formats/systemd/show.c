#include "formats/systemd/show.h"

#include "common/base/diag.h"
#include "common/io/lines.h"
#include "formats/encoding/text/findings.h"

struct show_parser {
    struct show show;
    struct show_block unit; /* the one being read */
    struct lines lines;
    struct findings *findings;
    struct output text;
};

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
        refuse_second_boot(parser, span_of(SHOW_KEYS[key]));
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

        const struct span name = show_take_name(&line);
        const enum show_key key = show_find_key(name);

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

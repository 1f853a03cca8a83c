#include "formats/systemd/properties.h"

#include "common/io/lines.h"

enum {
    SNIFF_SIZE = 16 << 10,
    TEXT_SNIFF_SIZE = 512,
    OTHER_LINES_MAX = 16, /* more than there are properties so far */
};

const char *const SHOW_KEYS[SHOW_KEY_COUNT] = {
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
    [SHOW_EXEC_HANDOFF] = "ExecMainHandoffTimestampMonotonic",
    [SHOW_MAIN_PID] = "ExecMainPID",
    [SHOW_ID] = "Id",
    [SHOW_NAMES] = "Names",
    [SHOW_AFTER] = "After",
    [SHOW_RESULT] = "Result",
};

struct span show_take_name(struct span *line)
{
    size_t length = 0;

    while (length < line->length && (is_letter(line->data[length]) || is_digit(line->data[length])))
        length++;
    if (length == line->length || line->data[length] != '=')
        return (struct span){0};
    return span_take_until(line, '=');
}

enum show_key show_find_key(struct span name)
{
    enum show_key key = 0;

    while (key < SHOW_KEY_COUNT && !span_is(name, SHOW_KEYS[key]))
        key++;
    return key;
}

bool show_recognise(struct input *in)
{
    if (!looks_like_text(input_peek(in, TEXT_SNIFF_SIZE)))
        return false;

    struct input *start = input_look_ahead(in, SNIFF_SIZE);
    struct lines lines = lines_open(start);
    size_t properties = 0, others = 0;
    bool is_systemd = false;

    for (struct span line; others <= properties + OTHER_LINES_MAX && lines_next(&lines, &line);) {
        line = span_trim(line);

        const struct span name = show_take_name(&line);

        is_systemd |= show_find_key(name) <= SHOW_ID;
        properties += name.length > 0;
        others += name.length == 0 && line.length > 0;
    }
    lines_close(&lines);
    input_close(start);
    return is_systemd && properties > others;
}

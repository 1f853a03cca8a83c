#include "formats/perf/text/margin.h"

#include "formats/encoding/text/scan.h"
#include "formats/perf/text/line.h"

enum {
    SNIFFED_LINES_MAX = 2000 /* the header of a large machine is long */
};

/* As rsyslog writes it. */
static const char ESCAPED_TAB[] = "#011";

/* Numbers may have any width and any padding. */
static struct span without_number(struct span text)
{
    while (text.length > 0 && (is_digit(text.data[0]) || is_blank(text.data[0])))
        scan_skip(&text, 1);
    return text;
}

static bool take_prefix(const struct script_margin *margin, struct span *line)
{
    struct span prefix = {margin->prefix, margin->prefix_length};
    struct span rest = *line;
    uint64_t number;

    for (struct span mark; (mark = without_number(prefix)).length > 0;) {
        rest = without_number(rest);
        if (rest.length == 0 ||
            (rest.data[0] != mark.data[0] && !(is_letter(rest.data[0]) && is_letter(mark.data[0]))))
            return false;
        scan_skip(&rest, 1);
        prefix = span_after(mark, 1);
    }
    while (span_take_word(&prefix).length > 0) {
        scan_blanks(&rest);
        if (!scan_decimal(&rest, &number))
            return false;
    }
    *line = rest;
    return true;
}

struct span script_without_margin(const struct script_margin *margin, struct span line)
{
    if (take_prefix(margin, &line))
        for (size_t i = 0; i < margin->blanks && line.length > 0 && is_blank(line.data[0]); i++)
            scan_skip(&line, 1);
    span_take_prefix(&line, ESCAPED_TAB);
    return line;
}

bool script_next_line_in_margin(struct lines *lines, const struct script_margin *margin,
                                struct span *line)
{
    while (lines_next(lines, line)) {
        *line = script_without_margin(margin, *line);
        if (!margin->is_double_spaced || lines->number % 2 != margin->added_parity ||
            span_trim(*line).length > 0)
            return true;
    }
    return false;
}

/* `text` is all that stands before perf's own part of a line. */
static struct script_margin margin_of(struct span text)
{
    const struct span prefix = without_last_blanks(text);
    struct script_margin margin = {0};

    if (text.length > 0 && prefix.length <= sizeof margin.prefix) {
        memcpy(margin.prefix, prefix.data, prefix.length);
        margin.prefix_length = prefix.length;
        margin.blanks = text.length - prefix.length;
        margin.exists = true;
    }
    return margin;
}

/* perf prints a tab, and then an address that ends 16 columns later. */
static bool starts_frame(struct span text)
{
    uint64_t value;

    if (!(scan_char(&text, '\t') || span_take_prefix(&text, ESCAPED_TAB)) ||
        text.length < ADDRESS_WIDTH ||
        (text.length > ADDRESS_WIDTH && text.data[ADDRESS_WIDTH] != ' '))
        return false;
    text.length = ADDRESS_WIDTH;
    while (scan_char(&text, ' '))
        continue;
    return span_to_hex(text, &value);
}

static bool find_by_tab(struct span line, struct script_margin *margin)
{
    for (size_t at = 0; (at = find_either(line, at, '\t', ESCAPED_TAB[0])) < line.length; at++) {
        if (starts_frame(span_after(line, at))) {
            *margin = margin_of((struct span){line.data, at});
            return true;
        }
    }
    return false;
}

/* Where tabs have become blanks, the margin is what a frame shares with the line above it. */
static bool find_by_head(struct span line, struct span head, struct script_margin *margin)
{
    struct script_frame frame;

    if (!script_parse_frame(script_take_ip(&line), false, &frame))
        return false;
    *margin = margin_of(line);
    if (!take_prefix(margin, &head))
        return false;
    margin->blanks = scan_blanks(&head);
    margin->exists = margin->prefix_length + margin->blanks > 0;
    return true;
}

/* Without call chains a thread's name is padded to 16 columns, so what precedes them was added. */
static struct script_margin margin_by_name(struct span line, struct span comm)
{
    const size_t end = comm.length > 0 ? (size_t)(comm.data - line.data) + comm.length : 0;

    if (end <= COMM_WIDTH || !is_blank(line.data[end - COMM_WIDTH - 1]) ||
        line.data[end - COMM_WIDTH] != ' ')
        return (struct script_margin){0};
    return margin_of((struct span){line.data, end - COMM_WIDTH});
}

struct script_margin script_margin_find(struct input *start)
{
    struct lines lines = lines_open(start);
    struct script_margin margin = {0};
    struct script_margin flat = {0}; /* in case there are no frames */
    struct output opener = {0};      /* the last line that frames may follow */
    uint64_t opener_number = 0;
    bool found = false;

    for (struct span line;
         !found && lines.number < SNIFFED_LINES_MAX && lines_next(&lines, &line);) {
        struct script_head head;
        const bool is_head = script_parse_head(line, &SCRIPT_ANY_COLUMNS, &head);
        const bool is_timed = is_head && head.has_time;
        const bool is_near = opener_number > 0 && lines.number - opener_number <= 2;

        if (is_timed) {
            flat = flat.exists ? flat : margin_by_name(line, head.comm);
        } else if (find_by_tab(line, &margin) ||
                   (is_near && find_by_head(line, output_contents(&opener), &margin))) {
            margin.is_double_spaced = is_near && lines.number - opener_number == 2;
            margin.added_parity = (lines.number + 1) % 2;
            margin.exists |= margin.is_double_spaced;
            found = true;
        }
        if (is_timed && script_take_ip(&head.rest).length == 0) {
            output_clear(&opener);
            output_span(&opener, line);
            opener_number = lines.number;
        }
    }
    output_free(&opener);
    lines_close(&lines);
    return found ? margin : flat;
}

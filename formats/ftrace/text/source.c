#include "formats/ftrace/text/source.h"

#include "formats/ftrace/text/line.h"

enum {
    SNIFF_SIZE = 256
};

static bool is_html(struct input *in)
{
    static const char *const STARTS[] = {"<!DOCTYPE", "<!doctype", "<html", "<HTML",
                                         "<head",     "<script",   "<!--"};
    struct input *start = input_look_ahead(in, SNIFF_SIZE);
    struct lines lines = lines_open(start);
    struct span line = {0};
    bool found = false;

    while (line.length == 0 && lines_next(&lines, &line))
        line = span_trim(line);
    for (size_t i = 0; i < COUNT_OF(STARTS); i++)
        found |= span_starts_with(line, STARTS[i]);
    lines_close(&lines);
    input_close(start);
    return found;
}

struct text_source text_source_open(struct input *in)
{
    return (struct text_source){lines_open(in), is_html(in) ? SOURCE_MARKUP : SOURCE_PLAIN};
}

/* Leaves what follows the opening, if the line has one. */
static enum source_place find_opening(struct span *line)
{
    struct span rest = span_trim(*line);

    if (span_take_prefix(&rest, "var linuxPerfData = \"")) {
        *line = rest;
        return SOURCE_STRING;
    }
    while (span_starts_with(rest, "<")) {
        const struct span tag = span_take_until(&rest, '>');

        if (span_starts_with(tag, "<script") && span_find(tag, "\"trace-data\"") < tag.length) {
            *line = rest;
            return SOURCE_SCRIPT_START;
        }
    }
    return SOURCE_MARKUP;
}

static void drop_suffix(struct span *line, const char *suffix)
{
    if (span_ends_with(*line, suffix))
        line->length -= strlen(suffix);
}

/* Each line of the string but its last ends with a backslash. */
static void take_from_string(struct text_source *source, struct span *line)
{
    if (!span_ends_with(*line, "\\") && !source->lines.unfinished) {
        source->place = SOURCE_MARKUP;
        drop_suffix(line, "\";");
    }
    drop_suffix(line, "\\");
    drop_suffix(line, "\\n");
}

/* Other elements of trace data hold JSON, or a list of processes. */
static bool take_from_script(struct text_source *source, struct span *line)
{
    const size_t end = span_find(*line, "</script>");
    const bool ends = end < line->length;
    struct ftrace_line parsed;

    line->length = end;
    if (source->place == SOURCE_SCRIPT_START && span_trim(*line).length > 0) {
        ftrace_line_parse(*line, &parsed);
        source->place = parsed.kind == LINE_FOREIGN ? SOURCE_MARKUP : SOURCE_SCRIPT;
    }

    const bool is_text = source->place == SOURCE_SCRIPT;

    if (ends) {
        source->place = SOURCE_MARKUP;
        source->lines.unfinished = false;
    }
    return is_text;
}

bool text_source_next_in_html(struct text_source *source, struct span *line)
{
    while (lines_next(&source->lines, line)) {
        if (source->place == SOURCE_MARKUP)
            source->place = find_opening(line);
        if (source->place == SOURCE_STRING) {
            take_from_string(source, line);
            return true;
        }
        if (source->place != SOURCE_MARKUP && take_from_script(source, line))
            return true;
    }
    return false;
}

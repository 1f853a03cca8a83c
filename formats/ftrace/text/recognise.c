#include "formats/ftrace/text/recognise.h"

#include "formats/ftrace/text/line.h"
#include "formats/ftrace/text/source.h"

enum {
    FIRST_SNIFF_SIZE = 512,
    SNIFF_SIZE = 16 << 10,
    HTML_SNIFF_SIZE = 16 << 20, /* the viewer, of some megabytes, comes before the trace */
    VOTES_MAX = 64,
};

/* A header decides, if little comes before it. Otherwise most lines must be records. */
static bool holds_records(struct text_source *source)
{
    size_t records = 0, callers = 0, foreign = 0;
    struct ftrace_line line;
    struct span text;

    while (records + foreign < VOTES_MAX && text_source_next(source, &text)) {
        ftrace_line_parse(text, &line);
        if (line.kind == LINE_TRACER && foreign <= (line.body.length > 0 ? 3 : 0))
            return true;
        records += line.kind >= LINE_EVENT || line.kind == LINE_LOST;
        callers += line.kind == LINE_CALLER;
        foreign += line.kind == LINE_FOREIGN && !source->lines.unfinished;
    }
    return records > 0 && records + callers > foreign;
}

bool ftrace_text_recognise(struct input *in)
{
    if (!looks_like_text(input_peek(in, FIRST_SNIFF_SIZE)))
        return false;

    const bool is_html = text_source_open(in).place != SOURCE_PLAIN;
    struct input *start = input_look_ahead(in, is_html ? HTML_SNIFF_SIZE : SNIFF_SIZE);
    struct text_source source = text_source_open(start);
    const bool found = holds_records(&source);

    lines_close(&source.lines);
    input_close(start);
    return found;
}

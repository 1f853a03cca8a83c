#include "formats/folded/read/recognise.h"

#include "formats/folded/read/count.h"
#include "formats/folded/read/stack_map.h"
#include "formats/folded/write/write.h"

enum {
    SNIFF_SIZE = 64 << 10,
    LONG_SNIFF_SIZE = 16 << 20, /* for a first line that is longer than that */
};

struct folded_line_counts {
    size_t stacks, with_callees, with_two_counts, others;
    bool is_failure_line;
};

static struct folded_line_counts count_lines(struct input *in, size_t size)
{
    const struct span bytes = input_peek(in, size);
    struct input *start = input_look_ahead(in, bytes.length);
    struct lines lines = lines_open(start);
    struct folded_line_counts counts = {0};
    struct folded_count count;

    for (struct span line;
         lines_next(&lines, &line) && !(lines.unfinished && bytes.length == size);) {
        line = span_trim(line);
        counts.is_failure_line |= span_ends_with(line, FOLDED_FAILURE_LINE);
        if (line.length == 0 || line.data[0] == '#')
            continue;
        if (!folded_take_count(&line, &count)) {
            counts.others += !lines.unfinished;
            continue;
        }
        counts.stacks++;
        counts.with_callees += memchr(line.data, ';', line.length) != NULL;
        counts.with_two_counts += folded_take_count(&line, &count);
    }
    lines_close(&lines);
    input_close(start);
    return counts;
}

unsigned folded_recognise(struct input *in)
{
    if (!looks_like_text(input_peek(in, SNIFF_SIZE)))
        return 0;

    struct folded_line_counts counts = count_lines(in, SNIFF_SIZE);

    if (counts.stacks + counts.others == 0)
        counts = count_lines(in, LONG_SNIFF_SIZE);
    if (counts.is_failure_line && counts.others == 0)
        return 1;
    if (counts.with_callees == 0 || counts.others > counts.stacks)
        return 0;
    return counts.with_two_counts == counts.stacks ? 2 : 1;
}

bool stack_map_recognise(struct input *in)
{
    const struct span bytes = input_peek(in, SNIFF_SIZE);

    if (!looks_like_text(bytes))
        return false;

    struct input *start = input_look_ahead(in, bytes.length);
    struct findings findings = {0};
    struct stack_map_parser parser = {lines_open(start), .findings = &findings};
    const struct stack_map_entry *entry = &parser.entry;
    bool found = false;

    /* Indented lines and a number are not enough. */
    while (!found && stack_map_next(&parser))
        found = entry->has_stack && (entry->map != NONE || entry->tid != NONE || entry->has_waker ||
                                     parser.has_heading);
    stack_map_free(&parser);
    findings_clear(&findings);
    input_close(start);
    return found;
}

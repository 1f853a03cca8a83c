#include "formats/encoding/text/terminal.h"

enum {
    ESCAPE = 0x1b,
    DELETE = 0x7f,
};

/* What follows the ECMA-48 sequence whose ESC has been taken off `text`. */
static struct span after_escape(struct span text)
{
    size_t length = 0;

    if (span_take_prefix(&text, "]")) {
        while (length < text.length && text.data[length] != '\a' && text.data[length] != ESCAPE)
            length++;
        /* The ESC of a terminator starts a sequence of its own. */
        return span_after(text, length);
    }
    length = span_take_prefix(&text, "[") ? span_count_between(text, ' ', '?')
                                          : span_count_between(text, ' ', '/');
    /* systemd may cut a sequence short with an ellipsis. */
    return span_after(text, length + (length < text.length && (uint8_t)text.data[length] < DELETE));
}

struct span terminal_clean_line(struct span line, struct output *buffer)
{
    output_clear(buffer);
    while (line.length > 0) {
        const size_t plain = span_count_between(line, ' ', '~');

        output_span(buffer, span_of_bytes(line.data, plain));
        line = span_after(line, plain);
        if (span_take_prefix(&line, "\t") || span_take_prefix(&line, "\xc2\xa0")) {
            output_char(buffer, ' ');
        } else if (line.length > 0) {
            const uint8_t c = (uint8_t)line.data[0];

            line = span_after(line, 1);
            if (c == ESCAPE)
                line = after_escape(line);
            else if (c == '\b' && buffer->used > 0)
                buffer->used--;
            else if (c > DELETE)
                output_char(buffer, (char)c);
        }
    }
    return output_contents(buffer);
}

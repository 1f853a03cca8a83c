#include "formats/boot/line/colours.h"

#include "formats/encoding/text/scan.h"

/* The length of "[0m", "[1m" or "[0;1;39m" at the "[" that starts the text, or 0. "[1ms]" is a
 * time. */
static size_t colour_length(struct span text)
{
    if (text.length < 3 || (text.data[1] != '0' && text.data[1] != '1') ||
        (text.data[2] != 'm' && text.data[2] != ';'))
        return 0;

    const size_t length = 1 + span_count_between(span_after(text, 1), '0', ';');
    const struct span rest = span_after(text, length);

    return span_starts_with(rest, "m") && !span_starts_with(rest, "ms]") ? length + 1 : 0;
}

static size_t find_colour(struct span text)
{
    for (size_t at = 0; at < text.length; at++) {
        const char *bracket = memchr(text.data + at, '[', text.length - at);

        if (!bracket)
            break;
        at = (size_t)(bracket - text.data);
        if (colour_length(span_after(text, at)) > 0)
            return at;
    }
    return text.length;
}

static struct span without_escape(struct span text)
{
    static const char *const spellings[] = {"^[", "#033", "\\033", "\\x1b", "\\e", "␛", "�"};

    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (span_ends_with(text, spellings[i]))
            return (struct span){text.data, text.length - strlen(spellings[i])};
    return text;
}

struct span colours_remove(struct span line, struct output *buffer)
{
    size_t at = find_colour(line);

    if (at == line.length)
        return line;
    output_clear(buffer);
    for (; at < line.length; at = find_colour(line)) {
        output_span(buffer, without_escape((struct span){line.data, at}));
        line = span_after(line, at);
        line = span_after(line, colour_length(line));
    }
    output_span(buffer, line);
    return output_contents(buffer);
}

#include "tools/ubt-check/page.h"

#include "common/base/memory.h"

enum {
    HEADING_WIDTH = 9,
    TEXT_WIDTH = 80 - HEADING_WIDTH,
};

/* Breaks valid UTF-8 at the last blank that fits, or inside a word that is longer than a line. */
static struct span take_line(struct span *text)
{
    size_t length = 0;
    size_t blank = 0;

    for (size_t columns = 0; length < text->length; length++) {
        if (text->data[length] == ' ')
            blank = length;
        if ((text->data[length] & 0xc0) != 0x80 && columns++ == TEXT_WIDTH)
            break;
    }

    const bool at_blank = length < text->length && blank > 0;
    const struct span line = {text->data, at_blank ? blank : length};

    *text = span_after(*text, line.length + at_blank);
    return line;
}

void page_print(struct page *page, enum tone tone, const char *heading)
{
    static const char *const colours[] = {
        [TONE_GOOD] = "32", [TONE_DOUBTFUL] = "33", [TONE_BAD] = "1;31"};
    struct output escaped = {0};

    output_escaped(&escaped, output_contents(&page->paragraph), ESCAPE_TERMINAL);
    for (struct span text = output_contents(&escaped); text.length > 0; heading = "") {
        if (page->coloured && tone != TONE_PLAIN && heading[0])
            output_format(page->out, "\033[%sm%s\033[m", colours[tone], heading);
        else
            output_text(page->out, heading);
        output_repeat(page->out, ' ',
                      HEADING_WIDTH - (size_t)min_u64(strlen(heading), HEADING_WIDTH - 1));
        output_span(page->out, take_line(&text));
        output_char(page->out, '\n');
    }
    output_free(&escaped);
    output_clear(&page->paragraph);
}

void page_say(struct page *page, enum tone tone, const char *heading, const char *format, ...)
{
    va_list values;

    va_start(values, format);

    char *text = format_string_from(format, values);

    va_end(values);
    output_text(&page->paragraph, text);
    free(text);
    page_print(page, tone, heading);
}

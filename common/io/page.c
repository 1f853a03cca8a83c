#include "common/io/page.h"

#include "common/base/memory.h"
#include "common/io/elide.h"
#include "common/io/markdown.h"

enum {
    HEADING_WIDTH = 9,
    TEXT_WIDTH = PAGE_WIDTH - HEADING_WIDTH,
};

/* Breaks valid UTF-8 at the last blank that fits, or inside a word that is longer than a line. */
static struct span take_line(struct span *text, size_t width)
{
    size_t length = 0;
    size_t blank = 0;

    for (size_t columns = 0; length < text->length; length++) {
        if (text->data[length] == ' ')
            blank = length;
        if ((text->data[length] & 0xc0) != 0x80 && columns++ == width)
            break;
    }

    const bool at_blank = length < text->length && blank > 0;
    const struct span line = {text->data, at_blank ? blank : length};

    *text = span_after(*text, line.length + at_blank);
    return line;
}

static void put_line(struct output *out, struct span *text, bool is_last)
{
    static const char ellipsis[] = " ...";
    const bool is_cut = is_last && escape_width(*text) > TEXT_WIDTH;

    output_span(out, take_line(text, TEXT_WIDTH - (is_cut ? strlen(ellipsis) : 0)));
    output_format(out, "%s\n", is_cut ? ellipsis : "");
    if (is_cut)
        text->length = 0;
}

static void print_wrapped(struct page *page, enum tone tone, const char *heading)
{
    static const char *const colours[] = {
        [TONE_GOOD] = "32", [TONE_DOUBTFUL] = "33", [TONE_BAD] = "1;31"};
    struct output escaped = {0};
    size_t lines = 0;

    output_escaped(&escaped, output_contents(&page->paragraph), ESCAPE_TERMINAL);
    for (struct span text = output_contents(&escaped); text.length > 0; heading = "") {
        if (page->coloured && tone != TONE_PLAIN && heading[0])
            output_format(page->out, "\033[%sm%s\033[m", colours[tone], heading);
        else
            output_text(page->out, heading);
        output_repeat(page->out, ' ',
                      HEADING_WIDTH - (size_t)min_u64(strlen(heading), HEADING_WIDTH - 1));
        put_line(page->out, &text, ++lines == page->paragraph_lines);
    }
    output_free(&escaped);
}

void page_print(struct page *page, enum tone tone, const char *heading)
{
    if (!page->is_markdown) {
        print_wrapped(page, tone, heading);
    } else if (page->paragraph.used > 0) {
        output_format(page->out, "- **%s:** ", heading);
        output_span(page->out, output_contents(&page->paragraph));
        output_char(page->out, '\n');
    }
    output_clear(&page->paragraph);
}

void page_print_title(struct page *page)
{
    output_text(page->out, page->is_markdown ? "**" : "");
    output_escaped_elided(page->out, output_contents(&page->paragraph),
                          page->is_markdown ? SIZE_MAX : PAGE_WIDTH);
    output_text(page->out, page->is_markdown ? "**\n" : "\n");
    output_clear(&page->paragraph);
}

static PRINTF_LIKE(2, 0) void add_formatted(struct page *page, const char *format, va_list values)
{
    char *text = format_string_from(format, values);

    if (page->is_markdown)
        output_escaped(&page->paragraph, span_of(text), ESCAPE_MARKDOWN);
    else
        output_text(&page->paragraph, text);
    free(text);
}

void page_add(struct page *page, const char *format, ...)
{
    va_list values;

    va_start(values, format);
    add_formatted(page, format, values);
    va_end(values);
}

void page_add_code(struct page *page, struct span text, size_t width)
{
    if (page->is_markdown)
        markdown_code(&page->paragraph, text);
    else
        output_escaped_elided(&page->paragraph, text, width);
}

void page_say(struct page *page, enum tone tone, const char *heading, const char *format, ...)
{
    va_list values;

    va_start(values, format);
    add_formatted(page, format, values);
    va_end(values);
    page_print(page, tone, heading);
}

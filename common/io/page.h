/*
 * Text for people: a column of headings, and beside each a paragraph wrapped at 80 columns. In
 * Markdown each paragraph is an item of a list.
 */
#ifndef UBT_IO_PAGE_H
#define UBT_IO_PAGE_H

#include "common/io/output.h"

enum {
    PAGE_WIDTH = 80
};

enum tone {
    TONE_PLAIN,
    TONE_GOOD,
    TONE_DOUBTFUL,
    TONE_BAD,
};

struct page {
    struct output *out;
    bool coloured;
    bool is_markdown;
    size_t paragraph_lines;  /* unless 0, a longer paragraph of text is cut, and ends in "..." */
    struct output paragraph; /* not escaped; unless the page is Markdown, the caller may fill it */
};

/* These add to the paragraph. */
void page_add(struct page *page, const char *format, ...) PRINTF_LIKE(2, 3);
/* A name or a command. Text shortens it to `width` characters; Markdown sets it as code. */
void page_add_code(struct page *page, struct span text, size_t width);

/* Prints the paragraph, escaped, and empties it. The heading may be "". */
void page_print(struct page *page, enum tone tone, const char *heading);
/* Prints the paragraph as one line, with no heading, and empties it. */
void page_print_title(struct page *page);
/* Adds to the paragraph first. */
void page_say(struct page *page, enum tone tone, const char *heading, const char *format, ...)
    PRINTF_LIKE(4, 5);

#endif

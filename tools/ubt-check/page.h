/* Text for people: a column of headings, and beside each a paragraph wrapped at 80 columns. */
#ifndef UBT_CHECK_PAGE_H
#define UBT_CHECK_PAGE_H

#include "common/io/output.h"

enum tone {
    TONE_PLAIN,
    TONE_GOOD,
    TONE_DOUBTFUL,
    TONE_BAD,
};

struct page {
    struct output *out;
    bool coloured;
    struct output paragraph; /* for the caller to fill; not escaped */
};

/* Prints the paragraph, escaped, and empties it. The heading may be "". */
void page_print(struct page *page, enum tone tone, const char *heading);
/* Adds to the paragraph first. */
void page_say(struct page *page, enum tone tone, const char *heading, const char *format, ...)
    PRINTF_LIKE(4, 5);

#endif

/*
 * The SVG document that a flame graph and a timeline share: rows of boxes between a heading and a
 * footer. The boxes in the file are for viewers without scripts. Where scripts run, they are
 * replaced by boxes drawn from the page's data. A page is written in this order:
 *
 *     picture_begin(), the boxes,
 *     picture_begin_heading(), its lines, picture_end_heading(),
 *     the data (see data.h), picture_end()
 */
#ifndef UBT_PICTURE_PAGE_PAGE_H
#define UBT_PICTURE_PAGE_PAGE_H

#include "common/io/output.h"

enum {
    PICTURE_MARGIN = 16 /* pixels at either side */
};

/* Between the items of a line. */
#define DOT " \xc2\xb7 "

struct picture_style {
    const char *title; /* these four may be NULL */
    const char *subtitle;
    const char *notes;
    const char *font;
    unsigned width; /* these three are pixels */
    unsigned row_height;
    unsigned font_size;
    bool follows_window;
    uint32_t background; /* 0xrrggbb, or NONE to be light or dark as the viewer prefers */
};

#define PICTURE_DEFAULT_STYLE               \
    {                                       \
        .font_size = 12, .background = NONE \
    }

/* Chooses the width and the height of a row, where they are 0. */
void picture_complete_style(struct picture_style *style);

/* Set the first six, and zero the rest. */
struct picture_page {
    struct output *out;
    const struct picture_style *style;
    const char *title;
    unsigned lines; /* of the heading, besides the title and the subtitle */
    uint64_t rows;
    unsigned gutter;   /* pixels at the left of the rows, for their names */
    unsigned top;      /* of the rows, in pixels */
    unsigned baseline; /* of the heading's latest line */
};

/* `scripts` ends with NULL. They are modules, which follow those that every page has. */
void picture_begin(struct picture_page *page, const unsigned char *const *scripts);
void picture_begin_heading(struct picture_page *page);
/* Moves the baseline down. */
void picture_next_line(struct picture_page *page);
/* Opens a text element on the next line. */
void picture_begin_line(struct picture_page *page, const char *id);
/* Also writes the footer. `note` is XML, for viewers without scripts. */
void picture_end_heading(const struct picture_page *page, const char *note);
void picture_end(const struct picture_page *page);

/* A whole page with no rows, and this message in their place. */
void picture_write_empty(struct picture_page *page, const char *message);

#endif

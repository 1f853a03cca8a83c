/* Draws lines of text on a terminal. Whatever the text holds, it stays text and within its room. */
#ifndef UBT_VIEW_SCREEN_H
#define UBT_VIEW_SCREEN_H

#include "common/io/output.h"
#include "common/io/terminal_size.h"

enum style {
    STYLE_PLAIN,
    STYLE_BOLD,
    STYLE_SELECTED,
    STYLE_MATCH,
    STYLE_HOT,
    STYLE_WARM,
    STYLE_FAILED,
    STYLE_FLAME, /* the first of FLAME_STYLES */
};

enum {
    FLAME_STYLES = 4
};

struct screen {
    struct output *out;
    bool has_colour;
    struct terminal_size size;
    size_t line, column; /* where the next text goes */
};

/* Goes to the top left corner. */
void screen_begin(struct screen *screen);
void screen_style(struct screen *screen, enum style style);
/* As much of the text as ends before the column `end`, and before the right edge. */
void screen_text_until(struct screen *screen, struct span text, size_t end);
void screen_text(struct screen *screen, struct span text);
/* Writes blanks up to that column. */
void screen_pad(struct screen *screen, size_t column);
/* Fills the line in the present style, and goes to the next in the plain one. */
void screen_end_line(struct screen *screen);

#endif

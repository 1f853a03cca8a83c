/* The rectangle and labels of a box. Lengths are in 1/100 pixel; draw.js keeps the same rules. */
#ifndef UBT_PICTURE_PAGE_SHAPES_H
#define UBT_PICTURE_PAGE_SHAPES_H

#include "formats/picture/page/page.h"

enum {
    PIXEL = 100,
    LABEL_PADDING = 4 * PIXEL,
    NOTE_GAP = 16 * PIXEL,
    COLOUR_HATCHED = 0x1000000, /* stands for the page's pattern named "hatched" */
};

struct picture_shape {
    uint64_t x;
    uint64_t y;
    uint64_t width;
};

/* `extent` is what the full width stands for, in the unit of `start` and `size`. */
struct picture_shape picture_shape_of(const struct picture_page *page, uint64_t row, uint64_t start,
                                      uint64_t size, uint64_t extent);
void picture_put_rect(const struct picture_page *page, struct picture_shape shape, uint32_t colour);
/* What fits of the name, and at the right end the note, which is XML, if both fit. */
void picture_put_labels(const struct picture_page *page, struct picture_shape shape,
                        struct span name, struct span note);
/* A text at `x` in the row that starts at `y`. `class` may be NULL. */
void picture_put_text(const struct picture_page *page, const char *class, uint64_t x, uint64_t y,
                      struct span xml);

#endif

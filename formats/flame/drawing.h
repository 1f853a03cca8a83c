/* What the two halves of the SVG writer share: page.c, and frames.c for the graph on that page. */
#ifndef UBT_FLAME_DRAWING_H
#define UBT_FLAME_DRAWING_H

#include "formats/flame/layout.h"

struct drawing {
    struct output *out;
    const struct flame_data *data;
    const struct flame_style *style;
    struct flame_layout layout;
    uint64_t largest_change; /* of any frame of a differential graph */
    unsigned top;            /* of the frames, in pixels */
};

void flame_draw_frames(const struct drawing *drawing);

/* The bytes of viewer.js and a NUL, which the Makefile compiles in. */
extern const unsigned char formats_flame_viewer_js[];

#endif

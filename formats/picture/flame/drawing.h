/* What the parts of the writer share: page.c, frames.c for the frames, and tree.c for the data. */
#ifndef UBT_PICTURE_FLAME_DRAWING_H
#define UBT_PICTURE_FLAME_DRAWING_H

#include "formats/picture/flame/layout.h"

struct drawing {
    struct picture_page page;
    const struct flame_data *data;
    const struct flame_style *style;
    struct flame_layout layout;
    uint64_t largest_change; /* of any frame in the layout of a differential graph */
};

void flame_draw_frames(const struct drawing *drawing);
void flame_put_tree(const struct drawing *drawing);

#endif

/* A line of a page's heading that says what colours mean. It is written from left to right. */
#ifndef UBT_PICTURE_PAGE_LEGEND_H
#define UBT_PICTURE_PAGE_LEGEND_H

#include "formats/picture/page/page.h"

struct legend {
    const struct picture_page *page;
    uint64_t x;
};

struct legend legend_begin(struct picture_page *page);
void legend_put_swatch(struct legend *legend, uint32_t colour);
void legend_put_caption(struct legend *legend, const char *xml);
void legend_end(const struct legend *legend);

#endif

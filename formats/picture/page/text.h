/* How wide a text is, and names cut to fit. */
#ifndef UBT_PICTURE_PAGE_TEXT_H
#define UBT_PICTURE_PAGE_TEXT_H

#include "formats/picture/page/page.h"

/* Widths are hundredths of a pixel, and enough for the widest of the usual fonts. */
uint64_t picture_text_width(const struct picture_style *style, struct span text);
/* As much as fits, with an ellipsis if that is not all; nothing if too little would be left. */
void picture_put_fitted(struct output *out, const struct picture_style *style, struct span text,
                        uint64_t room);

#endif

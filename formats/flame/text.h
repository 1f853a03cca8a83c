/* The words of a flame graph: weights with their unit, and names cut to fit. */
#ifndef UBT_FLAME_TEXT_H
#define UBT_FLAME_TEXT_H

#include "formats/flame/flame.h"

/* These write XML. "41.11 ms", "1,234.5 bytes", or a bare number if the unit is unknown. */
void flame_put_weight(struct output *out, const struct flame_unit *unit, uint64_t weight);
/* The same with a sign, unless there is no change. */
void flame_put_change(struct output *out, const struct flame_unit *unit, uint64_t from,
                      uint64_t to);

/* Widths are hundredths of a pixel, and enough for the widest of the usual fonts. */
uint64_t flame_text_width(const struct flame_style *style, struct span text);
/* As much as fits, with an ellipsis if that is not all; nothing if too little would be left. */
void flame_put_fitted(struct output *out, const struct flame_style *style, struct span text,
                      uint64_t room);

#endif

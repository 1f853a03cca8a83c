/* Weights with their unit. weights.js writes them in the same way. */
#ifndef UBT_PICTURE_FLAME_WEIGHTS_H
#define UBT_PICTURE_FLAME_WEIGHTS_H

#include "formats/picture/flame/flame.h"

/* These write XML. "41.11 ms", "1,234.5 bytes", or a bare number if the unit is unknown. */
void flame_put_weight(struct output *out, const struct flame_unit *unit, uint64_t weight);
/* The same with a sign, unless there is no change. */
void flame_put_change(struct output *out, const struct flame_unit *unit, uint64_t from,
                      uint64_t to);

#endif

/* Which frames are drawn where scripts do not run. Positions are weights, not yet pixels. */
#ifndef UBT_PICTURE_FLAME_LAYOUT_H
#define UBT_PICTURE_FLAME_LAYOUT_H

#include "formats/picture/flame/flame.h"

struct flame_box {
    struct span name;
    uint32_t depth; /* 0 for "all", and for "beside" or "vanished" next to it */
    struct marks marks;
    bool vanished; /* its weights are what they were before */
    bool remains;  /* the frame still exists; only call paths through it vanished */
    uint64_t start;
    uint64_t total;
    uint64_t self;
    uint64_t count;
    uint64_t count_total; /* with everything below */
};

struct flame_layout {
    ARRAY(struct flame_box) boxes; /* depth first, siblings by name */
    uint64_t whole;                /* what shares are of */
    uint64_t extent;               /* what the full width stands for */
    uint64_t count_total;
    uint64_t vanished; /* the former weight of the call paths that are gone */
    uint32_t rows;
};

struct flame_layout flame_lay_out(const struct flame_data *data, const struct flame_style *style);

#endif

/* A call tree as a flame graph: one SVG file that needs nothing else, with or without scripts. */
#ifndef UBT_PICTURE_FLAME_FLAME_H
#define UBT_PICTURE_FLAME_FLAME_H

#include "common/base/names.h"
#include "common/profile/tree.h"
#include "formats/picture/page/colours.h"
#include "formats/picture/page/page.h"

enum {
    /* Reversing takes time in proportion to stacks times levels, so it stops here. */
    FLAME_REVERSED_LEVELS = 1000,
    /* For viewers without scripts, unless the user chooses the least width. */
    FLAME_STATIC_FRAMES = 10000,
};

/* What a weight of 1 is. */
struct flame_unit {
    uint64_t nanoseconds; /* 0 unless it is a time */
    const char *name;     /* for other units; NULL if unknown */
    uint64_t divisor;     /* a power of ten, which the weights have been multiplied by */
};

struct flame_data {
    const struct tree *tree;   /* finished */
    const struct tree *beside; /* what ran beside that, or NULL; not in a differential graph */
    const struct names *labels;
    struct flame_unit unit;
    const char *counted;  /* what a node's count is of ("calls"), or NULL to leave it out */
    bool is_differential; /* a node's count is its self weight in the "before" profile */
    uint64_t whole;       /* what the full width stands for, if more than the tree's total */
};

struct flame_style {
    struct picture_style page;
    const char *name_type;
    uint64_t least_width; /* millionths of a pixel, or of a percent */
    bool least_is_share;
    bool least_is_chosen;
    const struct picture_palette *palette;
    bool reversed;
    bool inverted;
    bool negated;
};

void flame_write(struct output *out, const struct flame_data *data,
                 const struct flame_style *style);

#endif

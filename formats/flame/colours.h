/* The colours of a flame graph, as 0xrrggbb. Every frame's is light enough for dark text. */
#ifndef UBT_FLAME_COLOURS_H
#define UBT_FLAME_COLOURS_H

#include "formats/flame/flame.h"

/* What a suffix such as _[k] says of a frame. */
enum flame_mark {
    MARK_NONE,
    MARK_KERNEL,
    MARK_JIT,
    MARK_INLINED,
    MARK_WAKER,
    MARK_COUNT,
};

enum {
    COLOUR_ROOT = 0xd5d0c8,
    COLOUR_VANISHED = 0xb4dccb,
    CHANGE_STEPS = 1000,
};

/* Ends with NULL; the first is the default. */
extern const char *const FLAME_PALETTE_NAMES[];
const struct flame_palette *flame_palette(unsigned index);
/* "yellow", "#fffff0". False if it is neither a known name nor of that form. */
bool flame_parse_background(struct span text, uint32_t *colour);
bool flame_is_dark(uint32_t colour);

/* Takes the suffix off the name. */
enum flame_mark flame_take_mark(struct span *name);
const char *flame_mark_name(enum flame_mark mark);

/* Depends on nothing else, so a function looks the same in every graph. */
uint32_t flame_colour(const struct flame_palette *palette, struct span name, enum flame_mark mark);
/* Grey for no change, and fully red or blue for one of CHANGE_STEPS. */
uint32_t flame_change_colour(unsigned steps, bool red);

#endif

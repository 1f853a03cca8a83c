/* The colours of a picture, as 0xrrggbb. Every frame's is light enough for dark text. */
#ifndef UBT_PICTURE_PAGE_COLOURS_H
#define UBT_PICTURE_PAGE_COLOURS_H

#include "common/base/span.h"

struct picture_palette;

/* What a suffix such as _[k] says of a frame. */
enum picture_mark {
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
    COLOUR_FAILED = 0xf29ae0,
    COLOUR_NEUTRAL = 0xe6e3de,
    CHANGE_STEPS = 1000,
};

/* The first of PICTURE_PALETTE_NAMES. */
enum picture_palette_index {
    PALETTE_HOT,
    PALETTE_MEMORY,
    PALETTE_IO,
    PALETTE_RED,
    PALETTE_GREEN,
    PALETTE_BLUE,
    PALETTE_YELLOW,
    PALETTE_PURPLE,
    PALETTE_AQUA,
    PALETTE_ORANGE,
};

/* Ends with NULL; the first is the default. */
extern const char *const PICTURE_PALETTE_NAMES[];
const struct picture_palette *picture_palette(unsigned index);
/* "yellow", "#fffff0". False if it is neither a known name nor of that form. */
bool picture_parse_background(struct span text, uint32_t *colour);
bool picture_is_dark(uint32_t colour);

/* Takes the suffix off the name. */
enum picture_mark picture_take_mark(struct span *name);
const char *picture_mark_name(enum picture_mark mark);

/* Depends on nothing else, so a function looks the same in every graph. */
uint32_t picture_colour(const struct picture_palette *palette, struct span name,
                        enum picture_mark mark);
/* Grey for no change, and fully red or blue for one of CHANGE_STEPS. */
uint32_t picture_change_colour(unsigned steps, bool red);

#endif

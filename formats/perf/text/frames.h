/*
 * Defines the frames of perf script's text, once for each distinct line. Set `kernel` and
 * `has_modules` in a zeroed struct, for one part.
 */
#ifndef UBT_PERF_TEXT_FRAMES_H
#define UBT_PERF_TEXT_FRAMES_H

#include "formats/linux/tracepoint/printed_frames.h"

struct script_frames {
    struct text_frames *kernel;
    bool has_modules;
    struct map by_line; /* to the first of its frames */
    struct names paths;
    ARRAY(uint32_t) modules; /* by id in `paths` */
    struct map inlined;      /* by a line's first frame: how many it has, if several */
    uint32_t newest;         /* the frame that the last line defined, plus one; or 0 */
};

/* For script_frames_find(). */
uint32_t script_frames_define(struct script_frames *frames, struct span line, bool is_leaf,
                              uint64_t key);

/*
 * The first, and outermost, of the line's frames; NONE if it is no frame. Lines are matched by hash
 * alone, as call chains are in chains.c.
 */
static ALWAYS_INLINE uint32_t script_frames_find(struct script_frames *frames, struct span line,
                                                 bool is_leaf)
{
    const uint64_t key = hash_bytes(line) + is_leaf;
    const uint32_t frame = map_get(&frames->by_line, key);

    frames->newest = 0;
    return LIKELY(frame != NONE) ? frame : script_frames_define(frames, line, is_leaf, key);
}

/* How many frames, with ids in a row, the line of this first one has. */
static ALWAYS_INLINE uint32_t script_frames_count(const struct script_frames *frames,
                                                  uint32_t first)
{
    const uint32_t count = map_get(&frames->inlined, first);

    return count == NONE ? 1 : count;
}

/* Gives the last line's frame the source line that is printed under it. */
void script_frames_take_source(struct script_frames *frames, struct span line);
void script_frames_free(struct script_frames *frames);

#endif

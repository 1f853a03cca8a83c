/*
 * Defines the frames of perf script's text, once for each distinct line. Set `kernel` and
 * `has_modules` in a zeroed struct, for one part.
 */
#ifndef UBT_PERF_TEXT_FRAMES_H
#define UBT_PERF_TEXT_FRAMES_H

#include "formats/linux/tracepoint/printed_frames.h"
#include "formats/perf/text/line_hash.h"

/* What is printed in brackets after a symbol. */
struct script_path {
    uint32_t module; /* NONE until it is defined */
    enum module_kind kind;
    bool is_jit_map;
    bool is_plain; /* by script_is_plain_module() */
};

struct script_frames {
    struct text_frames *kernel;
    bool has_modules;
    struct map by_line; /* to the first of its frames */
    struct names path_ids;
    ARRAY(struct script_path) paths;
    uint32_t last_path;    /* of the last new line, if there are paths */
    struct map inlined;    /* by a line's first frame: how many it has, if several */
    uint32_t newest;       /* the frame that the last line defined, plus one; or 0 */
    ARRAY(uint32_t) stack; /* of the open sample, leaf first */
};

/* Lines are matched by hash alone, as call chains are in chains.c. */
static inline uint64_t script_line_key(uint64_t hash, bool is_leaf)
{
    return hash + is_leaf;
}

/* Adds to the stack. False if the line is no frame. */
bool script_frames_take(struct script_frames *frames, struct span line);
/* The same for the lines from `first` up to `end`. Returns the first that is no frame, or `end`. */
size_t script_frames_take_lines(struct script_frames *frames, const struct hashed_lines *hashed,
                                size_t first, size_t end);
/* Gives the last line's frame the source line that is printed under it. */
void script_frames_take_source(struct script_frames *frames, struct span line);
void script_frames_free(struct script_frames *frames);

#endif

/*
 * Frames for the functions that ftrace text names. Set `writer` in a zeroed struct, for one part.
 */
#ifndef UBT_LINUX_TRACEPOINT_PRINTED_FRAMES_H
#define UBT_LINUX_TRACEPOINT_PRINTED_FRAMES_H

#include "common/stream/writer.h"

struct text_frames {
    struct writer *writer;
    uint32_t kernel_plus_one;
    struct names texts;
    struct map ids; /* by text and kind */
};

/* The kernel's module, which is defined at first use. */
uint32_t text_frames_kernel(struct text_frames *frames);
/* For "NAME", "NAME+0x1/0x20 [MODULE]", "NAME <ADDRESS>", "NAME (ADDRESS)" or a bare address. */
uint32_t text_kernel_frame(struct text_frames *frames, enum frame_kind kind, struct span text);
/* For "0x4005d0", "<00000000004005d0>" or "/bin/sh[+0x5d0]". NONE for the 0 that ends a stack. */
uint32_t text_user_frame(struct text_frames *frames, struct span text);
/* Takes "+0x1f" off the end of a symbol, and returns that number, or 0. */
uint64_t take_symbol_offset(struct span *symbol);
void text_frames_free(struct text_frames *frames);

#endif

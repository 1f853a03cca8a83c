/*
 * The layout of what `trace calls` and `trace funclist` save: chunks, each a header and records, in
 * the target's byte order. There is no magic number, so the layout is the one under which the most
 * records are plausible.
 */
#ifndef UBT_UBOOT_LAYOUT_H
#define UBT_UBOOT_LAYOUT_H

#include "common/base/bytes.h"
#include "common/io/input.h"

enum {
    UBOOT_CALL_SIZE = 12,
    UBOOT_COUNT_SIZE = 8,
    UBOOT_CURRENT_HEADER_SIZE = 32,
    UBOOT_TIME_MASK = 0x3fffffff,
};

enum uboot_chunk_type {
    UBOOT_FUNCTION_LIST,
    UBOOT_CALLS,
};

enum uboot_call_kind {
    UBOOT_EXIT,
    UBOOT_ENTER,
    UBOOT_TEXT_BASE, /* old releases: not a call, but the start of early or of normal tracing */
    UBOOT_INVALID,
};

struct uboot_layout {
    uint32_t header_size;
    uint32_t granule;
    bool big_endian;
    const char *releases;
};

struct uboot_chunk {
    enum uboot_chunk_type type;
    uint64_t count;
    uint64_t text_base; /* 0 where the header has none */
};

struct uboot_call {
    uint32_t function; /* offsets from the text base */
    uint32_t caller;
    uint32_t time; /* microseconds */
    uint32_t kind;
};

static inline struct uboot_call uboot_call_at(const uint8_t *record, bool big_endian)
{
    const uint32_t flags = load_u32(record + 8, big_endian);

    return (struct uboot_call){load_u32(record, big_endian), load_u32(record + 4, big_endian),
                               flags & UBOOT_TIME_MASK, flags >> 30};
}

/* An interrupt inside the tracing hook leaves an all-zero record. */
static inline bool uboot_call_is_zero(struct uboot_call call)
{
    return (call.function | call.caller | call.time | call.kind) == 0;
}

static inline bool uboot_layout_is_old(const struct uboot_layout *layout)
{
    return layout->header_size != UBOOT_CURRENT_HEADER_SIZE;
}

/* These look at what is next in the input, and consume nothing. */

/* NULL if it is no trace in any layout. */
const struct uboot_layout *uboot_detect_layout(struct input *in);
/* The same, after a trace, where leftover memory may follow: it needs a fixed pattern of bytes. */
const struct uboot_layout *uboot_detect_next_layout(struct input *in);
/* False at the end of the input, and at padding or leftover memory. */
bool uboot_peek_chunk(struct input *in, const struct uboot_layout *layout,
                      struct uboot_chunk *chunk);
/* Whether the input ends within what starts like the header of a chunk of calls. */
bool uboot_header_is_cut(struct input *in, const struct uboot_layout *layout);

#endif

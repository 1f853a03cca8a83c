/* How the entries of a block are laid out, shared by the encoders and the decoders. */
#ifndef UBT_STREAM_ENTRIES_H
#define UBT_STREAM_ENTRIES_H

#include "common/base/bytes.h"

/* A calls entry starts with a varint: the time since the entry before, its unit, and a tag. */
enum {
    TAG_EXIT,
    TAG_ENTER, /* then the site, in 16 bits */
    TAG_SWITCH,
    TAG_MARKED,
    TAG_MASK = 3,
    HEAD_MICROSECONDS = 4,
    HEAD_SHIFT = 3,
    SHORT_SITE_MAX = 0xffff,
    CALL_ENTRY_SIZE_MAX = 4 * VARINT_MAX,
};

/* A larger time delta needs a switch entry. Multiplied by 1,000, this still fits in 63 bits. */
#define HEAD_DELTA_MAX (UINT64_C(1) << 52)

/* The byte after the head of a marked entry. */
enum {
    MARK_ENTER,
    MARK_LOST_ENTER,
    MARK_ORPHAN,
    MARK_LOST_EXIT,
    MARK_OPEN_EXIT,
};

/* An event starts with a varint: its type and these bits. */
enum {
    EVENT_REPAIRED = 1,
    EVENT_HAS_STACK = 2,
    EVENT_TYPE_SHIFT = 2,
};

/* A record of contexts has two bits for each event of its block. */
enum {
    CONTEXTS_PER_BYTE = 4,
    CONTEXT_MASK = 3,
};

static inline unsigned context_shift(size_t event)
{
    return (unsigned)(event % CONTEXTS_PER_BYTE) * 2;
}

/* What a head of one byte adds to the time. */
#define STEP(units) (units), (units)*1000
static const uint16_t SHORT_STEPS[] = {STEP(0),  STEP(1),  STEP(2),  STEP(3), STEP(4),  STEP(5),
                                       STEP(6),  STEP(7),  STEP(8),  STEP(9), STEP(10), STEP(11),
                                       STEP(12), STEP(13), STEP(14), STEP(15)};
#undef STEP

static inline uint64_t step_of(uint64_t head)
{
    return (head >> HEAD_SHIFT) * (head & HEAD_MICROSECONDS ? 1000 : 1);
}

static inline uint8_t *store_head(uint8_t *at, uint64_t nanoseconds, unsigned tag)
{
    const uint64_t microseconds = nanoseconds / 1000;
    const uint64_t head = microseconds * 1000 == nanoseconds
                              ? microseconds << HEAD_SHIFT | HEAD_MICROSECONDS
                              : nanoseconds << HEAD_SHIFT;

    return store_varint(at, head | tag);
}

/* An optional id is stored plus one, which makes NONE 0. */
static inline uint8_t *store_optional(uint8_t *at, uint32_t id)
{
    return store_varint(at, (uint32_t)(id + 1));
}

#endif

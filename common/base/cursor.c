#include "common/base/cursor.h"

/* Joins the low seven bits of each byte, first in pairs. */
static uint64_t join_groups(uint64_t word)
{
    word = (word & UINT64_C(0x007f007f007f007f)) | (word & UINT64_C(0x7f007f007f007f00)) >> 1;
    word = (word & UINT64_C(0x00003fff00003fff)) | (word & UINT64_C(0x3fff00003fff0000)) >> 2;
    return (word & UINT64_C(0x000000000fffffff)) | (word & UINT64_C(0x0fffffff00000000)) >> 4;
}

struct varint varint_within(const uint8_t *at, size_t left)
{
    const uint64_t word = left >= sizeof word ? load_u64(at, false) : UINT64_MAX;
    const uint64_t last_bytes = ~word & UINT64_C(0x8080808080808080);
    uint8_t padded[VARINT_MAX] = {0};
    uint64_t value;

    /* Addresses and registers have lengths that a loop would mispredict. */
    if (LIKELY(last_bytes != 0))
        return (struct varint){join_groups(word & (last_bytes ^ (last_bytes - 1))),
                               lowest_bit(last_bytes) / 8 + 1};
    /* If the last byte ends a varint, load_varint() cannot read past it. */
    if (left < VARINT_MAX && (left == 0 || at[left - 1] >= 0x80))
        at = left > 0 ? memcpy(padded, at, left) : padded;

    const uint8_t *end = load_varint(at, &value);

    return end && (size_t)(end - at) <= left ? (struct varint){value, (size_t)(end - at)}
                                             : (struct varint){0, SIZE_MAX};
}

struct span cursor_string(struct cursor *cursor)
{
    const struct span text = span_until_nul(span_of_bytes(cursor->at, cursor->left));

    cursor_skip(cursor, (uint64_t)text.length + 1);
    return cursor->overrun ? (struct span){0} : text;
}

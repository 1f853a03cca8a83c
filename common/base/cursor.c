#include "common/base/cursor.h"

uint64_t cursor_long_varint(struct cursor *cursor)
{
    /* Most are steps in time and ids, of two or three bytes, and no branch could tell which. */
    if (cursor->left >= 3 && cursor->at[0] >= 0x80 && (cursor->at[1] & cursor->at[2]) < 0x80) {
        const uint8_t *at = cursor->at;
        const unsigned has_third = at[1] >> 7;

        cursor->at += 2 + has_third;
        cursor->left -= 2 + has_third;
        return (at[0] & 0x7fU) | (at[1] & 0x7fU) << 7 | (at[2] * has_third) << 14;
    }

    uint8_t padded[VARINT_MAX] = {0};
    const uint8_t *start = cursor->at;
    uint64_t value;

    if (cursor->left < VARINT_MAX) {
        if (cursor->left > 0)
            memcpy(padded, cursor->at, cursor->left);
        start = padded;
    }

    const uint8_t *end = load_varint(start, &value);

    if (end)
        cursor_skip(cursor, (uint64_t)(end - start));
    else
        cursor_spoil(cursor);
    return cursor->overrun ? 0 : value;
}

struct span cursor_string(struct cursor *cursor)
{
    const struct span text = span_until_nul(span_of_bytes(cursor->at, cursor->left));

    cursor_skip(cursor, (uint64_t)text.length + 1);
    return cursor->overrun ? (struct span){0} : text;
}

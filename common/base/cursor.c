#include "common/base/cursor.h"

uint64_t cursor_long_varint(struct cursor *cursor)
{
    /* Most are steps in time and ids, of two bytes. */
    if (cursor->left >= 2 && cursor->at[0] >= 0x80 && cursor->at[1] < 0x80) {
        cursor_skip(cursor, 2);
        return (cursor->at[-2] & 0x7fU) | (uint64_t)cursor->at[-1] << 7;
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

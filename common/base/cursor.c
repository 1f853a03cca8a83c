#include "common/base/cursor.h"

struct cursor cursor_past_varint(struct cursor cursor, uint64_t *value)
{
    uint8_t padded[VARINT_MAX] = {0};
    const uint8_t *start = cursor.at;

    /* If the last byte ends a varint, load_varint() cannot read past it. */
    if (cursor.left < VARINT_MAX && (cursor.left == 0 || cursor.at[cursor.left - 1] >= 0x80)) {
        if (cursor.left > 0)
            memcpy(padded, cursor.at, cursor.left);
        start = padded;
    }

    const uint8_t *end = load_varint(start, value);

    if (end)
        cursor_skip(&cursor, (uint64_t)(end - start));
    else
        cursor_set_error(&cursor);
    if (cursor.overrun)
        *value = 0;
    return cursor;
}

struct span cursor_string(struct cursor *cursor)
{
    const struct span text = span_until_nul(span_of_bytes(cursor->at, cursor->left));

    cursor_skip(cursor, (uint64_t)text.length + 1);
    return cursor->overrun ? (struct span){0} : text;
}

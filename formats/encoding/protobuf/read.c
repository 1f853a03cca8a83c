#include "formats/encoding/protobuf/read.h"

static ALWAYS_INLINE bool next_head(struct cursor *message, struct protobuf_field *field)
{
    if (message->left == 0)
        return false;

    const uint64_t key = cursor_varint(message);
    const unsigned wire = key & 7;

    *field = (struct protobuf_field){.number = (uint32_t)(key >> 3), .wire = wire};
    if (wire == PROTOBUF_VARINT || wire == PROTOBUF_COUNTED)
        field->value = cursor_varint(message);
    else if (wire == PROTOBUF_FIXED64 || wire == PROTOBUF_FIXED32)
        field->value = cursor_sized(message, wire == PROTOBUF_FIXED64 ? 8 : 4);
    else
        cursor_set_error(message);
    if (field->number == 0 || key > UINT32_MAX)
        cursor_set_error(message);
    return !message->overrun;
}

static ALWAYS_INLINE bool next_field(struct cursor *message, struct protobuf_field *field)
{
    if (!next_head(message, field))
        return false;
    if (field->wire == PROTOBUF_COUNTED)
        field->bytes = cursor_bytes(message, field->value);
    return !message->overrun;
}

bool protobuf_next_head(struct cursor *message, struct protobuf_field *field)
{
    return next_head(message, field);
}

bool protobuf_next(struct cursor *message, struct protobuf_field *field)
{
    return next_field(message, field);
}

bool protobuf_gather(struct span message, struct protobuf_field *fields, size_t count)
{
    struct cursor cursor = cursor_over(message, false);
    struct protobuf_field field;

    for (size_t i = 0; i < count; i++)
        fields[i] = (struct protobuf_field){0};
    while (next_field(&cursor, &field))
        if (field.number < count)
            fields[field.number] = field;
    return !cursor.overrun;
}

bool protobuf_append_numbers(struct protobuf_numbers *numbers, const struct protobuf_field *field)
{
    struct cursor packed = cursor_over(field->bytes, false);

    if (field->wire != PROTOBUF_COUNTED)
        array_push(numbers, field->value);
    while (packed.left > 0)
        array_push(numbers, cursor_varint(&packed));
    return !packed.overrun;
}

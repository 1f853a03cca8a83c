/* The format has no magic number, and its fields come in any order. */
#include "formats/pprof/read/recognise.h"

#include "formats/encoding/protobuf/read.h"
#include "formats/pprof/proto.h"

enum {
    LOOK_SIZE = 4 << 10,
    ENOUGH_FIELDS = 4,
    INNER_FIELD_MAX = 10,
};

static bool is_value_type(struct span message)
{
    struct cursor cursor = cursor_over(message, false);

    for (struct protobuf_field field; protobuf_next(&cursor, &field);)
        if (field.number > PPROF_VALUE_TYPE_UNIT + 1 || field.wire != PROTOBUF_VARINT)
            return false;
    return !cursor.overrun;
}

static bool is_message(struct span message)
{
    struct cursor cursor = cursor_over(message, false);

    for (struct protobuf_field field; protobuf_next(&cursor, &field);)
        if (field.number > INNER_FIELD_MAX)
            return false;
    return !cursor.overrun;
}

static bool is_profile_field(const struct protobuf_field *field)
{
    const bool counted = field->wire == PROTOBUF_COUNTED;

    if (field->number == PPROF_PROFILE_SAMPLE_TYPE || field->number == PPROF_PROFILE_PERIOD_TYPE)
        return counted && is_value_type(field->bytes);
    if (field->number <= PPROF_PROFILE_STRING)
        return counted && (field->number == PPROF_PROFILE_STRING || is_message(field->bytes));
    return field->number <= PPROF_PROFILE_LAST &&
           (field->wire == PROTOBUF_VARINT || (counted && field->number == PPROF_PROFILE_COMMENT));
}

/* The first string is always empty. */
bool pprof_recognise(struct input *in)
{
    struct protobuf_field field;
    size_t fields = 0;
    bool has_string = false, has_content = false;

    for (size_t offset = 0; offset < LOOK_SIZE; fields++) {
        struct cursor head =
            cursor_over(span_after(input_peek(in, offset + PROTOBUF_HEAD_MAX), offset), false);
        const size_t available = head.left;

        if (!protobuf_next_head(&head, &field)) {
            if (available == PROTOBUF_HEAD_MAX)
                return false;
            break;
        }
        if (field.number > PPROF_PROFILE_LAST)
            return false;
        offset += available - head.left;
        if (field.wire == PROTOBUF_COUNTED) {
            if (field.value > LOOK_SIZE)
                break;
            field.bytes = span_after(input_peek(in, offset + (size_t)field.value), offset);
            if (field.bytes.length < field.value)
                break;
            offset += field.bytes.length;
        }
        if (!is_profile_field(&field) ||
            (field.number == PPROF_PROFILE_STRING && !has_string && field.value > 0))
            return false;
        has_string |= field.number == PPROF_PROFILE_STRING;
        has_content |= field.bytes.length > 0;
    }
    return fields >= ENOUGH_FIELDS && has_content;
}

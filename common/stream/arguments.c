#include "common/stream/arguments.h"

#include "common/base/cursor.h"

void arguments_add(struct output *list, struct argument argument)
{
    const uint32_t kind = argument.field.kind;

    output_varint(list, kind);
    output_counted(list, argument.field.name);
    if (kind >= FIELD_TEXT)
        output_counted(list, value_span(argument.value));
    else
        output_varint(list,
                      kind == FIELD_SIGNED ? zigzag(argument.value.number) : argument.value.number);
}

void arguments_add_signed(struct output *list, const char *name, int64_t number)
{
    arguments_add(list, (struct argument){{span_of(name), FIELD_SIGNED}, {(uint64_t)number, NULL}});
}

void arguments_add_text(struct output *list, const char *name, struct span text)
{
    arguments_add(list, (struct argument){{span_of(name), FIELD_TEXT}, value_of_span(text)});
}

bool arguments_next(struct span *list, struct argument *argument)
{
    struct cursor cursor = cursor_over(*list, false);
    const uint64_t kind = cursor_varint(&cursor);

    argument->field = (struct field){cursor_counted(&cursor), (uint32_t)kind};
    argument->value = (struct value){cursor_varint(&cursor), NULL};
    if (kind >= FIELD_TEXT)
        argument->value = value_of_span(cursor_bytes(&cursor, argument->value.number));
    else if (kind == FIELD_SIGNED)
        argument->value.number = unzigzag(argument->value.number);
    if (cursor.overrun || kind == FIELD_FRAME || kind > FIELD_BYTES)
        return false;
    *list = span_of_bytes(cursor.at, cursor.left);
    return true;
}

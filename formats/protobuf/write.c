#include "formats/protobuf/write.h"

#include "formats/protobuf/wire.h"

static void put_key(struct output *out, uint32_t field, enum protobuf_wire type)
{
    output_varint(out, (uint64_t)field << 3 | type);
}

void protobuf_put_number(struct output *out, uint32_t field, uint64_t value)
{
    if (value == 0)
        return;
    put_key(out, field, PROTOBUF_VARINT);
    output_varint(out, value);
}

void protobuf_put_bytes(struct output *out, uint32_t field, struct span bytes)
{
    put_key(out, field, PROTOBUF_COUNTED);
    output_counted(out, bytes);
}

void protobuf_put_message(struct output *out, uint32_t field, struct output *message)
{
    protobuf_put_bytes(out, field, output_contents(message));
    output_clear(message);
}

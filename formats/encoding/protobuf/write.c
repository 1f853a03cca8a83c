#include "formats/encoding/protobuf/write.h"

#include "formats/encoding/protobuf/wire.h"

static void put_key(struct output *out, uint32_t field, enum protobuf_wire type)
{
    output_varint(out, (uint64_t)field << 3 | type);
}

void protobuf_put_number(struct output *out, uint32_t field, uint64_t value)
{
    if (value != 0)
        protobuf_put_present(out, field, value);
}

void protobuf_put_present(struct output *out, uint32_t field, uint64_t value)
{
    put_key(out, field, PROTOBUF_VARINT);
    output_varint(out, value);
}

void protobuf_put_fixed64(struct output *out, uint32_t field, uint64_t bits)
{
    put_key(out, field, PROTOBUF_FIXED64);
    output_little_endian(out, bits, sizeof bits);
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

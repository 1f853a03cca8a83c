/* How the value of a Protocol Buffers field is laid out. */
#ifndef UBT_ENCODING_PROTOBUF_WIRE_H
#define UBT_ENCODING_PROTOBUF_WIRE_H

enum protobuf_wire {
    PROTOBUF_VARINT = 0,
    PROTOBUF_FIXED64 = 1,
    PROTOBUF_COUNTED = 2,
    PROTOBUF_FIXED32 = 5,
};

#endif

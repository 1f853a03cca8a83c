/*
 * Parses a Protocol Buffers message, a field at a time. A nested message is a field's bytes, which
 * the caller may parse in turn, so there is no recursion. Malformed data sets the cursor's error;
 * so do groups, which no format here uses.
 */
#ifndef UBT_ENCODING_PROTOBUF_READ_H
#define UBT_ENCODING_PROTOBUF_READ_H

#include "common/base/array.h"
#include "common/base/cursor.h"
#include "formats/encoding/protobuf/wire.h"

enum {
    PROTOBUF_HEAD_MAX = 2 * VARINT_MAX
};

struct protobuf_field {
    uint32_t number;
    enum protobuf_wire wire;
    uint64_t value;    /* of a counted field, its length */
    struct span bytes; /* of a counted field; empty for any other */
};

/* Reads a field, except the bytes of a counted one. False at the end, or after an error. */
bool protobuf_next_head(struct cursor *message, struct protobuf_field *field);
/* A whole field. */
bool protobuf_next(struct cursor *message, struct protobuf_field *field);

/*
 * Puts each field whose number is below `count` at that index, the last if it is repeated. The
 * others are zeroed, which is what an absent field means. False if the message is not well formed.
 */
bool protobuf_gather(struct span message, struct protobuf_field *fields, size_t count);

/* The values of a repeated field of integers. It is an array; see array.h. */
struct protobuf_numbers {
    uint64_t *items;
    size_t count;
    size_t capacity;
};

/* Appends one number, or those of a packed field. False if they are not well formed. */
bool protobuf_append_numbers(struct protobuf_numbers *numbers, const struct protobuf_field *field);

#endif

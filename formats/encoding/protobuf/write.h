/* Protocol Buffers fields. A nested message is built in memory, and then written as bytes. */
#ifndef UBT_ENCODING_PROTOBUF_WRITE_H
#define UBT_ENCODING_PROTOBUF_WRITE_H

#include "common/io/output.h"

/* An integer, an enum or a bool. 0 is what an absent field means, and is left out. */
void protobuf_put_number(struct output *out, uint32_t field, uint64_t value);
/* The same, but writes 0 too, for a reader that distinguishes 0 from absent. */
void protobuf_put_present(struct output *out, uint32_t field, uint64_t value);
/* A fixed64, or the bits of a double. */
void protobuf_put_fixed64(struct output *out, uint32_t field, uint64_t bits);
/* A string, a message, or packed numbers. */
void protobuf_put_bytes(struct output *out, uint32_t field, struct span bytes);
/* The same for what `message` holds, which is then emptied for the next one. */
void protobuf_put_message(struct output *out, uint32_t field, struct output *message);

#endif

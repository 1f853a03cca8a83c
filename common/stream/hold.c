#include "common/stream/hold.h"

#include "common/base/bytes.h"
#include "common/stream/record_body.h"

void stream_hold(struct input *in, void (*see_module)(void *context, const struct module *module),
                 void *context)
{
    input_begin_copy(in);
    while (input_fill(in, RECORD_HEADER_SIZE) >= RECORD_HEADER_SIZE) {
        const uint32_t header = load_u32(input_data(in), false);
        const uint32_t type = header & 0xff, length = header >> 8;

        input_skip(in, RECORD_HEADER_SIZE);
        if (type == RECORD_MODULE) {
            struct cursor body = cursor_over(input_peek(in, length), false);
            const struct module module = take_module(&body);

            if (!body.overrun)
                see_module(context, &module);
        }
        input_discard(in, length + (type == RECORD_END ? STREAM_HEADER_SIZE : 0));
    }
    input_discard(in, UINT64_MAX);
    input_end_copy(in);
}

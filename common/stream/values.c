#include "common/stream/values.h"

#include "common/io/secrets.h"

static void output_hex_bytes(struct output *out, struct span bytes)
{
    static const char digits[] = "0123456789abcdef";

    for (size_t i = 0; i < bytes.length; i++) {
        output_char(out, digits[(uint8_t)bytes.data[i] >> 4]);
        output_char(out, digits[bytes.data[i] & 0xf]);
    }
}

void output_value(struct output *out, const struct trace *trace, uint32_t kind, struct value value,
                  enum escape_style style)
{
    double real;

    switch (kind) {
    case FIELD_SIGNED:
        output_signed(out, (int64_t)value.number);
        break;
    case FIELD_HEX:
        secrets_note_pointer(value.number);
        output_format(out, "0x%" PRIx64, value.number);
        break;
    case FIELD_REAL:
        memcpy(&real, &value.number, sizeof real);
        output_format(out, "%.17g", real);
        break;
    case FIELD_FRAME:
        output_escaped(out, trace_frame_label(trace, (uint32_t)value.number), style);
        break;
    case FIELD_TEXT:
        output_escaped(out, value_span(value), style);
        break;
    case FIELD_BYTES:
        output_hex_bytes(out, value_span(value));
        break;
    default:
        output_decimal(out, value.number);
    }
}

#include "formats/perfetto/read/recognise.h"

#include "formats/encoding/protobuf/read.h"
#include "formats/perfetto/proto.h"

enum {
    LOOK_SIZE = 64 << 10,
    ENOUGH_PACKETS = 3,
    ENOUGH_FIELDS = 4, /* of a message that runs past the bytes examined */
};

enum packet_match {
    MATCH_MALFORMED,
    MATCH_POSSIBLE,
    MATCH_TYPICAL,
};

/* The next field, with as many of its bytes as are available. */
static bool next_available(struct cursor *message, struct protobuf_field *field, bool *whole)
{
    if (!protobuf_next_head(message, field))
        return false;
    *whole = field->wire != PROTOBUF_COUNTED || field->value <= message->left;
    if (field->wire == PROTOBUF_COUNTED)
        field->bytes = cursor_bytes(message, min_u64(field->value, message->left));
    return true;
}

static enum packet_match match_message(struct span bytes, bool whole)
{
    struct cursor message = cursor_over(bytes, false);
    struct protobuf_field field;
    size_t fields = 0;

    while (protobuf_next(&message, &field))
        fields++;
    if (!whole)
        return fields >= ENOUGH_FIELDS ? MATCH_TYPICAL : MATCH_POSSIBLE;
    if (message.overrun)
        return MATCH_MALFORMED;
    return fields > 0 ? MATCH_TYPICAL : MATCH_POSSIBLE;
}

/* A bundle's compact events are one field, which may fill all the bytes examined. */
static bool starts_compact(struct span bytes)
{
    struct cursor bundle = cursor_over(bytes, false), compact;
    struct protobuf_field field, first;
    bool whole;

    while (next_available(&bundle, &field, &whole)) {
        compact = cursor_over(field.bytes, false);
        if (field.number == BUNDLE_COMPACT && protobuf_next_head(&compact, &first))
            return first.number < COMPACT_FIELDS && first.wire == PROTOBUF_COUNTED &&
                   first.value < field.value;
    }
    return false;
}

static enum packet_match match_field(const struct protobuf_field *field, bool whole)
{
    if (field->number == PACKET_FTRACE_EVENTS && !whole && starts_compact(field->bytes))
        return MATCH_TYPICAL;
    switch (field->number) {
    case PACKET_FTRACE_EVENTS:
    case PACKET_PROCESS_TREE:
    case PACKET_CLOCK_SNAPSHOT:
    case PACKET_TRACK_EVENT:
    case PACKET_TRACE_CONFIG:
    case PACKET_FTRACE_STATS:
    case PACKET_TRACK_DESCRIPTOR:
        return field->wire == PROTOBUF_COUNTED ? match_message(field->bytes, whole)
                                               : MATCH_MALFORMED;
    case PACKET_ZLIB:
    case PACKET_ZSTD:
        return field->wire == PROTOBUF_COUNTED ? MATCH_TYPICAL : MATCH_MALFORMED;
    case PACKET_TIMESTAMP:
    case PACKET_SEQUENCE_ID:
        return field->wire == PROTOBUF_VARINT ? MATCH_TYPICAL : MATCH_MALFORMED;
    default:
        return MATCH_POSSIBLE;
    }
}

static enum packet_match match_packet(struct span bytes, bool whole)
{
    struct cursor packet = cursor_over(bytes, false);
    struct protobuf_field field;
    bool typical = false, field_whole;

    while (next_available(&packet, &field, &field_whole)) {
        const enum packet_match match = match_field(&field, field_whole);

        if (match == MATCH_MALFORMED || (whole && !field_whole))
            return MATCH_MALFORMED;
        typical |= match == MATCH_TYPICAL;
    }
    if (whole && packet.overrun)
        return MATCH_MALFORMED;
    return typical ? MATCH_TYPICAL : MATCH_POSSIBLE;
}

/* Letters are valid keys and lengths, so text that starts with a newline can parse as packets. */
static bool has_binary_bytes(struct span bytes)
{
    for (size_t i = 0; i < bytes.length; i++) {
        const uint8_t byte = (uint8_t)bytes.data[i];

        if (byte < ' ' && byte != '\033' && (byte < '\t' || byte > '\r'))
            return true;
    }
    return false;
}

bool perfetto_recognise(struct input *in)
{
    if (!span_is(input_peek(in, 1), "\n"))
        return false;

    const struct span start = input_peek(in, LOOK_SIZE);
    struct cursor trace = cursor_over(start, false);
    struct protobuf_field field;
    size_t typical = 0, typical_end = 0;
    bool whole;

    while (typical < ENOUGH_PACKETS && trace.left > 0) {
        const bool may_be_cut = trace.left < VARINT_MAX && *trace.at == '\n';

        if (!next_available(&trace, &field, &whole)) {
            if (may_be_cut)
                break;
            return false;
        }

        const bool is_packet = field.number == TRACE_PACKET && field.wire == PROTOBUF_COUNTED;
        const enum packet_match match =
            is_packet ? match_packet(field.bytes, whole) : MATCH_MALFORMED;

        if (match == MATCH_MALFORMED)
            return false;
        if (match == MATCH_TYPICAL) {
            /* A timestamp alone in an incomplete packet is weak evidence. */
            typical += whole || field.bytes.length > PROTOBUF_HEAD_MAX;
            typical_end = start.length - trace.left;
        }
    }
    return typical > 0 && has_binary_bytes(span_of_bytes(start.data, typical_end));
}

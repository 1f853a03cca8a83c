#include "formats/boot/message/message_parse.h"

static enum message_kind parse_any(struct parse *parse, enum line_source source)
{
    enum message_kind kind = parse_kernel_message(parse);

    if (kind == MESSAGE_OTHER && source == SOURCE_UNKNOWN) {
        parse->rest = parse->whole;
        kind = parse_loader_message(parse);
    }
    if (kind == MESSAGE_OTHER && (source == SOURCE_UNKNOWN || parse->whole.data[0] == '['))
        kind = parse_systemd_output(parse);
    return kind == MESSAGE_OTHER ? parse_step_in_line(parse) : kind;
}

struct message message_parse(struct span text, enum line_source source)
{
    text.length = (size_t)min_u64(text.length, UINT16_MAX);

    struct parse parse = {.whole = text, .rest = text};

    if (source == SOURCE_SYSTEMD || span_starts_with(text, "systemd[1]: "))
        parse.message.kind = (uint8_t)parse_systemd_message(&parse);
    else if (source != SOURCE_PROGRAM && text.length > 0)
        parse.message.kind = (uint8_t)parse_any(&parse, source);
    return parse.message;
}

/* What the parsers of the loader's, the kernel's and systemd's messages share. */
#ifndef UBT_BOOT_MESSAGE_MESSAGE_PARSE_H
#define UBT_BOOT_MESSAGE_MESSAGE_PARSE_H

#include "formats/boot/message/message.h"

/* A message that is being parsed. */
struct parse {
    struct span whole;
    struct span rest;
    struct message message;
};

static inline struct text_range range_of(const struct parse *parse, struct span piece)
{
    return (struct text_range){(uint16_t)(piece.data - parse->whole.data), (uint16_t)piece.length};
}

static inline struct span before(struct span text, const char *needle)
{
    return (struct span){text.data, span_find(text, needle)};
}

/* Each parses `rest`, which is the whole text, and returns MESSAGE_OTHER if it is not its own. */
enum message_kind parse_kernel_message(struct parse *parse);
/* A kernel's step after other output, or after a prefix of no known form. */
enum message_kind parse_step_in_line(struct parse *parse);
/* A line that has no stamp of the kernel's: a loader's, a terminal program's or a shell's. */
enum message_kind parse_loader_message(struct parse *parse);
enum message_kind parse_systemd_message(struct parse *parse);
/* A status line on the console, or what systemd-analyze prints. */
enum message_kind parse_systemd_output(struct parse *parse);

#endif

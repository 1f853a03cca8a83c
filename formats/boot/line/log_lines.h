/* The messages of a log in any of its forms, each with its prefix parsed and its wrapping removed.
 */
#ifndef UBT_BOOT_LINE_LOG_LINES_H
#define UBT_BOOT_LINE_LOG_LINES_H

#include "common/io/lines.h"
#include "formats/boot/line/journal.h"
#include "formats/boot/line/wrapping.h"

struct log_lines {
    struct journal_entries *entries; /* or NULL for a log of lines */
    struct lines lines;
    struct wrapping wrapping;
    struct prefix_state prefixes;
    struct span rest; /* of the current line */
    struct output cleaned, unquoted, uncoloured;
    bool ends_in_line; /* the log was cut in the middle of a line */
};

/* The caller keeps `in` and `findings`. */
struct log_lines log_lines_open(struct input *in, struct findings *findings);
/* `text` is valid until the next call. */
bool log_lines_next(struct log_lines *log, struct prefix *prefix, struct span *text);
void log_lines_close(struct log_lines *log);

#endif

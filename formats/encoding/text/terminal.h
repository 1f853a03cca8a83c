/* Removes terminal control sequences from the lines of a console log. */
#ifndef UBT_ENCODING_TEXT_TERMINAL_H
#define UBT_ENCODING_TEXT_TERMINAL_H

#include "common/io/output.h"

/* The line as a terminal would show it, without escape sequences. It is kept in `buffer`. */
struct span terminal_clean_line(struct span line, struct output *buffer);

/* As terminal_clean_line() if the line has an escape sequence, and else the line itself. */
static inline struct span terminal_without_escapes(struct span line, struct output *buffer)
{
    return line.length > 0 && memchr(line.data, '\033', line.length)
               ? terminal_clean_line(line, buffer)
               : line;
}

#endif

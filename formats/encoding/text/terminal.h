/* Removes terminal control sequences from the lines of a console log. */
#ifndef UBT_ENCODING_TEXT_TERMINAL_H
#define UBT_ENCODING_TEXT_TERMINAL_H

#include "common/io/output.h"

/* The line as a terminal would show it, without escape sequences. It is kept in `buffer`. */
struct span terminal_clean_line(struct span line, struct output *buffer);

#endif

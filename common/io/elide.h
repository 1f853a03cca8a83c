/* Shortens a name for a terminal, keeping its distinctive parts. */
#ifndef UBT_IO_ELIDE_H
#define UBT_IO_ELIDE_H

#include "common/io/output.h"

enum {
    ELIDED_WIDTH_MIN = 4
};

/*
 * Writes `text`, which is already escaped, in at most `width` characters, ELIDED_WIDTH_MIN or more.
 * "..." replaces template arguments, the innermost first, and then the middle.
 */
void output_elided(struct output *out, struct span text, size_t width);
/* The same for a text that is still to be escaped for a terminal. */
void output_escaped_elided(struct output *out, struct span text, size_t width);

#endif

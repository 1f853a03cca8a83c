/* Shortens a name for a terminal, keeping its distinctive parts. */
#ifndef UBT_IO_ELIDE_H
#define UBT_IO_ELIDE_H

#include "common/io/output.h"

/*
 * Writes `text`, which is already escaped, in at most `width` characters, which must be 4 or more.
 * "..." replaces template arguments, the innermost first, and then the middle.
 */
void output_elided(struct output *out, struct span text, size_t width);

#endif

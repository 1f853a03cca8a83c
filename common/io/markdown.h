/*
 * Names from a trace in Markdown. Only inside a code span are they safe from every extension, such
 * as links, mentions and references to issues.
 */
#ifndef UBT_IO_MARKDOWN_H
#define UBT_IO_MARKDOWN_H

#include "common/io/output.h"

/* A code span, or nothing for an empty text. A very long text is shortened. */
void markdown_code(struct output *out, struct span text);
/* The same, in a cell of a table. */
void markdown_code_cell(struct output *out, struct span text);

#endif

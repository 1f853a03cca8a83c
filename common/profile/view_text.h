/* The words that the views of a profile have for people, so that every tool says them alike. */
#ifndef UBT_PROFILE_VIEW_TEXT_H
#define UBT_PROFILE_VIEW_TEXT_H

#include "common/profile/flat.h"
#include "common/profile/heading.h"

#define SOURCE_LINES_REMEDY "add --lines to ubt-symbolize, and give it files with debug information"

/* What was added up, such as "1.681 s in 6 calls", escaped and without a newline. */
void put_headline(struct output *out, const struct profile *profile, const struct measure *measure,
                  const struct heading *heading);
/* The line under it, without a newline, if the heading has a bound. */
void put_bound_line(struct output *out, enum bound_cause cause);
/* Appends to a function's name what people are to know of its row, such as "  (failed)". */
void put_remarks(struct output *name, struct marks marks);
/* The same, with how much of a row ran beside a main call, if only some did. */
void put_flat_remarks(struct output *name, const struct flat_row *row);
/* Appends the name of a source view's function, and its file if the row has a line. */
void put_source_title(struct output *out, const struct trace *trace, uint32_t function,
                      struct source_line line);

#endif

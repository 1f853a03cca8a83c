/* The source of some functions, with the cost of each line. */
#ifndef UBT_PROFILE_SOURCE_VIEW_H
#define UBT_PROFILE_SOURCE_VIEW_H

#include "common/profile/selection.h"

struct source_row {
    uint32_t function;       /* a label */
    struct source_line line; /* its number is 0 for what the function spent at no known line */
    bool starts_file;        /* it is the first row of its function and file */
    bool follows_gap;        /* lines without cost are left out before it */
    bool has_cost;
    /* For calls, those of the calls that the line makes; at no line, the function's self time. */
    struct flat_row sums;
    struct span text; /* as in the file; its data is NULL if that lacks the line or is unreadable */
};

struct source_view {
    ARRAY(struct source_row) rows; /* by function, the costliest first, then by file and line */
    uint32_t unread_file;          /* the first that could not be read, or NONE */
    bool has_lines;
    struct pool texts;
};

/*
 * `is_wanted` is by label. The profile needs the options `by_line` and `by_caller`. The source
 * files are read now, from the paths in the trace.
 */
struct source_view source_view_new(struct selection selection, const bool *is_wanted);
void source_view_free(struct source_view *view);

/* Appends the row's text for people, with blanks for tabs. It is not yet escaped. */
void source_put_text(struct output *out, const struct source_row *row);

#endif

/*
 * Removes what was added to perf script's text in transit: indentation, a prefix on every line such
 * as a syslog's or a mail quote's, or a blank line after every line.
 */
#ifndef UBT_PERF_TEXT_MARGIN_H
#define UBT_PERF_TEXT_MARGIN_H

#include "common/io/lines.h"

enum {
    MARGIN_SIZE_MAX = 128
};

/* A zeroed struct stands for text as perf printed it. */
struct script_margin {
    bool exists;
    bool is_double_spaced;
    uint64_t added_parity; /* of the numbers of the blank lines that were added */
    /* the prefix of one line; digits and letters may differ in the others */
    char prefix[MARGIN_SIZE_MAX];
    size_t prefix_length;
    size_t blanks; /* after the prefix */
};

/* From the first lines of `start`, which it consumes. */
struct script_margin script_margin_find(struct input *start);

/* For script_next_line(). */
bool script_next_line_in_margin(struct lines *lines, const struct script_margin *margin,
                                struct span *line);

/* As lines_next(), without the margin. */
static inline bool script_next_line(struct lines *lines, const struct script_margin *margin,
                                    struct span *line)
{
    return LIKELY(!margin->exists) ? lines_next(lines, line)
                                   : script_next_line_in_margin(lines, margin, line);
}

/* A line that does not have the prefix stays as it is. */
struct span script_without_margin(const struct script_margin *margin, struct span line);

#endif

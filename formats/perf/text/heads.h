/*
 * Parses the lines that open samples. Most differ from a recent one only in their time and period,
 * and those are not taken apart again. A zeroed struct knows none.
 */
#ifndef UBT_PERF_TEXT_HEADS_H
#define UBT_PERF_TEXT_HEADS_H

#include "formats/perf/text/line.h"

enum {
    RECENT_HEAD_BITS = 4,
    RECENT_HEAD_SIZE = 96,
};

struct recent_head {
    struct script_head head; /* which points into `text` */
    size_t length;           /* 0 in a free place */
    char text[RECENT_HEAD_SIZE];
};

struct script_heads {
    struct recent_head recent[1 << RECENT_HEAD_BITS];
    const struct recent_head *last; /* of the last line, or NULL */
};

/* As script_parse_head(), with the same columns each time. `head` is valid until the next call. */
bool script_heads_parse(struct script_heads *heads, struct span line,
                        const struct script_columns *columns, struct script_head *head);

#endif

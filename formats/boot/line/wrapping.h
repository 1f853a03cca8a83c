/*
 * What a CI system, a test harness or a logger puts around every line of a console. It is learned
 * from the log: known messages are found first, and what stands before most of them is the pattern.
 */
#ifndef UBT_BOOT_LINE_WRAPPING_H
#define UBT_BOOT_LINE_WRAPPING_H

#include "common/io/input.h"
#include "common/io/output.h"
#include "formats/boot/line/stamp.h"

enum {
    MARGIN_MAX = 200
};

struct wrapping {
    char margin[MARGIN_MAX]; /* of one line; others have the same punctuation */
    size_t length;           /* 0 if the lines are not wrapped */
    size_t time_start;       /* of the margin's time of day, or `length` */
    bool wraps_stamps;       /* the lines have stamps of their own, taken nearer to the board */
};

/* Looks at the start of the input without consuming it. */
struct wrapping wrapping_learn(struct input *in);

/*
 * Replaces `line` by what it wraps, which may be kept in `buffer`, and sets `stamp` to the
 * wrapping's time or NO_TIME. A line of another shape stays as it is. Returns false if the line is
 * the wrapper's own.
 */
bool wrapping_remove(const struct wrapping *wrapping, struct span *line, struct output *buffer,
                     struct stamp *stamp);

#endif

/* One line of a replay, and how it is printed. */
#ifndef UBT_REPLAY_LINE_H
#define UBT_REPLAY_LINE_H

#include "common/base/names.h"
#include "common/io/output.h"

enum line_kind {
    LINE_CALL,
    LINE_OPEN,  /* a call whose exit has not been read */
    LINE_CLOSE, /* the exit of a call that was printed while it was open */
    LINE_ORPHAN,
    LINE_EVENT,
};

enum line_mark {
    MARK_ENTRY_LOST = 1,
    MARK_EXIT_LOST = 2,
    MARK_NEVER_RETURNED = 4,
    MARK_MADE_UP = 8,
    MARK_LOWER_BOUND = 16,
    MARK_FAILED = 32,
};

struct line {
    uint64_t time;     /* since the start of the trace */
    uint64_t duration; /* of all its calls */
    uint64_t calls;    /* or lines of a log */
    uint64_t serial;
    char *text;      /* an event, or a call's arguments, or NULL: escaped, and the line's to free */
    uint32_t label;  /* of a function */
    uint32_t thread; /* these three may be NONE */
    uint32_t tid;
    uint32_t comm;
    uint32_t level;
    uint8_t kind;
    uint8_t marks;
};

struct printer {
    struct output *out;
    const struct names *labels;
    bool bold_titles;
    bool shows_threads;
    bool has_titles; /* cleared to have them printed again */
};

void print_line(struct printer *printer, const struct line *line);

#endif

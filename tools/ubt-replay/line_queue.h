/*
 * The lines that wait to be printed. Holding a bounded number back lets a call's line show its
 * duration, a repeated call merge with the one before it, and lines from different threads come out
 * in time order. A line's *serial* is its number in the order of adding.
 */
#ifndef UBT_REPLAY_LINE_QUEUE_H
#define UBT_REPLAY_LINE_QUEUE_H

#include "tools/ubt-replay/line.h"

/* The end times of the calls that enclose a thread's printed lines, outermost first. */
struct call_ends {
    ARRAY(uint64_t) times;
};

/* Set up the printer and zero the rest. */
struct line_queue {
    struct printer printer;
    ARRAY(struct line) lines;
    uint64_t printed; /* the serial of the first line */
    size_t text_size;
    ARRAY(struct call_ends) ends; /* by thread */
};

/* Takes over the line's text, and returns its serial. May print older lines. */
uint64_t line_queue_add(struct line_queue *queue, struct line line);
/* NULL once the line is printed. */
struct line *line_queue_find(struct line_queue *queue, uint64_t serial);
/* For a waiting line that has no text. */
void line_queue_set_text(struct line_queue *queue, struct line *line, struct span text);
/* For a call that has just ended: adds it to the call before it, if it repeats that. */
void line_queue_collapse(struct line_queue *queue, uint64_t serial);
void line_queue_print_all(struct line_queue *queue);
void line_queue_free(struct line_queue *queue);

#endif

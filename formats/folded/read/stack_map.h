/*
 * Parses the stack maps that bpftrace and the tools of bcc print: a frame to a line, innermost
 * first, and then a count.
 *
 *     @name[                        schedule
 *         schedule+90               do_nanosleep
 *         do_nanosleep+123          -                sleep (232)
 *     , sleep]: 63                      34458
 */
#ifndef UBT_FOLDED_READ_STACK_MAP_H
#define UBT_FOLDED_READ_STACK_MAP_H

#include "common/io/lines.h"
#include "common/stream/findings.h"

/* Texts are ids in the parser's `names`. */
struct stack_map_entry {
    ARRAY(uint32_t) frames; /* root first; bpftrace's other keys come before its stacks */
    uint32_t map;           /* bpftrace's name for it, with the @; NONE for bcc */
    uint32_t comm, tid;     /* bcc's, or NONE */
    uint64_t count;
    bool has_stack;
    bool has_waker; /* the frames at its two ends are the names of a waker and its target */
};

/* Set the first two, and zero the rest. */
struct stack_map_parser {
    struct lines lines;
    struct findings *findings;
    struct names names;
    struct stack_map_entry entry;
    bool has_heading; /* such as bcc's tools print */
    bool counts_us;   /* the heading says so */

    /* Of the entry being read. */
    uint64_t first_line;     /* 0 between entries */
    ARRAY(uint32_t) printed; /* its stacks' frames, in the text's order */
    size_t last_stack;       /* where the last stack starts among those */
    size_t indent;           /* of its first frame */
    bool in_stack;
};

/* Fills in `entry`. False at the end of the text. */
bool stack_map_next(struct stack_map_parser *parser);
/* Also closes the lines. */
void stack_map_free(struct stack_map_parser *parser);

#endif

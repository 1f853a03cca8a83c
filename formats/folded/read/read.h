/*
 * Reads anyone's folded stacks into a call tree: in any order, with blanks in frames, comments,
 * counts that have fractions, and one count to a line or two.
 */
#ifndef UBT_FOLDED_READ_READ_H
#define UBT_FOLDED_READ_READ_H

#include "common/base/names.h"
#include "common/io/input.h"
#include "common/profile/tree.h"
#include "common/stream/findings.h"

/* A zeroed struct has read nothing. */
struct folded {
    /* A node's self is the last count of its lines. With two, its count is the first. */
    struct tree tree;
    struct names labels;
    bool has_two_counts;
    unsigned decimals;        /* counts are kept times ten to this power */
    uint64_t sum;             /* of all of them, which is kept from overflowing */
    struct findings findings; /* the lines that were skipped */
    uint64_t unended_line;    /* the number of the last stack's line if it has no end, or 0 */
};

/* Adds a file. Fails if that is not folded stacks, or tells of an earlier stage's failure. */
void folded_read(struct folded *folded, struct input *in);
/* The same for text that is meant to be folded stacks. `advice` ends the message if it is not. */
void folded_add_lines(struct folded *folded, struct input *in, const char *advice);
/* Finishes the tree. Lines have two counts if that is allowed and all end in two numbers. */
void folded_finish(struct folded *folded, bool allows_two_counts);
void folded_free(struct folded *folded);

#endif

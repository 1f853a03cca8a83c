/*
 * A copy of /proc/kallsyms that is known to be as the kernel printed it: its own symbols by
 * address, and then the modules'. A recording needs few of the lines, so only those near an address
 * are read.
 */
#ifndef UBT_BINARY_SYMBOLS_LISTING_KALLSYMS_PIECES_H
#define UBT_BINARY_SYMBOLS_LISTING_KALLSYMS_PIECES_H

#include "formats/binary/symbols/listing/kallsyms.h"

struct kallsyms_piece {
    bool has_start;
    uint64_t start;         /* the address on its first whole line; UINT64_MAX for a module's */
    struct kallsyms *table; /* with some lines on either side; NULL until it is needed */
};

struct kallsyms_pieces {
    struct input *in;
    struct kallsyms first_lines; /* for the anchors at the start of the code */
    ARRAY(struct kallsyms_piece) list;
};

/* Takes over `in`, which must be seekable. */
struct kallsyms_pieces *kallsyms_pieces_open(struct input *in);
/* As kallsyms_find() for the kernel's own code. Also NULL if the lines near by leave a doubt. */
const struct symbol *kallsyms_pieces_find(struct kallsyms_pieces *pieces, uint64_t address);
/* Accepts NULL. */
void kallsyms_pieces_free(struct kallsyms_pieces *pieces);

#endif

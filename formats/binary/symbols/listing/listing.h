/* Symbols listed as text: System.map, kallsyms, u-boot.sym, and the output of nm and objdump -t. */
#ifndef UBT_BINARY_SYMBOLS_LISTING_LISTING_H
#define UBT_BINARY_SYMBOLS_LISTING_LISTING_H

#include "common/io/input.h"
#include "common/source/symbols.h"

/* A last line that has no end may have been cut, or only saved that way. */
enum listing_end {
    LISTING_WHOLE,
    LISTING_CUT,           /* the line is only the start of a symbol's, and was passed over */
    LISTING_NAME_IN_DOUBT, /* it lists a code symbol, whose name may lack its end */
};

struct listing_report {
    bool is_linker_map; /* which lacks static functions; the reading stopped there */
    enum listing_end end;
    uint64_t last_line;
    uint64_t address_in_doubt;
};

/* Whether a file that starts with these bytes is such a listing. */
bool listing_recognise(struct span start);
/* Adds the listed symbols; lines that list none are passed over. */
struct listing_report listing_read(struct input *in, struct symbols *symbols);

#endif

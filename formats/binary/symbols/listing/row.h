/* One line of a symbol listing, in each of the layouts that nm and objdump print. */
#ifndef UBT_BINARY_SYMBOLS_LISTING_ROW_H
#define UBT_BINARY_SYMBOLS_LISTING_ROW_H

#include "common/source/symbols.h"

enum row_layout {
    LAYOUT_UNKNOWN,
    LAYOUT_BSD,     /* [FILE:]ADDRESS [SIZE] TYPE NAME; also System.map and kallsyms */
    LAYOUT_POSIX,   /* [FILE: ]NAME TYPE ADDRESS [SIZE] */
    LAYOUT_SYSV,    /* [FILE:]NAME|ADDRESS|TYPE|KIND|SIZE|LINE|SECTION */
    LAYOUT_OBJDUMP, /* ADDRESS FLAGS SECTION SIZE [VERSION] [VISIBILITY] NAME */
};

enum row_kind {
    ROW_NO_ADDRESS, /* undefined, absolute, a file's name, for a debugger */
    ROW_CODE,
    ROW_DATA,
    ROW_LIKE_SECTION, /* code if its section holds code */
};

struct listing_row {
    enum row_layout layout;
    enum row_kind kind;
    struct symbol symbol;
    struct span section; /* objdump's */
};

/* False if the line lists no symbol. One that fits two layouts is read in the `likely` one. */
bool row_parse_nm(struct span line, enum row_layout likely, struct listing_row *row);
/* The same for a line that is known to be in BSD's layout, without a file's name. */
bool row_parse_bsd(struct span line, struct listing_row *row);
/* To be tried first, since nm's layout would also fit. */
bool row_parse_objdump(struct span line, struct listing_row *row);

/* Takes a hexadecimal word off the front, and returns how many digits it has; 0 if it is none. */
size_t row_take_number(struct span *text, uint64_t *value);

#endif

/*
 * A table of code symbols, to look addresses up in. A zeroed struct is an empty one: add symbols
 * in any order, then call symbols_finish().
 */
#ifndef UBT_SOURCE_SYMBOLS_H
#define UBT_SOURCE_SYMBOLS_H

#include "common/base/key_ranges.h"
#include "common/base/pool.h"

/* In the order of preference among aliases: nm's T, W, t and w. */
enum symbol_binding {
    BINDING_GLOBAL,
    BINDING_WEAK,
    BINDING_LOCAL,
    BINDING_WEAK_LOCAL,
};

struct symbol {
    uint64_t address;
    uint64_t size; /* 0 if unknown */
    struct span name;
    enum symbol_binding binding;
    uint32_t owner; /* in a kernel's table, which of its modules it is in, from 1 */
};

struct symbols {
    ARRAY(struct symbol) list; /* once finished: by address, one for each */
    ARRAY(uint64_t) others;    /* the addresses of what is not code */
    uint64_t end;              /* once finished: of the code */
    struct key_ranges ranges;  /* once finished: of `list` */
    struct pool names;
};

/* False for an assembler's local labels and mapping symbols, such as $t, and for no name. */
bool symbol_name_is_wanted(struct span name);
/*
 * Of two at one address, whose names have a NUL after them, keeps that with the fewest leading
 * underscores, then one without a .suffix, then by binding, then by name. It gets the greater size.
 */
void symbol_merge_alias(struct symbol *kept, const struct symbol *alias);

/* Copies the name. Leaves out one that is not wanted. */
void symbols_add(struct symbols *symbols, struct symbol symbol);
/* Notes an address that is not code, which may show where the code ends. */
void symbols_add_other(struct symbols *symbols, uint64_t address);
/* Sorts, and merges the aliases at each address. */
void symbols_finish(struct symbols *symbols);
void symbols_free(struct symbols *symbols);

/* The last symbol at or below the address, whatever its size, or NULL. */
const struct symbol *symbols_at_or_below(const struct symbols *symbols, uint64_t address);

#endif

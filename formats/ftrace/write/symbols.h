/*
 * The symbol table of a trace.dat. A viewer names an address after the last symbol at or below it,
 * in one table for the whole file, while a stream can have many modules and builds at the same
 * addresses. So a symbol keeps its address only if no other overlaps it, and is moved otherwise. A
 * zeroed struct is an empty table.
 */
#ifndef UBT_FTRACE_WRITE_SYMBOLS_H
#define UBT_FTRACE_WRITE_SYMBOLS_H

#include "common/base/names.h"
#include "common/io/output.h"

struct dat_symbol {
    uint64_t address;
    uint32_t extent; /* the greatest offset in use */
    bool used;
    bool moved;
};

struct dat_symbols {
    struct names keys; /* an address and a name; its id is the symbol's */
    ARRAY(struct dat_symbol) list;
    struct output key;
};

/* A place in a symbol, which has an address once the table is laid out. */
struct dat_place {
    uint32_t symbol; /* or NONE, for address 0, which has no name */
    uint32_t offset;
};

/* Returns its id. If no call uses it and it overlaps another, it is left out of the table. */
uint32_t dat_symbols_add(struct dat_symbols *symbols, uint64_t address, struct span name);
/* `offset` is that of `address` in its symbol. */
struct dat_place dat_symbols_use(struct dat_symbols *symbols, uint64_t address, uint32_t offset,
                                 struct span name);
/* Settles the addresses, and writes the table in the form of /proc/kallsyms. */
void dat_symbols_lay_out(struct dat_symbols *symbols, struct output *out);
uint64_t dat_symbols_address(const struct dat_symbols *symbols, struct dat_place place);
void dat_symbols_free(struct dat_symbols *symbols);

#endif

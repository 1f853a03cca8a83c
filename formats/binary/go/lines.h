/* The source lines and inlined calls at an address of a Go function, as debug_info.h gives them. */
#ifndef UBT_BINARY_GO_LINES_H
#define UBT_BINARY_GO_LINES_H

#include "formats/binary/dwarf/debug_info.h"
#include "formats/binary/go/table.h"

/* Gives at least one function. If the inlined calls are damaged, it is alone and has no line. */
void go_chain_at(struct go_table *table, const struct go_function *function, uint64_t address,
                 struct dwarf_chain *chain);

#endif

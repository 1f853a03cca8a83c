/*
 * Finds a Go program's table of functions as its runtime does: by the moduledata structure. Only
 * that says where the code and the trees of inlined calls are, and the table may have no section.
 */
#ifndef UBT_BINARY_GO_MODULE_H
#define UBT_BINARY_GO_MODULE_H

#include "formats/binary/go/table.h"

/*
 * For a file that has Go code. Never NULL, but the table has no functions if it is damaged or older
 * than Go 1.16. `*problem`, unless it is set already, gets a text to free at any damage, now or
 * later.
 */
struct go_table *go_table_read(struct elf *elf, char **problem);
/* Reads what go_chain_at() needs beyond the table. */
void go_table_read_trees(struct go_table *table, struct elf *elf);

#endif

/* The symbols of an ELF file that name code: like nm, all those in executable sections. */
#ifndef UBT_BINARY_ELF_CODE_SYMBOLS_H
#define UBT_BINARY_ELF_CODE_SYMBOLS_H

#include "common/source/symbols.h"
#include "formats/binary/elf/elf.h"

/* Whether the file has no symbols other than those that it exports. */
bool elf_is_stripped(const struct elf *elf);
/* Gets each entry that names an address; `symbol` is what it says, without the Thumb bit. */
typedef void elf_symbol_visitor(void *context, size_t index, const struct elf_section *section,
                                struct symbol symbol);
/* Goes through .symtab, or else .dynsym, or nothing. Damage is reported as in elf.h. */
bool elf_visit_symbols(struct elf *elf, elf_symbol_visitor *visit, void *context);
/* How many it would visit at most. */
size_t elf_count_symbols(struct elf *elf);
/* After a visit: the names that were visited stay until pool_free(), past elf_close(). */
struct span elf_keep_symbol_names(struct elf *elf, struct pool *pool);
/* Adds those that are code, and notes the addresses of the others. */
bool elf_add_code_symbols(struct elf *elf, struct symbols *symbols);

#endif

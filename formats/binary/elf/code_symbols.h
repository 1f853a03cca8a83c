/* The symbols of an ELF file that name code: like nm, all those in executable sections. */
#ifndef UBT_BINARY_ELF_CODE_SYMBOLS_H
#define UBT_BINARY_ELF_CODE_SYMBOLS_H

#include "common/source/symbols.h"
#include "formats/binary/elf/symbol_table.h"

/* Whether the file has no symbols other than those that it exports. */
bool elf_is_stripped(const struct elf *elf);
/* .symtab, or else .dynsym, or NONE. */
uint32_t elf_find_symbols(const struct elf *elf);
bool elf_names_an_address(const struct elf *elf, const struct elf_symbol *entry);
/* What such an entry says, without the Thumb bit. */
struct symbol elf_symbol_of(const struct elf *elf, const struct elf_symbol *entry);

typedef void elf_symbol_visitor(void *context, const struct elf_section *section,
                                struct symbol symbol);
/* Goes through the entries of that table that name an address. Damage is reported as in elf.h. */
bool elf_visit_symbols(struct elf *elf, elf_symbol_visitor *visit, void *context);
/* Adds those that are code, and notes the addresses of the others. */
bool elf_add_code_symbols(struct elf *elf, struct symbols *symbols);

#endif

/* The symbols of an ELF file that name code: all in executable sections, as nm has it. */
#ifndef UBT_ELF_CODE_SYMBOLS_H
#define UBT_ELF_CODE_SYMBOLS_H

#include "common/model/symbols.h"
#include "formats/elf/elf.h"

/* Whether all that is left, if anything, is the table of what the file exports. */
bool elf_is_stripped(const struct elf *elf);
/* Adds those of .symtab, or else of .dynsym, or none. Damage is reported as in elf.h. */
bool elf_add_code_symbols(struct elf *elf, struct symbols *symbols);

#endif

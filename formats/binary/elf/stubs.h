/*
 * Names for the stubs of the procedure linkage table, which have no symbols. Linkers order and
 * size them as they please, so each is decoded to find the slot that it jumps through.
 */
#ifndef UBT_BINARY_ELF_STUBS_H
#define UBT_BINARY_ELF_STUBS_H

#include "formats/binary/elf/functions.h"

/*
 * Fills and finishes an empty table with names such as puts@plt. `functions` serve to name the
 * file's own indirect functions. Damage is reported as in elf.h.
 */
bool elf_read_stubs(struct elf *elf, struct elf_functions *functions, struct symbols *stubs);
const struct symbol *elf_stub_at(const struct symbols *stubs, uint64_t address);

#endif

/*
 * The functions of a program or library, to look any address up in: one between functions has no
 * name. A zeroed struct has none.
 */
#ifndef UBT_BINARY_ELF_FUNCTIONS_H
#define UBT_BINARY_ELF_FUNCTIONS_H

#include "common/source/address_map.h"
#include "common/source/symbols.h"
#include "formats/binary/elf/elf.h"

struct elf_functions {
    struct symbols sized;
    struct address_map outer;  /* gives an index in `sized`, of those that run into the next */
    struct pool strings;       /* the string table, which most names point into */
    struct span dynamic_names; /* in `strings`, if that is .dynstr */
    struct symbols labels;     /* those without a size, given the rest of their section */
};

/*
 * Names lose their versions. Of a relocatable file only .text is read. Damage is reported as in
 * elf.h, and what came before it can be used.
 */
bool elf_read_functions(struct elf *elf, struct elf_functions *functions);
/* The innermost that covers the address, else a label that runs up to it, else NULL. */
const struct symbol *elf_function_at(const struct elf_functions *functions, uint64_t address);
void elf_functions_free(struct elf_functions *functions);

#endif

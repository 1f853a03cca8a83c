/* Applies relocations to bytes that have been read from an ELF file. Damage is as in elf.h. */
#ifndef UBT_BINARY_ELF_RELOCATIONS_H
#define UBT_BINARY_ELF_RELOCATIONS_H

#include "formats/binary/elf/contents.h"

/* Where elf_relocated_contents() puts .text. An address of 0 would mark its code as discarded. */
enum {
    ELF_RELOCATED_TEXT = 0x40000000
};

struct elf_relocation {
    uint64_t offset;
    uint32_t symbol;
    uint32_t type;
    uint64_t addend; /* 0 in a table without addends */
};

/* The next entry of a table of relocations. A cut one sets the cursor's error. */
struct elf_relocation elf_take_relocation(const struct elf *elf, const struct elf_section *table,
                                          struct cursor *entries);
/*
 * Fills in the pointers in a part of a position-independent file, as if it were loaded at 0. Some
 * linkers leave them to the loader.
 */
void elf_relocate_pointers(struct elf *elf, struct elf_contents *contents);
/*
 * Like elf_section_contents(), for debug information. That of a relocatable file, such as a kernel
 * module, is relocated as if .text were at ELF_RELOCATED_TEXT and all other sections discarded.
 */
struct elf_contents elf_relocated_contents(struct elf *elf, const char *name);

#endif

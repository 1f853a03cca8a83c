/*
 * The bytes of a section or segment, unpacked if they are compressed, in memory that outlives the
 * open file. Damage is reported as in elf.h, and gives no bytes.
 */
#ifndef UBT_BINARY_ELF_CONTENTS_H
#define UBT_BINARY_ELF_CONTENTS_H

#include "formats/binary/elf/elf.h"

struct elf_contents {
    struct span bytes; /* empty if there are none */
    uint64_t address;
    void *memory; /* for the caller to free; may be NULL */
};

/* The section of this name that has bytes, or NONE. For .debug_NAME, .zdebug_NAME will do. */
uint32_t elf_find_contents(struct elf *elf, const char *name);
struct elf_contents elf_section_contents(struct elf *elf, const char *name);
/* For a section that has bytes. `name` is as for elf_find_contents(). */
struct elf_contents elf_contents_at(struct elf *elf, uint32_t index, const char *name);
struct elf_contents elf_range_contents(struct elf *elf, uint64_t offset, uint64_t size,
                                       const char *what);
/* What a section that is a whole xz file unpacks to. */
struct elf_contents elf_xz_contents(struct elf *elf, const char *name);

#endif

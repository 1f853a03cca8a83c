/*
 * The names of a symbol table, which outlive their `struct elf`. A large library has tens of
 * megabytes of them, of which a recording needs a few, so those are read one by one.
 */
#ifndef UBT_BINARY_ELF_SYMBOL_NAMES_H
#define UBT_BINARY_ELF_SYMBOL_NAMES_H

#include "common/base/pool.h"
#include "formats/binary/elf/elf.h"

/* A zeroed struct has none. */
struct elf_names {
    struct span loaded; /* the whole table; empty if it stays in the file */
    bool is_in_file;
    int fd;
    uint64_t version; /* of the file, when it was opened */
    uint64_t offset, size;
    uint64_t bytes_left; /* names may share bytes, so a small file could ask for any amount */
    const char *problem; /* why no more names can be had, or NULL */
    struct pool pool;
};

/*
 * `section` is a string table. Returns how many of its bytes can start a name that ends inside it.
 * Damage is reported as in elf.h.
 */
uint64_t elf_names_open(struct elf_names *names, struct elf *elf, uint32_t section);
/* It has a NUL after it, and stays until the names are freed. Empty once there is a problem. */
struct span elf_names_get(struct elf_names *names, uint32_t offset);
void elf_names_free(struct elf_names *names);

#endif

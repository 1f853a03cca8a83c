/* The entries of an ELF symbol table, as the file has them. Damage is reported as in elf.h. */
#ifndef UBT_BINARY_ELF_SYMBOL_TABLE_H
#define UBT_BINARY_ELF_SYMBOL_TABLE_H

#include "formats/binary/elf/elf.h"

enum {
    /* Names may share bytes, so a small file could ask for any amount of time and memory. */
    ELF_NAME_BYTES_PER_FILE_BYTE = 16
};

enum elf_symbol_type {
    ELF_SYMBOL_UNTYPED = 0,
    ELF_SYMBOL_FUNCTION = 2,
    ELF_SYMBOL_SECTION = 3,
    ELF_SYMBOL_FILE = 4,
    ELF_SYMBOL_THREAD_LOCAL = 6,
    ELF_SYMBOL_INDIRECT_FUNCTION = 10,
};

enum elf_binding {
    ELF_BINDING_LOCAL = 0,
    ELF_BINDING_WEAK = 2,
};

struct elf_symbol {
    struct span name; /* good until elf_close() */
    uint32_t name_offset;
    uint64_t value;
    uint64_t size;
    uint32_t section; /* one that exists; NONE if the symbol is undefined, absolute or common */
    uint8_t type;
    uint8_t binding;
};

struct elf_symbol_table {
    struct elf *elf;
    size_t count;
    uint64_t offset;
    size_t entry_size;
    struct span entries;
    struct span names;
    uint64_t names_size; /* a name that starts within this many bytes ends inside the table */
    struct span section_indexes; /* for files with more sections than an entry can number */
};

/* `section` must exist. The table needs no closing. */
bool elf_symbol_table_open(struct elf_symbol_table *table, struct elf *elf, uint32_t section);
/* The same without the names, which each entry then lacks. The caller sets `names_size`. */
bool elf_symbol_table_open_entries(struct elf_symbol_table *table, struct elf *elf,
                                   uint32_t section);
/* Of a string table, up to its last NUL. */
size_t elf_terminated_size(struct span strings);
/* `index` must be less than the count. */
bool elf_symbol_table_get(const struct elf_symbol_table *table, size_t index,
                          struct elf_symbol *symbol);

/* The versions of the entries of .dynsym, if that is the file's only table; else there are none. */
struct cursor elf_load_versions(struct elf *elf);
/* Whether an entry is of a version that is kept only for programs that were linked with it. */
bool elf_version_is_hidden(struct cursor versions, size_t index);

#endif

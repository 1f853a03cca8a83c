/*
 * An ELF file of either class and byte order: its header and sections. Only what is asked for is
 * read, and every size is checked against the file first. Damage does not call fail(): the function
 * that meets it returns false and leaves a description in `problem`.
 */
#ifndef UBT_BINARY_ELF_ELF_H
#define UBT_BINARY_ELF_ELF_H

#include "common/base/array.h"
#include "common/base/cursor.h"
#include "common/io/input.h"

enum {
    ELF_TYPE_RELOCATABLE = 1,
};

enum elf_machine {
    ELF_MACHINE_386 = 3,
    ELF_MACHINE_ARM = 40,
    ELF_MACHINE_X86_64 = 62,
    ELF_MACHINE_AARCH64 = 183,
    ELF_MACHINE_RISCV = 243,
    ELF_MACHINE_BPF = 247,
};

enum elf_section_type {
    ELF_SECTION_SYMBOLS = 2,
    ELF_SECTION_STRINGS = 3,
    ELF_SECTION_RELOCATIONS_WITH_ADDENDS = 4,
    ELF_SECTION_NOTES = 7,
    ELF_SECTION_NO_BITS = 8,
    ELF_SECTION_RELOCATIONS = 9,
    ELF_SECTION_DYNAMIC_SYMBOLS = 11,
    ELF_SECTION_SYMBOL_INDEXES = 18,
    ELF_SECTION_SYMBOL_VERSIONS = 0x6fffffff,
};

enum elf_section_flag {
    ELF_FLAG_LOADED = 2,
    ELF_FLAG_EXECUTABLE = 4,
    ELF_FLAG_COMPRESSED = 0x800,
};

struct elf_section {
    uint64_t header_offset; /* for messages */
    uint32_t name;          /* an offset in the table of section names */
    uint32_t type;
    uint64_t flags;
    uint64_t address;
    uint64_t offset;
    uint64_t size;
    uint32_t link;
    uint32_t info;
    uint64_t entry_size;
    struct span contents; /* once loaded */
};

/* Where the file's header says that a table of headers is. */
struct elf_table {
    uint64_t offset;
    uint64_t count;
    uint64_t entry_size;
    uint64_t entry_size_offset;
};

struct elf {
    const struct input *in;
    size_t word_size; /* 4 or 8 */
    bool big_endian;
    uint16_t type;
    uint16_t machine;
    struct elf_table segment_table; /* not checked */
    uint32_t names_section;         /* likewise */
    ARRAY(struct elf_section) sections;
    ARRAY(void *) loaded;
    char *problem; /* the first met, as "offset 64: ...", or NULL */
};

/* Whether a file that starts with these bytes is ELF. */
bool elf_recognise(struct span start);

/* The caller keeps `in`, which must be seekable, and calls elf_close() whatever the result. */
bool elf_open(struct elf *elf, const struct input *in);
void elf_close(struct elf *elf);

/* The index of the first section of this type, or NONE. */
uint32_t elf_find_section(const struct elf *elf, enum elf_section_type type);
/* The name of a section that exists. It stays until elf_close(). */
bool elf_section_name(struct elf *elf, uint32_t index, struct span *name);
/* The index of the first section of this name, or NONE. */
uint32_t elf_find_named_section(struct elf *elf, const char *name);
/* Like elf_load_section(), for any range of the file. */
bool elf_load(struct elf *elf, uint64_t offset, uint64_t size, const char *what,
              struct span *bytes);
/* The bytes of a section that exists. They stay until elf_close(). `what` names it in a problem. */
bool elf_load_section(struct elf *elf, uint32_t index, const char *what, struct span *contents);

/* Records damage at an offset in the file. Returns false. */
bool elf_note_problem(struct elf *elf, uint64_t offset, const char *format, ...) PRINTF_LIKE(3, 4);

#endif

/*
 * The functions of a program or library, to look any address up in: one between functions has no
 * name. A zeroed struct has none.
 */
#ifndef UBT_BINARY_ELF_FUNCTIONS_H
#define UBT_BINARY_ELF_FUNCTIONS_H

#include "common/source/address_map.h"
#include "common/source/symbols.h"
#include "formats/binary/elf/symbol_names.h"

/* A symbol as the file has it. Its name is read when an address first needs it. */
struct function_entry {
    uint64_t address;
    uint32_t name; /* an offset; or if it is resolved, an index in `resolved`, or NONE */
    unsigned size : 29;
    unsigned binding : 2;
    unsigned is_resolved : 1;
};

struct function_entries {
    ARRAY(struct function_entry) list; /* by address. The last at each has the greatest size */
    struct key_ranges ranges;
};

struct elf_functions {
    struct function_entries sized;
    struct function_entries labels; /* those without a size, given the rest of their section */
    struct address_map outer;       /* gives an index in `sized`, of those that run into the next */
    struct elf_names names;
    bool is_dynamic; /* the names are .dynstr */
    ARRAY(struct symbol *) resolved;
};

/*
 * Names lose their versions. Of a relocatable file only .text is read. Damage is reported as in
 * elf.h, and what came before it can be used.
 */
bool elf_read_functions(struct elf *elf, struct elf_functions *functions);
/* The innermost that covers the address, else a label that runs up to it, else NULL. */
const struct symbol *elf_function_at(struct elf_functions *functions, uint64_t address);
/* NULL unless exactly one that has a size has the name. */
const struct symbol *elf_function_named(struct elf_functions *functions, struct span name);
void elf_functions_free(struct elf_functions *functions);

#endif

/* The unwind tables of 32-bit Arm: .ARM.exidx, and the longer entries in .ARM.extab. */
#ifndef UBT_BINARY_DWARF_EXIDX_H
#define UBT_BINARY_DWARF_EXIDX_H

#include "formats/binary/dwarf/cfi_row.h"

enum arm_register {
    ARM_FP = 11,
    ARM_SP = 13,
    ARM_LR = 14,
    ARM_PC = 15,
};

/* The bytes are the caller's. A zeroed struct is an empty table. */
struct exidx_table {
    struct cfi_section index;
    struct cfi_section entries; /* from the first entry in .ARM.extab on */
};

/* The linker joins neighbours whose rules are equal, so an entry may cover several functions. */
struct exidx_entry {
    uint64_t start;
    uint64_t end; /* UINT64_MAX for the last */
    size_t offset;
};

enum exidx_result {
    EXIDX_ROW,
    EXIDX_CANNOT_UNWIND,
    EXIDX_DAMAGED,
};

/* The lowest address that the index refers to in .ARM.extab, or UINT64_MAX. */
uint64_t exidx_first_long_entry(const struct cfi_section *index);
/* False if no entry covers the address. */
bool exidx_find(const struct exidx_table *table, uint64_t address, struct exidx_entry *entry);
/* The row holds only where the function makes a call, and so not in its prologue or epilogue. */
enum exidx_result exidx_row(const struct exidx_table *table, const struct exidx_entry *entry,
                            struct cfi_row *row);

#endif

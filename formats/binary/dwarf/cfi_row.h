/* A row of call frame information: how to find the caller's registers at one address. */
#ifndef UBT_BINARY_DWARF_CFI_ROW_H
#define UBT_BINARY_DWARF_CFI_ROW_H

#include "formats/binary/dwarf/cfi.h"

enum {
    /* The integer registers of every machine that is unwound. Rules for others are left out. */
    CFI_COLUMNS = 48
};

enum cfi_rule_kind {
    CFI_SAME,
    CFI_UNDEFINED,
    CFI_SAVED_AT_OFFSET,     /* from the CFA */
    CFI_IS_OFFSET,           /* the value is the CFA plus the offset */
    CFI_IS_REGISTER,         /* the value is that of `source` plus the offset */
    CFI_SAVED_AT_EXPRESSION, /* which starts with the CFA on its stack */
    CFI_IS_EXPRESSION,
};

struct cfi_rule {
    uint8_t kind;
    uint8_t source;
    uint32_t length; /* of the expression */
    union {
        uint64_t offset; /* two's complement */
        const char *expression;
    };
};

struct cfi_row {
    struct cfi_rule cfa; /* CFI_IS_REGISTER or CFI_IS_EXPRESSION */
    struct cfi_rule columns[CFI_COLUMNS];
    uint64_t function_end; /* 0 if the table does not say */
    uint8_t return_column;
    bool is_signal_frame; /* the caller was interrupted, and made no call */
};

/* The row for an address in the entry. False if the entry is damaged. */
bool cfi_row_at(const struct cfi_section *section, const struct cfi_fde *fde, uint64_t address,
                struct cfi_row *row);

#endif

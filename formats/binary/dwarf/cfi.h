/*
 * Call frame information: the entries of .eh_frame or .debug_frame, found by address. Addresses are
 * as the file's symbols count. A zeroed struct is an empty table.
 * formats/binary/symbols/cfi_file.h reads all of a file's tables, and gives the bounds of its
 * functions.
 */
#ifndef UBT_BINARY_DWARF_CFI_H
#define UBT_BINARY_DWARF_CFI_H

#include "common/base/cursor.h"
#include "common/base/key_ranges.h"

struct cfi_section {
    struct span bytes; /* the caller's, which must outlive the table */
    uint64_t address;
    size_t word_size; /* 4 or 8 */
    bool big_endian;
    bool is_debug_frame;
};

struct cfi_range {
    uint64_t start;
    uint64_t end;
    size_t offset; /* of its FDE in the section */
};

struct cfi_table {
    struct cfi_section section;
    struct span index;   /* the sorted pairs of .eh_frame_hdr, if there are any */
    uint64_t index_base; /* the address that they count from */
    struct key_ranges index_ranges;
    ARRAY(struct cfi_range) ranges; /* without an index: by start */
    bool is_damaged;                /* some entries could not be read */
};

/* What a CIE says of the FDEs that refer to it. */
struct cfi_cie {
    uint64_t code_factor;
    uint64_t data_factor; /* two's complement */
    uint64_t return_column;
    uint8_t encoding; /* of addresses */
    bool has_augmentation;
    bool is_signal_frame;
    struct span instructions;
};

struct cfi_fde {
    struct cfi_cie cie;
    uint64_t start;
    uint64_t end;
    struct span instructions;
};

enum cfi_result {
    CFI_ABSENT,
    CFI_FOUND,
    CFI_DAMAGED,
};

/* Reads every entry, to sort them. */
void cfi_table_read(struct cfi_table *table, const struct cfi_section *section);
/* The same, but reads no entry if .eh_frame_hdr has a usable index. Its bytes must stay, too. */
void cfi_table_read_indexed(struct cfi_table *table, const struct cfi_section *section,
                            const struct cfi_section *header);
/* The entry that covers an address. */
enum cfi_result cfi_table_find(const struct cfi_table *table, uint64_t address,
                               struct cfi_fde *fde);
void cfi_table_free(struct cfi_table *table);

/* Where .eh_frame starts, given .eh_frame_hdr. False if that is damaged. */
bool cfi_header_target(const struct cfi_section *header, uint64_t *address);

/*
 * These set the cursor's error on invalid data. For an address, the cursor must cover the section.
 */
uint64_t cfi_take_address(struct cursor *cursor, const struct cfi_section *section,
                          uint8_t encoding);
/* A signed LEB128, as two's complement. */
uint64_t cfi_take_signed(struct cursor *cursor);

#endif
